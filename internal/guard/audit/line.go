package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	version = 1
	// maxLine leaves room for a torn record and the notes that close it.
	maxLine    = 2 * maxRecord
	timeLayout = "2006-01-02T15:04:05.000000Z"

	lineStart  = `{"v":`
	sigMember  = `,"sig":"`
	hashMember = `,"hash":"`
	hashLength = len(hashMember) + 2*sha256.Size + len(`"}`)
)

type lineType string

const (
	typeDecision   lineType = "decision"
	typeCheckpoint lineType = "checkpoint"
	// typeTorn finishes a line that a crash left unfinished. It goes on that
	// same line, so its hash pins the fragment, and a crash while writing it
	// only makes a longer fragment. A line that has its newline is therefore
	// never excused as torn.
	typeTorn lineType = "torn"
	// typeHead is the one line of the head file. The type is signed, so a
	// checkpoint copied from the log cannot pass for a head.
	typeHead lineType = "head"
	// typePrune accounts for the files that a prune deletes.
	typePrune lineType = "prune"
	// typeKeep is the one line of the file that turns pruning on.
	typeKeep lineType = "keep"
)

// A digest is a SHA-256 hash, in JSON as hex.
type digest [sha256.Size]byte

func (d digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

func (d *digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return errors.New("not a SHA-256 hash")
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// A link names one line of the chain. The zero link comes before the first.
type link struct {
	Seq  uint64 `json:"seq"`
	Hash digest `json:"hash"`
}

// An envelope is what a line has in every version of the format.
type envelope struct {
	Version int    `json:"v"`
	Seq     uint64 `json:"seq"`
	Prev    digest `json:"prev"`
	Sig     string `json:"sig"`
	Hash    digest `json:"hash"`
}

// An entry is a parsed line. That of a later version may have only its envelope.
type entry struct {
	envelope
	Time time.Time `json:"time"`
	Type lineType  `json:"type"`
	// Head is the head that a checkpoint's writer found, or nil if it found no
	// valid one. Without it, the next honest writer would sign a forged chain
	// and overwrite the only proof.
	Head   *link    `json:"head"`
	Pruned *Pruning `json:"pruned"`
	Keep   string   `json:"keep"`
	Record

	fragment []byte // what a crash left at the start of the line
}

func (e *entry) link() link { return link{e.Seq, e.Hash} }

// follows returns the link that e claims to come after.
func (e *entry) follows() link { return link{e.Seq - 1, e.Prev} }

// appendLine finishes the line that starts with fragment, which is empty but
// for typeTorn. It signs the line if given a key, and returns it with its link.
func appendLine(fragment []byte, prev link, kind lineType, members []byte, key ed25519.PrivateKey) ([]byte, link) {
	b := strconv.AppendInt(append(fragment, lineStart...), version, 10)
	b = strconv.AppendUint(append(b, `,"seq":`...), prev.Seq+1, 10)
	b = time.Now().UTC().AppendFormat(append(b, `,"time":"`...), timeLayout)
	b = hex.AppendEncode(append(b, `","prev":"`...), prev.Hash[:])
	b = append(append(b, `","type":"`...), kind...)
	b = append(append(b, '"'), members...)
	if key != nil {
		sig := ed25519.Sign(key, b)
		b = append(hex.AppendEncode(append(b, sigMember...), sig), '"')
	}
	hash := sha256.Sum256(b)
	return append(appendHash(b, hash), '\n'), link{prev.Seq + 1, hash}
}

func appendHash(b []byte, hash digest) []byte {
	return append(hex.AppendEncode(append(b, hashMember...), hash[:]), `"}`...)
}

var (
	errNotALine = errors.New("it is not an audit record: it was edited or inserted")
	errEdited   = errors.New("it does not match its own hash: it was edited")
	errCRLF     = errors.New("its line ending was changed to CRLF: copy the log as binary")
)

// unseal checks a line, without its newline, against its own hash. It splits
// the line into what a crash left and the JSON object that follows.
func unseal(line []byte) (fragment, object []byte, hash digest, err error) {
	if bytes.HasSuffix(line, []byte("\r")) {
		return nil, nil, hash, errCRLF
	}
	end := len(line) - hashLength
	if end < 0 || !bytes.HasPrefix(line[end:], []byte(hashMember)) {
		return nil, nil, hash, errNotALine
	}
	hash = sha256.Sum256(line[:end])
	if !bytes.Equal(line[end:], appendHash(make([]byte, 0, hashLength), hash)) {
		return nil, nil, hash, errEdited
	}
	// Traffic cannot imitate this ending: it is nested, or its quotes are escaped.
	start := 0
	if bytes.HasSuffix(line[:end], []byte(`,"type":"`+typeTorn+`"`)) {
		start = max(0, bytes.LastIndex(line, []byte(lineStart)))
	}
	return line[:start], line[start:], hash, nil
}

// parseLine reads a line without its newline. The entry may refer to line.
func parseLine(line []byte) (*entry, error) {
	fragment, object, hash, err := unseal(line)
	if err != nil {
		return nil, err
	}
	e := &entry{fragment: fragment}
	if json.Unmarshal(object, e, lenient) != nil {
		if *e = (entry{}); json.Unmarshal(object, &e.envelope, lenient) != nil || e.Version <= version {
			return nil, errNotALine
		}
	}
	if e.Seq == 0 || e.Hash != hash {
		return nil, errNotALine
	}
	return e, nil
}

// parseLink is parseLine for a writer, which needs only the link, and quickly.
func parseLink(line []byte) (link, bool) {
	_, object, hash, err := unseal(line)
	_, rest, _ := bytes.Cut(object, []byte(`,"seq":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	seq, seqErr := strconv.ParseUint(string(digits), 10, 63)
	return link{seq, hash}, err == nil && seqErr == nil
}

// signedBy reports whether key signed line, from which e was parsed.
func (e *entry) signedBy(key ed25519.PublicKey, line []byte) bool {
	signed, ok := bytes.CutSuffix(line[:len(line)-hashLength], []byte(sigMember+e.Sig+`"`))
	sig, err := hex.DecodeString(e.Sig)
	return ok && err == nil && ed25519.Verify(key, signed, sig)
}
