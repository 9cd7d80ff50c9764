package console

import (
	"context"
	"errors"
	"fmt"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/feed"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/store"
)

const watchEvery = 400 * time.Millisecond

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
	go repeat(ctx, func() { c.board.report(fromLog, c.followLog(ctx)) })
	w := storeWatcher{Console: c, feed: feed.Reader{Store: c.store}}
	go repeat(ctx, func() { c.board.report(fromStore, w.look()) })
}

func repeat(ctx context.Context, do func()) {
	for ctx.Err() == nil {
		do()
		time.Sleep(watchEvery)
	}
}

type storeWatcher struct {
	*Console
	feed   feed.Reader
	missed int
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
		if w.missed += b.Missed; b.Missed > 0 {
			w.board.report(fromReplicas, fmt.Errorf("the store was down or slow, and %d are only in their own audit logs, the latest on %s", w.missed, b.Replica))
		}
	})
	if w.feed.Unreadable > 0 {
		w.board.report(fromReplicas, errors.New("some were damaged in the store, or came from a newer Stockade; upgrade this one"))
	}
	return err
}
