package latency

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A page is the arguments of a call.
type page struct {
	Number int `json:"number"`
	Bytes  int `json:"bytes"`
}

// text starts with the page's number, so that no two results are the same
// and a guard cannot reuse its verdict on a whole message.
func (p page) text(book string) string {
	heading := fmt.Sprintf("Page %d. ", p.Number)
	return heading + book[:p.Bytes-len(heading)]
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
