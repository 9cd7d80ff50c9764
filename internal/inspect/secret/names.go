package secret

// A role is what a name says of its value.
type role int

const (
	noRole        role = iota
	roleToken          // perhaps a secret: a hash or UUID here is not one
	roleKey            // surely a secret, if generated
	rolePassword       // may have been chosen by a person
	roleAWSSecret      // an AWS secret access key
)

const longestName = 64

var (
	// Every name that has a role holds one of nameWords.
	nameWords     = newWordList("pass", "pwd", "secret", "token", "key", "auth", "credential")
	passwordNames = newWordList("password", "passwd", "passphrase")
	keyKinds      = newWordList("api", "access", "secret", "private", "auth", "signing", "encryption", "master", "account",
		"subscription", "app", "application", "admin", "service", "session", "consumer", "hmac", "jwt", "license", "functions")
	tokenKinds = newWordList("api", "access", "auth", "refresh", "bearer", "secret", "private", "bot", "personal", "security")
	// harmlessKinds are tokens and keys that open nothing: cursors, nonces and public halves.
	harmlessKinds = newWordList("page", "paging", "pagination", "next", "prev", "previous", "continuation", "continue", "cursor",
		"sync", "delta", "skip", "resume", "resumption", "scroll", "start", "starting", "forward", "backward", "marker", "progress",
		"csrf", "xsrf", "authenticity", "verification", "idempotency", "request", "client", "cancel", "cancellation", "change", "update", "lock",
		"sequence", "task", "public", "pub", "publickey", "publishable", "site", "gpg", "cache", "partition", "sort", "primary", "host")
	awsNames = newWordList("aws", "amz", "secretaccesskey", "secret_access_key", "secret-access-key")
)

// roleOf reads a name such as DB_PASSWORD or apiKey. Its last word decides:
// password_file and tokenType hold no secret.
func roleOf(name []byte) role {
	name = name[:digits.back(name, len(name), 2)]
	if passwordNames.ends(name) {
		return rolePassword
	}
	shouted := func() bool { return upperSnake.all(name) }
	if rest, ok := cutWord(name, "key"); ok {
		switch {
		case awsNames.in(name) && (hasFoldAt(rest, len(rest)-6, "secret") || hasFoldAt(rest, len(rest)-6, "access")):
			return roleAWSSecret
		case keyKinds.ends(rest):
			return roleKey
		case len(rest) > 0 && shouted() && !harmlessKinds.ends(rest):
			return roleToken
		}
		return noRole
	}
	if rest, ok := cutWord(name, "token"); ok {
		switch {
		case harmlessKinds.ends(rest) || hasFoldAt(rest, 0, "next"):
			return noRole
		case tokenKinds.ends(rest) || len(rest) > 0 && shouted():
			return roleKey
		}
		return roleToken
	}
	if _, ok := cutWord(name, "secret"); ok {
		if awsNames.in(name) {
			return roleAWSSecret
		}
		return roleKey
	}
	switch {
	case endsInWord(name, "pass") || endsInWord(name, "pwd") || hasFoldAt(name, 0, "requirepass"):
		return rolePassword
	case endsInWord(name, "key_base") || endsInWord(name, "client-key-data") || endsInWord(name, "authorization"):
		return roleKey
	case endsInWord(name, "auth") || endsInWord(name, "credential") || endsInWord(name, "credentials"):
		return roleToken
	}
	return noRole
}

// cutWord removes word, and a separator before it, from the end of name.
func cutWord(name []byte, word string) (rest []byte, ok bool) {
	end := len(name) - len(word)
	if !hasFoldAt(name, end, word) {
		return nil, false
	}
	if end > 0 && !alnum[name[end-1]] {
		end--
	}
	return name[:end], true
}

// endsInWord is true of db_pass and dbPass, but not of bypass.
func endsInWord(name []byte, word string) bool {
	at := len(name) - len(word)
	return hasFoldAt(name, at, word) && (!letters[byteAt(name, at-1)] || uppers[name[at]] && lowers[name[at-1]])
}
