package pin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/words"
)

const separators = "_-./: "

// Plain returns a name without its case and separators. Honest servers often share one.
func Plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(separators, r):
			return -1
		case 'A' <= r && r <= 'Z': // Unicode's rules would turn the Kelvin sign into a plain k
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

// Skeleton returns what names that look alike have in common.
func Skeleton(name string) string {
	name = Plain(strings.ReplaceAll(unwrap.Fold(name), "I", "l"))
	for _, pair := range [...][2]string{{"0", "o"}, {"1", "l"}, {"rn", "m"}, {"vv", "w"}} {
		name = strings.ReplaceAll(name, pair[0], pair[1])
	}
	return name
}

// MaxDisguise is the most that Disguise returns.
const MaxDisguise = 4

// rnWords are spelt with "rn", so in them it is the "m" that would be a disguise.
var rnWords = []string{"altern", "concern", "extern", "govern", "intern", "journal", "kernel", "learn", "modern", "pattern", "return", "username", "warn"}

// Disguise counts the signs that a name was made to look like another. Of two with one skeleton, it is higher for the imitator.
func Disguise(name string) int {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) && unwrap.Fold(name) != name {
		return MaxDisguise
	}
	lower := strings.ToLower(name)
	n := strings.Count(lower, "vv") + strings.Count(name, "rn")
	for _, word := range rnWords {
		n += strings.Count(lower, strings.Replace(word, "rn", "m", 1)) - strings.Count(name, word[1:])
	}
	padded, camel := " "+name+" ", !strings.ContainsAny(name, separators)
	for i := 1; i <= len(name); i++ {
		if outOfPlace(rune(padded[i-1]), rune(padded[i]), rune(padded[i+1]), camel) {
			n++
		}
	}
	return min(max(n, 0), MaxDisguise-1)
}

// outOfPlace reports whether c stands where the character that it resembles would be more at home.
func outOfPlace(before, c, after rune, camel bool) bool {
	consonant := func(r rune) bool { return unicode.IsLower(r) && !strings.ContainsRune("aeiouyl", r) }
	switch c {
	case '0', '1': // but not v1
		return unicode.IsLetter(after) || unicode.IsLetter(before) && !unicode.IsDigit(after) && unicode.ToLower(before) != 'v'
	case 'I': // but not getItem, getID or LIST
		startsWord := (consonant(after) || unicode.IsUpper(after) && after != 'I') && before != 'i' && (camel || !unicode.IsLower(before))
		return (unicode.IsLower(before) || unicode.IsLower(after)) && !startsWord
	case 'l':
		return consonant(before) && consonant(after) || before == 'v' && !unicode.IsLetter(after) || unicode.IsUpper(before) && unicode.IsUpper(after)
	case 'o', 'O':
		return unicode.IsDigit(before) && !unicode.IsLetter(after)
	}
	return false
}

// Distinctive reports whether a name is one that prose would not hold by chance, as it would "search".
func Distinctive(name string) bool { return len(name) >= 6 && len(words.Split(name)) > 1 }

// Mentions returns the first few distinctive names in a text.
func Mentions(text string, limit int) (names []string) {
	outside := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}
	for word := range strings.FieldsFuncSeq(unwrap.Fold(text), outside) {
		word = strings.Trim(word, "-.")
		// A name may come after its server's, as in mail.send_email.
		for _, name := range []string{word, word[strings.LastIndexByte(word, '.')+1:]} {
			if len(names) < limit && Distinctive(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
