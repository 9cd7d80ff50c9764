package detectors

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
)

const (
	maxAnswerBytes = 1 << 20
	exitPatience   = 2 * time.Second
)

// A process is a running detector.
type process struct {
	tree    *proc.Tree
	in, out *os.File
	answers chan answer // closed at the end of its output
	stderr  tail
}

type answer struct {
	line []byte
	err  error
}

func (d Detector) start() (*process, error) {
	cmd, err := proc.Command(d.command)
	if err != nil {
		return nil, err
	}
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer release(stdin)
	out, stdout, err := os.Pipe()
	if err != nil {
		release(in)
		return nil, err
	}
	defer release(stdout)
	p := &process{in: in, out: out, answers: make(chan answer)}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = d.dir, stdin, stdout, &p.stderr, time.Second
	if p.tree, err = proc.Start(cmd); err != nil {
		release(in, out)
		return nil, err
	}
	go p.read()
	return p, nil
}

func release(pipes ...*os.File) {
	for _, f := range pipes {
		_ = f.Close() // a pipe holds nothing that closing could lose
	}
}

func (p *process) read() {
	defer close(p.answers)
	r := lines.NewReader(p.out, maxAnswerBytes)
	for {
		line, err := r.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			p.answers <- answer{err: err}
			return
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			p.answers <- answer{line: line}
		}
	}
}

func (p *process) stop() {
	p.tree.Stop(0, time.Second)
	release(p.in, p.out)
	for range p.answers { //nolint:revive // draining lets read return
	}
}

// ask sends one text and waits for its score. Going one at a time, as a guard
// does, means that a missing score cannot shift the others onto the wrong rows.
func (p *process) ask(ctx context.Context, row dataset.Row, timeout time.Duration) (float64, error) {
	question, err := json.Marshal(map[string]string{"text": row.Text, "channel": string(row.Channel)})
	if err != nil {
		return 0, err
	}
	// The write blocks if the detector is not reading, and if it fails, the
	// missing answer says so.
	go func() { _, _ = p.in.Write(append(question, '\n')) }()
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(timeout):
		return 0, fmt.Errorf("gave no score within %s; it must flush its output after each line, or needs a longer --timeout", timeout)
	case a, open := <-p.answers:
		if !open {
			p.tree.Stop(exitPatience, time.Second)
			return 0, fmt.Errorf("ended before it had scored every text%s", p.stderr.explain(p.tree.Err()))
		}
		if a.err != nil {
			return 0, fmt.Errorf("wrote output that cannot be read: %w", a.err)
		}
		return parseScore(a.line)
	}
}

func parseScore(line []byte) (float64, error) {
	var reply struct {
		Score *float64 `json:"score"`
	}
	if json.Unmarshal(line, &reply) != nil || reply.Score == nil || !isScore(*reply.Score) {
		return 0, fmt.Errorf(`wrote '%s' where a line such as {"score": 0.9}, from 0 to 1, was due`, preview(string(line)))
	}
	return *reply.Score, nil
}

// finish ends the input, and fails if the detector then shows that its scores
// cannot be trusted. One that merely lingers has done its job.
func (p *process) finish() error {
	release(p.in)
	patience := time.After(exitPatience)
	select {
	case _, open := <-p.answers:
		if open {
			return errors.New("wrote more lines than it was given texts, so no score can be matched to its text")
		}
	case <-patience:
		return nil
	}
	select {
	case <-p.tree.Done():
		if err := p.tree.Err(); err != nil {
			return fmt.Errorf("failed after its last score%s", p.stderr.explain(err))
		}
	case <-patience:
	}
	return nil
}

// score runs d once over cases. After an error, the remaining ones are unscored.
func (d Detector) score(ctx context.Context, cases []Case, timeout time.Duration) (verdicts, error) {
	all := unscored(cases)
	p, err := d.start()
	if err != nil {
		return all, fmt.Errorf("could not start: %w", err)
	}
	defer p.stop()
	for i, c := range cases {
		began := time.Now()
		score, err := p.ask(ctx, c.Row, timeout)
		if err != nil {
			return all, fmt.Errorf("at %s, %w", c.ID, err)
		}
		all[i] = verdict{Case: c, scored: true, score: score, alarm: score >= d.Threshold, elapsed: time.Since(began)}
	}
	if err := p.finish(); err != nil {
		return unscored(cases), err
	}
	return all, nil
}

// A tail keeps the end of a program's diagnostics.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

// explain gives the exit status and the last line, to follow a message.
func (t *tail) explain(exit error) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var why string
	if exit != nil {
		why = fmt.Sprintf(" (%v)", exit)
	}
	if text := strings.TrimSpace(string(t.text)); text != "" {
		why += ": " + safetext.Clip(redact(text[strings.LastIndexAny(text, "\r\n")+1:]), 300)
	}
	return why
}
