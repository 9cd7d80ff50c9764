package policy

import (
	"cmp"
	"fmt"
)

// Warn lets something pass and records it. Only Inspection uses it.
const Warn Action = "warn"

// Inspection holds the actions for findings on which reasonable people differ.
type Inspection struct {
	// Entropy is for opaque data going outward, with no other sign of a secret.
	Entropy Action `yaml:"entropy"`
	// WalletAddresses is for a public wallet address going outward.
	WalletAddresses Action `yaml:"wallet_addresses"`
	// LocalSecrets is for a secret passed to a tool that reaches no network.
	LocalSecrets Action `yaml:"local_secrets"`
}

func (l *loader) inspection(in Inspection) Inspection {
	setting := func(key string, a Action) Action {
		if a = cmp.Or(a, Warn); a != Warn && a.validate() != nil {
			l.check("inspection."+key, fmt.Errorf("must be allow, warn, review or deny, not %q", a))
		}
		return a
	}
	return Inspection{
		Entropy:         setting("entropy", in.Entropy),
		WalletAddresses: setting("wallet_addresses", in.WalletAddresses),
		LocalSecrets:    setting("local_secrets", in.LocalSecrets),
	}
}
