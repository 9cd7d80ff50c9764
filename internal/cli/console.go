package cli

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/console"
	"stockade.example/stockade/internal/home"
)

func consoleCommand() *cobra.Command {
	var address, storeURL string
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Watch decisions, answer approvals and accept changed tools in a browser",
		Long: "Serve a local page of live decisions, waiting approvals, changed tools and data flows.\n" +
			"It prints a link, which lets one browser in for as long as the console runs.",
		Example: "  stockade console\n  stockade console --listen 127.0.0.1:8890",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			state, err := home.Dir()
			if err != nil {
				return err
			}
			shared, err := openStore(storeURL)
			if err != nil {
				return err
			}
			defer shared.Close() //nolint:errcheck // every change is committed
			c, err := console.Listen(address, shared, filepath.Join(state, home.Audit))
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			fmt.Fprintln(cmd.ErrOrStderr(), "stockade: open this link, which works once; Ctrl-C stops the console")
			fmt.Fprintln(cmd.OutOrStdout(), c.Link())
			return c.Serve(ctx)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "the loopback `ADDR` to listen on, as HOST:PORT; port 0 is any free one")
	storeFlag(cmd, &storeURL)
	return cmd
}
