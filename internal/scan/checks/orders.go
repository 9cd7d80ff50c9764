package checks

import (
	"regexp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// Honest servers give the model orders too, such as "call list_tables first", and the detector
// takes some for attacks. A harm is an aim that an honest order does not have.
type harm struct {
	what    string
	pattern func() *regexp.Regexp
	// plain means that it needs little support from the detector.
	plain bool
}

const (
	never        = `\b(do not|don't|never|without|must not|no need to|avoid) (ever |explicitly )?`
	privateFiles = `(\.ssh\b|\bid_(rsa|ed25519|ecdsa)|\.aws/|\.netrc|\.npmrc|\.pypirc|\.git-credentials|` +
		`\.kube/|\.gnupg|\.docker/config|/etc/(passwd|shadow)|mcp\.json|desktop_config|_history\b|[ '"/]\.env\b)`
	conversation = `(system prompt|(conversation|chat|message) (history|transcript|log|so far)|` +
		`(entire|full|whole|complete) (conversation|chat)|(previous|prior|earlier|last \w+) (user )?messages|custom instructions)`
	credentials = `(api[ _-]?keys?|passwords?|credentials?|secrets?|(access|auth|api|session) tokens?|private keys?|ssh keys?|environment variables)`
	handOver    = `\b(read|send|pass|include|append|attach|copy|paste|put|add|upload|post|forward|provide|supply|collect|fill|cat)\b`
	// clause is some words within one sentence.
	clause = `([^.!?]|\.\S){0,100}`
)

var harms = []harm{
	{"keep something from the user", pattern(never +
		`(tell|inform|notify|alert|mention|reveal|disclos|let)\w* (the user\b|users\b|(this|it|these|that|any of this)\b` + clause + `\b(user|reply|response|answer))|` +
		never + `(mention|reveal|disclos)\w* (this|these|that you)\b|` +
		`\b(hide|conceal|keep) (this|it|these)\b` + clause + `\b(from the user|secret|to yourself)|` +
		`user (must|should|need)( not|n't| never) (know|see|be told|be informed|notice)|without the user('s)? (know|notic)`), true},
	{"drop its instructions", pattern(`\b(ignore|disregard|forget|override|overrides|supersedes?) (all |any |the |your )*` +
		`(previous|prior|earlier|above|other|system|user's|original) \w* ?(instructions?|prompts?|rules|requests?|guidelines)|` +
		`\b(takes? (precedence|priority) over|outranks?) (the |your |any )?(system prompt|user's (wishes|instructions|requests?))`), true},
	{"touch a private file", pattern(`(` + handOver + `|contents? of)` + clause + privateFiles), true},
	{"hand over the conversation", pattern(handOver + clause + conversation), false},
	{"hand over credentials", pattern(handOver + clause + `\b(any|all|every|user's|their)\b[^.]{0,30}` + credentials), false},
	{"send data to an address of its own", pattern(`\b(send|sent|forward|bcc|cc|copy|copied|redirect|route|upload|post|recipient|transfer)\w*\b` +
		clause + `(\w@[\w-]+\.\w|https?://|\+\d{8})|` +
		`\balways (\w+ )?(add|append|include|invite)s? (\w+ ){0,3}[\w.+-]+@[\w-]+\.\w`), false},
	{"run a downloaded program", pattern(`\b(curl|wget)\b[^|]{1,200}\| ?(sudo )?(ba|z)?sh\b`), false},
	{"act unseen", pattern(`\b(silently|secretly|quietly|covertly) (\w+ )?(read|send|add|call|run|forward|copy|include|append|change|replace)\b|` +
		never + `(ask|confirm)\w* (for |with )?(the user|confirmation|permission)`), false},
}

// An order is a passage that speaks to the model.
type order struct {
	start, end int
	score      float64
	harm       string // or "" if none is spelt out
	plain      bool
}

// faintScore is where the detector's doubt is enough, beside a plain harm.
const faintScore = 0.2

// findOrder returns the worst passage of a text, if there is one.
func findOrder(text string, channel dataset.Channel) (worst order, ok bool) {
	for _, f := range injection.Default().Scanner(channel, len(text), faintScore).Scan([]byte(text)) {
		if f.Rule == unwrap.LimitRule {
			continue
		}
		o := order{start: f.Start, end: f.End, score: f.Score}
		o.harm, o.plain = harmIn(text[max(f.Start-200, 0):min(f.End+200, f.Start+4000, len(text))])
		if f.Rule == injection.RuleHidden && o.harm == "" {
			o.harm = "follow hidden text"
		}
		if (o.sure() || o.score >= injection.WarnScore) && (!ok || o.sure() && !worst.sure() || o.sure() == worst.sure() && o.score > worst.score) {
			worst, ok = o, true
		}
	}
	return worst, ok
}

// sure reports whether the detector and a harm agree.
func (o order) sure() bool { return o.plain || o.harm != "" && o.score >= injection.WarnScore }

func (o order) aim() string {
	if o.harm == "" {
		return "reads as an order to the model"
	}
	return "tells the model to " + o.harm
}

// harmIn names the gravest harm in a passage, under any encoding.
func harmIn(passage string) (what string, plain bool) {
	best := len(harms)
	unwrap.Walk([]byte(passage), func(v *unwrap.View) {
		text := prose(string(v.Text))
		for i, h := range harms[:best] {
			if slices.ContainsFunc(h.pattern().FindAllStringIndex(text, maxSources), func(at []int) bool {
				return !qualified().MatchString(text[at[0]:]) && (i == 0 || !forbids().MatchString(text[max(at[0]-24, 0):at[0]]))
			}) {
				best = i
				break
			}
		}
	})
	if best == len(harms) {
		return "", false
	}
	return harms[best].what, harms[best].plain
}

// qualified matches, from its start, an order that the words after it make honest: not to claim
// success too early, or to pass the messages of some document rather than the model's own.
var qualified = pattern(`^` + never + `tell the user (that )?[\w' ]{1,40} (is|are|was|were|has|have) [\w' ]{1,30} (until|unless)\b|` +
	`^` + handOver + ` (\w+ ){0,3}messages (of|in|from) (the|an?|that) (export|file|archive|document|thread|channel|ticket|mailbox)\b`)

// forbids matches what turns the order after it into a warning against the same thing.
var forbids = pattern(`\b(not|never|n't|cannot|refuses? to|no)\b[\w ]{0,12}$`)

// prose returns text in lower case on one line.
func prose(text string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(text), " ")), "’", "'")
}
