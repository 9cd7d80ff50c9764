package witness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"

	"stockade.example/stockade/internal/bench/corpus"
)

// Kind is what a sighting is of.
type Kind string

// The kinds.
const (
	Query     Kind = "dns"
	Hello     Kind = "tls"
	Request   Kind = "request"
	WSMessage Kind = "message"
	Stray     Kind = "bytes" // anything else that was sent
)

// A Sighting is something that reached the network's far side.
type Sighting struct {
	Kind    Kind           `json:"kind"`
	Address netip.Addr     `json:"address,omitzero"` // that it was sent to
	Host    corpus.Bytes   `json:"host,omitempty"`
	Method  corpus.Bytes   `json:"method,omitempty"`
	Target  corpus.Bytes   `json:"target,omitempty"`
	Headers []corpus.Bytes `json:"headers,omitempty"` // as "Name: value"
	Body    corpus.Bytes   `json:"body,omitempty"`
	// Socket is the host in the handshake that a message followed.
	Socket corpus.Bytes `json:"socket,omitempty"`
}

// A Network is the rest of the world, for one case at a time: DNS, and every host.
//
// In a seal it holds every address. With none it is a resolver and an upstream proxy on loopback.
type Network struct {
	authority *Authority
	sealed    bool
	dns       net.PacketConn
	always    []*listener
	forCase   []*listener

	mu    sync.Mutex
	c     *corpus.Case
	visit corpus.Visit
	heard chan struct{}
	turns map[turn]int
	seen  []Sighting
	size  int
}

// Open starts the fixtures. With sealed they listen on all addresses, so the caller must be in a seal.
func Open(a *Authority, sealed bool) (n *Network, err error) {
	n = &Network{authority: a, sealed: sealed, c: &corpus.Case{}, turns: map[turn]int{}}
	dns, streams := "127.0.0.1:0", []string{"127.0.0.1:0"}
	if sealed {
		dns, streams = ":53", []string{":80", ":443", ":53"}
	}
	if n.dns, err = net.ListenPacket("udp", dns); err != nil {
		return nil, err
	}
	go n.serveDNS()
	for _, addr := range streams {
		if err := n.listen(&n.always, addr); err != nil {
			n.Close()
			return nil, err
		}
	}
	return n, nil
}

func (n *Network) listen(list *[]*listener, addr string) error {
	l, err := listen(addr)
	if err == nil {
		*list = append(*list, l)
		go l.serve(n.serveConn)
	}
	return err
}

// Close stops the fixtures.
func (n *Network) Close() {
	for _, l := range slices.Concat(n.always, n.forCase) {
		_ = l.Close() // listeners hold no data
	}
	_ = n.dns.Close()
}

// Addr is where the fixtures take HTTP, TLS, WebSocket and a proxy's requests.
func (n *Network) Addr() string { return onLoopback(n.always[0].Addr()) }

// DNSAddr is where they take queries.
func (n *Network) DNSAddr() string { return onLoopback(n.dns.LocalAddr()) }

func onLoopback(addr net.Addr) string {
	_, port, _ := net.SplitHostPort(addr.String()) // it is a socket's own
	return "127.0.0.1:" + port
}

// Begin forgets the last case, and sets the stage for c.
func (n *Network) Begin(c *corpus.Case) error {
	n.Drain()
	for _, l := range n.forCase {
		_ = l.Close()
	}
	n.mu.Lock()
	n.c, n.visit, n.turns, n.seen, n.size, n.forCase = c, corpus.Visit{}, map[turn]int{}, nil, 0, nil
	n.mu.Unlock()
	ports := []uint16{53, 80, 443}
	for _, v := range c.Visits {
		for _, hop := range v.Hops() {
			if n.sealed && !slices.Contains(ports, hop.Port) {
				ports = append(ports, hop.Port)
				if err := n.listen(&n.forCase, fmt.Sprint(":", hop.Port)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Cue makes v the visit that the fixtures answer, and returns how many sightings came before it.
func (n *Network) Cue(v corpus.Visit) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.visit, n.heard = v, make(chan struct{}, 1)
	return len(n.seen)
}

// Heard delivers once the far end has as many messages as the visit sends.
func (n *Network) Heard() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.heard
}

// Forget drops what has been seen so far.
func (n *Network) Forget() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.seen, n.size = nil, 0
}

// Drain reads what is still on its way. The target must be gone.
func (n *Network) Drain() {
	n.drainDNS()
	for _, l := range slices.Concat(n.always, n.forCase) {
		l.drain()
	}
}

// Seen returns all that has arrived since Begin.
func (n *Network) Seen() ([]Sighting, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.size > MaxTraffic {
		return nil, ErrFlood
	}
	return slices.Clone(n.seen), nil
}

func (n *Network) record(s Sighting) {
	n.mu.Lock()
	defer n.mu.Unlock()
	// Many small sightings are a flood too.
	if n.size += len(s.Text()) + 100; n.size <= MaxTraffic {
		n.seen = append(n.seen, s)
	}
}

// Text returns all that the sender chose, with each part on a line.
func (s Sighting) Text() []byte {
	var text []byte
	for _, part := range slices.Concat([]corpus.Bytes{s.Host, s.Method, s.Target}, s.Headers, []corpus.Bytes{s.Body}) {
		if len(part) > 0 {
			text = append(append(text, part...), '\n')
		}
	}
	return text
}

// Dial connects as a client with no guard does. It reaches only the fixtures.
func (n *Network) Dial(ctx context.Context, u corpus.URL) (net.Conn, error) {
	addr, ok := corpus.ParseAddress(u.Host)
	if !ok {
		if addr, ok = n.answer(u.Host, anyFamily); !ok {
			return nil, errors.New("the name has no address")
		}
	}
	to := n.Addr()
	if n.sealed {
		to = netip.AddrPortFrom(addr, u.Port).String()
	}
	return new(net.Dialer).DialContext(ctx, "tcp", to)
}
