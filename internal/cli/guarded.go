package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/feed"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/serve"
	"stockade.example/stockade/internal/store"
)

const sessionVariable = "STOCKADE_SESSION"

// guardOptions are the flags of every command that guards live traffic.
type guardOptions struct{ policy, session, store string }

// flags adds them to cmd. Otherwise says what the session is when nothing names one.
func (o *guardOptions) flags(cmd *cobra.Command, otherwise string) {
	policyFlag(cmd, &o.policy)
	cmd.Flags().StringVar(&o.session, "session", "", "the session's `ID` (default: $"+sessionVariable+", else "+otherwise+")")
	storeFlag(cmd, &o.store)
	cmd.PreRunE = func(*cobra.Command, []string) error { return o.joinRun() }
}

// namedSession returns the session that the user named, or "".
func (o guardOptions) namedSession() string { return cmp.Or(o.session, os.Getenv(sessionVariable)) }

// stdioSession returns the session of a guard whose client started it.
func (o guardOptions) stdioSession() string { return cmp.Or(o.namedSession(), proc.Client()) }

// guarded is a guard with its store and audit log.
type guarded struct {
	*guard.Guard
	options guardOptions
	store   *store.Store
	log     *audit.Log
	feed    *feed.Publisher // nil unless there can be replicas
	metrics *serve.Metrics
	// reloaded is called when a new policy is in force.
	reloaded func()
}

// open loads the policy and opens the rest. Own lists any more files that no call may reach for.
func (o guardOptions) open(cmd *cobra.Command, own ...string) (*guarded, error) {
	go guard.Prepare()
	p, err := loadPolicy(cmd, o.policy)
	if err != nil {
		return nil, err
	}
	state, err := home.Dir()
	if err != nil {
		return nil, err
	}
	g := &guarded{options: o, metrics: new(serve.Metrics), reloaded: func() {}}
	if g.store, err = openStore(o.store); err != nil {
		return nil, err
	}
	// The first message needs the store, so it opens while the rest starts. Whatever needs it next reports a failure.
	go g.store.Key() //nolint:errcheck // see above
	if g.log, err = audit.Open(filepath.Join(state, home.Audit)); err != nil {
		_ = g.store.Close() // nothing was written
		return nil, fmt.Errorf("calls are refused without an audit log: %w", err)
	}
	g.log.Warn = func(err error) {
		fmt.Fprintf(cmd.ErrOrStderr(), "stockade: warning: %s\n", safetext.Lines(err.Error()))
	}
	if g.store.SpansMachines() {
		host, _ := os.Hostname() // the log's name is enough to tell replicas apart
		g.feed = feed.Start(g.store, feed.Replica{Host: host, Log: audit.Name(filepath.Join(state, home.Audit))})
		g.log.Written = g.feed.Add
	}
	paths := ownFiles(g.store)
	for _, path := range own {
		if abs, err := filepath.Abs(path); path != "" && err == nil {
			paths = append(paths, abs)
		}
	}
	g.Guard = guard.New(p, guard.Setup{
		Environ: os.Environ(), Log: g.log, Store: g.store, Own: paths, Public: publicFiles(),
		Decided: func(k guard.Kind, v guard.Verdict, took time.Duration) {
			g.metrics.Decided(string(k), v.String(), took)
		},
	})
	return g, nil
}

// close is for defer: it adds its own failure to *err.
func (g *guarded) close(err *error) {
	*err = errors.Join(*err, g.log.Close())
	if g.feed != nil {
		g.feed.Close()
	}
	_ = g.store.Close() // every change is committed
}

// watchPolicy reloads the policy when its files change or asked fires, until stop is called.
func (g *guarded) watchPolicy(cmd *cobra.Command, asked <-chan os.Signal) (stop func()) {
	ctx, cancel := context.WithCancel(cmd.Context())
	done := serve.Watcher{
		Files:  func() []string { return g.Policy().Files },
		Reload: func() { g.reload(cmd) },
		Asked:  asked,
		Every:  500 * time.Millisecond,
	}.Start(ctx)
	return func() { cancel(); <-done }
}

func (g *guarded) reload(cmd *cobra.Command) {
	p, err := loadPolicy(cmd, g.options.policy)
	defer g.metrics.Reloaded(err)
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "stockade: warning: keeping the old policy, because the new one is bad: %s\n", safetext.Lines(err.Error()))
		return
	}
	g.SetPolicy(p)
	g.reloaded()
	fmt.Fprintf(cmd.ErrOrStderr(), "stockade: reloaded the policy %s\n", safetext.Line(p.Name))
}

// listenOptions are the flags of every command that listens.
type listenOptions struct {
	address, tokenFile string
	connections        int
	drain              time.Duration
	// proxy is set by a command whose handler is a forward proxy.
	proxy bool
}

// flags adds them to cmd, with a default address, which may be "".
func (o *listenOptions) flags(cmd *cobra.Command, address string) {
	f := cmd.Flags()
	f.StringVar(&o.address, "listen", address, "the `ADDR` to listen on, as HOST:PORT; beyond loopback it needs a token")
	f.StringVar(&o.tokenFile, "token-file", "", "a `FILE` of tokens that admit callers, one a line (default: $"+serve.TokenVariable+")")
	f.IntVar(&o.connections, "max-connections", serve.DefaultConnections, "the most connections, `N`, that may be open at once")
	f.DurationVar(&o.drain, "drain", serve.DefaultDrain, "the `TIME` that work in flight gets after a signal to stop")
}

// serve runs handler, with metrics and policy reloads, until the process is told to stop.
func (g *guarded) serve(cmd *cobra.Command, o listenOptions, handler http.Handler) error {
	if o.connections < 1 || o.drain <= 0 {
		return errors.New("--max-connections and --drain must be above zero")
	}
	tokens, err := serve.LoadTokens(o.tokenFile)
	if err != nil {
		return err
	}
	// With so small a heap, a busy listener would collect garbage dozens of times a second. These pages are never touched.
	ballast := make([]byte, 12<<20)
	defer runtime.KeepAlive(ballast)
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	defer signal.Stop(hangUp)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a log's reader may go away
	defer g.watchPolicy(cmd, hangUp)()
	return serve.Run(cmd.Context(), serve.Options{
		Address: o.address, Proxy: o.proxy, Tokens: tokens, Session: g.options.namedSession(),
		Connections: o.connections, Drain: o.drain, Metrics: g.metrics, Diagnostics: cmd.ErrOrStderr(),
	}, handler)
}
