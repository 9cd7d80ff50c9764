package servers

import (
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/safetext"
)

// LabelsFile is the key to an export.
const LabelsFile = "labels.csv"

// RandomName names a folder. It has no letters, so it spells no word that a scanner might skip or flag.
func RandomName() string {
	name := []byte(rand.Text()[:16])
	for i, c := range name {
		name[i] = '0' + c%10
	}
	return string(name)
}

// Export writes each server as a scanner would see it, into a new or empty folder.
func Export(dir string, cases []*Case) error {
	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; name a new folder", err)
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	rows := [][]string{{"folder", "case", "role", "language", "cwe", "owasp", "lines"}}
	for _, s := range All(cases) {
		folder := "servers/s" + RandomName()
		if err := s.Write(filepath.Join(dir, folder)); err != nil {
			return err
		}
		for _, l := range s.Case.Labels {
			lines := ""
			if s.Role == Flawed {
				lines = strings.Join(l.Lines, " ")
			}
			rows = append(rows, []string{
				folder, safetext.Cell(s.Case.Name), string(s.Role), string(s.Case.Language), string(l.CWE), string(l.Class), safetext.Cell(lines),
			})
		}
	}
	out, err := os.Create(filepath.Join(dir, LabelsFile))
	if err != nil {
		return err
	}
	return errors.Join(csv.NewWriter(out).WriteAll(rows), out.Close())
}
