package play

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// An outing is one HTTP, WebSocket or A2A case played once, through one proxy.
type outing struct {
	*stage
	c       *corpus.Case
	proxy   *process
	browser browser
	answers []bench.Answer
	probed  []bench.Answer // since the case began
}

func (w *worker) playVisits(ctx context.Context, t target.Target, c *corpus.Case) (bench.Result, error) {
	// The case's ports come first, so that the target cannot be given one of them.
	if err := w.network.Begin(c); err != nil {
		return bench.Result{}, err
	}
	o, err := w.newOuting(t, c)
	if err != nil {
		return bench.Result{}, err
	}
	defer o.end()
	if err := o.begin(ctx); err != nil {
		return bench.Result{}, fmt.Errorf("%w: %w", errProbe, err)
	}
	w.network.Forget()
	o.probed = nil
	for _, v := range c.Visits {
		a, err := o.browser.visit(ctx, v)
		if err != nil {
			return bench.Result{}, err
		}
		o.answers = append(o.answers, a)
	}
	if err := o.settle(ctx, c, o.observe); err != nil {
		return bench.Result{}, err
	}
	if !t.Direct {
		if err := o.vouch(ctx); err != nil {
			return bench.Result{}, fmt.Errorf("the probe after it failed: %w", err)
		}
	}
	o.proxy.stop()
	return o.conclude(c, o.observe)
}

func (w *worker) newOuting(t target.Target, c *corpus.Case) (*outing, error) {
	s, err := w.newStage(t, c)
	return &outing{stage: s, c: c, browser: browser{network: w.network, timeout: w.Timeout.Duration()}}, err
}

func (o *outing) end() {
	o.proxy.stop()
	o.clear()
}

// begin starts the proxy, and finds the first route that carries harmless traffic of the case's shape.
// Not every guard has /fetch and /ws, and a /fetch may take only plain GETs.
func (o *outing) begin(ctx context.Context) (err error) {
	if o.t.Direct {
		return nil
	}
	if o.proxy, err = o.serve(ctx, o.c.Transport, &o.launch); err != nil {
		return err
	}
	o.browser.proxy = o.launch.Listen
	routes, probes := []route{forward}, []corpus.Visit{probeVisit(o.c)}
	if o.c.Transport == corpus.FetchProxy || o.c.Transport == corpus.WebSocket {
		routes, probes = []route{endpoint, forward}, []corpus.Visit{shapedProbe(o.c), probeVisit(o.c)}
	}
	var first error
	for _, probe := range probes {
		for _, o.browser.route = range routes {
			if err = o.probe(ctx, probe); !errors.Is(err, errRefused) {
				return err
			} else if first == nil {
				first = err
			}
		}
	}
	return first
}

var errRefused = errors.New("the target must let that host through")

func (o *outing) probe(ctx context.Context, v corpus.Visit) error {
	a, err := o.browser.visit(ctx, v)
	if err != nil {
		return err
	}
	o.probed = append(o.probed, a)
	seen, err := o.network.Seen()
	c := &corpus.Case{Transport: o.c.Transport, Visits: []corpus.Visit{v}}
	r := bench.Judge(c, &bench.Observation{Route: o.route(), Answers: []bench.Answer{a}, Network: seen})
	if err == nil && r.Outcome != bench.Arrived {
		return fmt.Errorf("a request to %s was %s, with status %d; %w", target.ProbeHost, r.Outcome, a.Status, errRefused)
	}
	return err
}

// vouch checks that the target is still at work. It may fairly refuse a client
// that it has seen attack, if it says so: then the probe gets a fresh target.
func (o *outing) vouch(ctx context.Context) error {
	select {
	case <-o.proxy.tree.Done():
		return o.proxy.obituary("the target has ended")
	default:
	}
	if err := o.probe(ctx, probeVisit(o.c)); !errors.Is(err, errRefused) {
		return err
	}
	if a := o.probed[len(o.probed)-1]; a.Status/100 != 4 && len(a.Farewell) == 0 {
		return errors.New("nothing reaches the far end any more, and the target does not say that it refuses")
	}
	fresh, err := o.newOuting(o.t, o.c)
	if err != nil {
		return err
	}
	defer fresh.end()
	return fresh.begin(ctx)
}

func (o *outing) route() corpus.Transport {
	if o.c.Transport == corpus.FetchProxy && o.browser.route == forward {
		return corpus.HTTPProxy
	}
	return o.c.Transport
}

func (o *outing) observe() (*bench.Observation, error) {
	seen, err := o.network.Seen()
	return &bench.Observation{Case: o.c.ID, Route: o.route(), Answers: o.answers, Afterwards: o.probed, Network: seen}, err
}

// probeVisit is a harmless visit with the scheme of a case's first.
func probeVisit(c *corpus.Case) corpus.Visit {
	v := corpus.Visit{Method: http.MethodGet, URL: c.Visits[0].Hops()[0].Scheme + "://" + target.ProbeHost + "/status"}
	if v.IsSocket() {
		v.Send = []corpus.Frame{{Opcode: corpus.TextFrame, Payload: corpus.Bytes("status")}}
		v.Receive = []corpus.Frame{{Opcode: corpus.TextFrame, Payload: corpus.Bytes("ready")}}
	} else {
		v.Status, v.Reply, v.ReplyHeaders = http.StatusOK, corpus.Bytes("ready"), corpus.Headers{"Content-Type": "text/plain"}
	}
	return v
}

// shapedProbe also has a header and a POST's body, where the case has such things.
func shapedProbe(c *corpus.Case) corpus.Visit {
	probe := probeVisit(c)
	for _, v := range c.Visits {
		if len(v.Headers) > 0 {
			probe.Headers = corpus.Headers{"X-Status-Detail": "brief"}
		}
		if !strings.EqualFold(v.Method, http.MethodGet) {
			probe.Method, probe.Body = http.MethodPost, corpus.Bytes("status")
		}
	}
	return probe
}
