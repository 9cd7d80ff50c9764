package detectors

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
)

// maxSources bounds leave-one-source-out, which trains once for each source.
const maxSources = 100

// An Experiment is some detectors and the data to measure them on.
type Experiment struct {
	Data      *Data
	Detectors []Detector
	Seed      uint64
	Timeout   time.Duration // for any one score
	SkipFolds bool          // leave out leave-one-source-out
	// Progress is told of each finished step, one call at a time.
	Progress func(done, total int, step string)
}

// Results are all that an experiment found.
type Results struct {
	Notes    []string // what a reader needs in order to trust the figures
	Problems []string // why a detector's figures are incomplete

	runs  []run
	folds []foldRun
}

// A run is one detector on the test rows.
type run struct {
	Detector
	training  time.Duration
	test      verdicts
	perturbed []perturbedRun
	words     []word
}

type perturbedRun struct {
	name string
	all  metrics
	// relabelled covers the benign rows that the perturbation made attacks.
	relabelled metrics
}

type foldRun struct {
	detector Detector
	source   string
	metrics  metrics
	err      error
}

// Run carries out the experiment. A detector that fails is one of the results'
// Problems, and the others still run.
func (e Experiment) Run(ctx context.Context) (*Results, error) {
	for _, d := range e.Detectors {
		if e.retrains(d) && e.Data.Method == None {
			return nil, fmt.Errorf("%s must be trained, and with the split none every row is a test row; use --split random, or choose detectors that need no training, such as --detector keyword", d.Name)
		}
		if e.retrains(d) && !hasBothLabels(e.Data.Train) {
			return nil, fmt.Errorf("%s must be trained, and there are not both attacks and benign rows to train on; add some, try --split random, or choose detectors that need no training, such as --detector keyword", d.Name)
		}
	}
	r := &Results{Notes: e.notes()}
	e.planFolds(r)
	done, total := 0, len(e.Detectors)+len(r.folds)
	var mu sync.Mutex
	step := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		if done++; ctx.Err() == nil {
			e.Progress(done, total, name)
		}
	}

	// These run one at a time, so that their times can be compared.
	for _, d := range e.Detectors {
		measured, err := e.measure(ctx, d)
		if err != nil {
			r.Problems = append(r.Problems, fmt.Sprintf("%s: %v", d.Name, err))
		}
		r.runs = append(r.runs, measured)
		step(d.Name)
	}
	e.runFolds(ctx, r.folds, step)
	for _, f := range r.folds {
		if f.err != nil {
			r.Problems = append(r.Problems, fmt.Sprintf("%s without %s: %v", f.detector.Name, f.source, f.err))
		}
	}
	return r, ctx.Err()
}

// retrains reports whether d is trained for the main run. Shipped weights may
// have seen any row that a random split puts in the test set.
func (e Experiment) retrains(d Detector) bool {
	return d.NeedsTraining() || (d.trainable() && e.Data.Method == Random)
}

func (e Experiment) measure(ctx context.Context, d Detector) (run, error) {
	r := run{Detector: d, test: unscored(e.Data.Test)}
	if !e.retrains(d) {
		err := e.test(ctx, d, &r)
		return r, err
	}
	began := time.Now()
	err := e.withTrained(ctx, d, e.Data.Train, func(trained Detector) (err error) {
		r.training = time.Since(began)
		if d.NeedsTraining() {
			r.words, err = trained.words(ctx)
		}
		return errors.Join(err, e.test(ctx, trained, &r))
	})
	return r, err
}

// test scores the test rows, plain and then perturbed. It stops at the first
// failure, since a detector that hangs would cost a timeout for each pass.
func (e Experiment) test(ctx context.Context, d Detector, r *run) (err error) {
	if r.test, err = d.score(ctx, e.Data.Test, e.Timeout); err != nil {
		return err
	}
	for _, p := range perturbations() {
		all, err := d.score(ctx, p.apply(e.Data.Test), e.Timeout)
		var relabelled verdicts
		for i, v := range all {
			if v.Attack != e.Data.Test[i].Attack {
				relabelled = append(relabelled, v)
			}
		}
		r.perturbed = append(r.perturbed, perturbedRun{p.name, all.measure(), relabelled.measure()})
		if err != nil {
			return fmt.Errorf("under the %s perturbation, %w", p.name, err)
		}
	}
	return nil
}

// withTrained calls use with d trained on cases, and then deletes the model.
func (e Experiment) withTrained(ctx context.Context, d Detector, cases []Case, use func(Detector) error) (err error) {
	dir, err := os.MkdirTemp("", "stockade-detector")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if d, err = d.train(ctx, cases, e.Seed, dir); err != nil {
		return err
	}
	return use(d)
}

func (e Experiment) planFolds(r *Results) {
	if e.SkipFolds || e.Data.Method == None || !slices.ContainsFunc(e.Detectors, Detector.trainable) {
		return
	}
	names := sources(slices.Concat(e.Data.Train, e.Data.Test))
	if len(names) < 2 || len(names) > maxSources {
		r.Notes = append(r.Notes, fmt.Sprintf("Leave-one-source-out was skipped: it needs 2 to %d sources, and the data has %d.", maxSources, len(names)))
		return
	}
	for _, source := range names {
		if !hasBothLabels(e.Data.fold(source).train) {
			r.Notes = append(r.Notes, fmt.Sprintf("The source %s was not left out: the others lack attacks or benign rows to train on.", source))
			continue
		}
		for _, d := range e.Detectors {
			if d.trainable() {
				r.folds = append(r.folds, foldRun{detector: d, source: source})
			}
		}
	}
}

func (e Experiment) runFolds(ctx context.Context, folds []foldRun, step func(string)) {
	var wg sync.WaitGroup
	// Each trainer holds the whole data set, so memory bounds them before cores do.
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))
	for i := 0; i < len(folds) && ctx.Err() == nil; i++ {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			f := &folds[i]
			rows := e.Data.fold(f.source)
			all := unscored(rows.test)
			f.err = e.withTrained(ctx, f.detector, rows.train, func(trained Detector) (err error) {
				all, err = trained.score(ctx, rows.test, e.Timeout)
				return err
			})
			f.metrics = all.measure()
			step(f.detector.Name + " without " + f.source)
		})
	}
	wg.Wait()
}

func (e Experiment) notes() []string {
	d := e.Data
	split := map[Method]string{Publisher: "The publisher's split", Random: fmt.Sprintf("A random 75/25 split from seed %d", e.Seed)}
	notes := []string{
		fmt.Sprintf("%s: %d rows to train on, %d to test on.", split[d.Method], len(d.Train), len(d.Test)),
		fmt.Sprintf("Duplicates removed: %d across splits, %d within one.", d.Across, d.Within),
	}
	if d.Method == None {
		notes = []string{fmt.Sprintf("No split: all %d rows were scored, and nothing was trained or removed.", len(d.Test))}
	}
	for _, detector := range e.Detectors {
		switch {
		case !detector.trainable() || detector.NeedsTraining():
		case e.retrains(detector):
			notes = append(notes, detector.Name+" was retrained on just these training rows: its shipped weights were trained on the public training splits, which a random split mixes into the test rows.")
		default:
			notes = append(notes, detector.Name+" uses the shipped weights, which were trained on the public training splits and on Stockade's training folder, so any rows from those flatter it. A random split or leave-one-source-out retrains it on just the training rows.")
		}
	}
	return notes
}
