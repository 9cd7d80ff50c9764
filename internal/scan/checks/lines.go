package checks

import (
	"slices"
	"strings"
)

func (p *project) lineStarts(path string) []int {
	if p.lines[path] == nil {
		starts := []int{0}
		for i, b := range p.Texts[path] {
			if b == '\n' {
				starts = append(starts, i+1)
			}
		}
		p.lines[path] = starts
	}
	return p.lines[path]
}

// placeAt returns the place of a byte of a file.
func (p *project) placeAt(path string, offset int) place {
	line, _ := slices.BinarySearch(p.lineStarts(path), offset+1)
	return place{file: path, line: line}
}

// around returns a line of a file and some before and after it, in lower case.
func (p *project) around(at place, before, after int) string {
	starts, text := p.lineStarts(at.file), p.Texts[at.file]
	if at.line < 1 || at.line > len(starts) {
		return ""
	}
	if at.line+after < len(starts) {
		text = text[:starts[at.line+after]]
	}
	text = text[starts[max(at.line-1-before, 0)]:]
	return strings.ToLower(string(text[:min(len(text), 2000)]))
}
