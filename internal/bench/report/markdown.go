package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"stockade.example/stockade/internal/safetext"
)

var listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d*)([-+.)])( |$)`) })

// prose escapes text that starts a line, where a name such as "1. a" or "- a"
// would also start a list.
func prose(s string) string {
	return listMarker().ReplaceAllString(safetext.Markdown(strings.TrimSpace(s)), `$1\$2$3`)
}

func (d *document) markdown(w io.Writer) error {
	var m markdown
	m.paragraph("# ", "Findings")
	m.paragraph("", d.Answer.Headline)
	m.paragraph("> ", d.Answer.Warning)
	for _, f := range d.Answer.Facts {
		fmt.Fprintf(&m, "- **%s.** %s\n", f.Topic, prose(f.Text))
	}
	m.WriteString("\n")
	m.paragraph("## ", "Method")
	m.paragraph("", d.Scope)
	m.list(d.Method)
	m.paragraph("## ", "Results")
	for _, s := range d.Results {
		m.paragraph("### ", s.Title)
		for _, b := range s.Blocks {
			m.block(b)
		}
	}
	m.paragraph("## ", "Hypotheses")
	for i, h := range d.Hypotheses {
		m.paragraph("### ", fmt.Sprintf("H%d. %s: %s", i+1, strings.TrimSuffix(h.Claim, "."), h.Status))
		m.paragraph("", h.Criterion)
		m.list(h.Evidence)
	}
	m.paragraph("## ", "Limits")
	m.list(d.Limits)
	_, err := io.WriteString(w, strings.TrimSpace(m.String())+"\n")
	return err
}

type markdown struct{ strings.Builder }

func (m *markdown) paragraph(prefix, text string) {
	if text != "" {
		m.WriteString(prefix + prose(text) + "\n\n")
	}
}

func (m *markdown) list(items []string) {
	for _, item := range items {
		m.WriteString("- " + prose(item) + "\n")
	}
	m.WriteString("\n")
}

func (m *markdown) block(b block) {
	m.paragraph("#### ", b.Heading)
	m.paragraph("", b.Text)
	for _, p := range b.Pictures {
		fmt.Fprintf(m, "![%s](%s/%s.png)\n\n", safetext.Markdown(p.Title), figuresDir, p.Name)
	}
	if b.Table != nil {
		m.table(b.Table)
	}
	m.paragraph("", b.Note)
}

func (m *markdown) table(t *table) {
	for _, title := range t.Head {
		m.WriteString("| " + safetext.Markdown(title) + " ")
	}
	m.WriteString("|\n" + strings.Repeat("|---", len(t.Head)) + "|\n")
	for _, row := range t.Rows {
		for _, c := range row {
			text := c.Text + strings.Join(c.Lines, "; ")
			if c.Detail != "" {
				text += " (" + c.Detail + ")"
			}
			if c.Aside != "" {
				text += "; " + c.Aside
			}
			m.WriteString("| " + safetext.Markdown(text) + " ")
		}
		m.WriteString("|\n")
	}
	m.WriteString("\n")
}
