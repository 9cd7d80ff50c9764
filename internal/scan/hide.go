package scan

import (
	"bytes"
	"strings"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/redact"
)

func hideTool(t *finding.Tool) {
	t.Name, t.Description = redact.Text(t.Name), redact.Text(t.Description)
	for i, a := range t.Arguments {
		t.Arguments[i].Name, t.Arguments[i].Description = redact.Text(a.Name), redact.Text(a.Description)
	}
	for effect, step := range t.Effects {
		step.Note = redact.Text(step.Note)
		t.Effects[effect] = step
	}
}

// quotes returns the lines that the findings name, but none on which one of them is a secret.
func quotes(found []finding.Finding, texts map[string][]byte) map[place]string {
	// A secret that starts within what is shown ends within what is read.
	const shown, read = 200, 16 << 10
	quoted, lines := map[place]string{}, map[string][][]byte{}
	for _, f := range found {
		if f.CWE == "CWE-798" || strings.Contains(f.Rule, "secret") {
			quoted[place{f.File, f.Line}] = ""
		}
	}
	quote := func(file string, line int) {
		if _, done := quoted[place{file, line}]; done {
			return
		}
		if lines[file] == nil {
			lines[file] = bytes.Split(texts[file], []byte("\n"))
		}
		if line >= 1 && line <= len(lines[file]) {
			text := bytes.TrimSpace(lines[file][line-1])
			quoted[place{file, line}] = safetext.Clip(redact.Text(string(text[:min(len(text), read)])), shown)
		}
	}
	for _, f := range found {
		quote(f.File, f.Line)
		for _, step := range f.Trace {
			quote(step.File, step.Line)
		}
	}
	return quoted
}
