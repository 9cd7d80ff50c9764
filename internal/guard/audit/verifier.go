package audit

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// A verifier walks the chain, a line at a time.
type verifier struct {
	Verification
	key          ed25519.PublicKey
	pruned       Pruning // the newest signed statement
	file         string
	line         int
	signedLine   int  // of the last valid checkpoint
	last         link // of the last sound line
	linked       bool // the line before was sound
	otherVersion int
	// latest is the latest time of a decision that is not after began.
	latest, began time.Time
	// anchors are the checkpoints that a head may name: the newest that one
	// is known to have named, and those since.
	anchors []link
	// gap is the last of the lines that are not there to be anchors.
	gap link
}

func newVerifier(key ed25519.PublicKey, pruned Pruning) *verifier {
	return &verifier{key: key, pruned: pruned, anchors: []link{{}}, linked: true, began: time.Now()}
}

func (v *verifier) problem(line int, format string, args ...any) {
	if len(v.Problems) < maxListed {
		at := Place{v.file, line}
		if line == 0 {
			at.File = ""
		}
		v.Problems = append(v.Problems, Problem{at, fmt.Sprintf(format, args...)})
	}
}

func (v *verifier) readAll(files *view) error {
	if err := v.readRotated(files.dir, files.rotated); err != nil {
		return err
	}
	if len(files.rotated) > 0 {
		v.file, v.line, v.signedLine = LogName, 0, 0
	}
	if files.newest == nil {
		return nil // the head says whether it should be there
	}
	_, rest, err := v.read(files.newest, files.info.Size())
	if len(rest) > 0 {
		v.checkFragment(v.line+1, rest)
	}
	return err
}

func (v *verifier) readRotated(dir string, spans []span) error {
	for _, s := range spans {
		v.file, v.line, v.signedLine = s.name(), 0, 0
		err := readRotated(dir, s, func(f *os.File, size int64) error {
			before := len(v.Problems)
			first, rest, err := v.read(f, size)
			switch {
			case len(v.Problems) > before:
			case len(rest) > 0 || first == 0 || v.last.Seq < s.last:
				v.problem(v.line+1, "the file is cut off or added to here: it should end with number %d", s.last)
			case first != s.first || v.last.Seq != s.last: // readers go by the name
				v.problem(1, "the file holds numbers %d to %d: it was renamed or replaced", first, v.last.Seq)
			case v.signedLine < v.line && v.otherVersion == 0: // a prune reads no later checkpoint
				v.problem(v.signedLine+1, "no signature covers the file from here, though rotating signs its end: it was rewritten")
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// read checks one file, and returns its first ID and its unfinished rest.
func (v *verifier) read(f *os.File, size int64) (first uint64, rest []byte, err error) {
	rest, err = eachLine(io.NewSectionReader(f, 0, size), func(line []byte, e *entry, fault error) error {
		if first == 0 && fault == nil {
			first = e.Seq
		}
		v.checkLine(line, e, fault)
		return nil
	})
	return first, rest, err
}

func (v *verifier) checkLine(line []byte, e *entry, fault error) {
	v.line++
	if fault != nil {
		v.problem(v.line, "%v", fault)
		v.linked = false
		return
	}
	if v.line == 1 && e.Seq > v.last.Seq+1 {
		v.checkGap(e)
	} else if v.linked {
		v.checkOrder(e)
	}
	v.last, v.linked = e.link(), true

	switch {
	case e.Version > version:
		v.otherVersion = e.Version
	case e.Type == typeDecision:
		v.Records++
		v.Unsigned++
		if e.Time.After(v.latest) && !e.Time.After(v.began) {
			v.latest = e.Time
		}
	case e.Type == typeCheckpoint:
		v.checkCheckpoint(e, line)
	case e.Type == typePrune && e.Pruned != nil:
		v.checkPruning(e, line)
	case e.Type == typeTorn && len(e.fragment) > 0:
		v.checkFragment(v.line, e.fragment)
	default:
		v.problem(v.line, "%v", errNotALine)
	}
}

// checkGap is for a file that starts later than the one before it ends. Only
// the oldest may, and only as far as it was pruned.
func (v *verifier) checkGap(e *entry) {
	from := v.last.Seq + 1
	if from == 1 {
		from = v.pruned.Through + 1
	}
	if v.linked && from < e.Seq {
		v.problem(v.line, "numbers %d to %d are missing before it, and no prune accounts for them: a file was deleted or moved, or lines were dropped", from, e.Seq-1)
	}
	v.gap = e.follows()
	v.anchors = []link{v.gap}
}

func (v *verifier) checkPruning(e *entry, line []byte) {
	if !e.signedBy(v.key, line) {
		v.problem(v.line, "it says that files were pruned, and its signature is wrong")
		return
	}
	if n := len(v.Pruned); n == maxListed || n > 0 && !v.Pruned[n-1].Damaged {
		v.Pruned = v.Pruned[:n-1]
	}
	e.Pruned.At = e.Time
	v.Pruned = append(v.Pruned, *e.Pruned)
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
		v.Torn = append(v.Torn, Place{v.file, line})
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
	} else if e.Head.Seq >= v.gap.Seq || v.anchors[0] != v.gap {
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
