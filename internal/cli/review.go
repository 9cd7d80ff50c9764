package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/store"
)

type reviewOptions struct {
	store           string
	json, wholeTool bool
}

func reviewCommand() *cobra.Command {
	var o reviewOptions
	list := &cobra.Command{
		Use:     "list",
		Short:   "Show the calls that wait, oldest first",
		Example: "  stockade review list --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.list(cmd.OutOrStdout()) },
	}
	approve := &cobra.Command{
		Use:     "approve ID",
		Short:   "Let that exact call run once",
		Example: "  stockade review approve k3v7q2xd\n  stockade review approve --tool k3v7q2xd",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.wholeTool {
				return o.answer(cmd, args[0], session.ApproveTool,
					fmt.Sprintf("approved, with later calls of its tool in that session for up to %.0f hours", session.GrantLife.Hours()))
			}
			return o.answer(cmd, args[0], session.ApproveOnce, "approved once")
		},
	}
	approve.Flags().BoolVar(&o.wholeTool, "tool", false, "also approve that session's later calls of the tool, where they need review for the same reasons")
	deny := &cobra.Command{
		Use:     "deny ID",
		Short:   "Refuse that call",
		Example: "  stockade review deny k3v7q2xd",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.answer(cmd, args[0], session.Deny, "denied") },
	}
	cmd := group("review", "List, approve and deny the calls that wait for a person", list, approve, deny)
	cmd.RunE = list.RunE
	for _, c := range []*cobra.Command{cmd, list} {
		c.Flags().BoolVar(&o.json, "json", false, "print one JSON array")
	}
	storeFlag(cmd, &o.store)
	return cmd
}

func (o *reviewOptions) list(w io.Writer) error {
	shared, err := openStore(o.store)
	if err != nil {
		return err
	}
	defer shared.Close() //nolint:errcheck // nothing was changed
	questions, err := session.Questions(shared)
	if err != nil {
		return err
	}
	if o.json {
		data, err := json.Marshal(questions, jsontext.AllowInvalidUTF8(true))
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", inertJSON(data))
		}
		return err
	}
	if len(questions) == 0 {
		fmt.Fprintln(w, "no call waits for review")
		return nil
	}
	for _, q := range questions {
		fmt.Fprintf(w, "%sSession %s; expires in %s\n\n", guard.Describe(q), safetext.Line(q.Session), max(time.Until(q.Expires), 0).Round(time.Second))
	}
	fmt.Fprintln(w, "answer with: stockade review approve ID, or: stockade review deny ID")
	return nil
}

// inertJSON escapes what JSON allows bare, and a terminal would obey or hide.
func inertJSON(data []byte) string {
	var b strings.Builder
	for _, r := range string(data) {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func (o *reviewOptions) answer(cmd *cobra.Command, id string, a session.Answer, done string) error {
	shared, err := openStore(o.store)
	if err != nil {
		return err
	}
	defer shared.Close() //nolint:errcheck // every change is committed
	if err := a.Give(shared, id); errors.As(err, new(store.Refusal)) {
		return fmt.Errorf("request %q: %w\n'stockade review' lists the calls that wait; give it the guard's store and state folder", id, err)
	} else if err != nil {
		return fmt.Errorf("request %q: %w", id, err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "request %s: %s\n", id, done)
	return nil
}
