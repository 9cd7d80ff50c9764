package learn

import (
	"fmt"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/safetext"
)

// maxOmissions keeps the list shorter than a page. The rest are counted.
const maxOmissions = 50

// omissions are the calls that were left out, with like ones together.
type omissions struct {
	calls, unlisted int
	listed          []*omission
}

type omission struct {
	text  string
	first uint64
	calls int
}

func (o *omissions) add(r audit.Logged, why string) {
	o.calls++
	text := safetext.Clip(describe(r), 200) + " " + why
	for _, like := range o.listed {
		if like.text == text {
			like.calls++
			return
		}
	}
	if len(o.listed) < maxOmissions {
		o.listed = append(o.listed, &omission{text, r.ID, 1})
	} else {
		o.unlisted++
	}
}

func describe(r audit.Logged) string {
	name := strings.TrimPrefix(r.Server+"/"+r.Tool, "/")
	if guard.Kind(r.Kind) == guard.HTTPRequest {
		name = "a request"
	}
	hosts := set{}
	for _, to := range r.Destinations {
		hosts[to.Host] = true
	}
	if delete(hosts, ""); len(hosts) > 0 {
		name += " to " + strings.Join(hosts.sorted(), ", ")
	}
	return name
}

func (o omissions) String() string {
	if o.calls == 0 {
		return ""
	}
	text := "\n# Nothing was learned from these calls. For more on one: stockade audit explain ID\n"
	for _, one := range o.listed {
		more := ""
		if one.calls > 1 {
			more = fmt.Sprintf(" and %d more", one.calls-1)
		}
		text += comment("", fmt.Sprintf("  %d%s: %s", one.first, more, one.text))
	}
	if o.unlisted > 0 {
		text += comment("", fmt.Sprintf("  and %d other calls", o.unlisted))
	}
	return text
}
