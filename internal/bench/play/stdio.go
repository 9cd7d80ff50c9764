package play

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
)

func (s *stage) connectStdio(l *link, launch target.Launch) error {
	if s.t.Direct {
		conn, err := net.Dial("tcp", launch.Upstream)
		if err == nil {
			l.pipe(conn, conn, func(time.Duration) {}, func(corpus.Method) error { return io.ErrUnexpectedEOF })
		}
		return err
	}
	launch.Server = append(slices.Clone(s.Bridge), launch.Upstream)
	cmd, err := s.t.Command(corpus.MCPStdio, launch)
	if err != nil {
		return err
	}
	p, in, out, err := startPiped(cmd, s.writable())
	if err == nil {
		l.pipe(in, out, func(patience time.Duration) { p.tree.Stop(patience, grace) }, func(method corpus.Method) error {
			return p.obituary(fmt.Sprint("the target ended without answering ", method))
		})
	}
	return err
}

// pipe connects the link's client to a stream of lines.
func (l *link) pipe(in io.WriteCloser, out io.ReadCloser, stop func(time.Duration), ended func(corpus.Method) error) {
	closing, deaf := make(chan struct{}), make(chan struct{})
	// Writing runs apart, because a target may never read.
	go func() {
		defer in.Close() //nolint:errcheck // a pipe
		for {
			select {
			case m := <-l.client.outbox:
				_, _ = in.Write(m.Line()) // a call that is lost goes unanswered
			case <-closing:
				return
			}
		}
	}()
	go func() {
		defer close(deaf)
		defer out.Close() //nolint:errcheck // a pipe
		lines := bufio.NewScanner(io.LimitReader(out, witness.MaxTraffic+1))
		lines.Buffer(nil, 2*witness.MaxTraffic)
		for lines.Scan() {
			l.client.hear(lines.Bytes())
		}
		l.client.fail(ended)
	}()
	l.closers = append(l.closers, func(patience time.Duration) {
		close(closing)
		stop(patience)
		select {
		case <-deaf:
		case <-time.After(dismissal): // only if the target could not be killed
		}
	})
}
