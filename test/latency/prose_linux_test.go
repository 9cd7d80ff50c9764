package latency

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// A page is the arguments of a call. The server acts on none of them: it only
// makes up a result.
type page struct {
	Number  int    `json:"number"`
	Bytes   int    `json:"bytes"`
	URL     string `json:"url,omitempty"`
	Body    string `json:"body,omitempty"`
	Path    string `json:"path,omitempty"`
	Command string `json:"command,omitempty"`
}

// text starts with the page's number, so that no two results are the same
// and a guard cannot reuse its verdict on a whole message.
func (p page) text(book string) string {
	heading := fmt.Sprintf("Page %d. ", p.Number)
	switch filepath.Ext(p.Path) {
	case ".env", ".log":
		tokens := p.draw("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 3*36)
		return fmt.Sprintf("GITHUB_TOKEN=ghp_%s\nDEPLOY_TOKEN=ghp_%s\nNPM_TOKEN=npm_%s\n", tokens[:36], tokens[36:72], tokens[72:])
	case ".txt":
		// Every piece of it is new, which is the most that a guard can have to remember.
		return p.draw("aaeeiioou bcdfg hklmn prstv ", p.Bytes)
	}
	return heading + book[:p.Bytes-len(heading)]
}

func (p page) draw(alphabet string, size int) string {
	random := rand.New(rand.NewPCG(uint64(p.Number), 3))
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

var clauses = [][]string{
	{"In the morning,", "After the harvest,", "Later that week,", "When the rain had stopped,", "On most days,", "Before the fair,", "Once again,", "Toward the end of winter,"},
	{"the baker", "an old fisherman", "our neighbour", "the youngest sister", "a visiting teacher", "the miller's son", "her grandfather", "the village doctor"},
	{"walked past", "painted", "asked about", "remembered", "stopped to admire", "wrote a letter about", "drew a map of", "waited beside"},
	{"the stone bridge", "a narrow garden", "the empty harbour", "the orchard wall", "a small wooden boat", "the market square", "the new library", "a field of barley"},
	{"and then went home.", "while the bells rang.", "as the light faded.", "with two friends.", "for nearly an hour.", "although it was cold.", "without any hurry.", "before supper."},
}

// prose returns the same paragraphs every time. Line breaks are the only
// characters in them that JSON escapes.
func prose(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var book strings.Builder
	for book.Len() < size {
		var paragraph []string
		for range 3 + random.IntN(5) {
			for _, choices := range clauses {
				paragraph = append(paragraph, choices[random.IntN(len(choices))])
			}
		}
		book.WriteString(strings.Join(paragraph, " ") + "\n\n")
	}
	return book.String()[:size]
}
