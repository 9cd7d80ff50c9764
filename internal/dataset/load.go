package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

const maxFileBytes = 256 << 20

// Load reads CSV or JSON Lines files, or the ones directly inside folders.
//
// Rows need a text and a label. The channel defaults to Prompt. The split and
// the source come from names such as mail.train.jsonl or mail/test.csv, unless
// a row gives its own. A file that is named twice is read once.
func Load(paths ...string) ([]Row, error) {
	var rows []Row
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := dataFiles(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if seen[absolute] {
				continue
			}
			seen[absolute] = true
			data, err := textfile.Read(file, maxFileBytes)
			if err != nil {
				return nil, withExportHint(file, err)
			}
			source, split := describe(absolute)
			more, err := parse(origin{file, source, split}, data)
			if err != nil {
				return nil, err
			}
			rows = append(rows, more...)
		}
	}
	return rows, nil
}

func dataFiles(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		// Editors and file managers leave hidden companions beside the real files.
		companion := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
		if !entry.IsDir() && !companion && hasExtension(name, ".csv", ".tsv", ".jsonl", ".ndjson") {
			files = append(files, filepath.Join(path, name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no .csv, .tsv, .jsonl or .ndjson files directly in this folder", path)
	}
	return files, nil
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func withExportHint(file string, err error) error {
	if hasExtension(file, ".xlsx", ".xls", ".ods", ".numbers", ".parquet") {
		return fmt.Errorf("%s: only CSV and JSON Lines can be read; export it as CSV in UTF-8", file)
	}
	return err
}

// describe finds the last word of a file's name that names a split. What comes
// before it is the source, and if nothing does, the folder's name is.
func describe(absolute string) (source string, split Split) {
	source = strings.TrimSuffix(filepath.Base(absolute), filepath.Ext(absolute))
	for _, word := range slices.Backward(regexp.MustCompile(`\pL+`).FindAllStringIndex(source, -1)) {
		if split = splitNamed(source[word[0]:word[1]]); split != "" {
			source = strings.TrimRight(source[:word[0]], "._- (")
			break
		}
	}
	if source == "" {
		source = filepath.Base(filepath.Dir(absolute))
	}
	return source, split
}

func parse(o origin, data []byte) ([]Row, error) {
	read := readCSV
	if hasExtension(o.path, ".jsonl", ".ndjson", ".json") || bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		read = readJSONLines
	}
	rows, err := read(o, data)
	if err == nil && len(rows) == 0 {
		return nil, fmt.Errorf("%s: no rows; add some or leave the file out", o.path)
	}
	return rows, err
}
