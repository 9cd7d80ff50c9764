package fingerprint

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/ascii"
)

// A load is the room that some values take.
type load struct{ values, grams int }

var (
	fullLoad = load{MaxValues, MaxGrams}
	// The tokens of long texts stop at half, or one table of ids would crowd out what only a value can follow.
	tokenLoad = load{MaxValues / 2, MaxGrams / 2}
)

// add counts a value, unless that would pass the limit.
func (l *load) add(v Value, limit load) bool {
	if l.values >= limit.values || l.grams+len(v.Grams) > limit.grams {
		return false
	}
	l.values, l.grams = l.values+1, l.grams+len(v.Grams)
	return true
}

// A valueList gathers distinct values, up to a limit.
type valueList struct {
	all  []Value
	full bool // some were left out

	hasher      Hasher
	seen        map[string]bool
	used, limit load
}

func newValueList(h Hasher, limit load) valueList {
	return valueList{hasher: h, seen: map[string]bool{}, limit: limit}
}

func (l *valueList) addTokens(text []byte, least int) {
	for start, i := 0, 0; i <= len(text) && !l.full; i++ {
		if i < len(text) && (strings.IndexByte(" \t\r\n\"'`,;:=/|?&<>()[]{}", text[i]) < 0 || groupsDigits(text, i)) {
			continue
		}
		// Words by themselves, however long, belong to the language.
		if token := text[start:i]; len(token) >= shortest && len(token) <= maxValueBytes && !isLoneWord(token) {
			l.add(token, least)
		}
		start = i + 1
	}
}

// groupsDigits reports whether text[i] is the comma of an amount, such as 1,284,500.
func groupsDigits(text []byte, i int) bool {
	isDigit := func(at int) bool { return at >= 0 && at < len(text) && ascii.IsDigit(text[at]) }
	return text[i] == ',' && isDigit(i-1) && isDigit(i+1) && isDigit(i+2) && isDigit(i+3) && !isDigit(i+4)
}

func isLoneWord(token []byte) bool {
	token = bytes.Trim(token, ".!*_")
	return len(token) < leastSetting && !slices.ContainsFunc(token, func(c byte) bool { return lower[c] == 0 }) && isWord(token)
}

func (l *valueList) add(text []byte, least int) {
	letters, weights := weigh(text)
	if len(letters) < shortest || total(weights) < least || l.seen[string(letters)] || isMonotonous(letters, 4) || isDate(text) {
		return
	}
	l.seen[string(letters)] = true
	// Equal parts leave no stub too short to be recognised.
	parts := (len(letters) + maxValueBytes - 1) / maxValueBytes
	for i := range parts {
		from, to := i*len(letters)/parts, (i+1)*len(letters)/parts
		v := Value{make([]Gram, 0, to-from), weights[from:to]}
		for at := from; at+gramBytes <= to; at++ {
			v.Grams = append(v.Grams, l.hasher.gram(letters[at:]))
		}
		if !l.used.add(v, l.limit) {
			l.full = true
			return
		}
		l.all = append(l.all, v)
	}
}

// isDate reports whether text is a date, with or without a time.
func isDate(text []byte) bool {
	return len(text) >= len("2006-01-02") && text[4] == '-' && text[7] == '-' && len(bytes.Trim(text, "0123456789-T:Z+. ")) == 0
}
