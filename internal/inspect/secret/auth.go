package secret

import (
	"bytes"
	"encoding/base64"
)

// scheme reads the value after "Bearer " or "Basic ".
func (p *pass) scheme(at, after int) {
	start := blanks.skip(p.text, after, 8)
	end := tokenChars.skip(p.text, start, unlimited)
	for end > start && p.text[end-1] == '.' {
		end--
	}
	value := p.text[start:min(end, start+judged)]
	if len(value) < 8 {
		return
	}
	rule, kind := "secret.bearer-token", Opaque
	if lower(p.text[at+1]) == 'a' {
		var buffer [judged]byte
		n, _ := base64.RawStdEncoding.Decode(buffer[:], bytes.TrimRight(value, "=")) // n covers what is valid
		_, pass, ok := bytes.Cut(buffer[:n], []byte(":"))
		if !ok || n < len(value)*3/4-2 || !printable(buffer[:n]) || len(pass) == 0 && !generated(buffer[:n-1]) || len(pass) > 0 && placeholder(pass) {
			return
		}
		if rule = "secret.basic-auth"; len(pass) > 0 && stock(pass) && !generated(buffer[:n-len(pass)-1]) {
			kind = Example
		}
	} else {
		if !generated(value) && !digest(value) || placeholder(value) || locator(value) || filler(value) {
			return
		}
		if saysExample(value) || patterned(value) {
			kind = Example
		}
	}
	if documented(value) {
		kind = Example
	}
	p.add(newMatch(rule, kind, byContext, start, end))
}

func printable(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\uFFFD' })
}

var (
	userInfoChars = newCharset(alnumList + "!$%&()*+,-.:;=@^_~{}<>[]|")
	// sampleHosts are reserved for documentation, or stand for a host in it.
	sampleHosts = newWordList("example.com", "example.org", "example.net", "host", "hostname", "host.com", "domain.com", "foo.com")
)

// userInfo reads the password in scheme://user:password@host, or in the
// user:password@tcp(host) of a MySQL connection string.
func (p *pass) userInfo(at, after int) {
	start, end := after, 0
	if p.text[at] == '@' {
		start, end = userInfoChars.back(p.text, at, judged), at+1
		p.read[ofURL] = userInfoChars.skip(p.text, at, judged)
	} else {
		end = userInfoChars.skip(p.text, after, 512)
	}
	authority := p.text[start:end]
	sign, colon := bytes.LastIndexByte(authority, '@'), bytes.IndexByte(authority, ':')
	if colon < 0 || sign < colon {
		return
	}
	host := authority[sign+1 : nameChars.skip(authority, sign+1, unlimited)]
	p.loginPassword("secret.url-password", start, start+colon, start+sign, sampleHosts.ends(host))
}

// curlUser reads the password in curl's -u user:password.
func (p *pass) curlUser(after int) {
	end := min(after+256, len(p.text))
	p.read[ofCurl] = end - len("curl ")
	for i := after - 1; i < min(end+256, len(p.text)); i++ {
		if p.text[i] == '\n' && p.text[i-1] != '\\' {
			p.read[ofCurl] = i
			return
		}
		if p.text[i] != ' ' || !hasAt(p.text, i, " -u ") && !hasAt(p.text, i, " --user ") {
			continue
		}
		start := quotes.skip(p.text, bareChars.skip(p.text, i+1, 8)+1, 1)
		stop := bareChars.skip(p.text, start, 256)
		if colon := bytes.IndexByte(p.text[start:stop], ':'); colon >= 0 {
			p.loginPassword("secret.password", start, start+colon, stop, false)
		}
		i = stop - 1
	}
}

// loginPassword judges the password in text[start:end], a user and a password
// with a colon between. Its place leaves no doubt of its role, so a plain word counts.
func (p *pass) loginPassword(rule string, start, colon, end int, sample bool) {
	user, value := p.text[start:colon], p.text[colon+1:end]
	if len(value) < 4 || bytes.EqualFold(user, value) || placeholder(value) || filler(value) || alnum.count(value) < 3 ||
		upperSnake.all(value) && digits.count(value) == 0 || hasAt(value, 0, "x-oauth-basic") {
		return
	}
	kind := Opaque
	// Texts on URLs show how to escape a password by spelling it p@ssword.
	plain := bytes.ReplaceAll(bytes.ReplaceAll(value, []byte("%40"), []byte("a")), []byte("@"), []byte("a"))
	weak := strongChars.count(plain) == 0 && !generated(value)
	switch {
	case weak && (stock(plain) || sample || len(value) < Shortest):
		return
	case stock(value) || patterned(value) || documented(value) || sample && len(value) < Shortest:
		kind = Example
	}
	p.add(newMatch(rule, kind, byContext, colon+1, end))
}

// jwt reads a JSON Web Token, signed (three parts) or encrypted (five).
func (p *pass) jwt(at int) {
	headerEnd := urlSafe.skip(p.text, at, unlimited)
	p.read[ofJWT] = headerEnd
	end, parts := headerEnd, 1
	for ; parts < 5 && byteAt(p.text, end) == '.'; parts++ {
		next := urlSafe.skip(p.text, end+1, unlimited)
		if parts >= 3 && next-end < 16 || next == end+1 && parts > 1 {
			break // a full stop, or a file's extension
		}
		end = next
	}
	if headerEnd-at < 15 || end-headerEnd < 16 || parts < 3 && !hasAt(p.text, headerEnd, ".ey") {
		return
	}
	kind := Opaque
	signature := p.text[urlSafe.back(p.text, end, unlimited):end]
	if documented(signature) || hasAt(p.text, end, "...") && parts < 3 {
		kind = Example
	}
	p.add(newMatch("secret.jwt", kind, byForm, at, end))
	p.read[ofJWT] = end
}
