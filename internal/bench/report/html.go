package report

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"io"

	"golang.org/x/net/html"

	"stockade.example/stockade/internal/safetext"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed guard.css
	guardStyle string
	//go:embed page.js
	pageScript string
)

// securityPolicy lets the page's own style and script run, and nothing else run or load.
func securityPolicy(style string) string {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(pageScript) +
		"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
}

// html renders a tree, whose text and attributes the library escapes. A template
// would keep every method of every type in the binary, and so in each guard's memory.
func (d *document) html(w io.Writer) error {
	style := pageStyle
	if d.OfGuards {
		style += guardStyle
	}
	head := tag("head").with(
		tag("meta", "charset", "utf-8"),
		tag("meta", "http-equiv", "Content-Security-Policy", "content", securityPolicy(style)),
		tag("meta", "name", "viewport", "content", "width=device-width, initial-scale=1"),
		tag("title").text("Stockade report: "+d.Answer.Headline),
		tag("style").markup(style),
	)
	body := tag("body").with(d.pageHeader(), d.pageLinks(), d.pageMain(), tag("script").markup(pageScript))
	if _, err := io.WriteString(w, "<!doctype html>\n"); err != nil {
		return err
	}
	return html.Render(w, tag("html", "lang", "en").with(head, body).Node)
}

type element struct{ *html.Node }

// tag makes an element. Its attributes are names and values in turn.
func tag(name string, attributes ...string) element {
	e := element{&html.Node{Type: html.ElementNode, Data: name}}
	for i := 0; i < len(attributes); i += 2 {
		e.set(attributes[i], attributes[i+1])
	}
	return e
}

func (e element) set(name, value string) {
	e.Attr = append(e.Attr, html.Attribute{Key: name, Val: safetext.Line(value)})
}

func (e element) with(children ...element) element {
	for _, child := range children {
		e.AppendChild(child.Node)
	}
	return e
}

// lines is with, for children that each start a line of the file.
func (e element) lines(children ...element) element {
	for _, child := range children {
		e.markup("\n").with(child)
	}
	return e
}

func (e element) text(s string) element {
	e.AppendChild(&html.Node{Type: html.TextNode, Data: safetext.Line(s)})
	return e
}

// markup adds source as it stands, so it is never for a user's text.
func (e element) markup(source string) element {
	e.AppendChild(&html.Node{Type: html.RawNode, Data: source})
	return e
}
