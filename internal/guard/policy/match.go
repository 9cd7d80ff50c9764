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
	ruling := weigh(p.rulesFor(call.Server, call.Tool), call, p.unlisted(call.Tool))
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
		return p.unlisted(tool)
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

func (p *Policy) unlisted(tool string) Ruling {
	if p.fallback == Allow {
		return Ruling{Action: Allow, Rule: RuleDefault, Reason: "unlisted tools are allowed"}
	}
	return Ruling{p.fallback, RuleDefault,
		fmt.Sprintf("no rule in %s allows %q, and the default is %s", p.Name, tool, p.fallback),
		fmt.Sprintf("add {match: %q, action: allow} under tools in a policy file", tool)}
}

// A tally is what a call's rules came to, before precedence is applied.
type tally struct {
	granted, confinedGrant, review Ruling
	// strayed is a path outside an allow rule's roots, which only other roots excuse.
	strayed Ruling
	// strayedReview is the same for a review rule, which any allow rule excuses.
	strayedReview Ruling
	// missed explains a rule that named the tool but did not apply.
	missed Ruling
}

// weigh applies the rules that name a call, whatever their order.
func weigh(rules []*rule, call Call, fallback Ruling) Ruling {
	var t tally
	for _, r := range rules {
		if denial := t.add(r, call); denial.Action == Deny {
			return denial
		}
	}
	switch {
	case t.strayed.Action != "" && t.confinedGrant.Action == "":
		return t.strayed
	case t.granted.Action != "":
		return cmp.Or(t.review, t.confinedGrant, t.granted)
	case fallback.Action == Deny:
		return cmp.Or(t.strayedReview, t.missed, fallback)
	}
	return cmp.Or(t.strayedReview, t.review, fallback)
}

// add counts one rule, and returns a denial if that settles the matter.
func (t *tally) add(r *rule, call Call) Ruling {
	if err := caseVariant(call.Arguments, r.keys); err != nil {
		return Ruling{Deny, RuleAmbiguous, fmt.Sprintf("%s reads the arguments, and %v", r.label, err), "spell the argument as the tool's schema does"}
	}
	detail := ""
	if r.when != nil {
		holds, err := r.when.holds(call)
		switch {
		case err != nil && r.action != Allow:
			// A restriction that cannot be checked applies, but grants nothing.
			unsure := Ruling{r.action, RuleCondition, fmt.Sprintf("the condition of %s could not be checked (%v), so its %s applies", r.label, err, r.action),
				"guard optional arguments with has(), as in has(args.force) && args.force"}
			if r.action == Deny {
				return unsure
			}
			t.review = cmp.Or(t.review, unsure)
			fallthrough
		case err != nil:
			t.miss(r, RuleCondition, fmt.Sprintf("applies only when %s, which could not be checked (%v)", r.when.text, err))
			return Ruling{}
		case !holds:
			t.miss(r, RuleCondition, "applies only when "+r.when.text)
			return Ruling{}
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
		t.confinedGrant = r.ruling(call.Tool, detail)
		t.grant(t.confinedGrant)
	case r.action == Allow:
		t.strayed = cmp.Or(t.strayed, placed.outside.strayed(r))
	default:
		t.strayedReview = cmp.Or(t.strayedReview, placed.outside.strayed(r))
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
