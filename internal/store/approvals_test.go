package store

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"
)

const requestLife = 10 * time.Minute

func request(call string, scopes ...string) Request {
	r := Request{Call: named(call), Session: named("s"), Shown: "shown " + call, Life: requestLife}
	for _, scope := range scopes {
		r.Scopes = append(r.Scopes, named(scope))
	}
	return r
}

func (s *site) claim(r Request, want State) Standing {
	s.t.Helper()
	standing, err := s.Claim(r)
	must(s.t, err)
	equal(s.t, r.Shown, standing.State, want)
	return standing
}

func (s *site) waiting() []Question {
	s.t.Helper()
	questions, err := s.Questions()
	must(s.t, err)
	return questions
}

func refused(t *testing.T, err error, saying string) {
	t.Helper()
	fails(t, err, saying)
	equal(t, "it is a refusal", errors.As(err, new(Refusal)), true)
}

func TestAnApprovalIsForOneCallOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		a, b := request("a", "tool"), request("b", "tool")
		id := s.claim(a, Pending).ID
		s.wait(time.Second)
		equal(t, "asked again", s.claim(a, Pending).ID, id)
		s.claim(b, Pending)
		equal(t, "the oldest", s.waiting()[0], Question{id, "shown a", epoch.Local(), epoch.Add(requestLife).Local()})

		must(t, s.another().Answer(id, Approved, 0))
		refused(t, s.Answer(id, Denied, 0), "already approved")
		equal(t, "waiting", len(s.waiting()), 1)
		s.claim(b, Pending)
		equal(t, "spent", s.claim(a, Approved).ID, id)
		equal(t, "a new id", s.claim(a, Pending).ID != id, true)
		for _, id := range []string{id, "", "' OR ''='", "a\x00b", "\xff"} {
			refused(t, s.Answer(id, Approved, 0), "no call waits")
			must(t, s.Withdraw(id))
		}
		equal(t, "waiting", len(s.waiting()), 2)
	})
}

func TestExpiryIsReported(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		r := request("a")
		id := s.claim(r, Pending).ID
		s.wait(requestLife)
		equal(t, "waiting", len(s.waiting()), 0)
		refused(t, s.Answer(id, Approved, 0), "expired")
		again := s.claim(r, Pending)
		equal(t, "lapsed", again.Lapsed, Pending)

		must(t, s.Answer(again.ID, Approved, 0))
		s.wait(requestLife)
		again = s.claim(r, Pending)
		equal(t, "lapsed", again.Lapsed, Approved)

		// An answer at the last moment has a whole life of its own.
		s.wait(requestLife - time.Second)
		must(t, s.Answer(again.ID, Approved, 0))
		s.wait(requestLife - time.Second)
		s.claim(r, Approved)
	})
}

func TestADenialStandsUntilItExpires(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		r := request("a", "tool")
		id := s.claim(r, Pending).ID
		must(t, s.Answer(id, Denied, time.Hour))
		must(t, s.Withdraw(id))
		refused(t, s.Answer(id, Approved, 0), "already denied")
		s.claim(r, Denied)
		must(t, s.Answer(s.claim(request("b", "tool"), Pending).ID, Approved, time.Minute))
		s.claim(r, Denied) // though its tool is now granted
		s.wait(requestLife)
		equal(t, "lapsed", s.claim(r, Pending).Lapsed, Denied)
	})
}

func TestAGrantCoversItsScopesForItsTime(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.claim(request("earlier", "tool"), Pending)
		must(t, s.Answer(s.claim(request("a", "tool", "flow"), Pending).ID, Approved, time.Hour))
		s.claim(request("earlier", "tool"), Granted)
		equal(t, "waiting for a call that has passed", len(s.waiting()), 0)
		s.claim(request("b", "tool", "flow"), Granted)
		s.claim(request("c", "tool", "other"), Pending)
		s.claim(request("d"), Pending)
		s.wait(time.Hour)
		s.claim(request("b", "tool", "flow"), Pending)
	})
}

func TestWithdrawalDropsAnUnspentApproval(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		r := request("a")
		id := s.claim(r, Pending).ID
		must(t, s.Withdraw(id))
		refused(t, s.Answer(id, Approved, 0), "no call waits")
		id = s.claim(r, Pending).ID
		must(t, s.Answer(id, Approved, 0))
		must(t, s.Withdraw(id))
		s.claim(r, Pending)
	})
}

func TestOnlySoManyCallsWait(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const claimants = 8
		var turnedAway atomic.Int64
		s.race(claimants, func(i int, s *Store) error {
			for n := i; n < MaxWaiting+20; n += claimants {
				if _, err := s.Claim(request(fmt.Sprint(n))); errors.As(err, new(Refusal)) {
					turnedAway.Add(1)
				} else if err != nil {
					return err
				}
			}
			return nil
		})
		equal(t, "turned away", turnedAway.Load(), 20)
		equal(t, "waiting", len(s.waiting()), MaxWaiting)

		_, err := s.Claim(request("more"))
		refused(t, err, "100 calls of this session already wait")
		s.claim(request(s.waiting()[0].Shown[len("shown "):]), Pending)
		must(t, s.Answer(s.waiting()[0].ID, Denied, 0))
		s.claim(request("more"), Pending)
		s.claim(Request{Call: named("elsewhere"), Session: named("other"), Life: requestLife}, Pending)
	})
}

func TestARaceHasOneAnswerAndOneWinner(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		id := s.claim(request("a"), Pending).ID
		var answers, winners atomic.Int64
		s.race(8, func(_ int, s *Store) error {
			if err := s.Answer(id, Approved, 0); err == nil {
				answers.Add(1)
			}
			standing, err := s.Claim(request("a"))
			if standing.State == Approved {
				winners.Add(1)
			}
			return err
		})
		equal(t, "answers", answers.Load(), 1)
		equal(t, "winners", winners.Load(), 1)
		equal(t, "waiting", len(s.waiting()), 1)
	})
}
