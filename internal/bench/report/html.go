package report

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/safetext"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// securityPolicy lets the page's own style and script run, and nothing else run or load.
func securityPolicy() string {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(pageStyle) + "; script-src " + hash(pageScript) +
		"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
}

func (d *document) html(w io.Writer) error {
	page, err := template.New(Page).Funcs(template.FuncMap{
		"text":   safetext.Line,
		"policy": securityPolicy,
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(pageScript) },
		"svg":    func(p picture) template.HTML { return template.HTML(p.SVG()) }, // it escapes its own text
		"along":  func(v stats.Value) string { return fmt.Sprintf("%.1f%%", 100*v.X) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, d)
}
