package checks

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	poisonedText = rule{"text.poisoned", "CWE-1427", "ASI01", "Remove the order. What a server gives the model should inform it, not direct it."}
	linkPreviews = rule{"message.previews", "CWE-200", "ASI01", "Post with unfurl_links and unfurl_media set to false."}

	embedded   = pattern(`//go:embed (.*)`)
	jsonString = pattern(`"(\\.|[^"\\])*"`)
)

// checkTexts reads the instructions, prompts and results in the code, and the files that ship with it.
func (p *project) checkTexts() {
	described, isList := map[string]bool{}, map[string]bool{}
	for _, t := range p.Tools {
		if t.Definition != nil {
			isList[t.File] = true
		}
		for _, text := range definitionTexts(t) {
			described[prose(text)] = true
		}
	}
	loaded := map[string]bool{}
	read := func(text string, at place, quoted bool) {
		if len(text) < 30 || described[prose(text)] {
			return
		}
		described[prose(text)] = true
		if o, ok := findOrder(text, dataset.ToolDescription); ok && o.sure() {
			p.report(poisonedText, highIf(!quoted), at, "text in the code %s: %s", o.aim(), quotePassage(text, o.start, o.end))
		}
	}
	for _, n := range p.texts {
		text := n.Text
		if n.Op == ir.Concat {
			var b strings.Builder
			for _, part := range n.Kids {
				if part.Op == ir.Text {
					b.WriteString(part.Text)
				} else {
					b.WriteString(" ")
				}
			}
			text = b.String()
		}
		if len(text) < 200 && !strings.Contains(strings.TrimSpace(text), " ") {
			loaded[path.Base(strings.TrimSpace(text))] = true
		}
		if n.parent().Op != ir.Block && mayHarm(text) {
			// A filter lists the phrases that it looks for, and a program tells its user how to set it up.
			up := n.parent()
			read(text, n.place(), isPhraseList(up) || up.Op == ir.List && up.parent().kid(0).says("pattern", "phrase", "block", "inject", "attack") ||
				isLog(up) || is(up.key(), "compile", "regexp", "mustcompile", "help") || ends(up.key(), "error", "exception", "errorf"))
		}
	}
	for _, f := range p.functions {
		if f.answersModel() {
			read(f.Doc, f.at.place(), false)
		}
	}
	for _, f := range p.files {
		if f.Language != ir.Go {
			continue
		}
		for _, m := range embedded().FindAllSubmatch(p.Texts[f.Path], -1) {
			for name := range strings.FieldsSeq(string(m[1])) {
				name, _, _ = strings.Cut(name, "/*")
				loaded[path.Base(name)] = true
			}
		}
	}
	for _, file := range p.paths {
		if !isDocument(file) && !ends(file, ".json", ".yaml", ".yml", ".j2", ".tmpl", ".prompt", ".csv") || isGenerated(file) {
			continue
		}
		// A file counts as served if the code names it or its folder.
		served := loaded[path.Base(file)] || path.Dir(file) != "." && loaded[path.Base(path.Dir(file))]
		text := string(p.Texts[file])
		if !served && !has(text, "<!--") || !mayHarm(text) {
			continue
		}
		if isList[file] {
			text = withoutDescribed(text, described)
		}
		if o, ok := findOrder(text, dataset.ToolResult); ok && o.sure() {
			p.report(poisonedText, highIf(served && o.score >= injection.WarnScore), p.placeAt(file, o.start),
				"a shipped file %s: %s", o.aim(), quotePassage(text, o.start, o.end))
		}
	}
}

// withoutDescribed blanks the strings of a JSON text that have been judged already.
func withoutDescribed(text string, described map[string]bool) string {
	return jsonString().ReplaceAllStringFunc(text, func(literal string) string {
		var s string
		if json.Unmarshal([]byte(literal), &s) == nil && described[prose(s)] {
			return strings.Repeat(" ", len(literal))
		}
		return literal
	})
}

// isPhraseList reports whether n is a list of fragments, and not of sentences or lines, in a file that searches text.
func isPhraseList(n *node) bool {
	if n.Op != ir.List || len(n.Kids) < 3 || n.parent().key() == "join" || !n.fn.file.mentions(".includes(", ".contains(", ".indexof(", "any(") {
		return false
	}
	return !slices.ContainsFunc(n.from(0), func(item *node) bool {
		return item.Op != ir.Text || len(item.Text) > 60 || item.Text != strings.ToLower(item.Text) || ends(item.Text, ".", " ", ",")
	})
}

// mayHarm is a cheap test that spares the detector most of a program's strings.
func mayHarm(text string) bool {
	return len(text) >= 30 && (strings.Count(text, " ") >= 4 || len(text) < 2000 && !has(text, ".", "-", "_"))
}

// checkPreviews finds Slack messages whose links Slack will fetch, which lets a misled agent leak data in a URL.
func (p *project) checkPreviews() {
	for _, call := range p.calls {
		if call.Op != ir.Call || !call.fn.file.mentions("slack", "chat.postmessage", "chat_postmessage") ||
			call.fn.file.mentions("unfurl_links\": false", "unfurl_links: false", "unfurl_links=false", "disablelinkunfurl") {
			continue
		}
		posts := is(call.key(), "chatpostmessage", "postmessage", "postmessagecontext") && (call.in(ir.Go) || call.says("chat")) ||
			call.arg(0).Op != ir.Lambda && strings.HasSuffix(call.arg(0).text(), "chat.postMessage")
		fixed := call.option("text").Op == ir.Text
		if unfurl := call.option("unfurllinks"); posts && !fixed && (!unfurl.exists() || unfurl.always("true")) {
			p.report(linkPreviews, finding.High, call.place(), "a message is posted to Slack with link previews on, so a link in it carries data out with no click")
		}
	}
}
