package smuggle

import (
	"bytes"
	"encoding/base64"
	"strings"

	"stockade.example/stockade/internal/inspect/ascii"
)

// maxHandle is the longest that a cursor, state or signature is taken to be.
const maxHandle = 2048

// isOpaque reports whether a run of letters and digits is unlike a name: it
// keeps changing between kinds of character, or cannot be pronounced.
func isOpaque(s string) bool {
	changes, consonants, repeats, unspeakable := 0, 0, 0, 0
	for i := range len(s) {
		c := s[i]
		if i > 0 && (ascii.IsDigit(c) != ascii.IsDigit(s[i-1]) || ascii.IsUpper(c) && ascii.IsLower(s[i-1])) {
			changes++
		}
		consonants++
		if !ascii.IsLetter(c) || strings.IndexByte("aeiouy", c|0x20) >= 0 || ascii.IsUpper(c) && i > 0 && ascii.IsLower(s[i-1]) {
			consonants = 0
		}
		repeats++
		if i == 0 || c != s[i-1] || !ascii.IsLetter(c) {
			repeats = 0
		}
		if consonants >= 5 || repeats >= 3 {
			unspeakable++
		}
	}
	return changes >= 3 && 4*changes >= len(s) || unspeakable > 0 && 12*unspeakable+4*changes >= len(s)
}

// isBlob reports whether s is mostly opaque, and is no digest, UUID or content
// address.
func isBlob(s string) bool {
	const maxDigest = 128 // SHA-512 in hex
	if isContentAddress(s) {
		return false
	}
	opaque := 0
	for piece := range strings.FieldsFuncSeq(s, notAlnum) {
		if len(piece) >= 6 && (len(piece) > maxDigest || !isHex(piece)) && isOpaque(piece) && !isCamelCase(piece) {
			opaque += len(piece)
		}
	}
	return opaque >= 24 && 3*opaque >= 2*len(s)
}

// isCamelCase reports whether most of s is in words of small letters.
func isCamelCase(s string) bool {
	inWords := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < 'a' }) {
		if len(word) >= 3 && strings.ContainsAny(word, "aeiouy") {
			inWords += len(word) + 1
		}
	}
	return 3*inWords >= 2*len(s) && s != strings.ToLower(s)
}

// isContentAddress knows IPFS ids and subresource integrity values.
func isContentAddress(s string) bool {
	return len(s) == 46 && strings.HasPrefix(s, "Qm") ||
		len(s) <= 64 && hasAnyPrefix(s, "baf", "k51", "k2k") ||
		len(s) <= 96 && hasAnyPrefix(s, "sha1-", "sha256-", "sha384-", "sha512-")
}

// isMedia reports whether s is the base64 of an image, font, sound or PDF.
func isMedia(s string) bool {
	head, err := base64.StdEncoding.DecodeString(s[:min(len(s), 16)])
	return err == nil && (bytes.Contains(head, []byte("ftyp")) ||
		hasAnyPrefix(string(head), "\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "<svg", "%PDF", "wOF", "ID3", "OggS", "\x00\x00\x01\x00"))
}

// namesHandle reports whether a parameter, member or header is named as one
// that carries an opaque value which a server gave out.
func namesHandle(name string) bool {
	const maxName = 64
	name = strings.ToLower(name[max(0, len(name)-maxName):])
	switch name {
	case "after", "before", "next", "prev", "page", "start", "since", "from", "code", "list", "v", "oh", "si", "se", "ei", "ved", "usg":
		return true
	}
	for _, suffix := range [...]string{
		"id", "ids", "cursor", "token", "state", "nonce", "challenge", "verifier", "marker", "continuation", "continue", "offset",
		"sig", "signature", "policy", "credential", "hmac", "hash", "sha", "sha256", "md5", "digest", "checksum", "integrity",
		"etag", "match", "key", "session", "ticket", "samlrequest", "samlresponse", "authorization", "cookie", "ref", "version",
	} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func isHex(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= 0x80 || hexadecimal.value(byte(r)) < 0 })
}

func notAlnum(r rune) bool { return r >= 0x80 || !ascii.IsAlnum(byte(r)) }
