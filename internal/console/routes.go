package console

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/store"
)

//go:embed page
var page embed.FS

const (
	// holdTime is how long a request for news waits for some. The page uses no timer, which a hidden tab would slow.
	holdTime = 5 * time.Second
	// gatherTime makes one reply of a burst.
	gatherTime = 50 * time.Millisecond
)

func (c *Console) handler() http.Handler {
	const api = guard.ConsolePath + "api/"
	data := http.NewServeMux()
	data.HandleFunc("GET "+api+"news", c.news)
	data.HandleFunc("GET "+api+"flows", func(w http.ResponseWriter, _ *http.Request) { reply(w, c.board.sessions()) })
	data.HandleFunc("GET "+api+"approvals/{id}", c.showApproval)
	data.HandleFunc("POST "+api+"approvals/{id}/{answer}", c.answer)
	data.HandleFunc("GET "+api+"changes/{id}", c.showChange)
	data.HandleFunc("POST "+api+"changes/{id}/accept", c.accept)

	all := http.NewServeMux()
	all.HandleFunc("GET "+guard.ConsolePath+"{$}", serveFile)
	all.HandleFunc("GET "+guard.ConsolePath+"page/{file}", serveFile)
	all.HandleFunc("POST "+api+"enter", c.door.enter)
	all.Handle(api, c.door.admit(data))
	return screen(all)
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := page.ReadFile("page/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// The system's own table of types is often wrong about scripts on Windows.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content) // the browser has gone
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, value) // the browser has gone
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if errors.As(err, new(store.Refusal)) {
		status = http.StatusConflict
	}
	http.Error(w, safetext.Visible(err.Error()), status)
}

// news answers once the board differs from the version that the page has.
func (c *Console) news(w http.ResponseWriter, r *http.Request) {
	// A page that gives no number has nothing yet.
	version, _ := strconv.ParseUint(r.FormValue("version"), 10, 64)
	after, _ := strconv.ParseUint(r.FormValue("after"), 10, 64)
	select {
	case <-c.board.differsFrom(version):
		time.Sleep(gatherTime)
	case <-time.After(holdTime):
	case <-r.Context().Done():
		return
	}
	reply(w, c.board.news(after))
}

func (c *Console) showApproval(w http.ResponseWriter, r *http.Request) {
	switch q, waits, err := session.FindQuestion(c.store, r.PathValue("id")); {
	case err != nil:
		fail(w, err)
	case !waits:
		fail(w, store.Refusal("no call waits under that id"))
	default:
		reply(w, viewApproval(q))
	}
}

func (c *Console) answer(w http.ResponseWriter, r *http.Request) {
	answer, known := map[string]session.Answer{"once": session.ApproveOnce, "tool": session.ApproveTool, "deny": session.Deny}[r.PathValue("answer")]
	if !known {
		http.NotFound(w, r)
	} else if err := answer.Give(c.store, r.PathValue("id")); err != nil {
		fail(w, err)
	} else {
		reply(w, true)
	}
}

// change returns a pin only while the definition that id names is the one that waits.
func (c *Console) change(id string) (pin.Record, error) {
	if key, known := c.board.changed(id); known {
		if record, err := (pin.Book{Store: c.store}).Read(key); err != nil || record.ChangeID() == id {
			return record, err
		}
	}
	return pin.Record{}, store.Refusal("this version no longer waits; it was accepted, or the server has changed it again")
}

func (c *Console) showChange(w http.ResponseWriter, r *http.Request) {
	if record, err := c.change(r.PathValue("id")); err != nil {
		fail(w, err)
	} else {
		reply(w, viewChange(record))
	}
}

func (c *Console) accept(w http.ResponseWriter, r *http.Request) {
	record, err := c.change(r.PathValue("id"))
	if err == nil {
		err = pin.Book{Store: c.store}.Accept(record)
	}
	if err != nil {
		fail(w, err)
	} else {
		reply(w, true)
	}
}
