package audit

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxListed bounds each list in a Verification.
const maxListed = 20

// A Verification is what Verify found.
type Verification struct {
	Records  int       // decisions
	Unsigned int       // decisions after the last valid checkpoint
	Torn     []int     // the first lines that a crash or a full disk cut short
	Problems []Problem // the first signs of tampering; none means intact
}

// A Problem is one sign of tampering.
type Problem struct {
	Line int // 0 if it is about no one line
	What string
}

// Verify checks the log at path against the head beside it. The public key is
// at keyPath, or if that is empty, beside the log too. Writers may be running.
// An error means that the log could not be judged.
func Verify(path, keyPath string) (*Verification, error) {
	dir := filepath.Dir(path)
	keyPath = cmp.Or(keyPath, filepath.Join(dir, publicKeyName))
	f, _, err := openRegular(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == LogName && wasLogged(dir) {
		return &Verification{Problems: []Problem{{What: "the log was deleted: its head or key is still there"}}}, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	v := &verifier{anchors: []link{{}}, linked: true}
	var head *link
	var keyErr, headErr error
	lines, err := snapshot(f, func() {
		if v.key, keyErr = readPublicKey(keyPath); keyErr == nil {
			head, headErr = readHead(dir, v.key)
		}
	})
	if keyErr != nil {
		return nil, fmt.Errorf("cannot read the public key: %w\ngive the writer's %s with --key", keyErr, publicKeyName)
	}
	if _, tampered := errors.AsType[headError](headErr); err != nil || (headErr != nil && !tampered) {
		return nil, cmp.Or(err, headErr)
	}
	if err := v.read(lines); err != nil {
		return nil, err
	}
	if headErr != nil {
		if v.last.Seq == 0 && len(v.Problems) > 0 && !wasLogged(dir) {
			return nil, notALogError(path)
		}
		v.problem(0, "%v", headErr)
	} else {
		v.checkHead(*head)
	}
	if v.otherVersion != 0 && len(v.Problems) == 0 {
		return nil, versionError(path, v.otherVersion)
	}
	return &v.Verification, nil
}

// wasLogged reports whether dir has held a log, which is made before these files.
func wasLogged(dir string) bool {
	return slices.ContainsFunc([]string{headName, keyName}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

type verifier struct {
	Verification
	key          ed25519.PublicKey
	line         int
	signedLine   int  // of the last valid checkpoint
	last         link // of the last sound line
	linked       bool // the line before was sound
	otherVersion int
	// anchors are the checkpoints that a head may name: the newest that one
	// is known to have named, and those since.
	anchors []link
}

func (v *verifier) problem(line int, format string, args ...any) {
	if len(v.Problems) < maxListed {
		v.Problems = append(v.Problems, Problem{line, fmt.Sprintf(format, args...)})
	}
}

func (v *verifier) read(lines *io.SectionReader) error {
	rest, err := eachLine(lines, func(line []byte, e *entry, fault error) error {
		v.checkLine(line, e, fault)
		return nil
	})
	if len(rest) > 0 {
		v.checkFragment(v.line+1, rest)
	}
	return err
}

func (v *verifier) checkLine(line []byte, e *entry, fault error) {
	v.line++
	if fault != nil {
		v.problem(v.line, "%v", fault)
		v.linked = false
		return
	}
	if v.linked {
		v.checkOrder(e)
	}
	v.last, v.linked = e.link(), true

	switch {
	case e.Version > version:
		v.otherVersion = e.Version
	case e.Type == typeDecision:
		v.Records++
		v.Unsigned++
	case e.Type == typeCheckpoint:
		v.checkCheckpoint(e, line)
	case e.Type == typeTorn && len(e.fragment) > 0:
		v.checkFragment(v.line, e.fragment)
	default:
		v.problem(v.line, "%v", errNotALine)
	}
}

func (v *verifier) checkOrder(e *entry) {
	switch want := v.last.Seq + 1; {
	case e.Seq > want:
		v.problem(v.line, "it is number %d, but %d comes next: lines before it were dropped or moved", e.Seq, want)
	case e.Seq < want:
		v.problem(v.line, "it is number %d, but %d comes next: a line was inserted or moved", e.Seq, want)
	case e.Prev != v.last.Hash:
		v.problem(v.line, "it does not follow the line before: one of the two was rewritten")
	}
}

// checkFragment can be lenient because a fragment stands in for no record: one
// made from a signed record still leaves a gap in the chain.
func (v *verifier) checkFragment(line int, fragment []byte) {
	if !couldBeTorn(fragment) {
		v.problem(line, "%v", errNotALine)
	} else if len(v.Torn) < maxListed {
		v.Torn = append(v.Torn, line)
	}
}

func (v *verifier) checkCheckpoint(e *entry, line []byte) {
	if !e.signedBy(v.key, line) {
		v.problem(v.line, "its signature is wrong: the chain was rewritten from line %d or later, or the key is another log's", v.signedLine+1)
		return
	}
	if e.Head == nil {
		v.problem(v.line, "%s was missing or forged when this checkpoint was signed, so earlier lines may have been changed", headName)
	} else if i := slices.Index(v.anchors, *e.Head); i >= 0 {
		v.anchors = v.anchors[i:]
	} else {
		v.problem(v.line, "it builds on signed line number %d, which is not where it was: lines were cut off or rewritten, or the head was rolled back", e.Head.Seq)
	}
	v.anchors = append(v.anchors, e.link())
	v.signedLine, v.Unsigned = v.line, 0
}

func (v *verifier) checkHead(head link) {
	switch {
	case slices.Contains(v.anchors, head):
	case head.Seq < v.anchors[0].Seq:
		v.problem(0, "%s was replaced by an older one", headName)
	case head.Seq > v.last.Seq && v.linked:
		v.problem(v.line+1, "the log is cut off here: its signed head says that it reached number %d", head.Seq)
	default:
		v.problem(0, "number %d is not the checkpoint that %s names: the log was changed from line %d or later", head.Seq, headName, v.signedLine+1)
	}
}
