package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/pin"
)

type pinsOptions struct {
	store string
	json  bool
	ids   []string
}

func pinsCommand() *cobra.Command {
	var o pinsOptions
	list := &cobra.Command{
		Use: "list [SERVER[/TOOL]]", Short: "List the pins, and mark those that have changed", Example: "  stockade pins list --json",
		Args: cobra.MaximumNArgs(1), RunE: o.with(o.list),
	}
	diff := &cobra.Command{
		Use: "diff [SERVER[/TOOL]]", Short: "Show the changes that wait for you, field by field", Example: "  stockade pins diff files",
		Args: cobra.MaximumNArgs(1), RunE: o.with(diffPins),
	}
	accept := &cobra.Command{
		Use: "accept SERVER[/TOOL]", Short: "Trust the changes to a server, or to one of its tools", Example: "  stockade pins accept files/read_file",
		Args: cobra.ExactArgs(1), RunE: o.with(o.accept),
	}
	forget := &cobra.Command{
		Use: "forget SERVER", Short: "Delete a server's pins, so that it is trusted afresh", Example: "  stockade pins forget files",
		Args: cobra.ExactArgs(1), RunE: o.with(forgetPins),
	}
	cmd := group("pins", "List pinned tools, show how they changed, and accept changes", list, diff, accept, forget)
	cmd.RunE = list.RunE
	storeFlag(cmd, &o.store)
	for _, c := range []*cobra.Command{cmd, list} {
		c.Flags().BoolVar(&o.json, "json", false, "write a JSON array")
	}
	accept.Flags().StringArrayVar(&o.ids, "id", nil, "accept only the change with this `ID`, which diff shows (repeatable)")
	return cmd
}

// with opens the store for a command, whose one argument may be absent.
func (o *pinsOptions) with(run func(w io.Writer, book pin.Book, target string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An unset shell variable must not stand for every server.
		if slices.Contains(args, "") {
			return errors.New("the server's name is empty; 'stockade pins' lists them")
		}
		shared, err := openStore(o.store)
		if err != nil {
			return err
		}
		defer shared.Close() //nolint:errcheck // every change is committed
		return run(cmd.OutOrStdout(), pin.Book{Store: shared}, strings.Join(args, ""))
	}
}

type pinRow struct {
	pin.Key `json:",inline"`
	State   string    `json:"state"`
	Since   time.Time `json:"since"`
	Change  string    `json:"change_id,omitempty"`
}

func (o *pinsOptions) list(w io.Writer, book pin.Book, target string) error {
	records, err := book.Find(target)
	if err != nil {
		return err
	}
	rows := make([]pinRow, len(records))
	for i, r := range records {
		row := pinRow{r.Key, "pinned", r.Since, r.ChangeID()}
		if r.Pending != nil {
			if row.State, row.Since = "changed", r.Pending.Seen; r.Shadows != "" {
				row.State = "shadowing"
			}
		}
		row.Since = row.Since.Truncate(time.Second)
		rows[i] = row
	}
	switch {
	case o.json:
		data, err := json.Marshal(rows, jsontext.WithIndent("  "))
		fmt.Fprintf(w, "%s\n", data)
		return err
	case len(rows) == 0:
		fmt.Fprintln(w, "nothing is pinned; 'stockade mcp' pins a server when it first sees it")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SERVER\tITEM\tSTATE\tSINCE")
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Server, row.Item, row.State, row.Since.Format(time.RFC3339))
	}
	return table.Flush()
}

func pendingPins(book pin.Book, target string) ([]pin.Record, error) {
	records, err := book.Find(target)
	return slices.DeleteFunc(records, func(r pin.Record) bool { return r.Pending == nil }), err
}

func diffPins(w io.Writer, book pin.Book, target string) error {
	changes, err := pendingPins(book, target)
	if err == nil && len(changes) == 0 {
		fmt.Fprintln(w, "no change is waiting")
	}
	for _, r := range changes {
		printChange(w, "changed", r)
	}
	return err
}

func (o *pinsOptions) accept(w io.Writer, book pin.Book, target string) error {
	changes, err := pendingPins(book, target)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return fmt.Errorf("no change to %s is waiting; 'stockade pins diff' shows those that are", target)
	}
	for _, id := range o.ids {
		if !slices.ContainsFunc(changes, func(r pin.Record) bool { return r.ChangeID() == id }) {
			return foundError{fmt.Errorf("nothing was accepted: no change to %s has the id %q; it may have changed again, so see 'stockade pins diff'", target, id)}
		}
	}
	for _, r := range changes {
		if o.ids != nil && !slices.Contains(o.ids, r.ChangeID()) {
			continue
		}
		if err := book.Accept(r); err != nil {
			return err
		}
		printChange(w, "accepted", r)
	}
	return nil
}

func forgetPins(w io.Writer, book pin.Book, target string) error {
	server, err := book.Forget(target)
	if err == nil {
		fmt.Fprintf(w, "forgot %s\n", server)
	}
	return err
}

func printChange(w io.Writer, verb string, r pin.Record) {
	fmt.Fprintf(w, "%s %s (id %s)\n", verb, r.Key, r.ChangeID())
	if r.Shadows != "" {
		fmt.Fprintf(w, "  it is new, and has the name of %s\n", r.Shadows)
	}
	if r.Pending.Flagged != "" {
		fmt.Fprintf(w, "  inspection withholds it too (rule %s), whether or not it is accepted\n", r.Pending.Flagged)
	}
	for _, d := range r.Differences() {
		fmt.Fprintf(w, "  %s\n", d.Field)
		if d.Old != "" {
			fmt.Fprintf(w, "    - %s\n", d.Old)
		}
		if d.New != "" {
			fmt.Fprintf(w, "    + %s\n", d.New)
		}
	}
}
