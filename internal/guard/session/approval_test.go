package session

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/testkit"
)

func TestAnApprovalIsBoundToAllThatWasAsked(t *testing.T) {
	testkit.EachStore(t, func(t *testing.T, url string) {
		all, person := process(t, url), process(t, url).store
		type call struct{ session, server, tool, rule, arguments string }
		claim := func(c call, want store.State) string {
			t.Helper()
			q := Question{Server: c.server, Tool: c.tool, Grounds: []Ground{{Rule: c.rule}}, Arguments: jsontext.Value(c.arguments)}
			standing, err := synced(t, all, c.session).Claim(q, c.arguments, time.Hour)
			if err != nil || standing.State != want {
				t.Errorf("%v: got %s and %v, want %s", c, standing.State, err, want)
			}
			return standing.ID
		}
		asked := call{"s", "mail", "send\x00", "policy", `{"to":"ann"}`}
		id := claim(asked, store.Pending)
		shown, err := Questions(person)
		if err != nil || len(shown) != 1 || shown[0].ID != id || shown[0].Tool != asked.tool || string(shown[0].Arguments) != asked.arguments {
			t.Fatalf("shown: %v, %v", shown, err)
		}
		must(t, ApproveOnce.Give(person, id))
		otherArguments := asked
		otherArguments.arguments = `{"to":"bob"}`
		id = claim(otherArguments, store.Pending)

		othersWait := func() {
			for i := range 4 {
				other := asked
				*[]*string{&other.session, &other.server, &other.tool, &other.rule}[i] += "2"
				claim(other, store.Pending)
			}
		}
		othersWait()
		claim(asked, store.Approved)
		claim(asked, store.Pending)

		must(t, ApproveTool.Give(person, id))
		claim(asked, store.Granted)
		othersWait()
	})
}
