package durability

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/testkit"
)

// race has every guard make its calls at once, and returns the answers that were not refused for a given reason.
func race(t *testing.T, guards []*guard, each int, next func(guard, n int) call, reason string) (passed []string) {
	var all sync.WaitGroup
	var mu sync.Mutex
	for i, g := range guards {
		all.Go(func() {
			for n := range each {
				a, err := g.try(next(i, n))
				mu.Lock()
				if err != nil || a.refused && !strings.Contains(a.text, reason) {
					t.Errorf("guard %d: %v %s", i, err, a.text)
				} else if !a.refused {
					passed = append(passed, a.text)
				}
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return passed
}

func TestSixteenProcessesShareOneStore(t *testing.T) {
	testkit.EachStore(t, func(t *testing.T, url string) {
		const budget = 70
		s := newSite(t, url, fmt.Sprintf("budgets: [{match: lookup_record, calls: %d}]\n", budget))
		guards := make([]*guard, 16)
		for i := range guards {
			guards[i] = s.guard() // with no session named, and no store set up
		}
		read := race(t, guards, 5, func(i, n int) call { return lookup(fmt.Sprint(i, "/", n)) }, "budget.exceeded")
		if len(read) != budget {
			t.Errorf("%d calls passed a budget of %d", len(read), budget)
		}

		deploy, person := call{"deploy", arguments{"to": "staging"}}, s.store()
		for round := range 4 {
			passed := race(t, guards, 1, func(int, int) call { return deploy }, "needs review")
			if want := min(round, 1); len(passed) != want {
				t.Errorf("round %d: %d calls passed on %d approvals", round, len(passed), want)
			}
			waiting, err := session.Questions(person)
			if err != nil || len(waiting) != 1 {
				t.Fatalf("waiting: %v, %v", waiting, err)
			}
			must(t, session.ApproveOnce.Give(person, waiting[0].ID))
		}

		// A process that saw none of the reads has only the journal to go by.
		late := s.guard()
		for _, value := range read {
			late.isRefused(post(value), "flow.private")
		}
		late.passes(post(record("never read")))
		s.verifyAudit()
	})
}

func TestTheDefaultSessionReachesThroughAWrapper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the wrapper is a Unix shell")
	}
	s := newSite(t, "", "")
	value := s.guard().passes(lookup("a"))

	plain := s.command("mcp", "--policy", s.policy, "--", os.Args[0], "serve")
	wrapped := exec.Command("sh", append([]string{"-c", `"$@"; :`, "sh"}, plain.Args...)...)
	wrapped.Env = plain.Env
	s.start(wrapped).isRefused(post(value), "flow.private")

	t.Setenv("STOCKADE_SESSION", "named")
	named := s.guard()
	named.passes(post(value))
	value = named.passes(lookup("b"))
	s.guard("--session", "other").passes(post(value))
}

func TestTheStoreHoldsNoSecretOrPrivateText(t *testing.T) {
	testkit.EachStore(t, func(t *testing.T, url string) {
		token, setting := "ghp_"+"Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Gp0Ye7Ua2", "pl4nt-9f3k-w8x2-r7q1"
		env := filepath.Join(t.TempDir(), ".env")
		must(t, os.WriteFile(env, []byte("GITHUB_TOKEN="+token+"\nTENANT="+setting+"\n"), 0o600))
		s := newSite(t, url, "budgets: [{match: lookup_record, calls: 9, each: [args.id]}]\n")
		g := s.guard("--session", "agent-of-ann")
		private := g.passes(lookup("customer-ann"))
		g.passes(readFile(env))
		g.isRefused(post(token), "secret")
		g.isRefused(post(setting), "flow.")
		g.isRefused(post(private), "flow.private")

		opened := s.store()
		waiting, err := session.Questions(opened)
		if err != nil || len(waiting) == 0 {
			t.Fatalf("no call's arguments are in the store: %v", err)
		}
		var held []byte
		if opened.Path() == "" {
			held = testkit.PostgresDump(t, url)
		} else {
			for _, path := range store.Files(opened.Path()) {
				content, err := os.ReadFile(path)
				must(t, err)
				held = append(held, content...)
			}
		}
		if !bytes.Contains(held, []byte(waiting[0].ID)) {
			t.Fatal("the search does not see the store's rows")
		}
		for _, text := range []string{token[4:], setting, private, "customer-ann", "agent-of-ann", "site.example"} {
			forms := []string{text, hex.EncodeToString([]byte(text))}
			for shift := range 3 {
				forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text[shift:shift+9])))
			}
			for _, form := range forms {
				if bytes.Contains(held, []byte(form)) {
					t.Errorf("the store holds %s, as %s", text, form)
				}
			}
		}
	})
}
