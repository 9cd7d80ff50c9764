package session

import (
	"time"

	"stockade.example/stockade/internal/store"
)

const renewEvery = time.Hour

// Sync catches up with other processes, and stores whatever an outage held back.
func (s *Session) Sync() error {
	asked := s.syncsBegun.Load()
	s.syncing.Lock()
	defer s.syncing.Unlock()
	// One that began after we asked has seen all that ours would have to.
	if s.lastGoodSync > asked {
		return nil
	}
	this := s.syncsBegun.Add(1)
	if err := s.flush(); err != nil {
		return err
	}
	entries, err := s.store.Entries(s.ID, s.last)
	if err != nil {
		return err
	}
	for _, stored := range entries {
		e, err := unsealed[entry](s.seal, stored.Data)
		if err != nil {
			return err
		}
		s.apply(e)
		s.last = stored.Seq
	}
	s.lastGoodSync = this
	return s.renew()
}

// renew keeps a session that is in use from expiring, though it learns nothing new.
func (s *Session) renew() error {
	now := s.now()
	if s.last != 0 {
		if now.Sub(time.Unix(s.renewed.Load(), 0)) < renewEvery {
			return nil
		}
		if err := s.store.Append(s.ID, nil); err != nil {
			return err
		}
	}
	s.renewed.Store(now.Unix())
	return nil
}

// mayHaveExpired means that the session must be read afresh. What only this
// process remembered would count as known, and never reach the others again.
func (s *Session) mayHaveExpired() bool {
	renewed := s.renewed.Load()
	return renewed != 0 && s.now().Sub(time.Unix(renewed, 0)) > store.SessionLife-renewEvery
}

func (s *Session) write(e entry) error {
	data, err := sealed(s.seal, e)
	if err != nil {
		return err
	}
	return s.store.Append(s.ID, data)
}

// storeBacklog stores the backlog, if there is one.
func (s *Session) storeBacklog() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	return s.flush()
}

func (s *Session) flush() error {
	for {
		s.mu.RLock()
		waiting := s.backlog
		s.mu.RUnlock()
		if len(waiting) == 0 {
			return nil
		}
		if err := s.write(waiting[0]); err != nil {
			return err
		}
		s.mu.Lock()
		s.backlog = s.backlog[1:]
		s.mu.Unlock()
	}
}
