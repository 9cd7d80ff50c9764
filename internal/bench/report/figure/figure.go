// Package figure lays out a report's charts once, and renders them as SVG or PNG.
//
// It draws through gg because linking gonum/plot adds 4 to 7 MB to the resident
// memory of every command, the guard included.
package figure

import (
	"sync"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"stockade.example/stockade/internal/safetext"
)

// A Figure is a finished drawing. Its units are CSS pixels, from the top left.
type Figure struct {
	Title         string
	width, height float64
	shapes        []shape
	labels        []label // drawn over the shapes
}

// An XY is a position.
type XY struct{ X, Y float64 }

// A colour is written #rrggbb.
type colour string

const (
	ink   colour = "#1b2430"
	muted colour = "#566170"
	rule  colour = "#e1e5ea"
	paper colour = "#ffffff"
)

const (
	margin    = 14
	titleSize = 16
	textSize  = 13
)

// A shape is a line if it has a width, and otherwise a filled polygon.
type shape struct {
	points []XY
	colour colour
	width  float64
	dashes []float64
}

// An anchor is the share of a label's width that lies before its position.
type anchor float64

const (
	start  anchor = 0
	middle anchor = 0.5
	end    anchor = 1
)

type label struct {
	text   string
	at     XY // on the baseline
	size   float64
	colour colour
	anchor anchor
	angle  float64 // in degrees, clockwise
}

func newFigure(title string, width float64) *Figure {
	f := &Figure{Title: title, width: width}
	f.write(label{text: title, at: XY{margin, 26}, size: titleSize, colour: ink})
	return f
}

func (f *Figure) draw(s shape)  { f.shapes = append(f.shapes, s) }
func (f *Figure) write(l label) { f.labels = append(f.labels, l) }

func (f *Figure) box(x, y, width, height float64, fill colour) {
	f.draw(shape{points: []XY{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}}, colour: fill})
}

// finish ends the figure with notes, starting below y.
func (f *Figure) finish(y float64, notes []string) *Figure {
	for _, note := range notes {
		y += 18
		f.write(label{text: note, at: XY{margin, y}, size: textSize - 1, colour: muted})
	}
	f.height = y + margin
	return f
}

var typeface = sync.OnceValue(func() *sfnt.Font {
	font, err := opentype.Parse(goregular.TTF)
	if err != nil {
		panic(err) // the font is compiled in
	}
	return font
})

// advance is the width of r at textSize. A browser supplies the characters
// that our font lacks, and those are often a full square.
func advance(r rune) float64 {
	glyph, err := typeface().GlyphIndex(nil, r)
	if err != nil || glyph == 0 {
		return textSize
	}
	width, err := typeface().GlyphAdvance(nil, glyph, fixed.I(textSize), 0)
	if err != nil {
		return textSize
	}
	const slack = 1.06 // for a browser's wider font
	return slack * float64(width) / 64
}

func measure(s string) (width float64) {
	for _, r := range s {
		width += advance(r)
	}
	return width
}

// fit makes a name visible text no wider than width. It drops the middle,
// since long names tend to differ at their ends.
func fit(name string, width float64) string {
	name = safetext.Line(name)
	if measure(name) <= width {
		return name
	}
	runes := []rune(name)
	head, tail := 0, len(runes)
	for room := width - advance('…'); head+1 < tail; head, tail = head+1, tail-1 {
		if room -= advance(runes[head]) + advance(runes[tail-1]); room < 0 {
			break
		}
	}
	return string(runes[:head]) + "…" + string(runes[tail:])
}
