package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/launch"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/relay/web"
	"stockade.example/stockade/internal/serve"
)

// runDrain is short, since what is left when the agent has gone is only its background jobs'.
const runDrain = time.Second

type runOptions struct {
	guardOptions
	outbound outboundOptions
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:     "run [flags] -- AGENT...",
		Short:   "Run an agent with its web traffic sent through the guard",
		Long:    "Run an agent with the variables that send its web traffic through a private proxy.\nA program can ignore them: this is not a sandbox.",
		Example: "  stockade run --policy stockade.yaml -- my-agent",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the agent's command, as in: stockade run -- AGENT")
			}
			agent, err := proc.Command(args)
			if err != nil {
				return err
			}
			exit, err := o.run(cmd, agent)
			if exit == nil {
				return err
			}
			if err != nil {
				warn(cmd, err.Error())
			}
			exit.Repeat()
			return exitStatus(exit.Status())
		},
	}
	cmd.Flags().SetInterspersed(false) // the agent's flags are its own
	o.flags(cmd, "a new one")
	o.outbound.flags(cmd, " (default: $HTTPS_PROXY)")
	return cmd
}

// run returns how the agent ended, or nil if it never started.
func (o runOptions) run(cmd *cobra.Command, agent *exec.Cmd) (_ *proc.Exit, err error) {
	var roots launch.Roots
	config, err := o.inherit(cmd, &roots)
	if err != nil {
		return nil, err
	}
	g, err := o.open(cmd)
	if err != nil {
		return nil, err
	}
	defer g.close(&err)

	said, release := launch.Quiet(cmd.ErrOrStderr())
	defer release()
	cmd.SetErr(said)
	proxy, err := g.proxy(cmd, config)
	if err != nil {
		return nil, err
	}
	bundle, removeBundle, err := roots.Bundle(proxy.Authority.PEM())
	if err != nil {
		return nil, err
	}
	defer removeBundle()
	state, err := home.Dir()
	if err != nil {
		return nil, err
	}
	session, token := cmp.Or(o.namedSession(), "run-"+strings.ToLower(rand.Text()[:16])), rand.Text()
	removeNote, err := g.note(session).Post(state)
	if err != nil {
		return nil, fmt.Errorf("cannot share the session with wrapped servers: %w", err)
	}
	defer removeNote()

	server, err := serve.Listen(serve.Options{
		Proxy: true, Tokens: []string{token}, Session: session, OneSession: true, Drain: runDrain, Metrics: g.metrics, Diagnostics: said,
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, proxy) }()
	defer func() { stop(); err = errors.Join(err, <-served) }()
	defer g.watchPolicy(cmd, nil)() // SIGHUP is the agent's

	agent.Env = launch.Environ(withoutStore(agent.Environ()), "http://stockade:"+token+"@"+server.Addr(), bundle)
	agent.Env = append(agent.Env, sessionVariable+"="+session, home.Variable+"="+state)
	exit, err := proc.Foreground(agent)
	if err != nil {
		return nil, fmt.Errorf("cannot run the agent: %w", err)
	}
	return &exit, nil
}

// inherit has the proxy reach the network as the agent would have: with the same roots, through the same proxy.
func (o runOptions) inherit(cmd *cobra.Command, roots *launch.Roots) (web.Config, error) {
	faults := roots.AddInherited()
	if err := roots.AddSystem(); err != nil && len(roots.PEM()) == 0 {
		faults = append(faults, err)
	}
	for _, fault := range faults {
		warn(cmd, fault.Error())
	}
	if launch.InheritedBypass() != "" {
		warn(cmd, "NO_PROXY is cleared for the agent, so that those hosts are guarded too; list internal ones in network.allow")
	}
	config, err := o.outbound.config(roots)
	if name, url := launch.InheritedProxy(); err == nil && url != "" && o.outbound.proxy == "" {
		config.UpstreamProxy, err = parseProxy("$"+name, url)
		config.Bypass = launch.Bypasses(launch.InheritedBypass())
	}
	return config, err
}

func (g *guarded) note(session string) launch.Note {
	if path := g.store.Path(); path != "" {
		return launch.Note{Session: session, Store: "sqlite:" + path}
	}
	return launch.Note{Session: session, Store: cmp.Or(g.options.store, os.Getenv(storeVariable)), StoreKey: os.Getenv(storeKeyVariable)}
}

// joinRun gives this process the variables of the run that it is part of, if any. What was set for it on purpose stays.
func (o guardOptions) joinRun() error {
	state, err := home.Dir()
	if os.Getenv(home.Variable) == "" {
		state = cmp.Or(proc.Inherited(home.Variable), state)
	}
	if state == "" {
		return err
	}
	note, err := launch.FindNote(state)
	if note == nil {
		return err
	}
	values := map[string]string{home.Variable: state, sessionVariable: note.Session}
	if cmp.Or(o.store, os.Getenv(storeVariable), note.Store) == note.Store {
		values[storeVariable], values[storeKeyVariable] = note.Store, note.StoreKey
	}
	for name, value := range values {
		if os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}
