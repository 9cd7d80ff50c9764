package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/live"
	"stockade.example/stockade/internal/scan/redact"
)

// liveOptions name a running server. The flag is the user's consent to start or contact it.
type liveOptions struct {
	run      bool
	upstream string
	headers  []string
	timeout  time.Duration
}

func (o *liveOptions) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.run, "run", false, "start the COMMAND after --, with your privileges, and scan the tools that it lists")
	cmd.Flags().StringVar(&o.upstream, "upstream", "", "scan the tools that the server at this `URL` lists")
	cmd.Flags().StringArrayVar(&o.headers, "header", nil, "a `HEADER` for the remote server, as 'Name: ${VARIABLE}'; repeatable")
	cmd.Flags().DurationVar(&o.timeout, "timeout", time.Minute, "how long a live server may take")
}

func (o liveOptions) live() bool { return o.run || o.upstream != "" }

func (o liveOptions) validate(cmd *cobra.Command, args []string) error {
	switch {
	case o.upstream != "" && (o.run || len(args) > 0):
		return errors.New("give only one of PATH, --upstream and --run")
	case o.headers != nil && o.upstream == "":
		return errors.New("--header needs --upstream URL")
	case cmd.Flags().Changed("timeout") && !o.live():
		return errors.New("--timeout needs --upstream or --run")
	case o.timeout <= 0:
		return errors.New("--timeout must be more than zero, as in 30s")
	case o.run && (len(args) == 0 || cmd.ArgsLenAtDash() != 0):
		return errors.New("put the server's command after --, as in: stockade scan --run -- npx SERVER")
	case o.live():
	case len(args) == 0:
		return errors.New("name what to scan, as in: stockade scan FOLDER")
	case len(args) > 1:
		return errors.New("scan takes one PATH; to start a server and scan its tools, write --run -- COMMAND")
	}
	return nil
}

func (o liveOptions) scanLive(cmd *cobra.Command, argv []string) (*scan.Result, error) {
	ctx, stop := untilClientGone(cmd.Context())
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("it had not answered after %s; allow more with --timeout", o.timeout))
	defer cancel()
	listing, err := o.list(ctx, argv)
	if err != nil {
		return nil, errors.New(redact.Text(err.Error()))
	}
	return scan.Live(listing.Tools, listing.Faults)
}

func (o liveOptions) list(ctx context.Context, argv []string) (live.Listing, error) {
	if o.run {
		server, err := proc.Command(argv)
		if err != nil {
			return live.Listing{}, err
		}
		server.Env = withoutStore(server.Environ())
		return live.Command(ctx, server, scan.MaxListBytes)
	}
	address, credentials, err := parseUpstream(o.upstream, o.headers)
	if err != nil {
		return live.Listing{}, err
	}
	return live.URL(ctx, address, credentials, scan.MaxListBytes)
}
