package figure

import (
	"io"
	"strings"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

// density is the number of pixels to a unit. It is applied by hand, because
// gg's own scaling stretches text after drawing it.
const density = 2

// PNG renders f as an image.
func (f *Figure) PNG(w io.Writer) error {
	canvas := gg.NewContext(int(f.width*density), int(f.height*density))
	canvas.SetHexColor(string(paper))
	canvas.Clear()
	canvas.SetLineCapButt()
	for _, s := range f.shapes {
		s.paint(canvas)
	}
	faces := map[float64]font.Face{}
	for _, l := range f.labels {
		if faces[l.size] == nil {
			face, err := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: l.size * density, DPI: 72})
			if err != nil {
				return err
			}
			faces[l.size] = face
		}
		canvas.SetFontFace(faces[l.size])
		l.paint(canvas)
	}
	return canvas.EncodePNG(w)
}

func (s shape) paint(canvas *gg.Context) {
	canvas.SetHexColor(string(s.colour))
	for _, p := range s.points {
		canvas.LineTo(p.X*density, p.Y*density)
	}
	if s.width == 0 {
		canvas.Fill()
		return
	}
	var dashes []float64
	for _, length := range s.dashes {
		dashes = append(dashes, length*density)
	}
	canvas.SetDash(dashes...)
	canvas.SetLineWidth(s.width * density)
	canvas.Stroke()
}

func (l label) paint(canvas *gg.Context) {
	x, y := l.at.X*density, l.at.Y*density
	canvas.Push()
	defer canvas.Pop()
	canvas.SetHexColor(string(l.colour))
	canvas.RotateAbout(gg.Radians(l.angle), x, y)
	canvas.DrawStringAnchored(strings.Map(drawable, l.text), x, y, float64(l.anchor), 0)
}

// drawable stands a box in for a character that the font lacks, which would otherwise vanish.
func drawable(r rune) rune {
	if glyph, err := typeface().GlyphIndex(nil, r); err != nil || glyph == 0 {
		return '□'
	}
	return r
}
