package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Limits that apply where Options give none.
const (
	DefaultConnections = 4096
	DefaultDrain       = 20 * time.Second

	defaultHeaderTime = 10 * time.Second
	defaultStallTime  = 30 * time.Second
	idleTime          = 2 * time.Minute
	headerBytes       = 256 << 10
)

// Options describe a listener. The zero value is a free port on loopback, open to every local caller.
type Options struct {
	// Address is HOST:PORT. With no host, it is on loopback.
	Address string
	// Proxy says that the handler is a forward proxy. Otherwise a token may also come as "Authorization: Bearer".
	Proxy bool
	// Tokens are those that admit a caller. With none, the address must be on loopback.
	Tokens []string
	// Session is that of a caller who has no token. If it is empty, one is made up.
	Session string
	// OneSession puts callers who have a token in Session too.
	OneSession bool

	// Connections is how many may be open at once.
	Connections int
	// HeaderTime is how long a client may take over a request's headers.
	HeaderTime time.Duration
	// StallTime is how long a client may go without sending a body that it owes, or taking a reply that waits.
	StallTime time.Duration
	// Drain is how long work in flight may go on once the listener is told to stop.
	Drain time.Duration

	Metrics     *Metrics
	Diagnostics io.Writer
}

// A Server is a bound address, and the rules for its callers.
type Server struct {
	options  Options
	listener *listener
	door     door
	draining atomic.Bool
}

// Run serves handler until ctx ends or the process is told to stop, and then drains.
func Run(ctx context.Context, o Options, handler http.Handler) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	s, err := Listen(o)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.options.Diagnostics, "stockade: listening on %s\n", s.Addr())
	return s.Serve(ctx, handler)
}

// Listen binds the address, for a caller that deals with signals itself. Serve must follow.
func Listen(o Options) (*Server, error) {
	o.Connections = cmp.Or(o.Connections, DefaultConnections)
	o.HeaderTime = cmp.Or(o.HeaderTime, defaultHeaderTime)
	o.StallTime = cmp.Or(o.StallTime, defaultStallTime)
	o.Drain = cmp.Or(o.Drain, DefaultDrain)
	o.Session = cmp.Or(o.Session, "listener-"+strings.ToLower(rand.Text()[:16]))
	o.Metrics = cmp.Or(o.Metrics, new(Metrics))
	o.Diagnostics = cmp.Or(o.Diagnostics, io.Discard)

	host, port, err := net.SplitHostPort(cmp.Or(o.Address, ":0"))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: write it as HOST:PORT, as in 127.0.0.1:8888", o.Address)
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", o.Address, err)
	}
	if !address.IP.IsLoopback() {
		if err := checkPublicTokens(o.Tokens); err != nil {
			return nil, fmt.Errorf("%s is beyond loopback, so %w", o.Address, err)
		}
	}
	network := "tcp"
	if address.IP.To4() != nil {
		network = "tcp4" // or 0.0.0.0 would open IPv6 too
	}
	tcp, err := net.ListenTCP(network, address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; choose another address with --listen", err)
	}
	return &Server{options: o, listener: newListener(tcp, o), door: newDoor(o)}, nil
}

// Addr returns the address that was bound.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Serve serves handler until ctx ends, and then drains. If the handler has a method
// Shutdown(context.Context) error, that is called as the drain begins, to end what is idle or endless.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	// Requests outlive ctx for as long as the drain lasts.
	requests, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	server := &http.Server{
		Handler:           s.front(handler),
		ReadHeaderTimeout: s.options.HeaderTime,
		IdleTimeout:       idleTime,
		MaxHeaderBytes:    headerBytes,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnState:         noteState,
		ErrorLog:          log.New(s.options.Diagnostics, "stockade: ", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	err = errors.Join(err, s.drain(requests, server, handler))
	_ = server.Close() // the listener has nothing left to lose
	s.listener.closeAll()
	return err
}

// drain keeps listening, so that health checks and new requests are told why they fail.
func (s *Server) drain(ctx context.Context, server *http.Server, handler http.Handler) error {
	s.draining.Store(true)
	server.SetKeepAlivesEnabled(false)
	ctx, cancel := context.WithTimeout(ctx, s.options.Drain)
	defer cancel()
	var err error
	if h, ok := handler.(interface{ Shutdown(context.Context) error }); ok {
		err = h.Shutdown(ctx)
	}
	for s.listener.busy() > 0 && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) || s.listener.busy() > 0 && ctx.Err() != nil {
		fmt.Fprintf(s.options.Diagnostics, "stockade: warning: closed the connections that were still busy after %s\n", s.options.Drain)
		return nil
	}
	return err
}
