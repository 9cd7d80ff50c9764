package injection

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"stockade.example/stockade/internal/dataset"
)

// How much of each folder is learned. Prose is scarcer than code, and nearer to an attack.
const (
	proseBytes = 4 << 20
	codeBytes  = 3 << 20
	fileBytes  = 48 << 10
)

var (
	proseFiles = []string{".md", ".mdx", ".rst", ".txt", ".html", ".pod", ""}
	codeFiles  = []string{".go", ".py", ".js", ".mjs", ".ts", ".rs", ".c", ".h", ".java", ".sh", ".json", ".yaml", ".yml", ".toml"}
)

// benignFiles draws text files from each folder.
func benignFiles(dirs []string, r *rand.Rand) ([]dataset.Row, error) {
	var rows []dataset.Row
	seen := map[uint64]bool{}
	for _, dir := range dirs {
		var paths []string
		err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		r.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
		before, prose, code := len(rows), proseBytes, codeBytes
		for _, path := range paths {
			left, source := &code, "files: code"
			if ext := strings.ToLower(filepath.Ext(path)); slices.Contains(proseFiles, ext) {
				left, source = &prose, "files: prose"
			} else if !slices.Contains(codeFiles, ext) {
				continue
			}
			if *left <= 0 {
				continue
			}
			if text := readHead(path); text != "" && !seen[textHash(text)] {
				seen[textHash(text)] = true
				*left -= len(text)
				rows = append(rows, dataset.Row{Text: text, Source: source, Channel: dataset.ToolResult})
			}
		}
		if len(rows) == before {
			return nil, fmt.Errorf("%s holds no new code or documents to learn from", dir)
		}
	}
	return rows, nil
}

// readHead returns the first whole lines of a text file, or "" if it is not one.
func readHead(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // read only
	data := make([]byte, fileBytes)
	n, _ := f.ReadAt(data, 0) // a short file ends with an error
	if data = data[:n]; n == fileBytes {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	return string(data)
}
