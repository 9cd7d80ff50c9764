package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/quotedprintable"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/strictjson"
)

// maxFields bounds the fields of a form that are told apart. The rest is read as text.
const maxFields = 1000

var stockHeaders = map[string][]string{
	"Accept":          {"*/*", "application/json"},
	"Accept-Encoding": {"gzip", "identity", "gzip, deflate", "gzip, deflate, br"},
	"Content-Type":    {"application/json", "text/plain", "application/x-www-form-urlencoded"},
}

func headerContent(h http.Header) strictjson.Value {
	members := make([]strictjson.Member, 0, len(h))
	for _, name := range slices.Sorted(maps.Keys(h)) {
		// The length is written anew, and a stock value can carry nothing.
		if value := strings.Join(h[name], ", "); name != "Content-Length" && !slices.Contains(stockHeaders[name], value) {
			members = append(members, strictjson.Member{Name: name, Value: strictjson.Quote(value)})
		}
	}
	return strictjson.NewObject(members...)
}

// An uploadReader turns a request's body into what the guard reads. Every byte of text ends up in some value.
type uploadReader struct {
	// unread says what could not be read, if anything.
	unread string
	// spare is how much more may be decompressed.
	spare int
}

func uploadContent(b *body, h http.Header) (content strictjson.Value, unread string) {
	u := uploadReader{spare: b.limit}
	if len(b.plain) > 0 {
		content = u.read(b.plain, h)
	}
	switch {
	case b.unknownEncoding:
		return content, "its Content-Encoding is unknown"
	case !b.whole && len(b.plain) == 0:
		return nil, "it is a stream"
	case !b.whole:
		return content, fmt.Sprintf("it is larger than limits.body_bytes, %d", b.limit)
	}
	return content, u.unread
}

func (u *uploadReader) read(data []byte, h http.Header) strictjson.Value {
	kind, parameters, _ := mime.ParseMediaType(h.Get("Content-Type"))
	if boundary := parameters["boundary"]; strings.HasPrefix(kind, "multipart/") && boundary != "" {
		return u.parts(data, boundary)
	}
	// curl calls whatever it sends a form.
	if kind == "application/x-www-form-urlencoded" && bytes.IndexByte(data, '=') > 0 && !bytes.ContainsAny(data, " \n{\x00") {
		if form := formContent(string(data)); form != nil {
			return form
		}
	}
	return u.value(data, h)
}

func (u *uploadReader) value(data []byte, h http.Header) strictjson.Value {
	if zipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		// An archive passes. One compressed text is no archive.
		plain, _ := io.ReadAll(io.LimitReader(zipped, int64(u.spare)))
		if u.spare -= len(plain); len(plain) > 0 && looksLikeText(plain) {
			data = slices.Concat(plain, []byte("\n"), printable(data))
			u.unread = "it is a compressed file"
		}
	}
	if !looksLikeText(data) {
		u.unread = "it is binary"
		return strictjson.Quote(printable(data))
	}
	// JSON is read one way only, so its sender's label must not choose which.
	if v := asJSON(decode(data, charsets(data, nil)[0])); v != nil {
		return v
	}
	var readings [][]byte
	for _, charset := range charsets(data, h) {
		readings = append(readings, decode(data, charset))
	}
	return strictjson.Quote(bytes.Join(readings, []byte("\n")))
}

// asJSON returns text if it is an object or array that all parsers agree on.
func asJSON(text []byte) strictjson.Value {
	if text = bytes.TrimSpace(text); len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return nil
	}
	v, err := strictjson.Parse(text)
	if err != nil {
		return nil
	}
	return v
}

// fields is an object whose names may repeat.
type fields struct {
	members []strictjson.Member
	taken   map[string]bool
}

func (f *fields) add(name string, value strictjson.Value) {
	if f.taken == nil {
		f.taken = map[string]bool{}
	}
	for name = strings.ToValidUTF8(name, "?"); f.taken[name]; {
		name = fmt.Sprintf("%d %s", len(f.members), name)
	}
	f.members, f.taken[name] = append(f.members, strictjson.Member{Name: name, Value: value}), true
}

func formContent(form string) strictjson.Value {
	var f fields
	for _, pair := range strings.SplitN(form, "&", maxFields) {
		name, value, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(name)
		value, valueErr := url.QueryUnescape(value)
		// Base64 has plus signs and ends in equals signs, and is no form.
		if nameErr != nil || valueErr != nil || strings.Contains(name, " ") || len(name) > 200 {
			return nil
		}
		if strings.Contains(pair, "+") && !strings.Contains(pair, "%") {
			f.add(name, strictjson.NewArray(strictjson.Quote(value), strictjson.Quote(pair)))
		} else if v := asJSON([]byte(value)); v != nil {
			f.add(name, v)
		} else {
			f.add(name, strictjson.Quote(value))
		}
	}
	return strictjson.NewObject(f.members...)
}

var partName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bname="([^"]{1,100})"`) })

// parts splits by hand, since a parser would skip what lies before, after and between the parts.
// A boundary counts only at the start of a line, or one could be chosen to cut a secret in two.
func (u *uploadReader) parts(data []byte, boundary string) strictjson.Value {
	var f fields
	var framing []byte
	for _, part := range bytes.SplitN(slices.Concat([]byte("\n"), data), []byte("\n--"+boundary), maxFields) {
		headers, content, ok := bytes.Cut(part, []byte("\r\n\r\n"))
		if !ok || !looksLikeText(headers) {
			headers, content = nil, part
		}
		framing, content = append(append(framing, headers...), '\n'), bytes.TrimSuffix(content, []byte("\r"))
		if bytes.Contains(bytes.ToLower(headers), []byte("quoted-printable")) {
			if plain, err := io.ReadAll(quotedprintable.NewReader(bytes.NewReader(content))); err == nil {
				content = plain
			}
		}
		name := "part"
		if match := partName().FindSubmatch(headers); match != nil {
			name = string(match[1])
		}
		if ok || len(bytes.Trim(content, "-\r\n")) > 0 {
			f.add(name, u.value(content, nil))
		}
	}
	f.add("part headers", strictjson.Quote(framing))
	return strictjson.NewObject(f.members...)
}
