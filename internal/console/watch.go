package console

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/feed"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/store"
)

const (
	watchEvery  = 400 * time.Millisecond
	logPatience = time.Second
	// history is how many decisions are read at the start. Flows draw on more than the list keeps.
	history = 4 * maxDecisions
	// gapShown is how long the page speaks of decisions that a replica could not publish.
	gapShown = 10 * time.Minute
)

// A source is something that the console reads, and that can fail alone.
type source string

const (
	fromLog      source = "log"
	fromStore    source = "store"
	fromPins     source = "pins"
	fromReplicas source = "replicas"
)

// watch keeps the board up to date until ctx ends. A silent store does not hold up the log.
func (c *Console) watch(ctx context.Context) {
	go c.followLog(ctx)
	w := storeWatcher{Console: c, feed: feed.Reader{Store: c.store}}
	go func() {
		for ; ctx.Err() == nil; time.Sleep(watchEvery) {
			c.board.report(fromStore, w.look())
		}
	}()
}

func (c *Console) followLog(ctx context.Context) {
	var newest time.Time
	for ; ctx.Err() == nil; time.Sleep(logPatience) {
		// After a failure the log may be another, whose IDs start again, so times say what is new.
		shown := newest
		works := time.AfterFunc(logPatience, func() { c.board.report(fromLog, nil) })
		err := audit.Follow(ctx, filepath.Join(c.auditDir, audit.LogName), audit.Last(history), func(l audit.Logged) {
			if l.Time.After(shown) {
				newest = l.Time
				c.board.add("", l)
			}
		})
		works.Stop()
		c.board.report(fromLog, err)
	}
}

type storeWatcher struct {
	*Console
	feed  feed.Reader
	gap   error
	gapAt time.Time
	// pins holds what each pin was found to be, so that only one with a new revision is read again.
	pins map[store.Pin]pinState
}

type pinState struct {
	changeID string
	damage   error
}

func (w *storeWatcher) look() error {
	questions, err := w.store.QuestionHeads()
	if err != nil {
		return err
	}
	var ids []string
	for _, q := range questions {
		ids = append(ids, q.ID)
	}
	w.board.setApprovals(ids)
	if err := w.lookAtPins(); err != nil || !w.store.SpansMachines() {
		return err
	}
	return w.lookAtReplicas()
}

func (w *storeWatcher) lookAtPins() error {
	heads, err := w.store.PinHeads()
	if err != nil {
		return err
	}
	var ids []string
	var damage error
	states, keys := make(map[store.Pin]pinState, len(heads)), map[string]pin.Key{}
	for _, head := range heads {
		key := pin.Key{Server: head.Server, Item: head.Item}
		state, known := w.pins[head]
		if !known {
			whole, err := w.store.Pin(head.Server, head.Item)
			if err != nil {
				return err
			}
			record, err := pin.Decode(whole)
			if state.damage = err; err == nil {
				state.changeID = record.ChangeID()
			}
		}
		if states[head] = state; state.damage != nil {
			damage = state.damage
		} else if state.changeID != "" {
			ids, keys[state.changeID] = append(ids, state.changeID), key
		}
	}
	w.pins = states
	w.board.setChanges(ids, keys)
	w.board.report(fromPins, damage)
	return nil
}

func (w *storeWatcher) lookAtReplicas() error {
	err := w.feed.Read(func(b feed.Batch) {
		// This machine's own come from its log, even while the store is down.
		if b.Replica.Log != "" && b.Replica.Log == audit.Name(w.auditDir) {
			return
		}
		for _, d := range b.Decisions {
			w.board.add(b.Replica.String(), d)
		}
		if b.Missed > 0 && len(b.Decisions) > 0 {
			w.gap = fmt.Errorf("%s could not publish %d, because the store was down or slow; its audit log has them", b.Replica, b.Missed)
			w.gapAt = b.Decisions[0].Time
		}
	})
	switch {
	case w.feed.Unreadable > 0:
		w.gap = errors.New("some were damaged in the store, or came from a newer Stockade; upgrade this one")
	case time.Since(w.gapAt) > gapShown:
		w.gap = nil
	}
	w.board.report(fromReplicas, w.gap)
	return err
}
