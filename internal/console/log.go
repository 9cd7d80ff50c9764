package console

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"stockade.example/stockade/internal/guard/audit"
)

// followLog puts this machine's decisions on the board, until it fails or ctx ends.
func (c *Console) followLog(ctx context.Context) error {
	path := filepath.Join(c.auditDir, audit.LogName)
	for size := int64(0); ctx.Err() == nil; time.Sleep(watchEvery) {
		info, err := os.Stat(path)
		if err == nil && info.Size() != size {
			size = info.Size()
			_, err = audit.Each(path, func(l audit.Logged) {
				if l.ID > c.lastID {
					c.lastID = l.ID
					c.board.add("", l)
				}
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		c.board.report(fromLog, nil)
	}
	return nil
}
