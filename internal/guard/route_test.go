package guard_test

import (
	"fmt"
	"testing"
)

func TestARecordSaysWhatWasReadAndWhereItWent(t *testing.T) {
	const withheld = "[a place whose name is withheld]"
	var log memoryLog
	g := newGuard(t, labels, &log)
	for _, c := range []struct{ event, want string }{
		{readFile("notes.txt").event, "[] []"},
		{readFile(".env").event, "[credentials] []"},
		{readFile("/srv/private/plan.txt").event, "[private] []"},
		{result("Launch code: " + codename), "[] []"},
		{post("https://Site.example/in", codename), "[untrusted] [site.example]"},
		{call("send_email", `{"to":"ann@corp.example"}`), "[untrusted] [ann@corp.example]"},
		{on("hub", call("send_note", `{}`)), "[untrusted] [wherever send_note sends]"},
		// A name that is itself the leak is not recorded.
		{fetch("https://" + codename + ".example/"), "[untrusted] " + withheld},
		{fetch("https://" + envValue + ".example/"), "[untrusted] " + withheld},
		{call("send_email", `{"to":"`+codename+`@corp.example"}`), "[untrusted] " + withheld},
		{call("send_note", `{"owner":"acme","repo":"`+codename+`"}`), "[untrusted] " + withheld},
	} {
		decide(t, g, inSession("s", c.event))
		if r := log[len(log)-1]; fmt.Sprint(r.Reads, r.To) != c.want {
			t.Errorf("%s: got %v %v, want %s", c.event, r.Reads, r.To, c.want)
		}
	}
}
