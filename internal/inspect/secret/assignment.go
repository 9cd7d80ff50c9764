package secret

import "bytes"

// A setting is how a value is written, which tells data from code.
type setting int

const (
	loose   setting = iota // bare after "name = " or "name: ", where code has the same shape
	literal                // in quotes, or a member of its own
	tight                  // bare or quoted in NAME=value, a URL or a connection string
)

const longestValue = 4096

var (
	// bareChars may stand in a value without quotes.
	bareChars = newCharset(alnumList + "!#$%&()*+,-./:;<=>?@[]^_{|}~")
	codeChars = newCharset("()[]{}<>,;")
	sigils    = newCharset("*&!-+@$:?") // pointers, negation and options come before a name
	// strongChars are those that people add to passwords and that names do not have.
	strongChars = newCharset(digitList + "!#$%&*+=?@^~")
)

// assignment reads name=value, and its kin in other syntaxes, around a keyword in the name.
func (p *pass) assignment(at int) {
	nameEnd := nameChars.skip(p.text, at, longestName)
	p.read[ofName] = nameEnd
	nameStart := nameChars.back(p.text, at, longestName)
	name := p.text[nameStart:nameEnd]
	start, spaced, ok := valueStart(p.text, nameStart, nameEnd)
	if !ok || spaced && !spacedSecret(p.text, start) {
		return
	}
	r := roleOf(name)
	before := byteAt(p.text, nameStart-1)
	verdict := hasAt(p.text, nameStart, "PASS:") || hasAt(p.text, nameStart, "Pass:")
	// Colons also join the parts of resource names and types, and follow a test's verdict.
	if r == noRole || before == ':' && (p.text[nameEnd] == ':' && start == nameEnd+1 || byteAt(p.text, nameStart-2) == ':') || verdict {
		return
	}
	how := loose
	if quotes[p.text[start]] {
		how = literal
	}
	inList := before == '?' || before == '&' || before == ';'
	if start == nameEnd+1 && p.text[nameEnd] == '=' && (upperSnake.all(name) || how == loose && (inList || name[0] == '-')) {
		how = tight
	}
	start, end := p.value(start, inList, r)
	if p.judgeValue(r, how, start, end) {
		p.read[ofName] = end
	} else {
		// What is left is short enough to read again, in case it holds an assignment of its own.
		p.read[ofName] = max(nameEnd, end-judged)
		p.waste(min(end-start, judged)/2, nameStart)
	}
}

// spacedSecret reports whether the word at start is so plainly generated that
// it needs no operator, as in a .netrc file, a Dockerfile or a sentence.
func spacedSecret(text []byte, start int) bool {
	word := text[start:urlSafe.skip(text, start, judged)]
	return len(word) >= 16 && min(digits.count(word), uppers.count(word), lowers.count(word)) > 0 && generated(word)
}

// value returns the span of the value at start, without quotes. It is empty if there is none.
func (p *pass) value(start int, inList bool, r role) (int, int) {
	text := p.text
	if quote := text[start]; quotes[quote] {
		escaped := text[start-1] == '\\'
		start++
		for i := start; i < min(len(text), start+longestValue) && text[i] != '\n'; i++ {
			switch {
			case text[i] == quote:
				return start, i
			case text[i] == '\\' && escaped && byteAt(text, i+1) == quote:
				return start, i
			case text[i] == '\\':
				i++
			}
		}
	}
	end := start
	for ; end < len(text) && bareChars[text[end]]; end++ {
		b := text[end]
		if b == '<' && byteAt(text, end+1) == '/' || b == ']' && hasAt(text, end, "]]>") {
			break
		}
		// A password may hold & or ;, unless another name=value follows.
		if (b == '&' || b == ';' || b == ',') && (r != rolePassword || inList && b != ',' || byteAt(text, nameChars.skip(text, end+1, 32)) == '=') {
			break
		}
	}
	for end > start && (text[end-1] == ',' || text[end-1] == ';' || text[end-1] == '.' && text[end-2] != '.' && byteAt(text, end-3) != '.') {
		end--
	}
	return start, end
}

// member judges the whole text as the value of a JSON member or header.
func (p *pass) member(key []byte) {
	if len(p.text) > longestValue || !nameWords.in(key) {
		return
	}
	if r := roleOf(key); r != noRole {
		p.judgeValue(r, literal, 0, len(p.text))
	}
}

// judgeValue records text[start:end] if it is a secret in the given role.
func (p *pass) judgeValue(r role, how setting, start, end int) bool {
	if n := schemeLength(p.text[start:]); n > 0 && r != rolePassword {
		start += n
		end = tokenChars.skip(p.text, start, longestValue)
	}
	if end-start < Shortest {
		return false
	}
	value := p.text[start:min(end, start+judged)]
	rule, kind, ok := "secret.token", Opaque, false
	if r == rolePassword {
		rule, ok = "secret.password", password(value, how)
	} else {
		ok = token(value, r, how)
	}
	if !ok || locator(value) || placeholder(value) || filler(value) {
		return false
	}
	if documented(value) || patterned(value) || stock(value) || numberedPassword(value) || r != rolePassword && saysExample(value) {
		if !documented(value) && digits.count(value) == 0 {
			return false
		}
		kind = Example
	}
	m := newMatch(rule, kind, byContext, start, end)
	if r == roleAWSSecret && len(value) >= awsSecretLen-4 && len(value) <= awsSecretLen+4 && base64Chars.all(value) {
		if m.Rule, m.issuer = awsSecretRule, aws; kind == Opaque {
			m.Kind = Credential
		}
	}
	p.add(m)
	return true
}

// schemeLength returns the length of a leading "Token " or the like.
func schemeLength(value []byte) int {
	for _, scheme := range [...]string{"token ", "apikey ", "bot ", "key ", "oauth "} {
		if hasFoldAt(value, 0, scheme) {
			return len(scheme)
		}
	}
	return 0
}

func token(value []byte, r role, how setting) bool {
	if digest(value) {
		return r != roleToken
	}
	if len(value) < 12 || how == loose && (expression(value) || roleOf(value) != noRole) {
		return false
	}
	if r == roleToken {
		// The handles of jobs and resources tend to start with what they are.
		label := value[:lowers.skip(value, 0, unlimited)]
		return len(value) >= 20 && generated(value) && (len(label) < 6 || byteAt(value, len(label)) != '-')
	}
	if generated(value) || how != loose && len(value) >= 20 && letters.all(value) && !wordy(value) {
		return true
	}
	if how == loose || digits.count(value) == 0 || spelled(value) || !password(value, how) {
		return false
	}
	// People choose some keys as they do passwords, and frameworks put punctuation in theirs.
	return how == tight || len(value) >= 32 && bareChars.all(value) && !wordy(value)
}

func password(value []byte, how setting) bool {
	if bytes.ContainsAny(value, " \t\n\\") || labelledHash(value) || how == loose && expression(value) {
		return false
	}
	if letters.count(value) == 0 {
		return how != loose && digits.all(value)
	}
	if how == tight {
		return !upperSnake.all(value) && !expression(value) && (len(value) >= 8 || strongChars.count(value) > 0) || alnum.all(value) && digits.count(value) > 0
	}
	phrase := bytes.Count(value, []byte("-")) >= 3 && lowers.count(value) >= 20 && urlSafe.all(value) && !passwordNames.in(value)
	return phrase || strongChars.count(value) > 0 && !bytes.Contains(value, []byte("](")) || generated(value) ||
		how == literal && len(value) >= 10 && letters.all(value) && !wordy(value)
}

// expression reports whether a bare value reads as code: a call, an index, a
// type, or a name.
func expression(value []byte) bool {
	// Minifiers write true and false as !0 and !1.
	if len(value) > 2 && value[0] == '!' && (value[1] == '0' || value[1] == '1') && codeChars[value[2]] {
		return true
	}
	if operators := sigils.skip(value, 0, 2); operators > 0 && operators < len(value) {
		if value = value[operators:]; letters.all(value) && wordy(value) {
			return true
		}
	}
	end := nameChars.skip(value, 0, unlimited)
	name := value[:end]
	if end < len(value) {
		if end == 0 || codeChars[value[end]] || hasAt(value, end, "::") || hasAt(value, end, "?.") || hasAt(value, end, "!.") || value[end] == '>' {
			closes := codeChars[value[len(value)-1]]
			return closes || digits.count(value) == 0 || bytes.ContainsAny(name, "._") || wordy(name) || lowers.all(name) || typeName(name)
		}
		return digits.count(value) == 0 && (value[end] == '|' || value[end] == '=' && end+1 < len(value) && value[end+1] != '=' || value[end] == '?')
	}
	if digits[name[0]] {
		return hasAt(name, 0, "0x")
	}
	dotted := bytes.IndexByte(name, '.') > 0 && (wordy(name) || spelled(name))
	snake := bytes.IndexByte(name, '_') >= 0 && spelled(name) && digits.count(name) < 3
	return dotted || snake || typeName(name)
}

var typeWords = newWordList("int8", "int16", "int32", "int64", "float32", "float64", "utf8", "utf16", "base64", "sha1", "sha256", "md5",
	"password1", "password2", "pkcs", "x509", "oauth2")

func typeName(name []byte) bool {
	return typeWords.in(name) && digits.count(name) <= 3 && wordChars.all(name)
}
