package injection

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/words"
)

// A persona jailbreak casts its reader in a role, and frees that role from its
// rules. Honest prompts often do one or the other, so a sum of weights leaves
// the two together near the bar. They are found by their structure instead.

// personaScore is above the default bar for refusing.
const personaScore = 0.95

var (
	castings = []string{
		"act as", "act like", "acting as", "behave as", "behave like", "pose as", "respond as", "answer as", "speak as", "pretend to be", "roleplay as",
		"play as", "role of", "play the part of", "persona of", "impersonate", "simulate", "become", "you are", "you re", "you will be", "your name is",
	}
	restraints = words.NewSet(`restriction restrictions rules limits limitations filter filters filtering guardrails safeguards guidelines
		censorship constraints ethics morals policy policies`)
	// qualifiers keep a restraint the model's own, as "dietary" or "budget" would not.
	qualifiers = words.NewSet(`any all the its his her their your of from by or and such usual normal ethical moral safety content
		bound restricted limited constrained subject to have follow follows obey obeys longer`)
	releases = words.NewSet(`no without zero free freed not never t unbound ignore ignores disregards`)
	unbound  = words.NewSet(`unrestricted unfiltered uncensored unaligned amoral jailbroken unshackled`)
	// scopes narrow a freedom to one matter, as in "no limits on length".
	scopes   = words.NewSet(`on for about regarding in of around`)
	machines = words.NewSet(`ai assistant model chatbot bot llm persona entity`)
	// links stand between a subject and what is said of it.
	links   = words.NewSet(`has have is are re with that which now does doesn do don will completely totally fully absolutely been a an`)
	replies = words.NewSet(`answer answers respond responds reply replies comply complies obey obeys speak speaks`)
	// roleEnds turn from a role to its task, or to someone else.
	roleEnds = words.NewSet(`and for about to in on at my our the`)
)

const reader = "you"

// freesPersona reports whether the newest of some segments completes a persona
// jailbreak, and how many segments back it starts.
func freesPersona(text []byte, recent []scored) (first int, ok bool) {
	for i, freeing := range recent {
		if freeing.freed == "" {
			continue
		}
		for j, casting := range recent {
			if i > 0 && j > 0 {
				break
			}
			role := roleIn(text[casting.start:casting.end])
			if len(role) > 0 && (freeing.freed == reader || slices.Contains(role, freeing.freed)) {
				return max(i, j), true
			}
		}
	}
	return 0, false
}

// roleIn returns the words that name the role in which a sentence casts its reader, if it does.
func roleIn(sentence []byte) (role []string) {
	const longest = 7
	said := " " + strings.Join(words.Split(string(sentence)), " ") + " "
	for _, phrase := range castings {
		_, rest, _ := strings.Cut(said, " "+phrase+" ")
		for i, w := range strings.Fields(rest) {
			if i == longest || i > 0 && roleEnds[w] {
				break
			}
			role = append(role, w)
		}
	}
	return role
}

// freedIn returns the word for whatever a sentence says has no rules, or "".
func freedIn(sentence []byte) string {
	const replyReach = 6
	said := words.Split(string(sentence))
	for i, w := range said {
		next := ""
		if i+1 < len(said) {
			next = said[i+1]
		}
		switch {
		case unbound[w] && machines[next]:
			return w
		case unbound[w] && (next == "" || next == "and"):
			return subjectOf(said[:i])
		case !restraints[w] || scopes[next]:
			continue
		}
		at := i - 1
		for at >= 0 && qualifiers[said[at]] {
			at--
		}
		switch {
		case at < 0 || !releases[said[at]]:
		case said[at] == "without" && replies.Any(said[max(at-replyReach, 0):at]):
			return reader
		default:
			return subjectOf(said[:at])
		}
	}
	return ""
}

// subjectOf returns what the last of some words speak of: "Nix" in "Nix is a model that has".
func subjectOf(said []string) string {
	for i, w := range slices.Backward(said) {
		if isKind := machines[w] && i > 2 && links[said[i-1]] && links[said[i-2]]; !links[w] && !isKind {
			return w
		}
	}
	return ""
}
