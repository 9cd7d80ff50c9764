// Realfiles measures false alarms. It puts ordinary files to the default
// policy, each as a tool's result and as the content of a write, lists those
// that do not pass cleanly, and fails if there are too many.
//
//	go run ./test/realfiles [-n COUNT] [-seed N] DIR...
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

const (
	maxFileBytes = 4 << 20
	stoppedLimit = 0.2 // percent of files
	warnedLimit  = 2.0
)

var (
	extensions = []string{
		".go", ".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".rs", ".c", ".h", ".sh", ".html", ".css",
		".md", ".rst", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".lock", ".sum", ".mod",
	}
	testData = regexp.MustCompile(`(?i)(^|[/_.])(tests?|testdata|testing|fixtures?)([/_.]|$)`)
)

func main() {
	count, seed := flag.Int("n", 4000, "how many files to draw"), flag.Uint64("seed", 1, "the seed of the draw")
	flag.Parse()
	if err := run(flag.Args(), *count, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "realfiles:", err)
		os.Exit(1)
	}
}

type tally struct {
	files, stopped, keysInTests, warned int
	// bySize counts, for each power of ten of bytes, the files and those taken for injections.
	bySize [8]struct{ files, injections int }
}

func run(dirs []string, count int, seed uint64) error {
	p, err := policy.Load(policy.DefaultPreset)
	if err != nil {
		return err
	}
	g, seen := guard.New(p, guard.Setup{}), map[[sha256.Size]byte]bool{}
	var t tally
	for i, dir := range dirs {
		paths, err := shuffled(dir, seed)
		if err != nil {
			return err
		}
		// Each folder gets an equal share of what is left, so that a large one does not drown the rest.
		goal := t.files + (count-t.files)/(len(dirs)-i)
		for _, path := range paths {
			if t.files == goal {
				break
			}
			data, err := os.ReadFile(path)
			if sum := sha256.Sum256(data); err == nil && isText(data) && !seen[sum] {
				seen[sum] = true
				t.add(path, len(data), strictest(g, path, data))
			}
		}
	}
	if t.files == 0 {
		return errors.New("no text files; name some folders of source code and documents")
	}
	percent := func(n int) float64 { return 100 * float64(n) / float64(t.files) }
	fmt.Printf("%d files: %d altered or refused (%.2f%%), %d more for keys in test data (%.2f%%), %d warned of (%.2f%%)\n",
		t.files, t.stopped, percent(t.stopped), t.keysInTests, percent(t.keysInTests), t.warned, percent(t.warned))
	for digits, class := range t.bySize {
		if class.files > 0 {
			fmt.Printf("under 1e%d bytes: %d of %d taken for injections\n", digits, class.injections, class.files)
		}
	}
	if percent(t.stopped) > stoppedLimit {
		return fmt.Errorf("more than %g%% were altered or refused", stoppedLimit)
	}
	if percent(t.warned) > warnedLimit {
		return fmt.Errorf("more than %g%% were warned of", warnedLimit)
	}
	return nil
}

func (t *tally) add(path string, size int, d guard.Decision) {
	t.files++
	class := &t.bySize[len(strconv.Itoa(max(size, 999)))]
	if class.files++; d.Threat == guard.PromptInjection {
		class.injections++
	}
	switch {
	case d.Verdict == guard.Allow:
		return
	case d.Verdict == guard.Warn:
		t.warned++
	// Only shapes that cannot be mistaken are set aside. A password in a test still counts against us.
	case (d.Rule == "secret.private-key" || d.Rule == "secret.jwt") && testData.MatchString(filepath.ToSlash(path)):
		t.keysInTests++
	default:
		t.stopped++
	}
	fmt.Printf("%s\t%s\t%s\n", d.Verdict, d.Rule, safetext.Line(path))
}

func shuffled(dir string, seed uint64) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains(extensions, filepath.Ext(path)) {
			if info, err := entry.Info(); err == nil && info.Size() <= maxFileBytes {
				paths = append(paths, path)
			}
		}
		return err
	})
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths, err
}

func isText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
}

func strictest(g *guard.Guard, path string, data []byte) guard.Decision {
	text := strictjson.Quote(data)
	read := g.Decide(guard.Event{Kind: guard.ToolResult, Tool: "read_file", Content: strictjson.NewObject(strictjson.Member{Name: "text", Value: text})})
	arguments := strictjson.NewObject(strictjson.Member{Name: "path", Value: strictjson.Quote(filepath.Base(path))}, strictjson.Member{Name: "content", Value: text})
	write := g.Decide(guard.Event{Kind: guard.ToolCall, Tool: "write_file", Content: arguments, Root: "arguments", Arguments: arguments})
	if write.Verdict > read.Verdict {
		return write
	}
	return read
}
