package cli

import (
	"errors"
	"net/http"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/relay/mcp"
	"stockade.example/stockade/internal/serve"
)

func (o mcpOptions) runRemote(cmd *cobra.Command) (err error) {
	address, credentials, err := parseUpstream(o.upstream, o.headers)
	if err != nil {
		return err
	}
	g, err := o.open(cmd, o.tokenFile)
	if err != nil {
		return err
	}
	defer g.close(&err)
	config := g.mcpOverHTTP(cmd)
	config.RefusalCode = o.refusalCode
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression, transport.MaxIdleConnsPerHost, transport.MaxResponseHeaderBytes = true, transport.MaxIdleConns, 256<<10
	target := mcp.Target{URL: address, Transport: mcp.Upstream(transport, credentials, config.MessageBytes)}
	name, identity := mcp.Identify(address)
	target.Server, target.Identity = o.named(cmd, g, name, identity)
	if o.address != "" {
		return g.serve(cmd, o.listenOptions, mcpListener{mcp.NewHTTP(config), target})
	}
	ctx, stop := untilClientGone(cmd.Context())
	defer stop()
	target.Session = o.stdioSession()
	mcp.Bridge(ctx, config, target, cmd.InOrStdin(), cmd.OutOrStdout())
	return nil
}

// parseUpstream reads --upstream and --header. An address may hold a credential, so no error quotes it.
func parseUpstream(upstream string, headers []string) (*url.URL, http.Header, error) {
	address, err := url.Parse(upstream)
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		return nil, nil, errors.New("--upstream must be an http or https URL, as in https://mcp.example/mcp")
	case address.User != nil:
		return nil, nil, errors.New("--upstream cannot hold a user or password; pass them with --header 'Authorization: Basic ${VARIABLE}'")
	}
	credentials, err := fillHeaders(headers)
	if err == nil {
		err = markSecret(credentials)
	}
	return address, credentials, err
}

// mcpOverHTTP configures a relay that any replica on the same store could stand in for.
func (g *guarded) mcpOverHTTP(cmd *cobra.Command) mcp.HTTPConfig {
	config := mcp.HTTPConfig{
		Guard:        g.Guard,
		MessageBytes: func() int { return g.Policy().MessageBytes },
		Diagnostics:  cmd.ErrOrStderr(),
		Sign: func(texts ...string) ([]byte, error) {
			key, err := g.store.Key()
			signature := key.Print(texts...)
			return signature[:], err
		},
	}
	if cwd, err := os.Getwd(); err == nil {
		config.Dirs = []string{cwd}
	}
	return config
}

// An mcpListener sends requests at any path to one server.
type mcpListener struct {
	*mcp.HTTP
	target mcp.Target
}

func (l mcpListener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.target.Session = serve.Session(r.Context())
	l.Serve(w, r, l.target)
}
