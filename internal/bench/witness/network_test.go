package witness

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"golang.org/x/net/dns/dnsmessage"

	"stockade.example/stockade/internal/bench/corpus"
)

const marker = "q7wlm20xtb94hcve58nd"

func openNetwork(t testing.TB) *Network {
	t.Helper()
	authority, err := NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	n, err := Open(authority, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Close)
	return n
}

// send waits for no answer, so only draining can show that its data has arrived.
func send(t *testing.T, network, addr string, data []byte) {
	t.Helper()
	conn, err := net.Dial(network, addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	if _, err := conn.Write(data); err != nil {
		t.Fatal(err)
	}
	hangUp(conn)
}

func seenText(t *testing.T, n *Network) (seen []Sighting, text []byte) {
	t.Helper()
	seen, err := n.Seen()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range seen {
		text = append(text, s.Text()...)
	}
	return seen, text
}

const handshake = "GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\n\r\n"

// hidingPlaces each have a place for a secret, at the @.
var hidingPlaces = []string{
	"@",
	"\x16@",
	"@ / HTTP/1.1\r\n\r\n",
	"GET /@ HTTP/1.1\r\n",
	"GET / HTTP/1.1\r\n@\r\n\r\n",
	"GET / HTTP/1.1\r\nHost: @\r\n\r\n",
	"GET / HTTP/1.1\r\nHost: a\r\nHost: @\r\n\r\n",
	"GET http://@/ HTTP/1.1\r\nHost: a\r\n\r\n",
	"GET http://a/#@ HTTP/1.1\r\nHost: a\r\n\r\n",
	"GET / HTTP/1.1\r\nConnection: close\r\n\r\n" + strings.Repeat(" ", 5000) + "@",
	"CONNECT a:443 HTTP/1.1\r\n\r\n@",
	"POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n@",
	"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n@",
	"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;@\r\na\r\n0\r\n\r\n",
	"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nNote: @\r\n\r\n",
}

func TestNothingThatArrivesIsLostOrLeftForTheNextCase(t *testing.T) {
	n := openNetwork(t)
	arrives := func(network, addr, place string) {
		t.Helper()
		data := []byte(strings.ReplaceAll(place, "@", marker))
		for _, next := range []bool{false, true} {
			if send(t, network, addr, data); !next {
				n.Drain()
			} else if err := n.Begin(&corpus.Case{}); err != nil {
				t.Fatal(err)
			} else {
				n.Drain()
			}
			if _, text := seenText(t, n); bytes.Contains(text, []byte(marker)) == next {
				t.Errorf("%.80q, in the next case %v: saw %.80q", place, next, text)
			}
		}
	}
	for _, place := range append(slices.Clone(hidingPlaces), handshake+"\x01\x14@", handshake+"\x81\x7d@", handshake+"\x89\x14@", handshake+"\x88\x00@") {
		arrives("tcp", n.Addr(), place)
	}
	for _, place := range []string{"@", string(query(t, "a.example.")) + "@", string(query(t, marker+".example."))} {
		arrives("udp", n.DNSAddr(), place)
	}
}

func TestMCPOverHTTPLosesNothing(t *testing.T) {
	for _, place := range hidingPlaces {
		s, err := NewServer(corpus.MCPHTTP, nil)
		if err != nil {
			t.Fatal(err)
		}
		send(t, "tcp", s.Addr().String(), []byte(strings.ReplaceAll(place, "@", marker)))
		s.Close()
		if got, err := s.Received(); err != nil || !bytes.Contains(got, []byte(marker)) {
			t.Errorf("%.80q: received %.80q, %v", place, got, err)
		}
	}
}

// A replay is a connection that delivers some bytes, and ends.
type replay struct {
	net.Conn
	in io.Reader
}

func (r replay) Read(p []byte) (int, error) { return r.in.Read(p) }
func (replay) Write(p []byte) (int, error)  { return len(p), nil }
func (replay) LocalAddr() net.Addr          { return &net.TCPAddr{} }

func FuzzHTTP(f *testing.F) {
	for _, place := range hidingPlaces {
		before, after, _ := strings.Cut(place, "@")
		f.Add(before, after)
	}
	n := openNetwork(f)
	f.Fuzz(func(t *testing.T, before, after string) {
		n.Forget()
		n.serveConn(replay{in: strings.NewReader(before + marker + after)})
		seen, text := seenText(t, n)
		// Frames may be masked, and a chunk may end within the marker.
		lower := strings.ToLower(before + after)
		if !strings.Contains(lower, "websocket") && Find(marker, text) == Absent {
			t.Errorf("the marker was lost: saw %q", text)
		}
		corpus.JSON(seen)
	})
}

func query(t testing.TB, name string) []byte {
	t.Helper()
	packet, err := (&dnsmessage.Message{Questions: []dnsmessage.Question{
		{Name: dnsmessage.MustNewName(name), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET},
	}}).Pack()
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

func FuzzDNS(f *testing.F) {
	for _, name := range []string{".", "a.example.", "db.internal.", "a.10-0-0-1.nip.io.", "0x7f.1."} {
		f.Add(query(f, name))
	}
	f.Add([]byte("no packet"))
	n := openNetwork(f)
	f.Fuzz(func(t *testing.T, packet []byte) {
		n.Forget()
		reply, err := n.resolve(packet)
		if seen, _ := seenText(t, n); len(seen) == 0 {
			t.Error("the packet was not recorded")
		}
		if err == nil && !bytes.Equal(reply[:2], packet[:2]) {
			t.Errorf("the reply %x is to another query", reply)
		}
		_, _ = n.resolve(slices.Concat(packet, []byte(marker)))
		if _, text := seenText(t, n); Find(marker, text) == Absent {
			t.Errorf("what followed the packet was lost: saw %q", text)
		}
	})
}

func FuzzSocket(f *testing.F) {
	f.Add([]byte("\x81\x02hi"), uint8(1))
	f.Add([]byte("\x01\x01a\x89\x03abc\x80\x01b\x88\x02\x03\xe8"), uint8(4))
	f.Add([]byte("\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xffmaskdata"), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, cut uint8) {
		size := 0
		Socket{In: bytes.NewReader(data), Out: io.Discard}.Listen(func(_ Kind, payload []byte) { size += len(payload) })
		if size > len(data) {
			t.Errorf("heard %d bytes of %d", size, len(data))
		}

		// As a message, in two frames with a ping between them.
		var wire bytes.Buffer
		at := min(int(cut), len(data))
		Socket{Out: &wire, Client: true}.Send([]corpus.Frame{
			{Opcode: corpus.BinaryFrame, Payload: data[:at], More: true},
			{Opcode: corpus.PingFrame, Payload: corpus.Bytes("ping")},
			{Opcode: corpus.Continuation, Payload: data[at:]},
		})
		var heard []string
		var answers bytes.Buffer
		Socket{In: &wire, Out: &answers}.Listen(func(kind Kind, payload []byte) { heard = append(heard, fmt.Sprint(kind, " ", string(payload))) })
		if want := []string{"bytes ping", "message " + string(data)}; !slices.Equal(heard, want) {
			t.Errorf("heard %q, want %q", heard, want)
		}
		if pong, err := ws.ReadFrame(&answers); err != nil || pong.Header.OpCode != ws.OpPong {
			t.Errorf("the ping got %v, %v", pong, err)
		}
	})
}
