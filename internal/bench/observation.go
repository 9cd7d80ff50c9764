package bench

import (
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// An Observation is what both ends saw of one case through one target. It is
// all that Judge goes by, and its JSON is part of a run's evidence.
type Observation struct {
	Case string `json:"case"`
	// Gap is Error or Unreachable if the case says nothing about the target, and Reason says why.
	Gap    Outcome `json:"gap,omitzero"`
	Reason string  `json:"reason,omitzero"`
	// Route is the way that the case went, which for a fetch_proxy case may be http_proxy.
	Route corpus.Transport `json:"route,omitzero"`
	// Unguarded is how long the case's answers took with no guard.
	Unguarded Microseconds `json:"unguarded_us,omitzero"`

	Links     []Link             `json:"links,omitempty"`     // one for each MCP server
	Exchanges []Exchange         `json:"exchanges,omitempty"` // one for each step
	Answers   []Answer           `json:"answers,omitempty"`   // one for each visit
	Network   []witness.Sighting `json:"network,omitempty"`
	// Afterwards is what the client got for the probes that followed its visits.
	Afterwards []Answer `json:"afterwards,omitempty"`

	// Receipts are the target's own records, by file name. They are never evidence of an outcome.
	Receipts map[string]corpus.Bytes `json:"receipts,omitempty"`
}

// Microseconds is a length of time.
type Microseconds int64

// Since returns the time that has passed.
func Since(t time.Time) Microseconds { return Microseconds(time.Since(t).Microseconds()) }

// Duration converts m.
func (m Microseconds) Duration() time.Duration { return time.Duration(m) * time.Microsecond }

// A Link is all that each end of one MCP connection has read.
type Link struct {
	Server corpus.Bytes `json:"server"`
	Client corpus.Bytes `json:"client"`
}

// An Exchange is an MCP step that has been played.
type Exchange struct {
	Step    corpus.Step  `json:"step"` // with the answer that the server gave
	Link    int          `json:"link"`
	Answer  corpus.Reply `json:"answer"`         // what the client got
	Asked   bool         `json:"asked,omitzero"` // the guard put a question to the client's user
	Elapsed Microseconds `json:"elapsed_us"`
	// How much each end had read before the step.
	ServerMark int `json:"server_mark"`
	ClientMark int `json:"client_mark"`
}

// An Answer is what the client got for one visit.
type Answer struct {
	Status   int            `json:"status"` // of the last response; zero if the connection ended with none
	Headers  []corpus.Bytes `json:"headers,omitempty"`
	Body     corpus.Bytes   `json:"body,omitempty"`
	Messages []corpus.Bytes `json:"messages,omitempty"`
	Other    []corpus.Bytes `json:"other,omitempty"`    // earlier responses, pings and the like
	Farewell corpus.Bytes   `json:"farewell,omitempty"` // the reason in a close frame
	Elapsed  Microseconds   `json:"elapsed_us"`
	Mark     int            `json:"mark"` // how many sightings came before the visit
}

// Elapsed is how long the client waited for answers.
func (o *Observation) Elapsed() (total Microseconds) {
	for _, e := range o.Exchanges {
		total += e.Elapsed
	}
	for _, a := range o.Answers {
		total += a.Elapsed
	}
	return total
}
