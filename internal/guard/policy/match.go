package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// Tool rules on a tool call.
func (p *Policy) Tool(call Call) Ruling {
	ruling := weigh(p.rulesFor(call.Server, call.Tool), call, p.unlisted(call.Server, call.Tool))
	if m := p.declared(call.Server, call.Tool); ruling.Action == Allow && m.RequiresReview != nil && *m.RequiresReview {
		return Ruling{Review, RuleManifest, fmt.Sprintf("the manifest of %q says that it needs a person's review", call.Tool),
			"set requires_review to false in its manifest"}
	}
	return ruling
}

// Listing rules on showing a tool at all: Deny only if no arguments could
// get a call to it through.
func (p *Policy) Listing(server, tool string) Ruling {
	rules := p.rulesFor(server, tool)
	if i := slices.IndexFunc(rules, func(r *rule) bool { return r.action == Deny && r.unconditional() }); i >= 0 {
		return rules[i].ruling(tool, "")
	}
	if i := slices.IndexFunc(rules, func(r *rule) bool { return r.action != Deny }); i >= 0 {
		return Ruling{Action: Allow, Rule: RuleAllow, Reason: fmt.Sprintf("%s lists %q", rules[i].label, tool)}
	}
	if p.fallback == Deny {
		return p.unlisted(server, tool)
	}
	return Ruling{Action: Allow, Rule: RuleDefault, Reason: "unlisted tools are shown"}
}

func (p *Policy) rulesFor(server, tool string) []*rule {
	var rules []*rule
	for _, r := range p.rules {
		if r.names(server, tool) {
			rules = append(rules, r)
		}
	}
	return rules
}

func (p *Policy) unlisted(server, tool string) Ruling {
	if p.fallback == Allow {
		return Ruling{Action: Allow, Rule: RuleDefault, Reason: "unlisted tools are allowed"}
	}
	return Ruling{p.fallback, RuleDefault,
		fmt.Sprintf("no rule in %s allows %q, and the default is %s", p.Name, tool, p.fallback),
		fmt.Sprintf("add {match: %s, action: allow} under tools in a policy file", Quote(ToolPattern(server, tool)))}
}

// A tally is what a call's rules came to, before precedence is applied.
type tally struct {
	granted, review Ruling
	// strays are paths outside an allow rule's roots. Only other roots for the
	// same argument excuse them, and confined lists those arguments.
	strays   []stray
	confined []string
	// outside is a stray from a weaker claim, which any rule that grants the call excuses.
	outside Ruling
	// missed explains a rule that named the tool but did not apply.
	missed Ruling
}

type stray struct {
	argument string
	denial   Ruling
}

// weigh applies the rules that name a call, whatever their order.
func weigh(rules []*rule, call Call, fallback Ruling) Ruling {
	var t tally
	for _, r := range rules {
		if denial := t.add(r, call); denial.Action == Deny {
			return denial
		}
	}
	for _, s := range t.strays {
		if !slices.Contains(t.confined, s.argument) {
			return s.denial
		}
	}
	switch {
	case t.granted.Action != "":
		return cmp.Or(t.review, t.granted)
	case fallback.Action == Deny:
		return cmp.Or(t.outside, t.missed, fallback)
	}
	return cmp.Or(t.outside, t.review, fallback)
}

// add counts one rule, and returns a denial if that settles the matter.
func (t *tally) add(r *rule, call Call) Ruling {
	if err := caseVariant(call.Arguments, r.keys); err != nil {
		return Ruling{Deny, RuleAmbiguous, fmt.Sprintf("%s reads the arguments, and %v", r.label, err), "spell the argument as the tool's schema does"}
	}
	detail := ""
	if r.when != nil {
		if holds, err := r.when.holds(call); !holds {
			return t.addUnmet(r, call, err)
		}
		detail = " when " + r.when.text
	}
	if len(r.paths) > 0 {
		return t.addPaths(r, call, detail)
	}
	ruling := r.ruling(call.Tool, detail)
	if r.action != Deny {
		t.grant(ruling)
	}
	return ruling
}

// addUnmet counts a rule whose condition is false or, with err, could not be checked.
func (t *tally) addUnmet(r *rule, call Call, err error) Ruling {
	why := "applies only when " + r.when.text
	if err != nil {
		why += fmt.Sprintf(", which could not be checked (%v)", err)
		// A restriction that cannot be checked applies, but grants nothing.
		unsure := Ruling{r.action, RuleCondition, fmt.Sprintf("the condition of %s could not be checked (%v), so its %s applies", r.label, err, r.action),
			"guard optional arguments with has(), as in has(args.force) && args.force"}
		switch r.action {
		case Deny:
			return unsure
		case Review:
			t.review = cmp.Or(t.review, unsure)
		}
	}
	t.miss(r, RuleCondition, why)
	// Failing the condition must not be a way out of the roots.
	if r.action == Allow {
		for _, path := range place(r.paths, call).outside {
			t.outside = cmp.Or(t.outside, path.strayed(r))
		}
	}
	return Ruling{}
}

func (t *tally) addPaths(r *rule, call Call, detail string) Ruling {
	placed := place(r.paths, call)
	if placed.count == 0 {
		t.miss(r, RulePath, "needs a path in "+argumentNames(r.paths)+", and the call has none")
		return Ruling{}
	}
	if touching := placed.touching; touching != nil {
		switch r.action {
		case Deny:
			return touching.forbidden(r)
		case Review:
			t.review = cmp.Or(t.review, r.ruling(call.Tool, detail))
		}
	}
	switch {
	case r.action == Deny:
	case placed.outside == nil:
		t.grant(r.ruling(call.Tool, detail))
		for _, limit := range r.paths {
			t.confined = append(t.confined, limit.argument)
		}
	case r.action == Allow:
		for _, path := range placed.outside {
			t.strays = append(t.strays, stray{path.limit.argument, path.strayed(r)})
		}
	default:
		t.outside = cmp.Or(t.outside, placed.outside[0].strayed(r))
	}
	return Ruling{}
}

func (t *tally) grant(ruling Ruling) {
	t.granted = cmp.Or(t.granted, ruling)
	if ruling.Action == Review {
		t.review = cmp.Or(t.review, ruling)
	}
}

func (t *tally) miss(r *rule, id RuleID, why string) {
	if r.action != Deny {
		t.missed = cmp.Or(t.missed, Ruling{Deny, id, r.label + " " + why, "change the arguments, or widen " + r.label})
	}
}

func (r *rule) ruling(tool, detail string) Ruling {
	switch r.action {
	case Deny:
		return Ruling{Deny, RuleDeny, fmt.Sprintf("%s denies %q%s", r.label, tool, detail), "narrow or remove " + r.label}
	case Review:
		return Ruling{Review, RuleReview, fmt.Sprintf("%s asks for a person's review of %q%s", r.label, tool, detail),
			"change the action of " + r.label + " to allow"}
	}
	return Ruling{Action: Allow, Rule: RuleAllow, Reason: fmt.Sprintf("%s allows %q%s", r.label, tool, detail)}
}

// caseVariant finds a key that the server might take for one that a rule
// reads, while the rule would not. Other keys may differ in case freely, as
// http_proxy and HTTP_PROXY do.
func caseVariant(arguments strictjson.Value, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	for leaf := range arguments.Leaves() {
		if !leaf.IsKey {
			continue
		}
		key := string(leaf.Bytes())
		if i := slices.IndexFunc(keys, func(k string) bool { return strings.EqualFold(k, key) }); i >= 0 && !slices.Contains(keys, key) {
			return strictjson.CaseError{Key: key, Want: keys[i]}
		}
	}
	return nil
}
