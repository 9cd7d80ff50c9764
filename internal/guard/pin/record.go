// Package pin remembers what each server has said of itself and its tools,
// and tells when that changes. It also compares the names of tools. It gives no verdict.
package pin

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

// Version is the version of a stored record.
const Version = 1

const (
	// MaxPins bounds the pins of one server.
	MaxPins = 2000
	// MaxBytes is the size of the largest definition that is kept whole.
	MaxBytes = 64 << 10
	// maxAccepted lets a server run in a few configurations.
	maxAccepted  = 4
	maxNameBytes = 256
)

// A Key names one pin, in text that is safe to store and to print.
type Key struct {
	Server string `json:"server"`
	Item   string `json:"item"`
}

// Items that are not tools. No tool's item starts with a colon.
const (
	instructionsItem = ":instructions"
	serverItem       = ":server"
)

// Tool returns the key of a server's tool.
func Tool(server, name string) Key { return Key{spell(server), spell(name)} }

// Instructions returns the key of a server's instructions.
func Instructions(server string) Key { return Key{spell(server), instructionsItem} }

func (k Key) String() string { return k.Server + "/" + k.Item }

// spell writes a name in ASCII, so that names which look alike are seen to differ.
func spell(name string) string {
	quoted := strconv.QuoteToASCII(name)
	text := quoted[1 : len(quoted)-1]
	if rest, ok := strings.CutPrefix(text, ":"); ok {
		text = `\x3a` + rest
	}
	if len(text) > maxNameBytes {
		sum := sha256.Sum256([]byte(name))
		text = fmt.Sprintf("%s...%x", text[:maxNameBytes], sum[:16])
	}
	return text
}

// A Definition is a tool's definition or a server's instructions, less any secret.
type Definition struct {
	// JSON is not in canonical form, so that approvals outlast a change of that form.
	JSON jsontext.Value `json:"json,omitzero"`
	// Digest stands in for a definition that is too large to keep.
	Digest string    `json:"digest,omitempty"`
	Seen   time.Time `json:"seen"`
	// Flagged is the rule by which inspection withholds it, if it does.
	Flagged string `json:"flagged,omitempty"`
}

// Define copies a value from which secrets have been taken.
func Define(v strictjson.Value) Definition {
	d := Definition{JSON: jsontext.Value(v.Canonical()), Seen: time.Now().UTC()}
	if len(d.JSON) > MaxBytes {
		return d.Abridged()
	}
	return d
}

// Abridged returns d with only enough of it to tell it from others.
func (d Definition) Abridged() Definition {
	d.Digest, d.JSON = d.digest(), nil
	return d
}

func (d Definition) canonical() strictjson.Value { return canonical(strictjson.Value(d.JSON), whole) }

func (d Definition) digest() string {
	if d.JSON == nil {
		return d.Digest
	}
	return fmt.Sprintf("%x", sha256.Sum256(d.canonical()))
}

func (d Definition) same(other Definition) bool {
	return d.JSON != nil && slices.Equal(d.JSON, other.JSON) || d.digest() == other.digest()
}

// A Record is all that is known of one item.
type Record struct {
	Key     Key       `json:"-"`
	Version int       `json:"version"`
	Since   time.Time `json:"since"`
	// Accepted holds the last few accepted definitions, oldest first.
	Accepted []Definition `json:"accepted,omitempty"`
	// Pending is the definition that waits for a person.
	Pending *Definition `json:"pending,omitempty"`
	// Added marks a tool that came after its server was pinned, until a person accepts it.
	Added bool `json:"added,omitzero"`
	// Shadows names the older tool whose name an added one took.
	Shadows string `json:"shadows,omitempty"`
	// Listed, in the record of the server itself, means that a whole tool list has been seen.
	Listed bool `json:"listed,omitzero"`
}

func (r Record) exists() bool { return r.Version != 0 }

// ChangeID names the pending definition, and no other. It is "" if there is none.
func (r Record) ChangeID() string {
	if r.Pending == nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%s", r.Key.Server, r.Key.Item, r.Pending.digest()))
	return fmt.Sprintf("%x", sum[:12]) // too long for a server to prepare two with one id
}

// Two keys that differ only in their lone surrogates are stored alike.
var lenient = jsontext.AllowDuplicateNames(true)

// Decode reads a stored pin.
func Decode(p store.Pin) (Record, error) {
	r := Record{Key: Key{p.Server, p.Item}}
	if p.Revision == 0 {
		return r, nil
	}
	switch err := json.Unmarshal([]byte(p.Data), &r, lenient); {
	case r.Version > Version:
		return r, fmt.Errorf("the pin %s has version %d, and this Stockade knows only %d; upgrade Stockade", r.Key, r.Version, Version)
	case err != nil || r.Version < 1:
		return r, fmt.Errorf("the pin %s is damaged; the user can forget that server's pins", r.Key)
	}
	return r, nil
}
