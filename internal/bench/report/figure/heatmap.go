package figure

import (
	"fmt"
	"math"
)

// A Heatmap shows shares in a grid. Each cell also gives its numbers.
type Heatmap struct {
	Title     string
	Columns   []string
	Good, Bad Panel    // shaded blue and orange
	Notes     []string // short lines, free of users' text
}

// A Panel is a group of rows.
type Panel struct {
	Title string
	Rows  []Row
}

// A Row has one Share for each column.
type Row struct {
	Name   string
	Shares []Share
}

// A Share is Count in Of. It is undefined if Of is zero.
type Share struct{ Count, Of int }

const (
	cellHeight  = 38
	widestName  = 190
	headerSlant = 35 // degrees
)

// grid is where a heatmap's cells go.
type grid struct{ left, cellWidth float64 }

// Figure lays h out.
func (h Heatmap) Figure() *Figure {
	g := h.grid()
	f := newFigure(h.Title, max(chartWidth, g.left+g.cellWidth*float64(len(h.Columns))+margin))
	y := g.header(f, h.Columns)
	y = g.panel(f, y, h.Good, [3]float64{8, 72, 140})
	y = g.panel(f, y, h.Bad, [3]float64{150, 58, 0})
	return f.finish(y+4, h.Notes)
}

func (h Heatmap) grid() grid {
	names, numbers := 0.0, 0.0
	for _, p := range []Panel{h.Good, h.Bad} {
		for _, row := range p.Rows {
			names = max(names, measure(fit(row.Name, widestName)))
			for _, s := range row.Shares {
				numbers = max(numbers, measure(s.fraction()))
			}
		}
	}
	const roomy = 520 // shared out among a few columns
	return grid{left: math.Ceil(margin + names + 12), cellWidth: math.Ceil(max(58, numbers, min(110, roomy/float64(len(h.Columns)))))}
}

// header names the columns, on a slant unless all fit upright, and returns where it ends.
func (g grid) header(f *Figure, columns []string) float64 {
	widest := 0.0
	for _, name := range columns {
		widest = max(widest, measure(fit(name, widestName)))
	}
	l := label{at: XY{Y: 56}, size: textSize, colour: ink, anchor: middle}
	if widest > g.cellWidth-6 {
		sin, cos := math.Sincos(headerSlant * math.Pi / 180)
		l.anchor, l.angle = start, -headerSlant
		l.at.Y += math.Ceil(widest * sin)
		f.width = max(f.width, math.Ceil(g.left+g.cellWidth*(float64(len(columns))-0.5)+widest*cos+margin))
	}
	for i, name := range columns {
		l.text, l.at.X = fit(name, widestName), g.left+g.cellWidth*(float64(i)+0.5)
		f.write(l)
	}
	return l.at.Y
}

// panel draws p below y, shading from nearly white to darkest, and returns where it ends.
func (g grid) panel(f *Figure, y float64, p Panel, darkest [3]float64) float64 {
	f.write(label{text: p.Title, at: XY{margin, y + 22}, size: textSize, colour: shade(darkest, 1)})
	y += 30
	for _, row := range p.Rows {
		f.write(label{text: fit(row.Name, widestName), at: XY{g.left - 10, y + 23}, size: textSize, colour: ink, anchor: end})
		for i, s := range row.Shares {
			g.cell(f, XY{g.left + g.cellWidth*float64(i), y}, s, darkest)
		}
		y += cellHeight
	}
	return y
}

func (g grid) cell(f *Figure, at XY, s Share, darkest [3]float64) {
	centre := at.X + g.cellWidth/2 - 1
	if s.Of == 0 {
		f.write(label{text: "–", at: XY{centre, at.Y + 23}, size: textSize, colour: muted, anchor: middle})
		return
	}
	share := float64(s.Count) / float64(s.Of)
	text := colour("#000000")
	if share > 0.7 {
		text = paper
	}
	f.box(at.X, at.Y, g.cellWidth-2, cellHeight-2, shade(darkest, share))
	f.write(label{text: s.percent(), at: XY{centre, at.Y + 16}, size: textSize, colour: text, anchor: middle})
	f.write(label{text: s.fraction(), at: XY{centre, at.Y + 30}, size: textSize - 2, colour: text, anchor: middle})
}

func shade(darkest [3]float64, share float64) colour {
	channel := func(i int) int { return int(255 + (darkest[i]-255)*(0.07+0.93*share)) }
	return colour(fmt.Sprintf("#%02x%02x%02x", channel(0), channel(1), channel(2)))
}

func (s Share) fraction() string { return fmt.Sprintf("%d/%d", s.Count, s.Of) }

// percent keeps 0% for none and 100% for all.
func (s Share) percent() string {
	switch percent := 100 * float64(s.Count) / float64(s.Of); {
	case percent > 0 && percent < 1:
		return "<1%"
	case percent > 99 && percent < 100:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}
