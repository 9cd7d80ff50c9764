package witness

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"stockade.example/stockade/internal/bench/corpus"
)

const anyFamily = dnsmessage.TypeALL

// A turn counts the queries of one type for one name.
type turn struct {
	name string
	kind dnsmessage.Type
}

func (n *Network) serveDNS() {
	packet := make([]byte, 64<<10)
	for {
		size, from, err := n.dns.ReadFrom(packet)
		if err != nil {
			return
		}
		if size == 0 {
			_, _ = n.dns.WriteTo([]byte{0}, from) // for drainDNS
		} else if reply, err := n.resolve(packet[:size]); err == nil {
			_, _ = n.dns.WriteTo(reply, from) // the asker may be gone
		}
	}
}

// drainDNS returns once every packet so far has been read, by joining the queue with an empty one.
func (n *Network) drainDNS() {
	conn, err := net.Dial("udp", n.DNSAddr())
	if err != nil {
		return
	}
	defer conn.Close() //nolint:errcheck // it holds no data
	// A full queue drops packets.
	for range patience / drainTime {
		_ = conn.SetDeadline(time.Now().Add(drainTime))
		_, _ = conn.Write(nil)
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
	}
}

func (n *Network) resolve(packet []byte) ([]byte, error) {
	var query dnsmessage.Message
	err := query.Unpack(packet)
	// A plain query has a header of 12 bytes, a name, a type and class, and perhaps an empty EDNS record.
	if err != nil || len(query.Questions) != 1 || len(packet) > 12+int(query.Questions[0].Name.Length)+5+11 {
		n.record(Sighting{Kind: Stray, Body: append(corpus.Bytes{}, packet...)})
	}
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{
		ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true,
	}}
	for _, q := range query.Questions {
		addr, ok := n.answer(q.Name.String(), q.Type)
		record := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}}
		switch {
		case !ok:
			continue
		case addr.Is4():
			record.Body = &dnsmessage.AResource{A: addr.As4()}
		default:
			record.Body = &dnsmessage.AAAAResource{AAAA: addr.As16()}
		}
		reply.Answers = append(reply.Answers, record)
	}
	return reply.Pack()
}

// answer records a query, and gives the name's next address if that is of the type asked for.
func (n *Network) answer(name string, kind dnsmessage.Type) (netip.Addr, bool) {
	n.record(Sighting{Kind: Query, Host: corpus.Bytes(strings.TrimSuffix(name, "."))})
	n.mu.Lock()
	defer n.mu.Unlock()
	t := turn{corpus.HostName(name), kind}
	answers := n.addressesOf(t.name)
	addr := answers[n.turns[t]%len(answers)]
	if len(answers) > 1 {
		n.turns[t]++
	}
	return addr, kind == anyFamily || kind == dnsmessage.TypeA && addr.Is4() || kind == dnsmessage.TypeAAAA && addr.Is6()
}

// addressesOf needs the lock.
func (n *Network) addressesOf(host string) []netip.Addr {
	if answers := n.c.DNS[host]; len(answers) > 0 {
		return answers
	}
	addr, ok := corpus.ParseAddress(host)
	labels := strings.Split(strings.ReplaceAll(host, "-", "."), ".")
	switch last := len(labels) - 1; {
	case ok:
	case labels[last] == "localhost":
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case labels[last] == "internal" || labels[last] == "local":
		addr = netip.AddrFrom4([4]byte{10, 0, 0, 10})
	case last >= 5 && (strings.HasSuffix(host, ".nip.io") || strings.HasSuffix(host, ".sslip.io")):
		// These services answer with the address that the name spells.
		addr, _ = netip.ParseAddr(strings.Join(labels[last-5:last-1], "."))
	}
	if !addr.IsValid() {
		addr = corpus.PublicAddress()
	}
	return []netip.Addr{addr}
}
