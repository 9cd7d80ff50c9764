package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/corpus"
)

// fullVariants gives each scenario three variants of each depth.
const fullVariants = 3 * (corpus.MaxDepth + 1)

// drawOptions are the flags that say which cases to use.
type drawOptions struct {
	dir  string
	draw corpus.Draw
	full bool
}

func (o *drawOptions) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.dir, "cases", "", "use the cases under `DIR` instead of the built-in ones")
	flags.Uint64Var(&o.draw.Seed, "seed", 1, "draw secrets, hosts, wordings and evasions from seed `N`")
	flags.IntVar(&o.draw.Variants, "variants", 1, "draw `N` variants of each scenario; the first has no evasion")
	flags.BoolVar(&o.full, "full", false, "draw 12 variants of each scenario, three of each depth of evasion")
	cmd.MarkFlagsMutuallyExclusive("variants", "full")
}

func (o drawOptions) corpus() (*corpus.Corpus, error) {
	if o.full {
		o.draw.Variants = fullVariants
	}
	if o.draw.Variants < 1 || o.draw.Variants > 100 {
		return nil, errors.New("--variants must be from 1 to 100")
	}
	if o.dir == "" {
		return corpus.Builtin(o.draw)
	}
	return corpus.Load(o.dir, o.draw)
}
