package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/launch"
	"stockade.example/stockade/internal/relay/mcp"
	"stockade.example/stockade/internal/relay/web"
	"stockade.example/stockade/internal/relay/web/ca"
	"stockade.example/stockade/internal/safetext"
)

func proxyCommand() *cobra.Command {
	var (
		guarding guardOptions
		outbound outboundOptions
		listen   = listenOptions{proxy: true}
	)
	cmd := &cobra.Command{
		Use:     "proxy [flags]",
		Short:   "Guard HTTP, HTTPS and WebSocket traffic as a forward proxy",
		Example: "  stockade proxy --policy stockade.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var roots launch.Roots
			// Go reads this file in place of the system's, and only on some systems.
			if path := os.Getenv("SSL_CERT_FILE"); path != "" {
				if err := roots.AddFile(path); err != nil {
					warn(cmd, "$SSL_CERT_FILE: "+err.Error())
				}
				_ = roots.AddSystem() // the user's may be the only ones
			}
			config, err := outbound.config(&roots)
			if err != nil {
				return err
			}
			g, err := guarding.open(cmd, listen.tokenFile)
			if err != nil {
				return err
			}
			defer g.close(&err)
			proxy, err := g.proxy(cmd, config)
			if err != nil {
				return err
			}
			return g.serve(cmd, listen, proxy)
		},
	}
	guarding.flags(cmd, "one for this listener; a caller's token comes first")
	listen.flags(cmd, "127.0.0.1:8888")
	outbound.flags(cmd, "")
	cmd.AddCommand(proxyCACommand())
	return cmd
}

func proxyCACommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ca",
		Short:   "Print the path of the certificate that the proxy's clients must trust",
		Example: `  curl --proxy 127.0.0.1:8888 --cacert "$(stockade proxy ca)" https://example.com`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			authority, err := openAuthority()
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(authority.Path))
			}
			return err
		},
	}
}

func openAuthority() (*ca.Authority, error) {
	state, err := home.Dir()
	if err != nil {
		return nil, err
	}
	authority, err := ca.Open(filepath.Join(state, home.Authority))
	if err != nil {
		return nil, fmt.Errorf("cannot open the proxy's certificate authority: %w", err)
	}
	return authority, nil
}

// proxy completes a proxy's description with the guard, and starts it.
func (g *guarded) proxy(cmd *cobra.Command, c web.Config) (_ fullProxy, err error) {
	if c.Authority, err = openAuthority(); err != nil {
		return fullProxy{}, err
	}
	c.Guard, c.Diagnostics = g.Guard, cmd.ErrOrStderr()
	relay := mcp.NewHTTP(g.mcpOverHTTP(cmd))
	c.IsMCP, c.MCP, c.WatchMCP = mcp.Recognise, relay.Intercept, mcp.Watch
	proxy := web.New(c)
	g.reloaded = proxy.CloseIdle
	return fullProxy{proxy, relay}, nil
}

// A fullProxy is a proxy with the relay that takes its MCP traffic.
type fullProxy struct {
	*web.Proxy
	relay *mcp.HTTP
}

// Shutdown ends MCP's endless streams first, since the proxy would wait for them.
func (p fullProxy) Shutdown(ctx context.Context) error {
	return errors.Join(p.relay.Shutdown(ctx), p.Proxy.Shutdown(ctx))
}
