package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/textfile"
)

// A Summary is what came of a stream of events.
type Summary struct {
	Strictest guard.Verdict
	Malformed int
}

// Stream writes one decision for each line of in that is not blank. A line
// that is no event is denied and reported, so that decisions stay in step with events.
func Stream(g *guard.Guard, limit int, in io.Reader, out, diagnostics io.Writer) (Summary, error) {
	var summary Summary
	reader, w := lines.NewReader(textfile.NewReader(in), limit), bufio.NewWriter(out)
	enc := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true))
	warned := map[string]bool{}
	for number := 1; ; number++ {
		// A program that drives us waits for each answer before it writes again.
		if !reader.Waiting() {
			if err := w.Flush(); err != nil {
				return summary, err
			}
		}
		line, err := reader.Next()
		var event guard.Event
		var ignored []string
		switch {
		case errors.Is(err, io.EOF):
			return summary, w.Flush()
		case errors.As(err, new(lines.TooLongError)):
		case err != nil:
			return summary, errors.Join(err, w.Flush())
		case len(bytes.TrimSpace(line)) == 0:
			continue
		default:
			event, ignored, err = parseEvent(line)
			if err != nil && bytes.Contains(line, []byte("}\r{")) {
				err = errors.New("its events end in a carriage return alone; save the file with LF or CRLF line endings")
			}
		}
		if err != nil {
			event = guard.Event{Kind: guard.Malformed, Fault: fmt.Errorf("line %d: %w", number, err)}
			summary.Malformed++
		}
		for _, name := range ignored {
			if !warned[name] && len(warned) < 20 {
				warned[name] = true
				fmt.Fprintf(diagnostics, "stockade: line %d: ignoring the field %q\n", number, name)
			}
		}
		decision := g.Decide(event)
		if err != nil {
			fmt.Fprintf(diagnostics, "stockade: %s\n", safetext.Line(decision.Reason))
		}
		summary.Strictest = max(summary.Strictest, decision.Verdict)
		if err := json.MarshalEncode(enc, decision); err != nil {
			return summary, err
		}
	}
}
