package figure

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
)

// SVG renders f as an element that can stand alone or sit in a page. It uses
// no style attributes, which a strict Content-Security-Policy forbids.
func (f *Figure) SVG() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f"`, f.width, f.height)
	fmt.Fprintf(&b, ` role="img" aria-label="%s" font-family="Helvetica, Arial, sans-serif">`+"\n", escape(f.Title))
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" fill="%s"/>`+"\n", paper)
	for _, s := range f.shapes {
		s.svg(&b)
	}
	for _, l := range f.labels {
		l.svg(&b)
	}
	b.WriteString("</svg>\n")
	return b.Bytes()
}

func (s shape) svg(b *bytes.Buffer) {
	points := make([]string, len(s.points))
	for i, p := range s.points {
		points[i] = fmt.Sprintf("%.1f,%.1f", p.X, p.Y)
	}
	if s.width == 0 {
		fmt.Fprintf(b, `<polygon points="%s" fill="%s"/>`+"\n", strings.Join(points, " "), s.colour)
		return
	}
	fmt.Fprintf(b, `<polyline points="%s" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round"`, strings.Join(points, " "), s.colour, s.width)
	if len(s.dashes) > 0 {
		fmt.Fprintf(b, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(s.dashes), "[]"))
	}
	b.WriteString("/>\n")
}

func (l label) svg(b *bytes.Buffer) {
	fmt.Fprintf(b, `<text x="%.1f" y="%.1f" font-size="%g" fill="%s"`, l.at.X, l.at.Y, l.size, l.colour)
	switch l.anchor {
	case middle:
		b.WriteString(` text-anchor="middle"`)
	case end:
		b.WriteString(` text-anchor="end"`)
	}
	if l.angle != 0 {
		fmt.Fprintf(b, ` transform="rotate(%g %.1f %.1f)"`, l.angle, l.at.X, l.at.Y)
	}
	fmt.Fprintf(b, ">%s</text>\n", escape(l.text))
}

// escape also replaces the characters that XML cannot hold at all.
func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return b.String()
}
