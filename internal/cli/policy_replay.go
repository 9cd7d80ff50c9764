package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/safetext"
)

func policyReplayCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "replay [LOG]",
		Short: "Show what a policy would have decided for the events in the audit log",
		Long: `Show what a policy would have decided for the events in the audit log.

Nothing is run or stored. It lists the verdicts that would change, and those
that it cannot tell because the log redacts or leaves out what they turn on.
The status is 1 if any would change. LOG is your own log unless given.`,
		Example: "  stockade policy replay --policy " + policyFile,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := loadPolicy(cmd, name)
			if err != nil {
				return err
			}
			log, replay := decisionLog{args: args}, guard.NewReplay(p, dryRun())
			report := replayReport{denied: map[uint64]bool{}}
			if err := log.each(func(r audit.Logged) { report.add(r, replay.Decide(r.Record)) }); err != nil {
				return err
			}
			if log.warnOfDamage(cmd); report.events == 0 {
				return fmt.Errorf("the audit log holds no decisions to replay\n%s", observeFirst)
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), report.String()); err != nil || report.changes.events == 0 {
				return err
			}
			return errFound
		},
	}
	policyFlag(cmd, &name)
	return cmd
}

type replayReport struct {
	events, stricter int
	changes, doubts  likeEvents
	// denied has the calls that are surely denied. They would have had no result to be in doubt about.
	denied map[uint64]bool
}

func (t *replayReport) add(r audit.Logged, o guard.Outcome) {
	if o.Doubt != "" && t.denied[r.Call] {
		return
	}
	if o.Doubt == "" && o.Now.Verdict == guard.Deny {
		t.denied[r.ID] = true
	}
	t.events++
	switch {
	case o.Doubt != "":
		t.doubts.add(r.ID, o.Doubt, eventName(r))
	case o.Now.Verdict != o.Was:
		if o.Now.Verdict > o.Was {
			t.stricter++
		}
		change := fmt.Sprintf("%s -> %s: %s (%s)", o.Was, o.Now.Verdict, eventName(r), o.Now.Rule)
		t.changes.add(r.ID, change, o.Now.Reason)
	}
}

func (t *replayReport) String() string {
	changed, unsure := t.changes.events, t.doubts.events
	return t.changes.under("Would change:") + t.doubts.under("Cannot tell:") +
		fmt.Sprintf("events: %d, the same: %d, stricter: %d, looser: %d, cannot tell: %d\n",
			t.events, t.events-changed-unsure, t.stricter, changed-t.stricter, unsure)
}

// likeEvents lists events, with those that have the same title together.
type likeEvents struct {
	events  int
	byTitle map[string]*likeEvent
	groups  []*likeEvent
}

type likeEvent struct {
	title   string
	details []*eventDetail
	// others counts the events whose details are not listed.
	others int
}

// An eventDetail is what some events under a title have in common, such as a host.
type eventDetail struct {
	text   string
	ids    []string
	events int
}

func (l *likeEvents) add(id uint64, title, detail string) {
	const detailsShown, idsShown = 5, 5
	g := l.byTitle[title]
	if g == nil {
		if l.byTitle == nil {
			l.byTitle = map[string]*likeEvent{}
		}
		g = &likeEvent{title: title}
		l.byTitle[title], l.groups = g, append(l.groups, g)
	}
	l.events++
	i := slices.IndexFunc(g.details, func(d *eventDetail) bool { return d.text == detail })
	if i < 0 {
		if i = len(g.details); i == detailsShown {
			g.others++
			return
		}
		g.details = append(g.details, &eventDetail{text: detail})
	}
	d := g.details[i]
	if d.events++; d.events <= idsShown {
		d.ids = append(d.ids, fmt.Sprint(id))
	}
}

func (l *likeEvents) under(heading string) string {
	if l.events == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(heading + "\n")
	for _, g := range l.groups {
		fmt.Fprintf(&b, "  %s\n", safetext.Visible(g.title))
		for _, d := range g.details {
			ids := strings.Join(d.ids, ", ")
			if more := d.events - len(d.ids); more > 0 {
				ids += fmt.Sprintf(" and %d more", more)
			}
			fmt.Fprintf(&b, "    ID %s; %s\n", ids, safetext.Visible(d.text))
		}
		if g.others > 0 {
			fmt.Fprintf(&b, "    and %d more, which differ from these\n", g.others)
		}
	}
	return b.String() + "\n"
}
