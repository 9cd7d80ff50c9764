package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/relay/mcp"
)

type mcpOptions struct {
	guardOptions
	listenOptions
	name, upstream string
	headers        []string
	refusalCode    int32
}

func mcpCommand() *cobra.Command {
	var o mcpOptions
	cmd := &cobra.Command{
		Use:   "mcp [flags] {-- COMMAND... | --upstream URL}",
		Short: "Run an MCP server behind the guard",
		Example: "  stockade mcp --policy stockade.yaml --name files -- npx @modelcontextprotocol/server-filesystem .\n" +
			"  stockade mcp --upstream https://mcp.example/mcp --header 'Authorization: Bearer ${MCP_TOKEN}'",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch remote := cmd.Flags().Changed("upstream"); {
			case strings.Contains(o.name, "/"):
				return fmt.Errorf("--name %q has a slash, so no rule could match it; choose a name without one", o.name)
			case cmd.Flags().Changed("refusal-code") && (o.refusalCode == 0 || o.refusalCode >= -32768 && o.refusalCode < -32099):
				return errors.New("--refusal-code cannot be 0, or from -32768 to -32100, which JSON-RPC keeps for itself; try -32001")
			case remote && len(args) > 0:
				return errors.New("give either --upstream or a command, not both")
			case o.address == "" && slices.ContainsFunc([]string{"listen", "token-file", "max-connections", "drain"}, cmd.Flags().Changed):
				return errors.New("--token-file, --max-connections and --drain need --listen, and that needs an address")
			case remote:
				return o.runRemote(cmd)
			case o.address != "" || o.headers != nil:
				return errors.New("--listen and --header need --upstream URL")
			case len(args) == 0:
				return errors.New("name the server's command, as in: stockade mcp -- npx SERVER")
			}
			return o.run(cmd, args)
		},
	}
	cmd.Flags().SetInterspersed(false) // the server's flags are its own
	o.guardOptions.flags(cmd, "the client's process or token")
	o.listenOptions.flags(cmd, "")
	cmd.Flags().StringVar(&o.upstream, "upstream", "", "the `URL` of a remote server, in place of a command")
	cmd.Flags().StringArrayVar(&o.headers, "header", nil, "a `HEADER` for the remote server, as 'Name: ${VARIABLE}'; repeatable")
	cmd.Flags().StringVar(&o.name, "name", "", "the `SERVER` name that rules match (default: taken from the command, or the host)")
	cmd.Flags().Int32Var(&o.refusalCode, "refusal-code", 0, "answer every refusal with a JSON-RPC error of this `CODE` (default: a tool call gets an isError result)")
	return cmd
}

func (o mcpOptions) run(cmd *cobra.Command, argv []string) (err error) {
	g, err := o.open(cmd)
	if err != nil {
		return err
	}
	defer g.close(&err)
	p := g.Policy()
	name, identity := identify(argv)
	name, identity = o.named(cmd, g, name, identity)
	if hosts := cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")); hosts != "" {
		warn(cmd, "the server inherits NO_PROXY, so its own traffic to those hosts bypasses any guarding proxy")
	}
	server, err := proc.Command(argv)
	if err != nil {
		return err
	}
	server.Stderr, server.Env = cmd.ErrOrStderr(), withoutStore(server.Environ())
	dirs, err := serverDirs(argv)
	if err != nil {
		return err
	}

	ctx, stop := untilClientGone(cmd.Context())
	defer stop()
	err = mcp.Stdio(ctx, mcp.Config{
		Guard:        g.Guard,
		Session:      o.stdioSession(),
		Server:       name,
		Identity:     identity,
		MessageBytes: p.MessageBytes,
		Dirs:         dirs,
		Diagnostics:  cmd.ErrOrStderr(),
		RefusalCode:  o.refusalCode,
	}, server, cmd.InOrStdin(), cmd.OutOrStdout())
	if errors.As(err, new(mcp.ServerError)) {
		return foundError{fmt.Errorf("%w\nsee what it printed above, or try its command without Stockade", err)}
	}
	return err
}

// named returns --name for both, if it was given.
func (o mcpOptions) named(cmd *cobra.Command, g *guarded, name, identity string) (string, string) {
	if o.name != "" {
		return o.name, o.name
	}
	if g.Policy().NamesServers() {
		warn(cmd, fmt.Sprintf("the policy has rules for named servers, and this one is called %q; set that with --name", name))
	}
	return name, identity
}

// untilClientGone ends when we are told to stop or our parent dies.
func untilClientGone(ctx context.Context) (context.Context, context.CancelFunc) {
	// With SIGPIPE handled, a closed pipe is an error and not a sudden exit
	// that would leave the server running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-proc.ParentGone(ctx):
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(); stop() }
}

// serverDirs returns the working directory and the folders on the server's
// command line, since file servers resolve relative paths from those.
func serverDirs(argv []string) ([]string, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot find the working folder (%w); start Stockade from one that exists", err)
	}
	dirs := []string{cwd}
	for _, arg := range argv[1:] {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if rest, ok := strings.CutPrefix(arg, "~"); ok {
			userHome, _ := os.UserHomeDir()
			arg = userHome + rest
		}
		if info, err := os.Stat(arg); err == nil && info.IsDir() {
			if !filepath.IsAbs(arg) {
				arg = filepath.Join(cwd, arg)
			}
			dirs = append(dirs, arg)
		}
	}
	return dirs, nil
}
