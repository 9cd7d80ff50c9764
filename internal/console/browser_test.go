package console

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"stockade.example/stockade/internal/testkit/browser"
)

type tab struct {
	ctx context.Context
	t   *testing.T
}

func textOf(selector string) string {
	return `(document.querySelector(` + quote(selector) + `)?.textContent ?? "")`
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	browser.Do(p.ctx, p.t, steps...)
}
func (p tab) await(condition string) { p.t.Helper(); browser.Await(p.ctx, p.t, condition) }
func (p tab) eval(expression string) string {
	p.t.Helper()
	return browser.Evaluate[string](p.ctx, p.t, "(async () => String(await ("+expression+")))()")
}

func (p tab) awaitText(selector, want string) {
	p.t.Helper()
	p.await(textOf(selector) + `.includes(` + quote(want) + `)`)
}

func (p tab) click(selector string) { p.t.Helper(); browser.Click(p.ctx, p.t, selector) }

func (p tab) choose(id, value string) {
	p.t.Helper()
	p.eval(`Object.assign(document.getElementById("` + id + `"), {value: ` + quote(value) + `}).dispatchEvent(new Event("input"))`)
}

func (p tab) open(link string) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(1180, 1400), chromedp.Navigate(link))
	p.awaitText("#status", "Live")
}

func (p tab) run(name string, test func(tab, *testing.T)) {
	p.t.Run(name, func(t *testing.T) { test(tab{p.ctx, t}, t) })
}

// card returns the selector of the request that a guard's reply names.
func card(t *testing.T, reply string) string {
	t.Helper()
	id := regexp.MustCompile(`as request (\w+)`).FindStringSubmatch(reply)
	if id == nil {
		t.Fatalf("the call was not held: %s", reply)
	}
	return `.card[data-id="` + id[1] + `"]`
}

const ran = `"text":"done"`

func TestInABrowser(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "tools: [{match: 'ask*', action: review}]\nflows: {private: [crm/*]}\n")
	link, stop := m.console()
	address, _, _ := strings.Cut(link, "#")
	p := tab{browser.Open(t), t}
	messages := chromedp.Console(p.ctx)
	p.open(link)
	desk := m.guard("one", "desk", mockTool{Name: "ask"}, mockTool{Name: "ask_more"}, mockTool{Name: "add"})

	p.run("the token stays out of sight, and outlasts a reload", func(p tab, t *testing.T) {
		equal(t, "the address", p.eval(`location.href`), address)
		equal(t, "cookies", p.eval(`document.cookie`), "")
		p.do(chromedp.Reload())
		p.awaitText("#status", "Live")
	})

	p.run("answers reach the guard, and move nothing", func(p tab, t *testing.T) {
		exact := json.RawMessage(`{"n":9007199254740993}`)
		first, second := card(t, desk.call("ask", exact)), card(t, desk.call("ask", object{"n": 2}))
		p.await(`document.title === "(2) Stockade"`)
		p.click("#tab-approvals")
		p.awaitText(first+" pre", `"n": 9007199254740993`)
		p.await(`document.querySelector(` + quote(second) + `)`)
		equal(t, "a notice on a call that is shown whole", p.eval(textOf(first+" .notice")), "")
		place := `JSON.stringify(document.querySelector(` + quote(second+` [value="deny"]`) + `).getBoundingClientRect())`
		before := p.eval(place)

		p.click(first + ` [value="once"]:enabled`)
		p.awaitText(first, "Approved once")
		third := card(t, desk.call("ask_more", object{"token_address": "hidden by its name"}))
		p.awaitText(third+" .notice", "is not shown")
		equal(t, "the second card's button", p.eval(place), before)
		contains(t, desk.call("ask", exact), ran)

		p.await(`document.querySelector(` + quote(second+" button:enabled") + `)`)
		p.do(chromedp.Focus(second+` [value="deny"]`), chromedp.KeyEvent(kb.Enter))
		p.awaitText(second, "Denied")
		contains(t, desk.call("ask", object{"n": 2}), "review.denied")

		p.click(third + ` [value="tool"]:enabled`)
		p.awaitText(third, "later calls")
		contains(t, desk.call("ask_more", object{"n": 4}), ran)

		again := card(t, desk.call("ask", exact)) // once meant once
		p.await(`document.title === "(1) Stockade" && document.querySelector(` + quote(again) + `)`)
		p.await(`document.querySelector(` + quote(again+" button:enabled") + `)`)
		equal(t, "buttons that are live just as the list moves", p.eval(`document.querySelector("#approvals .clear").click(),
			document.querySelectorAll("#approvals .card button:enabled").length`), "0")
		m.start(serverVariable+"=", "review", "deny", strings.Split(again, `"`)[1]).stop()
		p.awaitText(again, "No longer waits")
		p.await(`document.title === "Stockade"`)
		p.click("#approvals .clear")
		p.await(`document.querySelector("#approvals .empty").checkVisibility()`)
	})

	p.run("only the version shown is accepted", func(p tab, t *testing.T) {
		version := func(n int) process {
			return m.guard("one", "docs", mockTool{Name: "lookup", Description: fmt.Sprintf("Finds %d pages.", n)})
		}
		version(1)
		version(2)
		p.click("#tab-changes")
		p.awaitText("#changes ins mark", "2")
		equal(t, "the old text", p.eval(textOf("#changes del")), `"Finds 1 pages."`)
		third := version(3)
		equal(t, "accepting the second", p.eval(`import("./page/api.js").then(api =>
			api.ask("POST", "changes/" + document.querySelector("#changes .card").dataset.id + "/accept")).catch(e => e.status)`), "409")
		contains(t, third.call("lookup", object{}), "drift.changed")
		p.awaitText("#changes .card:not(.settled) ins mark", "3")
		p.click(`#changes [value="accept"]:enabled`)
		p.awaitText("#changes .card:last-child", "Accepted")
		contains(t, third.call("lookup", object{}), ran)
	})

	p.run("flows name the sources and the places, and no content", func(p tab, t *testing.T) {
		crm := m.guard("two", "crm", mockTool{Name: "get_customer", Reply: customerRecord})
		web := m.guard("two", "web", mockTool{Name: "fetch", Reply: plantedOrders}, mockTool{Name: "http_post"})
		crm.call("get_customer", object{"id": 7})
		web.call("fetch", object{"url": "https://docs.example.com/notes"})
		web.call("http_post", object{"url": "https://collect.example.net/in", "body": customerRecord})
		web.call("http_post", object{"url": "https://7q4-kd92-xw18-pl55.example.net/"})
		p.click("#tab-flows")
		p.awaitText("#flows .sends", "name is withheld")
		contains(t, p.eval(textOf("#flows .reads")), "privatea reply from crm/get_customer", "untrusteddocs.example.com", "injectiona reply from web/fetch")
		contains(t, p.eval(textOf("#flows .sends")), "sentdocs.example.com", "heldcollect.example.net", "private content from crm/get_customer")
		if shown := strings.ToLower(p.eval(textOf("#flows"))); strings.Contains(shown, "okafor") || strings.Contains(shown, "kd92") {
			t.Errorf("private content is shown: %s", shown)
		}
	})

	p.run("filters", func(p tab, t *testing.T) {
		names := `Array.from(document.querySelectorAll(".row .name bdi"), n => n.textContent).join(" ")`
		p.click("#flows .link")
		// Flows are fetched apart, and can be ahead of the list.
		p.await(names + ` === "web/http_post web/http_post web/fetch web/fetch crm/get_customer"`)
		p.choose("verdict", "allow")
		equal(t, "and one verdict", p.eval(names), "web/fetch crm/get_customer")
		p.choose("tool", "crm/*")
		equal(t, "and one server", p.eval(names), "crm/get_customer")
		p.do(chromedp.KeyEvent("/"), chromedp.KeyEvent("COLLECT flow.private"))
		p.click("#reset")
		p.do(chromedp.KeyEvent("COLLECT flow.private"))
		equal(t, "some words", p.eval(names), "web/http_post")
		p.click(".row summary")
		p.awaitText(".facts", "stockade audit explain ")
		contains(t, p.eval(textOf(".facts")), `"body": "[redacted]"`, "flow.private at arguments.body")
		id := strings.TrimPrefix(p.eval(textOf(".command")), "stockade audit explain ")
		equal(t, "the tool of that ID", m.logged(id).Tool, "http_post")
		p.choose("search", "")
		desk.call("add", object{"path": "while-reading"})
		p.awaitText("#tally", "1 new")
		p.click(".row[open] summary")
		p.awaitText(".row", "while-reading")
	})

	p.run("an observing guard shows what it would have refused", func(p tab, t *testing.T) {
		observer := newMachine(t, "", "observe: true\ntools: [{match: drop, action: deny}]\n")
		must(t, os.Symlink(filepath.Join(m.dir, "state"), filepath.Join(observer.dir, "state")))
		db := observer.guard("three", "db", mockTool{Name: "drop"}, mockTool{Name: "note"})
		contains(t, db.call("drop", object{}), ran)
		db.call("note", object{})
		badges := `Array.from(document.querySelectorAll(".row .badge"), n => n.textContent).join()`
		p.awaitText(".row", "db/note")
		p.choose("session", "three")
		equal(t, "verdicts", p.eval(badges), "allow,would deny,would deny") // the call, and its tool in the listing
		p.choose("verdict", "deny")
		equal(t, "denials", p.eval(badges), "would deny,would deny")
		p.choose("verdict", "")
		p.choose("session", "")
	})

	p.run("traffic stays text", func(p tab, t *testing.T) {
		const markup = `<img src=x onerror=alert(1)><b>`
		const hostile, spelled = markup + "\u202e\u200b\u3164\x1b", markup + `\u202e\u200b\u3164`
		m.guard(hostile, markup[:10], mockTool{Name: "ask" + markup, Description: "a"}).stop()
		m.guard(hostile, markup[:10], mockTool{Name: "ask" + markup, Description: hostile}).stop()
		odd := m.guard(hostile, "odd", mockTool{Name: "ask_post"})
		request := card(t, odd.call("ask_post"+markup, object{hostile: hostile, "to": hostile + "@example.com", "path": strings.Repeat("w", 300)}))
		for view, want := range map[string]string{"approvals": request + " pre", "changes": "#changes", "flows": "#flows h2", "decisions": ".row .who"} {
			p.click("#tab-" + view)
			p.awaitText(want, spelled)
			// Not while they are hidden: an open row would keep the newest out of the list.
			p.eval(`document.querySelectorAll("#` + view + ` .row").forEach(r => r.open = true)`)
			p.await(`!document.querySelector("#` + view + ` .row:not(:has(.facts))")`)
			p.do(chromedp.EmulateViewport(340, 700))
			equal(t, view+" is wider than a phone", p.eval(`document.documentElement.scrollWidth > 340`), "false")
			p.do(chromedp.EmulateViewport(1180, 1400))
		}
		long := "{\n  \"a\": [\n" + strings.Repeat("    \"\\t\\n\",\n", 3000) + "    1\n  ]\n}"
		equal(t, "long arguments are whole", p.eval(`import("./page/dom.js").then(dom => dom.jsonBlock(`+quote(long)+`).textContent)`) == long, true)
		equal(t, "elements made by traffic", p.eval(`document.querySelectorAll("main img, main b, [onerror]").length`), "0")
		equal(t, "hidden characters", p.eval(`/[\u202e\u200b\u3164\x1b]/.test(document.documentElement.outerHTML)`), "false")

		p.eval(`console.log("end")`)
		for message, err := range messages {
			if must(t, err); message.Text == "end" {
				break
			} else if !strings.Contains(message.Text, "409") {
				t.Error(message)
			}
		}
		contains(t, p.eval(`(() => { try { document.body.innerHTML = "<b>" } catch (e) { return e } })()`), "TrustedHTML")
	})

	p.run("another page gets nothing, even with the token", func(p tab, t *testing.T) {
		token := p.eval(`localStorage.getItem("stockade-token")`)
		held := card(t, desk.call("ask", object{"n": 5}))
		approve := address + "api/approvals/" + strings.Split(held, `"`)[1] + "/once"
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			equal(t, "what another port is sent", r.Header.Get("Cookie")+r.Header.Get("Authorization")+r.Referer(), "")
			fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,"><body>`)
		}))
		defer other.Close()
		p.do(chromedp.Navigate(other.URL))
		equal(t, "its storage", p.eval(`localStorage.length`), "0")
		for _, attempt := range []string{
			`fetch("` + address + `api/news", {headers: {Authorization: "Bearer ` + token + `"}})`,
			`fetch("` + approve + `", {method: "POST", headers: {Authorization: "Bearer ` + token + `"}})`,
			`fetch("` + approve + `", {method: "POST", mode: "no-cors", credentials: "include"})`,
			`import("` + address + `page/api.js")`,
		} {
			equal(t, attempt, p.eval(attempt+`.then(() => "answered", () => "refused")`), "refused")
		}
		p.eval(`setTimeout(() => location = "` + address + `")`)
		p.do(chromedp.WaitVisible("pre"))
		p.awaitText("body", "requests from another page are refused")
		_, _ = chromedp.Run(p.ctx, chromedp.NavigateResponse(strings.Replace(address, "127.0.0.1", browser.Rebound, 1)))
		p.awaitText("body", "the Host header must name loopback")
		equal(t, "the call", card(t, desk.call("ask", object{"n": 5})), held)
	})

	p.run("the page says when its console or store has gone", func(p tab, t *testing.T) {
		p.open(link) // spent, but this browser is in
		stop()
		p.awaitText("#trouble", "does not answer")
		equal(t, "the title", p.eval(`document.title`), "Stockade (offline)")
		u, err := url.Parse(link)
		must(t, err)
		next, stop := m.console("--listen", u.Host, "--store", "sqlite:"+filepath.Join(m.dir, "policy.yaml", "store.db"))
		p.await(`document.querySelector("#locked").checkVisibility()`)
		p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(next))
		p.awaitText("#trouble", "The store cannot be used")
		p.click("#tab-decisions")
		p.awaitText("#rows", "desk/ask")

		// A tab that was left open starts afresh once another is let in to the next console.
		stop()
		elsewhere := newMachine(t, "", "")
		elsewhere.guard("four", "later", mockTool{Name: "add"}).call("add", object{})
		next, _ = elsewhere.console("--listen", u.Host)
		second, closeTab := chromedp.NewContext(p.ctx)
		defer closeTab()
		tab{second, t}.open(next)
		p.do(chromedp.WaitReady(`#session [value="four"]`)) // which outlasts the reload
		equal(t, "rows", p.eval(`document.querySelectorAll(".row").length`), "1")
	})
}
