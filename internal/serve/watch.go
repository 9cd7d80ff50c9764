package serve

import (
	"context"
	"os"
	"slices"
	"time"
)

// A Watcher notices changes to files. It polls, which also sees a file replaced, or a link moved, on any file system.
type Watcher struct {
	// Files returns the paths to watch, which a reload may change.
	Files  func() []string
	Reload func()
	// Asked forces a reload.
	Asked <-chan os.Signal
	Every time.Duration
}

// Start watches until ctx ends, and then closes the channel. A change counts once
// it has been still for one interval, so that a file is not read half written.
func (w Watcher) Start(ctx context.Context) <-chan struct{} {
	done, loaded := make(chan struct{}), w.look()
	go func() {
		defer close(done)
		tick := time.NewTicker(w.Every)
		defer tick.Stop()
		for seen := loaded; ; {
			select {
			case <-ctx.Done():
				return
			case <-w.Asked:
				seen = w.look()
			case <-tick.C:
				before := seen
				if seen = w.look(); same(seen, loaded) || !same(seen, before) {
					continue
				}
			}
			loaded = seen
			w.Reload()
		}
	}()
	return done
}

func (w Watcher) look() (states []os.FileInfo) {
	for _, path := range w.Files() {
		info, _ := os.Stat(path) // a missing file is a state too
		states = append(states, info)
	}
	return states
}

func same(a, b []os.FileInfo) bool {
	return slices.EqualFunc(a, b, func(a, b os.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
	})
}
