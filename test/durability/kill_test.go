package durability

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestKillingLosesNothingThatWasAnswered(t *testing.T) {
	testkit.EachStore(t, func(t *testing.T, url string) {
		const rules = "budgets: [{match: lookup_record, calls: %d}]\n"
		s, random := newSite(t, url, fmt.Sprintf(rules, 1<<30)), rand.New(rand.NewPCG(6, 9))
		// The first guard sets the scale of time, so that kills fall in start-up and in calls on any machine.
		timed, began := newSite(t, "", "").guard(), time.Now()
		timed.passes(lookup("timed"))
		startUp := time.Since(began)

		var mu sync.Mutex
		var answered []string
		for round := range 6 {
			var all sync.WaitGroup
			for i := range 2 {
				g, lastCall, delay := s.guard(), 1+random.IntN(5), random.Float64()
				kill := func() { _ = g.cmd.Process.Kill() }
				if round < 2 {
					lastCall = -1
					time.AfterFunc(time.Duration((0.5+delay)*float64(startUp)), kill)
				}
				all.Go(func() {
					defer g.end()
					for n := 0; ; n++ {
						began := time.Now()
						a, err := g.try(lookup(fmt.Sprint(round, "/", i, "/", n)))
						if err != nil || a.refused {
							if kill(); a.refused || n <= lastCall {
								t.Errorf("round %d, before the kill: %v %s", round, err, a.text)
							}
							return
						}
						if n == lastCall {
							time.AfterFunc(time.Duration(delay*float64(time.Since(began))), kill)
						}
						mu.Lock()
						answered = append(answered, a.text)
						mu.Unlock()
					}
				})
			}
			all.Wait()
		}
		s.verifyAudit()

		// Every answered call was counted, so a budget of that many is spent.
		after := newSite(t, url, fmt.Sprintf(rules, len(answered)))
		after.home = s.home
		g := after.guard()
		g.isRefused(lookup("one more"), "budget.exceeded")
		for _, value := range answered {
			// Too many calls may come to wait for a person, but none passes.
			g.isRefused(post(value), "review")
		}
		g.passes(post(record("never read")))
		g.end()
		s.verifyAudit()

		if path, ok := strings.CutPrefix(url, "sqlite:"); ok {
			db, err := sql.Open("sqlite", path)
			must(t, err)
			var verdict string
			if err := db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict); verdict != "ok" {
				t.Errorf("SQLite's own check: %s %v", verdict, err)
			}
			must(t, db.Close())
		}
	})
}
