package guard

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/inspect/smuggle"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// Some addresses are not where a call goes, but what its receiver is asked to fetch or look up.

var (
	renderWords   = words.NewSet(`render pdf screenshot convert print rasterize thumbnail`)
	resolverWords = words.NewSet(`dns resolve lookup nslookup dig whois ping traceroute`)
)

// judgeNested judges the addresses that a URL hands to its server.
func (in *inspection) judgeNested(d destination) {
	// One internal service that is allowed may well be told of another.
	inside := slices.ContainsFunc(d.Hosts, func(h address.Host) bool { return h.Scope() != address.Public })
	for _, h := range address.Nested(d.Rest) {
		if !inside || h.Scope() == address.Metadata {
			in.judgeRelayed(h, d.path)
		}
	}
}

// judgeRelayed lets loopback by, since previews and sign-ins name it all day.
func (in *inspection) judgeRelayed(h address.Host, path string) {
	if h.Scope() != address.Public && !h.IsLoopback() {
		ruling := in.policy.Host(h)
		ruling.Reason = "it asks for another address to be fetched, and " + ruling.Reason
		in.soundHost(path, h, ruling)
	}
}

// judgeFrames judges the pages that markup would pull into a rendered document.
func (in *inspection) judgeFrames(leaf *strictjson.Leaf, work *unwrap.Allowance) {
	judge := func(markup []byte) {
		for _, source := range address.Frames(markup) {
			if file, err := policy.FileURIPath(source); err == nil && shell.HoldsCredentials(file) {
				in.soundRuling(leaf.Path("arguments"), policy.Ruling{Action: policy.Deny, Rule: policy.RuleHostInternal, Reason: "it frames a file of credentials or accounts"})
			}
			for _, h := range address.ParseLink(source).Hosts {
				in.judgeRelayed(h, leaf.Path("arguments"))
			}
		}
	}
	// Within markup, what is escaped or encoded is only shown.
	if text := leaf.Bytes(); bytes.IndexByte(text, '<') >= 0 {
		judge(text)
	} else if bytes.IndexByte(text, ' ') < 0 {
		work.Walk(text, func(v *unwrap.View) { judge(v.Text) })
	}
}

// A smugglingName waits to be reported until secrets, which say more, have been looked for.
type smugglingName struct {
	smuggle.Finding
	path string
}

// findNames looks for data in host names that come with no URL around them.
func (in *inspection) findNames(leaf *strictjson.Leaf, resolves bool) {
	const longestName = 254
	text := leaf.Bytes()
	if !resolves && len(text) > longestName || bytes.Count(text, []byte(".")) < 2 {
		return
	}
	for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return resolves && (r <= ' ' || r == ',') }) {
		if len(name) > longestName || !address.LooksLikeName(name) {
			continue
		}
		for _, f := range smuggle.URL(name, "") {
			if f.Sure && len(in.smuggling) < maxDestinations {
				in.smuggling = append(in.smuggling, smugglingName{f, leaf.Path("arguments")})
			}
		}
	}
}
