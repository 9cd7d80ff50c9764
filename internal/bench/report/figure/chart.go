package figure

import (
	"fmt"
	"math"
	"slices"
)

// A Chart is a set of curves on which both axes run from 0 to 100%.
type Chart struct {
	Title, XLabel, YLabel string
	Diagonal              bool
	Series                []Series // at most MaxSeries
	Notes                 []string // short lines, free of users' text
}

// A Series is one curve. Style, below MaxSeries, picks its look.
type Series struct {
	Name, Detail string
	Style        int
	Curve, Marks []XY
}

// MaxSeries is how many curves can be told apart.
const MaxSeries = len(styles)

// The colours are Okabe and Ito's, less their yellow, which is faint on white.
// Dashes and marks differ too, so that nothing rests on colour alone.
var styles = [...]style{
	{"#0072b2", nil, 16, 0},
	{"#d55e00", []float64{9, 4}, 4, 45},
	{"#009e73", []float64{2, 3}, 3, -90},
	{"#cc79a7", []float64{10, 3, 2, 3}, 4, 0},
	{"#e69f00", []float64{5, 3}, 3, 90},
	{"#56b4e9", []float64{15, 4}, 5, -90},
	{"#000000", []float64{6, 3, 2, 3, 2, 3}, 3, 0},
}

type style struct {
	colour colour
	dashes []float64
	// A mark is a regular polygon, whose first corner is at turn degrees.
	corners int
	turn    float64
}

func (s style) line(points []XY) shape {
	return shape{points: points, colour: s.colour, width: 2.2, dashes: s.dashes}
}

func (s style) mark(at XY) shape {
	radius := 4 + 7/float64(s.corners) // fewer corners enclose less
	mark := shape{colour: s.colour}
	for i := range s.corners {
		sin, cos := math.Sincos(s.turn*math.Pi/180 + 2*math.Pi*float64(i)/float64(s.corners))
		mark.points = append(mark.points, XY{at.X + radius*cos, at.Y + radius*sin})
	}
	return mark
}

const (
	chartWidth            = 460
	plotLeft, plotTop     = 70, 48
	plotWidth, plotHeight = 364, 310
	plotBottom            = plotTop + plotHeight
)

func place(p XY) XY { return XY{plotLeft + p.X*plotWidth, plotBottom - p.Y*plotHeight} }

// Figure lays c out, with its legend below so that it suits a narrow screen.
func (c Chart) Figure() *Figure {
	f := newFigure(c.Title, chartWidth)
	c.axes(f)
	// The first series is the one that matters most, so it goes on top.
	for _, s := range slices.Backward(c.Series) {
		points := make([]XY, len(s.Curve))
		for i, p := range s.Curve {
			points[i] = place(p)
		}
		f.draw(styles[s.Style].line(points))
		for _, p := range s.Marks {
			f.draw(styles[s.Style].mark(place(p)))
		}
	}
	if len(c.Series) == 0 {
		const why = "Undefined without both attacks and benign cases."
		f.write(label{text: why, at: place(XY{0.5, 0.6}), size: textSize, colour: ink, anchor: middle})
	}
	return f.finish(legend(f, c.Series), c.Notes)
}

// legend names the series below the plot, and returns where it ends.
func legend(f *Figure, series []Series) float64 {
	y := float64(plotBottom + 52)
	for _, s := range series {
		y += 21
		const nameLeft = margin + 54
		f.draw(styles[s.Style].line([]XY{{margin, y - 4}, {nameLeft - 8, y - 4}}))
		f.draw(styles[s.Style].mark(XY{margin + 23, y - 4}))
		name := fit(s.Name, chartWidth-nameLeft-2*margin-measure(s.Detail))
		f.write(label{text: name, at: XY{nameLeft, y}, size: textSize, colour: ink})
		f.write(label{text: s.Detail, at: XY{chartWidth - margin, y}, size: textSize, colour: muted, anchor: end})
	}
	return y + 4
}

func (c Chart) axes(f *Figure) {
	for percent := 0; percent <= 100; percent += 25 {
		share, tick := float64(percent)/100, fmt.Sprintf("%d%%", percent)
		left, bottom := place(XY{0, share}), place(XY{share, 0})
		f.draw(shape{points: []XY{left, place(XY{1, share})}, colour: rule, width: 1})
		f.draw(shape{points: []XY{bottom, place(XY{share, 1})}, colour: rule, width: 1})
		f.write(label{text: tick, at: XY{left.X - 9, left.Y + 4}, size: textSize - 1, colour: muted, anchor: end})
		f.write(label{text: tick, at: XY{bottom.X, bottom.Y + 20}, size: textSize - 1, colour: muted, anchor: middle})
	}
	if c.Diagonal && len(c.Series) > 0 {
		f.draw(shape{points: []XY{place(XY{0, 0}), place(XY{1, 1})}, colour: "#a9b1bc", width: 1})
	}
	nameAxes(f, c.XLabel, c.YLabel)
}

func nameAxes(f *Figure, x, y string) {
	f.write(label{text: x, at: XY{plotLeft + plotWidth/2, plotBottom + 42}, size: textSize, colour: ink, anchor: middle})
	f.write(label{text: y, at: XY{margin + 8, plotTop + plotHeight/2}, size: textSize, colour: ink, anchor: middle, angle: -90})
}
