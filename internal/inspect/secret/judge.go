package secret

import (
	"bytes"
	"math"
)

var (
	exampleWords = newWordList("example", "sample", "dummy", "notreal")
	// blankWords ask the reader to put something in their place.
	blankWords = newWordList("your", "changeme", "change_me", "change-me", "changeit", "changethis", "change_this", "change-this",
		"placeholder", "replace", "redacted", "insert", "_here", "-here", "todo", "xxxx", "****", "....", "example", "dummy", "sample")
	// stockWords make up the passwords of tutorials and tests. Longer words come before their prefixes.
	stockWords = newWordList("password", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "token", "key", "api", "access",
		"username", "user", "admin", "root", "guest", "testing", "test", "fake", "mock", "foo", "bar", "baz", "my", "some", "the",
		"new", "old", "wrong", "bad", "invalid", "valid", "default", "postgres", "mysql", "redis", "mongo", "db", "dev", "local",
		"proxy", "client", "auth", "value", "string", "none", "null", "true", "false", "abc", "def", "xyz", "word", "basic", "bearer")
)

// judgeToken says what the body of a well-formed token is: a Credential, an
// Example, or (false) a placeholder or a name. Glued means that a letter or
// digit comes just before the token.
func judgeToken(body []byte, glued bool) (Kind, bool) {
	switch {
	case filler(body):
		return 0, false
	case spelled(body):
		numbers := digits.count(body)
		if bytes.Contains(body, []byte("test")) && numbers == 0 && glued {
			return 0, false
		}
		return Example, numbers >= 8 || !glued && saysExample(body) && !asksForValue(body)
	case blankWords.in(body) && !exampleWords.in(body) && wordy(body) && digits.count(body) < 4:
		return 0, false
	case saysExample(body) || documented(body) || patterned(body):
		return Example, true
	}
	return Credential, true
}

func asksForValue(body []byte) bool { return blankWords.in(body) && !exampleWords.in(body) }

// saysExample looks for short words only in one case, as a generated token
// would too often hold them in some mixture.
func saysExample(body []byte) bool {
	for i := range body {
		if hasAt(body, i, "FAKE") || hasAt(body, i, "TEST") || hasAt(body, i, "fake") || hasAt(body, i, "test") {
			return true
		}
	}
	return exampleWords.in(body)
}

// documented knows the samples in providers' manuals that do not say what they are.
func documented(body []byte) bool {
	for _, part := range [...]string{
		"wJalrXUtnFEMI", "je7MtGbClwBF", // AWS
		"4eC39HqLyjWD", "BQokikJOvBiI", // Stripe
		"16C7e42F292c6912",                  // GitHub
		"SflKxwRJSMeKKF2Q",                  // jwt.io
		"dBjftJeZ4CVP-mB9", "mF_9.B5f-4.1J", // RFC 7519, RFC 6750
		"xhZGRpbjpvcGVu", "2YotnFZFEjr1zCsi", "tGzv3JOkF0XG5Qx2", // RFC 7617, RFC 6749
		"Eby8vdM02xNOcqFl", // Azure's storage emulator
	} {
		if len(body) >= len(part) && bytes.Contains(body, []byte(part)) {
			return true
		}
	}
	return false
}

// filler reports whether body is mostly x or *, with too little else to be a secret.
func filler(body []byte) bool {
	filled := 0
	for i, b := range body {
		if (b|0x20 == 'x' || b == '*') && (byteAt(body, i-1) == b || byteAt(body, i+1) == b) {
			filled++
		}
	}
	return filled >= 4 && filled*2 >= alnum.count(body) && letters.count(body)-filled < 14
}

// patterned reports whether body mostly repeats or counts: 0000, abcd, a1B2c3.
func patterned(body []byte) bool {
	steps := 0
	var lastDigit, lastOther byte
	for _, b := range body {
		last := &lastOther
		if b = lower(b); digits[b] {
			last = &lastDigit
		}
		if b == *last || b == *last+1 {
			steps++
		}
		*last = b
	}
	return steps*10 >= len(body)*7 || len(body) >= 12 && distinct(body) <= 4
}

func distinct(body []byte) int {
	var seen charset
	n := 0
	for _, b := range body {
		if !seen[b] {
			seen[b] = true
			n++
		}
	}
	return n
}

// spelled reports whether body is several words or numbers with separators
// between them, such as your-key-here.
func spelled(body []byte) bool {
	parts := 0
	for i := 0; i < len(body); i++ {
		end := alnum.skip(body, i, unlimited)
		part := body[i:letters.skip(body, i, end-i)]
		if digits.skip(body, i+len(part), unlimited) < end && end-i > 3 {
			return false
		}
		if len(part) > 15 || len(part) > 1 && !lowers.all(part[1:]) && !uppers.all(part) {
			return false
		}
		parts++
		i = end
	}
	return parts > 1
}

// wordy reports whether value is mostly words that one could say, in any style of identifier.
func wordy(value []byte) bool {
	inWords := 0
	for i := 0; i < len(value); {
		if !letters[value[i]] {
			i++
			continue
		}
		end := lowers.skip(value, i+1, unlimited)
		if end == i+1 && uppers[value[i]] {
			if end = uppers.skip(value, i, unlimited); lowers[byteAt(value, end)] {
				end-- // the last capital starts the next word
			}
		}
		if sayable(value[i:end]) {
			inWords += end - i
		}
		i = end
	}
	return inWords*4 >= alnum.count(value)*3
}

func sayable(word []byte) bool {
	consonants := 0
	for _, b := range word {
		if consonants++; vowels[b] {
			consonants = 0
		} else if consonants > 4 {
			return false
		}
	}
	return len(word) >= 3 && vowels.count(word)*6 >= len(word)
}

// placeholder reports whether value stands for a secret rather than being one.
func placeholder(value []byte) bool {
	switch first, second := value[0], byteAt(value, 1); first {
	case '<', '{', '[', '(', '\\':
		return true
	case '$':
		// A variable, or a password's hash.
		if wordChars.all(value[1:]) && (wordy(value) || upperSnake.all(value[1:])) || bytes.Count(value, []byte("$")) > 2 || hasFoldAt(value, 1, "env:") {
			return true
		}
	case '%', '@', '*':
		if value[len(value)-1] == first || first == '%' && (second == '(' || second == 's') {
			return true
		}
	}
	for i := range len(value) - 1 {
		switch string(value[i : i+2]) {
		case "${", "$(", "{{", "#{", "{}", "%s":
			return true
		}
	}
	last := value[len(value)-1]
	return last == '>' && bytes.IndexByte(value, '<') >= 0 || last == '}' && bytes.IndexByte(value, '{') >= 0 ||
		hasAt(value, 0, "&lt;") || bytes.Contains(value, []byte("...")) || bytes.Contains(value, []byte("…")) || blankWords.in(value)
}

// stock reports whether every letter of value belongs to a stock word.
func stock(value []byte) bool {
	for i := 0; i < len(value); {
		n := 1
		if letters[value[i]] {
			if n = stockWords.at(value, i); n == 0 {
				return false
			}
		}
		i += n
	}
	return true
}

// numberedPassword reports whether value is like "firstpassword1".
func numberedPassword(value []byte) bool {
	words := value[:len(value)-1]
	return digits[value[len(words)]] && lowers.all(words) && passwordNames.ends(words)
}

// locator reports whether value says where a secret is kept: a path, URL or reference.
func locator(value []byte) bool {
	return bytes.Contains(value, []byte("://")) || hasAt(value, 0, "arn:") || hasAt(value, 0, "~/") || hasAt(value, 0, "./") ||
		hasAt(value, 0, "../") || hasAt(value, 1, `:\`) || value[0] == '/' && (wordy(value) || spelled(value))
}

// digest reports whether value is a UUID, or a hash by its length or label.
func digest(value []byte) bool {
	if len(value) == 36 && value[8] == '-' && value[13] == '-' && hexChars.count(value) == 32 {
		return true
	}
	return (len(value) == 32 || len(value) == 40 || len(value) == 64) && hexChars.all(value)
}

// labelledHash reports whether value starts like sha256:… or sha512-….
func labelledHash(value []byte) bool {
	after := byteAt(value, digits.skip(value, min(3, len(value)), 3))
	return (hasFoldAt(value, 0, "sha") || hasFoldAt(value, 0, "md5")) && (after == ':' || after == '-' || after == '=') ||
		hasAt(value, 0, "pbkdf2") || hasAt(value, 0, "scrypt:") || hasAt(value, 0, "argon2")
}

// generated reports whether value looks like a token made by a machine.
func generated(value []byte) bool {
	if len(value) < 16 || !tokenChars.all(value) || letters.count(value) == 0 {
		return false
	}
	mixed := digits.count(value) > 0 || min(uppers.count(value), lowers.count(value))*4 >= len(value)
	return mixed && !wordy(value) && !spelled(value) && !labelledHash(value)
}

// entropy returns Shannon's entropy of value, in bits a byte.
func entropy(value []byte) float64 {
	var counts [256]int32
	for _, b := range value {
		counts[b]++
	}
	bits := 0.0
	for _, b := range value {
		if share := float64(counts[b]) / float64(len(value)); share > 0 {
			bits -= share * math.Log2(share)
			counts[b] = 0
		}
	}
	return bits
}
