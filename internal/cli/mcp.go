package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/relay/mcp"
)

type mcpOptions struct {
	guardOptions
	name string
}

func mcpCommand() *cobra.Command {
	var o mcpOptions
	cmd := &cobra.Command{
		Use:     "mcp [flags] -- COMMAND...",
		Short:   "Run an MCP server behind the guard",
		Example: "  stockade mcp --policy stockade.yaml --name files -- npx @modelcontextprotocol/server-filesystem .",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the server's command, as in: stockade mcp -- npx SERVER")
			}
			return o.run(cmd, args)
		},
	}
	cmd.Flags().SetInterspersed(false) // the server's flags are its own
	o.flags(cmd, "the client's process")
	cmd.Flags().StringVar(&o.name, "name", "", "the `SERVER` name that rules match (default: taken from the command)")
	return cmd
}

func (o mcpOptions) run(cmd *cobra.Command, argv []string) (err error) {
	g, err := o.open(cmd)
	if err != nil {
		return err
	}
	defer g.close(&err)
	p := g.Policy()
	if strings.Contains(o.name, "/") {
		return fmt.Errorf("--name %q has a slash, so no rule could match it", o.name)
	}
	name, identity := o.name, o.name
	if name == "" {
		name, identity = identify(argv)
	}
	if o.name == "" && p.NamesServers() {
		warn(cmd, fmt.Sprintf("the policy has rules for named servers, and this one is called %q; set that with --name", name))
	}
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
	}, server, cmd.InOrStdin(), cmd.OutOrStdout())
	if errors.As(err, new(mcp.ServerError)) {
		return foundError{err}
	}
	return err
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
		return nil, err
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
