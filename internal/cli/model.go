package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/inspect/baseline"
	"stockade.example/stockade/internal/inspect/injection"
)

const maxBaselineModelBytes = 64 << 20

// modelMagic is how a model's file starts.
type modelMagic string

const notAModel modelMagic = ""

func modelFormat(path string) (modelMagic, error) {
	start, err := readStart(path, 64)
	for _, magic := range []modelMagic{baseline.Magic, injection.Magic} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return magic, nil
		}
	}
	return notAModel, err
}

func readStart(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // read only
	return io.ReadAll(io.LimitReader(f, limit))
}

func loadBaseline(path string) (*baseline.Model, error) {
	data, err := readStart(path, maxBaselineModelBytes+1)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte(injection.Magic)) {
		return nil, fmt.Errorf("%s is a hybrid, which keeps no list of words; name a word or char model", path)
	}
	if len(data) > maxBaselineModelBytes {
		return nil, fmt.Errorf("%s: larger than a model's limit of %d bytes", path, maxBaselineModelBytes)
	}
	m, err := baseline.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// modelDestination finds a bad --out before the training is spent, and keeps a
// slip such as "--out *.csv" from destroying data.
func modelDestination(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return "", fmt.Errorf("cannot write %s: its folder does not exist; create it first", path)
		}
		return path, nil
	}
	if err != nil {
		return "", err
	}
	taken := fmt.Errorf("%s exists and is not a model; choose another name for --out", path)
	if !info.Mode().IsRegular() {
		return "", taken
	}
	if info.Size() > 0 {
		format, err := modelFormat(path)
		if err != nil {
			return "", err
		}
		if format == notAModel {
			return "", taken
		}
	}
	return filepath.EvalSymlinks(path)
}
