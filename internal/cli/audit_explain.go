package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/safetext"
)

func auditExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain ID [LOG]",
		Short: "Give the reason for a decision, and the narrowest exemption to paste",
		Long: `Give the reason for a decision, and the narrowest exemption to paste.

ID is the number in a refusal or the log's "seq", or the id of a request for
review. LOG is your own log unless given.`,
		Example: "  stockade audit explain 42",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			log := decisionLog{args: args[1:]}
			r, definition, err := findDecision(&log, args[0])
			if log.warnOfDamage(cmd); err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), describeDecision(*r)+describeRemedy(*r, guard.RemedyFor(r.Record, definition)))
			return err
		},
	}
}

// findDecision also returns the last definition of its tool that had findings, if there is one.
func findDecision(log *decisionLog, id string) (found *audit.Logged, definition *audit.Record, err error) {
	number, _ := strconv.ParseUint(id, 10, 64) // no decision has the ID 0
	definitions := map[[2]string]*audit.Record{}
	var first, last uint64
	err = log.each(func(r audit.Logged) {
		if last = r.ID; first == 0 {
			first = r.ID
		}
		switch tool := [2]string{r.Server, r.Tool}; {
		case r.ID == number || r.ReviewID != "" && r.ReviewID == id:
			found, definition = &r, definitions[tool]
		case guard.Kind(r.Kind) == guard.ToolDefinition && len(r.Findings) > 0:
			definitions[tool] = &r.Record
		}
	})
	switch {
	case err != nil || found != nil:
		return found, definition, err
	case last == 0:
		return nil, nil, fmt.Errorf("the audit log holds no decisions\nif %q is from another log, give that log's path after it", id)
	}
	return nil, nil, fmt.Errorf("the audit log has no decision %q; its decisions lie between %d and %d\n"+
		"copy the ID from the refusal, or from 'stockade audit tail'", id, first, last)
}

// eventName names what a record is about, in a few words.
func eventName(r audit.Logged) string {
	name := strings.Trim(r.Server+"/"+r.Tool, "/")
	if kind := guard.Kind(r.Kind); kind == guard.HTTPRequest || kind == guard.HTTPResponse {
		name = r.Tool + " " + r.Server
	}
	return strings.TrimSpace(r.Kind + " " + safetext.Clip(name, 200))
}

func describeDecision(r audit.Logged) string {
	var b strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%-10s %s\n", label, safetext.Visible(text))
		}
	}
	line("Decision:", fmt.Sprintf("%d, at %s UTC", r.ID, r.Time.UTC().Format(time.DateTime)))
	line("Event:", eventName(r))
	line("Session:", r.Session)
	if r.Waived != "" {
		line("Verdict:", r.Waived+", had the policy not been one that only observes")
	} else {
		line("Verdict:", r.Verdict)
	}
	line("Rule:", r.Rule)
	line("Why:", r.Reason)
	for _, f := range r.Findings {
		fate := f.Verdict
		if f.Exempt {
			fate = "exempt"
		}
		line("Finding:", fmt.Sprintf("%s in %s (%s)", f.Rule, f.Path, fate))
	}
	line("Arguments:", string(r.Arguments))
	return b.String()
}

func describeRemedy(r audit.Logged, remedy guard.Remedy) string {
	text, addition := "\n", remedy.Policy()
	if r.ReviewID != "" {
		text += "To let it through once, while it waits: stockade review approve " + safetext.Visible(r.ReviewID) + "\n"
	}
	for _, step := range remedy.Steps {
		text += safetext.Visible(step) + "\n"
	}
	if addition == "" {
		if text == "\n" {
			text += "It passed unchanged, so it needs no exemption.\n"
		}
		return text
	}
	text += "If it is intended, add this to your policy file. Where that has a key already, add only the entries under it."
	if strings.Contains(addition, "reason: WHY") {
		text += " Put your reason for WHY."
	}
	if strings.Contains(addition, `argument: "arguments"`) {
		text += "\nThe argument \"arguments\" is the call as a whole: a finding in any one argument is not exempt."
	}
	text += "\nThen restart the client, if it starts the guard: over stdio, a guard reads its policy only once."
	return text + "\nIn place of the preset balanced, start a file with the lines 'version: 1' and 'default: allow'.\n\n" + safetext.Lines(addition)
}
