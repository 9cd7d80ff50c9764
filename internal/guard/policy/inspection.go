package policy

import (
	"cmp"
	"fmt"
	"path/filepath"

	"stockade.example/stockade/internal/inspect/injection"
)

// Warn lets something pass and records it. Rules for tools cannot use it.
const Warn Action = "warn"

// Inspection holds the actions for findings on which reasonable people differ.
type Inspection struct {
	// Entropy is for opaque data going outward, with no other sign of a secret.
	Entropy Action `yaml:"entropy"`
	// WalletAddresses is for a public wallet address going outward.
	WalletAddresses Action `yaml:"wallet_addresses"`
	// LocalSecrets is for a secret passed to a tool that reaches no network.
	LocalSecrets Action `yaml:"local_secrets"`
	// OpaqueUploads is for an HTTP body that is binary or too large to inspect.
	OpaqueUploads Action `yaml:"opaque_uploads"`
	// Examples is for a key that looks like an example, passed to a tool that reaches no network.
	// If that is refused, one that comes in is redacted.
	Examples Action `yaml:"examples"`
	// UnlistedTokens is for a token with no known issuer, presented to a host that network.allow does not list.
	UnlistedTokens Action `yaml:"unlisted_tokens"`
	// RelayedOrders is for a tool's arguments that read as a prompt injection.
	RelayedOrders Action `yaml:"relayed_orders"`
}

func (l *loader) inspection(in Inspection) Inspection {
	return Inspection{
		Entropy:         l.setting("inspection.entropy", cmp.Or(in.Entropy, Warn)),
		WalletAddresses: l.setting("inspection.wallet_addresses", cmp.Or(in.WalletAddresses, Warn)),
		LocalSecrets:    l.setting("inspection.local_secrets", cmp.Or(in.LocalSecrets, Warn)),
		OpaqueUploads:   l.setting("inspection.opaque_uploads", cmp.Or(in.OpaqueUploads, Warn)),
		Examples:        l.setting("inspection.examples", cmp.Or(in.Examples, Allow)),
		UnlistedTokens:  l.setting("inspection.unlisted_tokens", cmp.Or(in.UnlistedTokens, Allow)),
		RelayedOrders:   l.setting("inspection.relayed_orders", cmp.Or(in.RelayedOrders, Allow)),
	}
}

func (l *loader) setting(key string, a Action) Action {
	if a != Warn && a.validate() != nil {
		l.check(key, fmt.Errorf("must be allow, warn, review or deny, not %q", a))
	}
	return a
}

type injectionFile struct {
	Model  string   `yaml:"model"`
	Warn   *float64 `yaml:"warn"`
	Redact *float64 `yaml:"redact"`
}

// Injection sets the detector of prompt injection.
type Injection struct {
	// Warn and Redact are the scores from which text is recorded, and cut or withheld. 1 means never.
	Warn, Redact float64
	model        *injection.Model
}

// Model returns the policy's own model, or else the one that ships.
func (in Injection) Model() *injection.Model {
	if in.model == nil {
		return injection.Default()
	}
	return in.model
}

func (l *loader) injection(file injectionFile) Injection {
	score := func(key string, given *float64, otherwise float64) float64 {
		if given == nil {
			return otherwise
		}
		if inRange := *given > 0 && *given <= 1; !inRange {
			l.check("injection."+key, fmt.Errorf("must be above 0 and at most 1, not %g", *given))
		}
		return *given
	}
	in := Injection{Redact: score("redact", file.Redact, injection.RedactScore)}
	if in.Warn = score("warn", file.Warn, min(injection.WarnScore, in.Redact)); file.Redact == nil {
		in.Redact = max(in.Redact, in.Warn)
	} else if in.Warn > in.Redact {
		l.check("injection.warn", fmt.Errorf("must not be above redact, which is %g", in.Redact))
	}
	if file.Model != "" {
		path, err := l.localPath(file.Model)
		if err == nil {
			in.model, err = injection.Load(path)
			l.files = append(l.files, path)
		}
		l.check("injection.model", err)
	}
	return in
}

func (l *loader) localPath(path string) (string, error) {
	path, err := expandHome(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, path)
	}
	return path, err
}
