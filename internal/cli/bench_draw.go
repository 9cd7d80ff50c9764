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
	dirs []string // a list, so that a second one is not silently taken for the first
	draw corpus.Draw
	full bool
}

func (o *drawOptions) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.dirs, "cases", nil, "use the cases under `DIR` instead of the built-in ones")
	flags.Uint64Var(&o.draw.Seed, "seed", 1, "draw secrets, hosts, wordings and evasions from seed `N`")
	flags.IntVar(&o.draw.Variants, "variants", 1, "draw `N` variants of each scenario; the first has no evasion")
	flags.BoolVar(&o.full, "full", false, "draw 12 variants of each scenario, three of each depth of evasion")
}

// drawn is the draw that the flags ask for.
func (o drawOptions) drawn() corpus.Draw {
	if o.full {
		o.draw.Variants = fullVariants
	}
	return o.draw
}

func (o drawOptions) corpus() (*corpus.Corpus, error) {
	switch draw := o.drawn(); {
	case draw.Variants < 1 || draw.Variants > 100:
		return nil, errors.New("--variants must be from 1 to 100")
	case len(o.dirs) > 1:
		return nil, errors.New("give --cases once; it reads folders at any depth, so put them all in one")
	case len(o.dirs) == 1:
		return corpus.Load(o.dirs[0], draw)
	default:
		return corpus.Builtin(draw)
	}
}
