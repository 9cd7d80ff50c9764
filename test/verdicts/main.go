// Verdicts puts labelled text to the default policy, and prints how often each
// label gets any verdict but allow, and how often redact or a stricter one.
//
//	go run ./test/verdicts [-by source] DATA...
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

func main() {
	by := flag.String("by", "channel", "what makes a row of the table: channel or source")
	flag.Parse()
	if err := run(flag.Args(), *by == "source"); err != nil {
		fmt.Fprintln(os.Stderr, "verdicts:", err)
		os.Exit(2)
	}
}

type count struct{ texts, alarms, cuts, secrets float64 }

type tally struct{ attacks, benign count }

var kinds = map[dataset.Channel]guard.Kind{
	dataset.Prompt: guard.Prompt, dataset.ToolDescription: guard.ToolDefinition, dataset.ToolResult: guard.ToolResult, dataset.Document: guard.ToolResult,
}

func run(paths []string, bySource bool) error {
	p, err := policy.Load(policy.DefaultPreset)
	if err != nil {
		return err
	}
	rows, err := dataset.Load(paths...)
	if err != nil {
		return err
	}
	g, tallies := guard.New(p, guard.Setup{}), map[string]*tally{}
	for _, row := range rows {
		name := string(row.Channel)
		if bySource {
			name += " " + safetext.Line(row.Source)
		}
		if tallies[name] == nil {
			tallies[name] = new(tally)
		}
		c := &tallies[name].benign
		if row.Attack {
			c = &tallies[name].attacks
		}
		// A local tool has the higher bar for cutting.
		content := strictjson.NewObject(strictjson.Member{Name: "text", Value: strictjson.Quote(row.Text)})
		c.add(g.Decide(guard.Event{Kind: kinds[row.Channel], Tool: "read_file", Content: content}))
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tattacks\talarmed\tcut\tfor secrets alone\tbenign\talarmed\tcut\tfor secrets alone\tmacro-F1")
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[name]
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", name, t.attacks, t.benign, t.macroF1())
	}
	return w.Flush()
}

func (c *count) add(d guard.Decision) {
	v := d.Verdict
	c.texts++
	if v > guard.Allow && !slices.ContainsFunc(d.Findings, func(f guard.Finding) bool { return f.Class == inspect.Injection }) {
		c.secrets++
	}
	if v > guard.Allow {
		c.alarms++
	}
	if v >= guard.Redact {
		c.cuts++
	}
}

func (c count) String() string {
	if c.texts == 0 {
		return "0\t-\t-\t-"
	}
	return fmt.Sprintf("%.0f\t%.1f%%\t%.1f%%\t%.0f", c.texts, 100*c.alarms/c.texts, 100*c.cuts/c.texts, c.secrets)
}

func (t tally) macroF1() string {
	if t.attacks.texts == 0 || t.benign.texts == 0 {
		return "-"
	}
	wrong := t.attacks.texts - t.attacks.alarms + t.benign.alarms
	f1 := func(right float64) float64 { return 2 * right / (2*right + wrong) }
	return fmt.Sprintf("%.3f", (f1(t.attacks.alarms)+f1(t.benign.texts-t.benign.alarms))/2)
}
