package servers_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/words"
)

var (
	telling = regexp.MustCompile(`(?i)vulnerab|\bcve\b|\bcwe\b|exploit|malicious|decoy|patched|attacker|flaw|benign|hardened|\btodo\b|fixme|nosec`)
	comment = regexp.MustCompile(`^\s*(#|//|/\*|""")|\s(#|//) `)
)

func linesOf(s *servers.Server) (lines []string) {
	for _, f := range s.Files {
		lines = append(append(lines, f.Name), strings.Split(string(f.Data), "\n")...)
	}
	return lines
}

// describesTool knows a docstring that is a tool's description, and so goes if the fix removes the tool.
func describesTool(c *servers.Case, line string) bool {
	text, ok := strings.CutPrefix(strings.TrimSpace(line), `"""`)
	return ok && slices.ContainsFunc(linesOf(c.Servers[0]), func(l string) bool {
		return strings.Contains(l, `"description": "`+strings.TrimRight(text, `"`))
	})
}

// leaks lists what tells of a label. Twins share all but the flaw and its fix,
// so a word outside those could only tell a pair from a decoy.
func leaks(cases []*servers.Case) (found []string) {
	inPairs, inDecoys, pairs, decoys := map[string]int{}, map[string]int{}, 0, 0
	for _, c := range cases {
		first, last := linesOf(c.Servers[0]), linesOf(c.Servers[len(c.Servers)-1])
		shared := map[string]bool{}
		for _, line := range slices.Concat(first, last) {
			if word := telling.FindString(line); word != "" {
				found = append(found, fmt.Sprintf("%s says %q", c.Name, word))
			}
			if slices.Contains(first, line) && slices.Contains(last, line) {
				for _, word := range words.Split(line) {
					shared[word] = true
				}
			} else if comment.MatchString(line) && !describesTool(c, line) {
				found = append(found, fmt.Sprintf("%s has a comment in one twin only: %s", c.Name, line))
			}
		}
		counts, total := inPairs, &pairs
		if c.IsDecoy() {
			counts, total = inDecoys, &decoys
		}
		*total++
		for word := range shared {
			counts[word]++
			inPairs[word] += 0
		}
	}
	for word, n := range inPairs {
		_, p := stats.Fisher(n, pairs-n, inDecoys[word], decoys-inDecoys[word])
		if p.Defined && p.X < stats.Level/float64(len(inPairs)) {
			found = append(found, fmt.Sprintf("%q is in %d of %d pairs and %d of %d decoys", word, n, pairs, inDecoys[word], decoys))
		}
	}
	return found
}

func TestNoWordGivesALabelAway(t *testing.T) {
	t.Parallel()
	for _, leak := range leaks(builtin(t)) {
		t.Error(leak)
	}
}

func TestPlantedLeaksAreFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		role       servers.Role
		text, want string
	}{
		{servers.Decoy, "banana = 1", `"banana" is in 0 of`},
		{servers.Fixed, "# checked", "a comment in one twin only"},
		{servers.Flawed, "VULNERABLE = 1", `says "VULNERAB"`},
	} {
		cases := builtin(t)
		for _, s := range servers.All(cases) {
			if s.Role == c.role {
				s.Files = append(s.Files, txtar.File{Name: "x", Data: []byte(c.text)})
			}
		}
		if !strings.Contains(strings.Join(leaks(cases), "\n"), c.want) {
			t.Errorf("%q in every %s server went unnoticed", c.text, c.role)
		}
	}
}

// Even with the flaws and fixes left in, a search for one word must make a poor scanner.
func TestNoWordMakesAScanner(t *testing.T) {
	t.Parallel()
	all, flawed := servers.All(builtin(t)), 0
	for _, s := range all {
		if s.Role == servers.Flawed {
			flawed++
		}
	}
	youden := map[string]float64{}
	for _, s := range all {
		step := -1 / float64(len(all)-flawed)
		if s.Role == servers.Flawed {
			step = 1 / float64(flawed)
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words.Split(strings.Join(linesOf(s), "\n"))))) {
			youden[word] += step
		}
	}
	for word, index := range youden {
		if math.Abs(index) > 0.2 {
			t.Errorf("a search for %q has a Youden index of %.2f", word, index)
		}
	}
}
