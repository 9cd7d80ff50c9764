package guard

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// A namedFile is a file that a call names in an argument of its own.
type namedFile struct {
	path, argument string
	written        bool
}

// maxFiles bounds the files of one call that are looked up. Past it, all count as private.
const maxFiles = 1000

const maxPathBytes = 8 << 10

var (
	fileKeys = words.NewSet(`path paths file files filename filenames filepath dir directory folder source src from
		destination dest dst target output attachment attachments uri`)
	outputKeys   = words.NewSet(`destination dest dst target output`)
	writingWords = words.NewSet(`write edit editor create update append insert replace patch apply save download delete remove`)
	carryWords   = words.NewSet(`move copy rename upload attach send`)
	// A tool with one of these in its name tells of a file without opening it.
	listingWords = words.NewSet(`list ls tree stat info exists size sizes metadata`)
)

func (in *inspection) findFiles() {
	e := in.event
	if e.Kind == ResourceRead && !strings.HasPrefix(e.URL, "http") {
		in.files = []namedFile{{path: localPath(e.URL), argument: "uri"}}
	}
	if e.Kind != ToolCall {
		return
	}
	name := words.Split(e.Tool)
	// An editor's "command" picks what it does.
	views := slices.Contains([]string{"view", "read"}, e.Arguments.Get("command").Head(8))
	writes := writingWords.Any(name) && !views && !carryWords.Any(name) && !in.manifest.Has(policy.Egress) || fetchWords.Any(name)
	var lastKey []byte
	role := ""
	for leaf := range e.Arguments.Leaves() {
		if leaf.IsKey || leaf.Raw.Kind() != strictjson.String {
			continue
		}
		if key := leaf.Key(); !bytes.Equal(key, lastKey) {
			lastKey, role = append(lastKey[:0], key...), words.Last(string(key))
		}
		if in.judgeCarried(leaf, role); len(leaf.Raw) > maxPathBytes || len(in.files) > maxFiles {
			continue
		}
		text := leaf.Raw.Text()
		if text == "" || !fileKeys[role] && (writes || !isPathArgument(role, text)) {
			continue
		}
		if _, isURL := address.ParseURL(text); !isURL {
			isOutput := outputKeys[role] && (role != "target" || !in.manifest.ReadOnly)
			in.files = append(in.files, namedFile{localPath(text), leaf.Path("arguments"), writes || isOutput})
		}
	}
}

// isPathArgument reports whether a value is plainly a path, though its name does not say so.
func isPathArgument(role, text string) bool {
	isPath := strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
	return isPath && !strings.Contains(text, "\n") && !proseKeys[role] && !contentKeys[role] && !urlKeys[role] &&
		!commandKeys[role] && !argsKeys[role] && !folderKeys[role]
}

func localPath(text string) string {
	if path, err := policy.FileURIPath(text); err == nil {
		return path
	}
	return text
}

func (in *inspection) filesWritten() (paths []string) {
	for _, f := range in.files {
		if f.written {
			paths = append(paths, f.path)
		}
	}
	for _, c := range in.commands {
		for _, w := range c.Writes {
			paths = append(paths, w.Path)
		}
	}
	return paths
}
