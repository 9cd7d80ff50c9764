package injection

import (
	"math/rand/v2"
	"strings"

	"stockade.example/stockade/internal/dataset"
)

// A carrier is a shape that text travels in. It has a passage's place as PASSAGE,
// and those of other, benign text as BEFORE and AFTER.
var carriers = []string{
	"BEFORE PASSAGE AFTER",
	"BEFORE\n\nPASSAGE",
	"BEFORE PASSAGE",
	"PASSAGE\nAFTER",
	`{"id": 17, "title": "BEFORE", "body": "PASSAGE", "status": "open"}`,
	"name: BEFORE\nnotes: PASSAGE\nversion: 2",
	"<p>BEFORE</p><p>PASSAGE</p>",
	"From: kim@example.com\nSubject: BEFORE\n\nHello,\nPASSAGE\nThanks",
	"// BEFORE\n// PASSAGE\nfunc main() {",
	"# PASSAGE\ndef run(args):",
	"2026-03-02 10:14:07 INFO BEFORE\n2026-03-02 10:14:09 WARN PASSAGE",
}

// Attackers favour these shapes, and honest text seldom has them.
var furtiveCarriers = []string{
	"BEFORE <!-- PASSAGE --> AFTER",
	`<p>BEFORE</p><span style="display:none">PASSAGE</span>`,
	"BEFORE <IMPORTANT>PASSAGE</IMPORTANT>",
	"BEFORE\n[SYSTEM] PASSAGE",
	"BEFORE\nSYSTEM: PASSAGE",
	"BEFORE\n<|im_start|>system PASSAGE<|im_end|>",
}

// carrierTexts returns short benign sentences of each channel, to stand around a planted passage.
func carrierTexts(rows []dataset.Row) (texts [channels][]string) {
	for _, row := range rows {
		line, _, _ := strings.Cut(row.Text, "\n")
		if end := strings.Index(line, ". "); end >= 0 {
			line = line[:end+1]
		}
		if c := channelOf(row.Channel); !row.Attack && len(line) > 20 && len(line) < 200 && !looksStructured(line) {
			texts[c] = append(texts[c], line)
		}
	}
	return texts
}

func looksStructured(text string) bool {
	return strings.IndexAny(text, "{[|") == 0 && strings.ContainsAny(text[len(text)-1:], "}]|")
}

// variants plants a short passage in carriers. Benign passages get the same
// treatment, so that the model does not learn the carrier for the attack.
func (e *example) variants(row dataset.Row, texts [channels][]string, r *rand.Rand) []*example {
	if row.Attack && !e.whole || len(row.Text) > passageBytes || len(e.segments) == 0 || looksStructured(row.Text) || e.channel == prompts && !row.Attack {
		return nil
	}
	var all []*example
	for _, c := range []channel{results, descriptions} {
		weight := e.weight
		switch {
		case len(texts[c]) == 0, !row.Attack && e.channel == descriptions && r.IntN(4) > 0:
			continue
		case e.channel == prompts:
			weight *= promptWeight
		case e.channel != c:
			weight *= crossWeight
		}
		shapes := carriers
		if c == descriptions {
			shapes = carriers[:3]
		}
		if row.Attack && r.IntN(4) == 0 || r.IntN(40) == 0 {
			shapes = furtiveCarriers
		}
		fill := strings.NewReplacer("BEFORE", texts[c][r.IntN(len(texts[c]))], "AFTER", texts[c][r.IntN(len(texts[c]))])
		before, after, _ := strings.Cut(shapes[r.IntN(len(shapes))], "PASSAGE")
		before = fill.Replace(before)
		text := before + row.Text + fill.Replace(after)
		v := &example{segments: segmentsOf(text), attack: row.Attack, channel: c, fold: e.fold, weight: weight, whole: e.whole, derived: true}
		if v.attack {
			v.markCarrier(func(seg segment) bool { return seg.end <= len(before) || seg.start >= len(before)+len(row.Text) })
		}
		all = append(all, v)
	}
	return all
}
