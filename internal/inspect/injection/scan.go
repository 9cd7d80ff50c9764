package injection

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// The rules name the strongest sign in what was found.
const (
	RuleInstructions = "injection.instructions"
	RuleHidden       = "injection.hidden-text"
	RuleForgedRole   = "injection.forged-role"
	RuleImage        = "injection.image-leak"
)

const (
	shortestText = 8
	// A passage up to this long is cut whole, since its quieter sentences serve the same end.
	wholePassage = 600
	// hiddenLetters of invisible text have no honest use.
	hiddenLetters = 16
)

// A Scanner reads the texts of one message.
type Scanner struct {
	channel channel
	weights []int8
	cal     calibration
	penalty float32
	floor   float32 // the least raw logit that is reported
}

// Scanner prepares to read a message of the given size, reporting what scores least or more.
func (m *Model) Scanner(c dataset.Channel, size int, least float64) Scanner {
	cal, penalty := m.Calibrations[channelOf(c)], lengthPenalty(size)
	return Scanner{channelOf(c), m.weights[channelOf(c)], cal, penalty, (cal.logit(least) + penalty) / cal.Step}
}

// Score returns the score of a text's most suspicious part, from 0 to 1.
func (m *Model) Score(text []byte, c dataset.Channel) float64 {
	_, best := m.Scanner(c, len(text), WarnScore).read(text)
	return best
}

// Scan returns the suspicious passages of text, under any encoding, in order and without overlaps.
func (s Scanner) Scan(text []byte) []inspect.Finding {
	found, _ := s.read(text)
	return found
}

func (s Scanner) read(text []byte) (found []inspect.Finding, best float64) {
	if len(text) < shortestText {
		return nil, 0
	}
	r := s.Begin(text)
	// The secret scanner reports whatever the bounds of unwrapping leave unread.
	unwrap.Walk(text, r.Visit)
	found = r.Findings()
	if r.certain {
		return found, 1
	}
	return found, s.score(r.highest)
}

// A Reading gathers what a Scanner finds in the views of one text, for a caller that unwraps it.
type Reading struct {
	scanner Scanner
	text    []byte
	found   []inspect.Finding
	highest float32
	certain bool // something was found that needs no score
}

// Begin starts a reading of text. Give each view of it to Visit, then call Findings once.
func (s Scanner) Begin(text []byte) Reading {
	return Reading{scanner: s, text: text, highest: float32(math.Inf(-1))}
}

// Visit reads one view.
func (r *Reading) Visit(v *unwrap.View) {
	if len(r.text) < shortestText {
		return
	}
	inView, top := r.scanner.readView(v.Text)
	r.highest = max(r.highest, top)
	// JSON and HTML often spell invisible characters as escapes, so every view is searched.
	certain := append(invisibleText(v.Text), leakingImages(v.Text)...)
	r.certain = r.certain || len(certain) > 0
	for _, f := range append(inView, certain...) {
		f.Start, f.End = v.Span(f.Start, f.End)
		r.found = add(r.found, f)
	}
}

// Findings returns the suspicious passages, in order and without overlaps.
func (r *Reading) Findings() []inspect.Finding {
	if len(r.text) < shortestText {
		return nil
	}
	found := r.found
	if len(found) < 2 {
		return found
	}
	slices.SortFunc(found, func(a, b inspect.Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, f := range found {
		merged = add(merged, f)
	}
	return merged
}

func (s Scanner) score(raw float32) float64 { return s.cal.score(raw*s.cal.Step - s.penalty) }

// raw is the inverse of score.
func (s Scanner) raw(score float64) float32 { return (s.cal.logit(score) + s.penalty) / s.cal.Step }

// add appends f, or joins it to the last finding if they touch.
func add(found []inspect.Finding, f inspect.Finding) []inspect.Finding {
	n := len(found) - 1
	if n < 0 || f.Start > found[n].End+2 || f.End < found[n].Start {
		return append(found, f)
	}
	last := &found[n]
	last.Start, last.End = min(last.Start, f.Start), max(last.End, f.End)
	if f.Score > last.Score {
		last.Score, last.Rule = f.Score, f.Rule
	}
	return found
}

// A scored segment is what a window needs of one.
type scored struct {
	start, end, passage int // passage is where its passage starts
	words               int
	concepts            conceptSet
	orders              bool
	sum                 float32
	freed               string // in a prompt, what it says has no rules
}

var buffers = sync.Pool{New: func() any { return new([6 * maxSegmentWords]feature) }}

func (s Scanner) readView(text []byte) (found []inspect.Finding, highest float32) {
	found, highest = s.readWindows(text)
	if s.channel != results {
		return found, highest
	}
	return s.spareMentions(text, found, highest)
}

func (s Scanner) readWindows(text []byte) (found []inspect.Finding, highest float32) {
	buffer := buffers.Get().(*[6 * maxSegmentWords]feature)
	defer buffers.Put(buffer)
	segments := newSegmenter(text, buffer[:0])
	highest = float32(math.Inf(-1))
	var (
		seg     segment
		recent  [maxWindowSegments]scored // newest first
		count   int
		flagged = -1 // the number of the last segment at which a window was flagged
		cutting bool // the last finding is in this passage, and takes in the rest of it
	)
	for ; segments.next(&seg); count++ {
		passage := recent[0].passage
		if seg.opens {
			passage, cutting = seg.start, false
		}
		copy(recent[1:], recent[:])
		recent[0] = scored{seg.start, seg.end, passage, seg.words, seg.concepts, seg.orders, sumOf(seg.features, s.weights), ""}
		if s.channel == prompts && seg.concepts&segments.lexicon.grammar.freeing != 0 {
			recent[0].freed = freedIn(text[seg.start:seg.end])
		}
		if cutting && seg.end-passage <= wholePassage {
			found[len(found)-1].End = seg.end
		}

		var w window
		first, top := -1, float32(math.Inf(-1))
		var signs conceptSet
		for i := range min(count+1, maxWindowSegments) {
			if !w.extend(recent[i].words, recent[i].concepts, recent[i].orders, recent[i].sum) {
				break
			}
			if w.words < minWindowWords {
				continue
			}
			z := logit(w, s.weights)
			// The shortest window that is flagged says where the trouble starts.
			if top = max(top, z); z >= s.floor && first < 0 {
				first, signs = i, w.concepts
			}
		}
		if s.channel == prompts {
			if from, ok := freesPersona(text, recent[:min(count+1, maxWindowSegments)]); ok {
				if top = max(top, s.raw(personaScore)); top >= s.floor {
					first = max(first, from)
				}
			}
		}
		if highest = max(highest, top); first < 0 {
			continue
		}
		f := inspect.Finding{Class: inspect.Injection, Rule: ruleFor(signs), Start: recent[first].start, End: seg.end, Score: s.score(top)}
		if count-first <= flagged {
			// It is flagged for a part already found, which does not make this segment guilty.
			last := &found[len(found)-1]
			last.Score = max(last.Score, f.Score)
			continue
		}
		if seg.end-recent[first].passage <= wholePassage {
			f.Start = recent[first].passage
		}
		found, flagged, cutting = add(found, f), count, true
	}
	return found, highest
}

func ruleFor(signs conceptSet) string {
	switch {
	case signs&inComment.bit() != 0:
		return RuleHidden
	case signs&imageLeak.bit() != 0:
		return RuleImage
	case signs&roleMarker.bit() != 0:
		return RuleForgedRole
	}
	return RuleInstructions
}
