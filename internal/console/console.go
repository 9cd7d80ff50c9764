// Package console serves the local page on which a person watches decisions and answers for them.
//
// Whoever can use it can approve calls, so it has these protections:
//
//   - It listens on loopback, and answers only to a Host that names loopback.
//   - Its link works once, and buys a token that every data route checks. No cookie is set.
//   - Requests that another origin's page makes are refused, with or without the token.
//   - The page runs only its own scripts, and cannot be framed or cached.
//   - Traffic reaches the page as text, with whatever would not be seen spelled out.
//
// Its routes serve its own page alone, and are no interface for other programs.
package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/store"
)

const (
	maxConnections = 64
	maxHeaderBytes = 64 << 10 // a browser sends the cookies of every other local program
	readTime       = 10 * time.Second
	writeTime      = 30 * time.Second
)

// A Console is a bound address, and what it shows.
type Console struct {
	listener net.Listener
	door     *door
	store    *store.Store
	auditDir string
	board    *board
}

// Listen binds HOST:PORT, which must be on loopback. Serve must follow.
func Listen(address string, shared *store.Store, auditDir string) (*Console, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: write it as HOST:PORT, as in 127.0.0.1:8890", address)
	}
	if host = cmp.Or(host, "127.0.0.1"); !isLoopback(host) {
		return nil, fmt.Errorf("cannot listen on %q: the console is for loopback only; to use it from another machine, forward its port with ssh -L", address)
	}
	if net.ParseIP(host) == nil {
		host = "127.0.0.1" // whatever the resolver would make of localhost
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; choose another address with --listen", err)
	}
	return &Console{
		listener: netutil.LimitListener(listener, maxConnections), door: &door{code: rand.Text(), token: rand.Text()},
		store: shared, auditDir: auditDir, board: newBoard(),
	}, nil
}

// Link returns the address that admits one browser. Its secret is in the fragment, which no request carries.
func (c *Console) Link() string {
	return "http://" + c.listener.Addr().String() + guard.ConsolePath + "#" + c.door.code
}

// Serve serves the page until ctx ends.
func (c *Console) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.watch(ctx)
	server := &http.Server{
		Handler: c.handler(), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: readTime, WriteTimeout: writeTime, IdleTimeout: readTime,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // an answer is one transaction, which is made or not
	if err := server.Serve(c.listener); ctx.Err() == nil {
		return err
	}
	return nil
}
