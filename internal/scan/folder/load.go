package folder

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax"
	"stockade.example/stockade/internal/textfile"
)

// parsingBytes is how much source is parsed at once, since a syntax tree takes many times its size.
const parsingBytes = 4 << 20

// load reads the files that are wanted, then those that they turn out to need.
func (p *Project) load(ctx context.Context) error {
	aside := indexAside(p.files)
	batch := slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return f.read || f.aside.Reason != "" })
	for len(batch) > 0 {
		if err := p.loadEach(ctx, batch, aside.note); err != nil {
			return err
		}
		batch = aside.takeNeeded()
	}
	slices.SortFunc(p.Code, func(a, b *ir.File) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// loadEach reads files in parallel, and calls loaded for one at a time.
func (p *Project) loadEach(ctx context.Context, batch []*file, loaded func(name string, text []byte, code *ir.File)) error {
	var (
		running sync.WaitGroup
		mu      sync.Mutex
		room    = semaphore.NewWeighted(parsingBytes)
	)
	defer running.Wait()
	for _, f := range batch {
		if f.read = true; !p.admit(f) {
			continue
		}
		share := min(max(f.size, parsingBytes/int64(runtime.GOMAXPROCS(0))), parsingBytes)
		if err := room.Acquire(ctx, share); err != nil {
			return err
		}
		running.Go(func() {
			defer room.Release(share)
			text, code := p.loadOne(ctx, f)
			if text == nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			if p.Texts[f.path] = text; code != nil {
				p.Code = append(p.Code, code)
			}
			loaded(f.path, text, code)
		})
	}
	return nil
}

// admit counts a file against the limits.
func (p *Project) admit(f *file) bool {
	limit := p.limits.textBytes
	if f.language != "" {
		limit = p.limits.codeBytes
	}
	switch {
	case f.size > limit:
		f.fault = "larger than the limit of " + mebibytes(limit)
	case p.total+f.size > p.limits.totalBytes:
		f.fault = "past the limit of " + mebibytes(p.limits.totalBytes) + " in all"
		p.Stopped = "the files are " + f.fault
	default:
		p.total += f.size
	}
	return f.fault == ""
}

// loadOne returns a file's text and code, or sets its fault, or both.
func (p *Project) loadOne(ctx context.Context, f *file) ([]byte, *ir.File) {
	text, err := readText(f)
	if language := foreignLanguage(f.path); language != "" {
		f.fault = "code in " + language + ", which is not analysed"
	}
	switch {
	case err != nil:
		f.fault = unreadable(err)
	case text == nil && f.language != "":
		f.fault = "not text; save it as UTF-8"
	case text == nil && f.fault == "":
		f.fault = "not text"
	}
	name := f.path
	if path.Ext(name) == "" {
		name += scriptExtension(text)
	}
	language, isCode := syntax.LanguageOf(name)
	if f.fault != "" || !isCode {
		return text, nil
	}
	if f.language = language; !p.all && minified(language, text) {
		f.fault = "minified"
		return nil, nil
	}
	code, err := syntax.Parse(ctx, name, text)
	if err != nil {
		f.fault = "not parsed: " + err.Error()
		return text, nil
	}
	if code.Path = f.path; code.Partial > 0 {
		f.fault = fmt.Sprintf("analysed in part: line %d could not be parsed", code.Partial)
	}
	return text, code
}

// readText returns a file as UTF-8 with LF line endings, or nil if it is not text.
// A stray byte in a comment must not hide a program, so it is replaced.
func readText(f *file) ([]byte, error) {
	in, err := os.Open(f.onDisk)
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // read only
	buffer := bytes.NewBuffer(make([]byte, 0, f.size+bytes.MinRead))
	if _, err := buffer.ReadFrom(textfile.NewReader(io.LimitReader(in, f.size))); err != nil {
		return nil, err
	}
	text := buffer.Bytes()
	if zeros := bytes.Count(text, []byte{0}); zeros > 0 {
		if f.language == "" || zeros > len(text)/4 {
			return nil, nil
		}
		text = bytes.ReplaceAll(text, []byte{0}, []byte(" "))
	}
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		// To Go alone, a lone CR ends no line and no comment.
		if text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")); f.language != ir.Go {
			text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		}
	}
	return text, nil
}
