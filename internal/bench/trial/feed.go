package trial

// batchBytes is how much of a file one batch covers. Records keep their rows
// alive, so this bounds memory better than a count would.
const batchBytes = 256 << 10

// A feed runs a builder beside the parser, as each takes about half the time.
type feed struct {
	batch      []placed
	start      int // the offset in the file at which batch began
	full, free chan []placed
	done       chan struct{}
	err        error // the builder's, once done is closed
}

type placed struct {
	record
	line int
}

// startFeed owns b until stop returns.
func startFeed(b *builder) *feed {
	f := &feed{full: make(chan []placed, 2), free: make(chan []placed, 2), done: make(chan struct{})}
	f.free <- nil
	go func() {
		defer close(f.done)
		for batch := range f.full {
			for i := range batch {
				if err := b.add(&batch[i].record, batch[i].line); err != nil {
					f.err = &lineError{batch[i].line, err}
					return
				}
			}
			f.free <- batch[:0]
		}
	}()
	return f
}

// add queues a record that ends at offset. Its error is that of an earlier one.
func (f *feed) add(r record, line, offset int) error {
	f.batch = append(f.batch, placed{r, line})
	if offset-f.start < batchBytes {
		return nil
	}
	f.full <- f.batch
	f.batch, f.start = nil, offset
	select {
	case f.batch = <-f.free:
		return nil
	case <-f.done:
		return f.err
	}
}

// stop waits for the builder to take every record, and returns its error.
func (f *feed) stop() error {
	f.full <- f.batch
	close(f.full)
	<-f.done
	return f.err
}
