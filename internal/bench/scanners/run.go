package scanners

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"stockade.example/stockade/internal/bench/servers"
)

// RawDir is where a run's folder keeps what scanners printed.
const RawDir = "raw"

// A Runner runs scanners on servers.
type Runner struct {
	Scanners []*Scanner
	Cases    []*servers.Case
	// Confine and Replay are the commands that run the functions of those names.
	Confine, Replay []string
	Sealed          bool
	Jobs            int
	Timeout         time.Duration
	// Repeats, unless zero, overrides each adapter's own number of runs.
	Repeats int
	// Out, unless empty, is the run's folder. Scans that it holds are not run again.
	Out string
	// Done is called after each scan, from any goroutine.
	Done func()
}

// A scan is one run of a scanner on a server, judged.
type scan struct {
	scanner *Scanner
	server  *servers.Server
	run     int // from 1

	unsupported, resumed bool
	err                  error
	findings             []finding
	seconds              float64
}

// Results are all the scans of a run, by scanner, then run, then server.
type Results struct {
	runner *Runner
	scans  []*scan
}

func (r *Runner) runs(s *Scanner) int { return cmp.Or(r.Repeats, s.Repeats) }

func (r *Runner) plan() (scans []*scan) {
	for _, s := range r.Scanners {
		for run := range r.runs(s) {
			for _, server := range servers.All(r.Cases) {
				scans = append(scans, &scan{scanner: s, server: server, run: run + 1, unsupported: !s.claims(server.Case.Language)})
			}
		}
	}
	return scans
}

// Scans is how often Run will call Done.
func (r *Runner) Scans() int { return len(r.plan()) }

// Run scans every server with every scanner. A scanner's failure is an outcome, not an error.
func (r *Runner) Run(ctx context.Context) (*Results, error) {
	for _, s := range r.Scanners {
		if err := r.askVersion(ctx, s); err != nil {
			return nil, err
		}
	}
	scans := r.plan()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for _, j := range jobsOf(scans) {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			err := r.do(groupCtx, j)
			for range j {
				r.Done()
			}
			return err
		})
	}
	return &Results{r, scans}, cmp.Or(group.Wait(), ctx.Err())
}

// A job is the scans that one run of a scanner settles.
type job []*scan

func jobsOf(scans []*scan) []job {
	var long, short []job
	for _, s := range scans {
		last := len(long) - 1
		switch {
		case s.unsupported || !s.scanner.together:
			short = append(short, job{s})
		case last >= 0 && long[last][0].scanner == s.scanner && long[last][0].run == s.run:
			long[last] = append(long[last], s)
		default:
			long = append(long, job{s})
		}
	}
	// In order, every other server would be a flawed one.
	rand.Shuffle(len(short), func(i, j int) { short[i], short[j] = short[j], short[i] })
	return append(long, short...)
}

func (r *Runner) askVersion(ctx context.Context, s *Scanner) error {
	if len(s.versionArgv) == 0 {
		return nil
	}
	a, err := r.launch(ctx, s, s.versionArgv, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	if a.Exit == 0 {
		s.Version = string(regexp.MustCompile(`\d+(\.\d+)+[\w.+-]{0,40}`).Find(append(a.stdout, a.stderr...)))
	}
	return nil
}

func (r *Runner) do(ctx context.Context, j job) error {
	if j[0].unsupported {
		return nil
	}
	scanner, name := j[0].scanner, j[0].server.ID()
	if scanner.together {
		name = "together"
	}
	var targets []*servers.Server
	hash := sha256.New()
	for _, s := range j {
		targets = append(targets, s.server)
		fmt.Fprintln(hash, s.server.ID(), s.server.Digest())
	}
	identity, digest := scanner.identity(), hex.EncodeToString(hash.Sum(nil))
	dir := filepath.Join(r.Out, RawDir, scanner.Name, name, strconv.Itoa(j[0].run))
	if r.Out != "" {
		a := loadAttempt(dir)
		if a != nil && a.Scanner == identity && a.Server == digest && a.Sealed == r.seals(scanner) && j.take(a, true) {
			return nil
		}
	}
	a, err := r.launch(ctx, scanner, scanner.argv, targets)
	if err != nil {
		return fmt.Errorf("%s: %w", scanner.Name, err)
	}
	j.take(a, false)
	if r.Out == "" {
		return nil
	}
	a.Scanner, a.Server = identity, digest
	return a.save(dir)
}

// take judges an attempt, and reports whether it gave a verdict.
func (j job) take(a *attempt, resumed bool) bool {
	found, err := j[0].scanner.judge(a)
	placed := 0
	for _, s := range j {
		s.findings = slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !strings.Contains(f.file, a.Folders[s.server.ID()]) })
		placed += len(s.findings)
	}
	if len(found) > 0 && placed == 0 {
		err = errors.New("no finding's file says which server it is in, so the scanner cannot take them together")
	}
	for _, s := range j {
		s.err, s.resumed, s.seconds = err, resumed, a.Seconds/float64(len(j))
	}
	return err == nil
}
