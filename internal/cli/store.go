package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/launch"
	"stockade.example/stockade/internal/relay/web/ca"
	"stockade.example/stockade/internal/serve"
	"stockade.example/stockade/internal/store"
)

const (
	storeVariable    = "STOCKADE_STORE"
	storeKeyVariable = "STOCKADE_STORE_KEY"
)

func storeFlag(cmd *cobra.Command, url *string) {
	cmd.PersistentFlags().StringVar(url, "store", "", "the shared store's `URL`: postgres://… or sqlite:PATH (default: $STOCKADE_STORE, else a file in the state folder)")
}

func openStore(url string) (*store.Store, error) {
	if url = cmp.Or(url, os.Getenv(storeVariable)); url != "" {
		return store.Open(url, os.Getenv(storeKeyVariable))
	}
	state, err := home.Dir()
	return store.File(filepath.Join(state, store.FileName)), err
}

// withoutStore keeps the way into the store from a server or an agent, which could otherwise approve its own calls.
// A listener's token goes too.
func withoutStore(environ []string) []string {
	return launch.Without(environ, storeVariable, storeKeyVariable, serve.TokenVariable)
}

// ownFiles lists what no guarded call may reach for. The store may be nil.
func ownFiles(s *store.Store) (paths []string) {
	if state, err := home.Dir(); err == nil {
		// The folder itself may be a project's, or a person's home.
		paths = append(store.Files(filepath.Join(state, store.FileName)), filepath.Join(state, home.Audit),
			filepath.Join(state, home.Authority), filepath.Join(state, home.Runs))
		if home.IsDedicated(state) {
			paths = []string{state}
		}
	}
	if s != nil && s.Path() != "" {
		paths = append(paths, store.Files(s.Path())...)
	}
	if program, err := os.Executable(); err == nil {
		paths = append(paths, program)
	}
	return paths
}

// publicFiles lists those of ownFiles that a call may read.
func publicFiles() []string {
	state, err := home.Dir()
	if err != nil {
		return nil
	}
	return []string{filepath.Join(state, home.Authority, ca.CertificateName)}
}

// dryRun sets up a guard that decides as a real one would, and stores nothing.
func dryRun() guard.Setup {
	return guard.Setup{Environ: os.Environ(), Own: ownFiles(nil), Public: publicFiles()}
}
