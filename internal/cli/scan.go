package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/accept"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/grant"
	"stockade.example/stockade/internal/scan/report"
)

type scanOptions struct {
	liveOptions
	format, failOn                        string
	all                                   bool
	suppressions, baseline, writeBaseline string
	emitPolicy                            string
}

func scanCommand() *cobra.Command {
	var o scanOptions
	cmd := &cobra.Command{
		Use:   "scan [flags] {PATH | --upstream URL | --run -- COMMAND...}",
		Short: "Look for flaws in an MCP server's code, its tools, or a client's config file",
		Long: "Scan reads a folder, a source file, a saved tool list or a client's config file, and runs none of it.\n" +
			"It exits with 1 if a finding is as grave as --fail-on, and otherwise with 2 if nothing could be analysed.",
		Example: "  stockade scan ./server\n" +
			"  stockade scan --format sarif --baseline scan-baseline.json . > scan.sarif\n" +
			"  stockade scan ~/.cursor/mcp.json\n" +
			"  stockade scan --emit-policy files.yaml --run -- npx @modelcontextprotocol/server-filesystem .",
		RunE: func(cmd *cobra.Command, args []string) error {
			o.format, o.failOn = strings.ToLower(o.format), strings.ToLower(o.failOn)
			if err := o.validate(cmd, args); err != nil {
				return err
			}
			return o.scan(cmd, args)
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.format, "format", "text", "the report's `FORMAT`: text, json or sarif")
	f.StringVar(&o.failOn, "fail-on", string(finding.High), "the least `SEVERITY` that fails: low, medium, high or critical; or none")
	f.BoolVar(&o.all, "all", false, "analyse tests, examples, vendored code, build output and minified code too")
	f.StringVar(&o.suppressions, "suppressions", "", "a YAML `FILE` of findings to accept, each with a reason")
	f.StringVar(&o.baseline, "baseline", "", "accept the findings that are in this `FILE`")
	f.StringVar(&o.writeBaseline, "write-baseline", "", "accept today's findings, and save them to this `FILE`")
	f.StringVar(&o.emitPolicy, "emit-policy", "", "write a least-privilege policy for the tools to this new `FILE`")
	o.flags(cmd)
	return cmd
}

func (o scanOptions) validate(cmd *cobra.Command, args []string) error {
	for _, flag := range []string{"suppressions", "baseline", "write-baseline", "emit-policy", "upstream"} {
		if f := cmd.Flags().Lookup(flag); f.Changed && f.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag)
		}
	}
	switch _, err := os.Lstat(o.emitPolicy); {
	case !slices.Contains([]string{"text", "json", "sarif"}, o.format):
		return fmt.Errorf("there is no format %q; choose text, json or sarif", o.format)
	case finding.Severity(o.failOn).Rank() < 0 && o.failOn != "none":
		return fmt.Errorf("there is no severity %q; choose low, medium, high, critical or none", o.failOn)
	case o.baseline != "" && o.writeBaseline != "":
		return errors.New("give either --baseline or --write-baseline, not both")
	case err == nil:
		return fmt.Errorf("%s already exists; name another file", o.emitPolicy)
	}
	return o.liveOptions.validate(cmd, args)
}

func (o scanOptions) scan(cmd *cobra.Command, args []string) (err error) {
	var suppressions accept.Suppressions
	if o.suppressions != "" {
		if suppressions, err = accept.LoadSuppressions(o.suppressions); err != nil {
			return err
		}
	}
	var baseline accept.Baseline
	if o.baseline != "" {
		if baseline, err = accept.LoadBaseline(o.baseline); err != nil {
			return err
		}
	}
	var r *scan.Result
	if o.live() {
		r, err = o.scanLive(cmd, args)
	} else {
		oneByOne := o.suppressions != "" || o.baseline != "" || o.writeBaseline != "" || o.emitPolicy != ""
		r, err = scan.Path(cmd.Context(), args[0], scan.Options{All: o.all, Uncondensed: oneByOne})
	}
	if err != nil {
		return err
	}
	suppressions.Apply(r, time.Now())
	// A baseline passes old flaws without a reason, which is no ground to let an agent reach them.
	unwritten := o.savePolicy(cmd, r)
	if o.writeBaseline != "" && r.Incomplete == "" {
		if baseline, err = o.saveBaseline(cmd, r); err != nil {
			return err
		}
	}
	baseline.Apply(r)
	if err := errors.Join(o.print(cmd, r), unwritten); err != nil {
		return err
	}
	return o.verdict(r)
}

func (o scanOptions) print(cmd *cobra.Command, r *scan.Result) error {
	if o.format == "text" {
		return report.Text(cmd.OutOrStdout(), r)
	}
	for _, notice := range r.Notices {
		fmt.Fprintf(cmd.ErrOrStderr(), "stockade: %s\n", safetext.Line(notice))
	}
	if o.format == "json" {
		return report.JSON(cmd.OutOrStdout(), r)
	}
	return report.SARIF(cmd.OutOrStdout(), r, version())
}

// verdict is the same for every format.
func (o scanOptions) verdict(r *scan.Result) error {
	fails := o.failOn != "none" && slices.ContainsFunc(r.Open(), func(f scan.Finding) bool {
		return f.Severity.Rank() >= finding.Severity(o.failOn).Rank()
	})
	switch {
	case fails && r.Incomplete != "":
		return foundError{errors.New(r.Incomplete)}
	case fails:
		return errFound
	case r.Incomplete != "":
		return errors.New(r.Incomplete)
	}
	return nil
}

func (o scanOptions) saveBaseline(cmd *cobra.Command, r *scan.Result) (accept.Baseline, error) {
	// Only a baseline may be replaced: a slip could otherwise put this over the file being scanned.
	if info, err := os.Stat(o.writeBaseline); err == nil {
		if err = errors.New("it is not a file"); info.Mode().IsRegular() {
			_, err = accept.LoadBaseline(o.writeBaseline)
		}
		if err != nil {
			return nil, fmt.Errorf("%s exists and is not a baseline that this release reads; remove it, or name another file", o.writeBaseline)
		}
	}
	data, err := accept.EncodeBaseline(r.Open())
	if err == nil {
		err = atomicfile.Write(o.writeBaseline, data, 0o644)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder of %s does not exist; make it first", o.writeBaseline)
	} else if err != nil {
		return nil, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "stockade: wrote %s; use it with --baseline\n", safetext.Line(o.writeBaseline))
	return accept.LoadBaseline(o.writeBaseline)
}

func (o scanOptions) savePolicy(cmd *cobra.Command, r *scan.Result) error {
	if o.emitPolicy == "" {
		return nil
	}
	data, err := grant.Policy(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(o.emitPolicy, data, 0o644); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder of %s does not exist; make it first", o.emitPolicy)
	} else if err != nil {
		return err
	}
	if _, err := loadPolicy(cmd, o.emitPolicy); err != nil {
		return fmt.Errorf("the policy was written, but needs editing: %w", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "stockade: wrote %s; use it with: stockade mcp --policy %[1]s -- COMMAND\n", safetext.Line(o.emitPolicy))
	return nil
}
