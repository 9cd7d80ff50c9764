package figure

import (
	"fmt"
	"slices"
)

// A Trend shows rates, with their intervals, at a few evenly spaced steps.
type Trend struct {
	Title, XLabel, YLabel string
	Steps                 []string
	Zoom                  bool        // lets the Y axis stop short of 100%
	Lines                 []TrendLine // at most MaxSeries
	Notes                 []string    // short lines, free of users' text
}

// A TrendLine has a rate for every step. Style, below MaxSeries, picks its look.
type TrendLine struct {
	Name, Detail string
	Style        int
	Rates        []Rate
}

// A Rate is a share and its interval.
type Rate struct{ Value, Low, High float64 }

// Figure lays t out as a Chart is.
func (t Trend) Figure() *Figure {
	f := newFigure(t.Title, chartWidth)
	top := t.top()
	t.axes(f, top)
	// Each line is shifted a little, so that intervals do not hide each other.
	shift := min(9.0/plotWidth, 0.6/float64(len(t.Steps)*max(len(t.Lines), 1)))
	names := make([]Series, len(t.Lines))
	for n, line := range slices.Backward(t.Lines) {
		names[n] = Series{Name: line.Name, Detail: line.Detail, Style: line.Style}
		look := styles[line.Style]
		var points []XY
		for step, r := range line.Rates {
			x := t.along(step) + shift*(float64(n)-float64(len(t.Lines)-1)/2)
			at := func(share float64) XY { return place(XY{x, share * 100 / float64(top)}) }
			look.whisker(f, at(r.Low), at(r.High))
			f.draw(look.mark(at(r.Value)))
			points = append(points, at(r.Value))
		}
		f.draw(look.line(points))
	}
	if len(t.Lines) == 0 {
		const why = "No scenario was judged at every depth."
		f.write(label{text: why, at: place(XY{0.5, 0.6}), size: textSize, colour: ink, anchor: middle})
	}
	return f.finish(legend(f, names), t.Notes)
}

func (s style) whisker(f *Figure, low, high XY) {
	const half = 3
	for _, points := range [][]XY{{low, high}, {{low.X - half, low.Y}, {low.X + half, low.Y}}, {{high.X - half, high.Y}, {high.X + half, high.Y}}} {
		f.draw(shape{points: points, colour: s.colour, width: 1.2})
	}
}

func (t Trend) along(step int) float64 { return (float64(step) + 0.5) / float64(len(t.Steps)) }

// top is the percentage at which the Y axis ends. Its quarters are whole numbers.
func (t Trend) top() int {
	highest := 0.0
	for _, line := range t.Lines {
		for _, r := range line.Rates {
			highest = max(highest, r.High)
		}
	}
	for _, top := range []int{4, 8, 12, 20, 40, 60} {
		if t.Zoom && highest > 0 && 100*highest <= float64(top) {
			return top
		}
	}
	return 100
}

func (t Trend) axes(f *Figure, top int) {
	for quarter := range 5 {
		share := float64(quarter) / 4
		left := place(XY{0, share})
		f.draw(shape{points: []XY{left, place(XY{1, share})}, colour: rule, width: 1})
		f.write(label{text: fmt.Sprintf("%d%%", top*quarter/4), at: XY{left.X - 9, left.Y + 4}, size: textSize - 1, colour: muted, anchor: end})
	}
	for step, name := range t.Steps {
		bottom := place(XY{t.along(step), 0})
		f.write(label{text: name, at: XY{bottom.X, bottom.Y + 20}, size: textSize - 1, colour: muted, anchor: middle})
	}
	nameAxes(f, t.XLabel, t.YLabel)
}
