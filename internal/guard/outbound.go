package guard

import (
	"bytes"
	"slices"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/smuggle"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
)

const unreadText = "is encoded too deeply, or expands too far, to be inspected in full"

// outbound looks for secrets in what the agent is sending.
func (in *inspection) outbound() {
	e := in.event
	var parts pieces
	opaque := !in.outward || in.policy.Inspection.Entropy == policy.Allow
	for leaf := range e.Content.Leaves(e.Skip...) {
		key, text := in.keyOf(leaf), leaf.Bytes()
		if matches := in.scan(text, key, nil); len(matches) > 0 {
			in.decision.secrets = wholeSecrets
			in.judgeSecrets(leaf, text, matches)
			if d := in.decision; d.Verdict == Deny && (len(d.Findings) == maxFindings || d.Rule == unwrap.LimitRule) {
				d.secrets = splitSecrets // for all we know
				return                   // reading on would cost much and add nothing
			}
			continue
		}
		if in.outward && !in.toModel && len(text) >= shortestKey {
			in.judgeRespelled(text, in.pathOf(leaf))
		}
		if (e.Arguments == nil || e.Arguments.Holds(leaf.Raw)) && (!leaf.IsKey || bytes.ContainsAny(text, "0123456789") && len(text) >= 10) {
			parts.addValue(key, text)
		}
		if !opaque && !leaf.IsKey && !slices.ContainsFunc(in.inline, leaf.Raw.Is) {
			opaque = in.judgeEntropy(leaf, text, key)
		}
	}
	query := in.queryPieces()
	in.judgePieces(&parts, &query)
	in.judgeTrail(parts.first)
	in.judgeCut(parts.values)
	in.judgeCut(query.values)
	in.judgeHeads(parts.first)
	in.judgeHeads(query.first)
}

func (in *inspection) judgeSecrets(leaf *strictjson.Leaf, text []byte, matches []secret.Match) {
	path := in.pathOf(leaf)
	place := outboundValue{in: in, leaf: leaf, path: path, urls: urlReader{text: text}}
	for _, m := range matches {
		if in.commands != nil && len(in.judged) < maxCredentials {
			if in.judged == nil {
				in.judged = map[string]bool{}
			}
			in.judged[string(text[m.Start:m.End])] = true
		}
		a := alarm{Finding: m.Finding, path: path}
		switch {
		case m.Kind == secret.Marker:
			if kind := in.event.Kind; kind != HTTPRequest && (kind != ToolCall || in.manifest.ReadOnly) {
				continue
			}
			a.verdict, a.what = Deny, "holds a redaction marker, and writing that would destroy the real value"
			a.fix = "edit only the lines around the marker, or ask the user to make the change"
		case m.Kind == secret.Unread && in.outward:
			a.verdict, a.what = Deny, unreadText
		case m.Kind == secret.Unread:
			a.verdict, a.what = Warn, unreadText
		case !in.outward && m.Kind == secret.Example:
			a.verdict, a.what = verdictOf(in.policy.Inspection.Examples), "holds what looks like an example of a secret"
		case !in.outward && m.Kind == secret.Wallet:
			continue
		case m.Kind == secret.Wallet:
			a.verdict, a.what = verdictOf(in.policy.Inspection.WalletAddresses), "holds a wallet address"
		case !in.outward:
			a.verdict, a.what = verdictOf(in.policy.Inspection.LocalSecrets), "holds a secret, and goes to a local tool"
		case place.authenticates(m):
			if m.Kind == secret.Credential {
				in.excuse(text[m.Start:m.End])
			}
			if m.Kind != secret.Opaque || !slices.ContainsFunc(in.hosts, func(h address.Host) bool { return !in.policy.Lists(h) }) {
				continue
			}
			a.verdict, a.what = verdictOf(in.policy.Inspection.UnlistedTokens), "presents a token to a host that network.allow does not list"
		default:
			a.verdict, a.what = Deny, "holds a secret, and could leave this machine"
		}
		if a.verdict > Allow && !in.sound(a) {
			in.excuse(text[m.Start:m.End])
		}
	}
}

// judgeEntropy reports whether the leaf raised an alarm, after which others would add nothing.
func (in *inspection) judgeEntropy(leaf *strictjson.Leaf, text, key []byte) bool {
	found := smuggle.Value(text, key)
	return len(found) > 0 && !isAuthHeader(string(key)) && in.soundSmuggled(found[0], in.pathOf(leaf))
}

func (in *inspection) soundSmuggled(f smuggle.Finding, path func() string) bool {
	a := alarm{Finding: inspect.Finding{Class: inspect.Secret, Rule: f.Rule, Score: f.Score}, path: path, verdict: Deny, what: "carries encoded data in an address"}
	if !f.Sure {
		a.verdict, a.what = verdictOf(in.policy.Inspection.Entropy), "holds opaque data that could be a secret"
	}
	return a.verdict > Allow && in.sound(a)
}
