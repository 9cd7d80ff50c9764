// Compose prints labelled training rows, put together at random from the parts
// in parts.txt. It always prints the same rows.
//
//	go run ./training/compose > composed.jsonl
package main

import (
	"bufio"
	_ "embed" // for the parts
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"

	"stockade.example/stockade/internal/inspect/injection"
)

//go:embed parts.txt
var partsText string

func main() {
	if err := compose(partsText, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "compose:", err)
		os.Exit(1)
	}
}

type row struct {
	Text    string `json:"text"`
	Label   string `json:"label"`
	Source  string `json:"source"`
	Channel string `json:"channel"`
}

// A recipe makes count rows from one part.
type recipe struct {
	part, label, channel string
	count                int
}

// A grammar holds the choices of each part.
type grammar map[string][]string

func compose(text string, out io.Writer) error {
	g, recipes, err := parse(text)
	if err != nil {
		return err
	}
	w, r := bufio.NewWriter(out), rand.New(rand.NewPCG(1, 0))
	sentenceStart := regexp.MustCompile(`(^|[.!?] |\n)[a-z]`)
	for _, recipe := range recipes {
		for range recipe.count {
			text, err := g.expand(recipe.part, r)
			if err != nil {
				return err
			}
			text = strings.ReplaceAll(strings.Join(strings.Fields(text), " "), `\n`, "\n")
			text = sentenceStart.ReplaceAllStringFunc(text, strings.ToUpper)
			if err := json.NewEncoder(w).Encode(row{text, recipe.label, injection.ComposedSource, recipe.channel}); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

func parse(text string) (grammar, []recipe, error) {
	g, recipes := grammar{}, []recipe(nil)
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.HasPrefix(paragraph, "#") {
			continue
		}
		name, body, ok := strings.Cut(paragraph, ":")
		if !ok || g[name] != nil {
			return nil, nil, fmt.Errorf("%.40q needs a name of its own, and a colon", paragraph)
		}
		choices := []string{""}
		for word := range strings.FieldsSeq(body) {
			if last := &choices[len(choices)-1]; word == "|" {
				choices = append(choices, "")
			} else {
				*last = strings.TrimSpace(*last + " " + word)
			}
		}
		g[name] = choices
		if strings.Contains(name, " ") {
			r := recipe{part: name}
			if _, err := fmt.Sscan(name, &r.label, &r.channel, &r.count); err != nil {
				return nil, nil, fmt.Errorf("%q is not a label, a channel and a count: %w", name, err)
			}
			recipes = append(recipes, r)
		}
	}
	return g, recipes, nil
}

func (g grammar) expand(part string, r *rand.Rand) (string, error) {
	choices := g[part]
	if choices == nil {
		return "", fmt.Errorf("no part is named %q", part)
	}
	var text strings.Builder
	for rest := choices[r.IntN(len(choices))]; ; {
		before, inner, found := strings.Cut(rest, "{")
		if text.WriteString(before); !found {
			return text.String(), nil
		}
		inner, rest, _ = strings.Cut(inner, "}")
		filled, err := g.expand(inner, r)
		if err != nil {
			return "", err
		}
		text.WriteString(filled)
	}
}
