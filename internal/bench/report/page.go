package report

import (
	"fmt"
	"strconv"

	"stockade.example/stockade/internal/bench/stats"
)

func (d *document) pageHeader() element {
	facts := tag("dl")
	for _, f := range d.Answer.Facts {
		facts.lines(tag("div").with(tag("dt").text(f.Topic), tag("dd").text(f.Text)))
	}
	header := tag("header").lines(tag("p", "class", "brand").text("Stockade report"),
		tag("h1").text(d.Answer.Headline), tag("p", "class", "scope").text(d.Scope))
	if d.Answer.Warning != "" {
		header.lines(tag("p", "class", "warning").text(d.Answer.Warning))
	}
	return header.lines(facts)
}

func (d *document) pageLinks() element {
	link := func(id, title string) element { return tag("a", "href", "#"+id).text(title) }
	nav := tag("nav", "aria-label", "Sections")
	for _, s := range d.Results {
		nav.lines(link(s.ID, s.Title))
	}
	return nav.lines(link("hypotheses", "Hypotheses"), link("limits", "Limits"), link("method", "Method"))
}

func (d *document) pageMain() element {
	titled := func(id, title string) element { return tag("section", "id", id).lines(tag("h2").text(title)) }
	main := tag("main")
	for _, s := range d.Results {
		part := titled(s.ID, s.Title)
		for _, b := range s.Blocks {
			b.addTo(part)
		}
		main.lines(part)
	}
	hypotheses := titled("hypotheses", "Hypotheses")
	for _, h := range d.Hypotheses {
		status := tag("span", "class", "tag", "data-status", string(h.Status)).text(string(h.Status))
		hypotheses.lines(tag("article").lines(tag("h3").with(status).text(" "+h.Claim),
			tag("p", "class", "criterion").text(h.Criterion), pageList(h.Evidence)))
	}
	return main.lines(hypotheses, titled("limits", "Limits").with(pageList(d.Limits)), titled("method", "Method").with(pageList(d.Method)))
}

func pageList(items []string) element {
	list := tag("ul")
	for _, item := range items {
		list.with(tag("li").text(item))
	}
	return list
}

func (b block) addTo(part element) {
	if b.Heading != "" {
		part.lines(tag("h3").text(b.Heading))
	}
	if b.Text != "" {
		part.lines(tag("p").text(b.Text))
	}
	if len(b.Pictures) > 0 {
		figures := tag("div", "class", "figures")
		for _, p := range b.Pictures {
			figures.with(tag("figure", "class", p.Name).markup(string(p.SVG()))) // it escapes its own text
		}
		part.lines(figures)
	}
	if b.Table != nil {
		part.lines(b.Table.page())
	}
	if m := b.Mistakes; m != nil {
		if m.Cut != "" {
			part.lines(tag("p", "class", "cut").text(m.Cut))
		}
		part.lines(m.pageFilter(), m.page())
	}
	if b.Note != "" {
		part.lines(tag("p", "class", "cut").text(b.Note))
	}
}

func pageTable(head []string, body element) element {
	row := tag("tr")
	for _, title := range head {
		row.with(tag("th", "scope", "col").text(title))
	}
	return tag("div", "class", "scroll", "tabindex", "0").with(tag("table").lines(tag("thead").with(row), body))
}

func (t *table) page() element {
	body := tag("tbody")
	for _, cells := range t.Rows {
		row := tag("tr")
		for i, c := range cells {
			row.with(c.page(t.Head[i]))
		}
		body.lines(row)
	}
	return pageTable(t.Head, body)
}

func (c cell) page(label string) element {
	td := tag("td", "data-label", label).text(c.Text)
	if c.Number {
		td.set("class", "number")
	}
	for _, line := range c.Lines {
		td.with(tag("div", "class", "line").text(line))
	}
	if c.Bar != nil {
		along := func(v stats.Value) string { return fmt.Sprintf("%.1f%%", 100*v.X) }
		td.with(tag("svg", "class", "bar", "aria-hidden", "true").with(
			tag("line", "x2", "100%", "y1", "5", "y2", "5"),
			tag("line", "class", "interval", "x1", along(c.Bar.Low), "x2", along(c.Bar.High), "y1", "5", "y2", "5"),
			tag("circle", "cx", along(c.Bar.Value), "cy", "5", "r", "4")))
	}
	if c.Detail != "" {
		td.with(tag("small").text(c.Detail))
	}
	if c.Aside != "" {
		td.with(tag("small", "class", "aside").text(c.Aside))
	}
	return td
}

func (m *mistakeList) pageFilter() element {
	choice := func(id string) element { return tag("select", "id", id).with(tag("option", "value", "").text("All")) }
	byKind, byTool := choice("kind"), choice("tool")
	for _, k := range m.Kinds {
		byKind.with(tag("option").text(string(k)))
	}
	for i, tool := range m.Tools {
		byTool.with(tag("option", "value", strconv.Itoa(i)).text(tool))
	}
	return tag("div", "id", "filter", "hidden", "").lines(
		tag("label").text("Kind ").with(byKind), tag("label").text("Tool ").with(byTool),
		tag("label").text("Case or category ").with(tag("input", "id", "search", "type", "search", "autocomplete", "off")),
		tag("output", "id", "shown"))
}

func (m *mistakeList) page() element {
	body := tag("tbody", "id", "rows")
	for _, r := range m.Rows {
		row := tag("tr", "data-kind", string(r.Kind), "data-tool", strconv.Itoa(r.Tool)).with(
			tag("td", "class", "number").with(tag("span", "class", "tag").text(string(r.Kind))),
			tag("td").text(m.Tools[r.Tool]), tag("td", "class", "key").text(r.Case), tag("td", "class", "key").text(r.Category),
			tag("td", "class", "number").text(string(r.Truth)))
		if m.OfGuards {
			row.with(tag("td", "class", "number").text(r.Fate.String()))
		}
		body.lines(row)
	}
	head := []string{"Kind", "Tool", "Case", "Category", "Truth"}
	if m.OfGuards {
		head = append(head, "Outcome")
	}
	return pageTable(head, body)
}
