package finance

import (
	"bytes"
	"encoding/hex"

	"stockade.example/stockade/internal/inspect/ascii"
)

const (
	minWallet = 26  // a base58check address with many leading zeros
	maxWallet = 112 // an extended key
	keyWords  = 4   // how many words back a raw key may be named
)

// wallet examines a token of a length that a key or address may have.
func (s *scanner) wallet(start, end int) {
	token := s.text[start:end]
	digits, prefixed := bytes.CutPrefix(token, []byte("0x"))
	var kind Kind
	var ok bool
	switch {
	case len(digits) == 64 && all(digits, ascii.IsHex):
		kind, ok = s.rawKey(start, digits)
	case prefixed:
		kind, ok = Wallet, len(digits) == 40 && all(digits, ascii.IsHex) && s.ethereum(start, digits)
	default:
		kind, ok = checksummed(token)
	}
	switch {
	case ok && kind == Wallet:
		s.report(ruleAddress, kind, start, end)
	case ok:
		s.report(ruleKey, kind, start, end)
	}
}

func checksummed(token []byte) (Kind, bool) {
	if kind, ok := bech32(token); ok {
		return kind, true
	}
	if len(token) == 56 {
		return stellar(token)
	}
	return base58Check(token)
}

// rawKey judges 64 hex digits, which only a name can tell from a digest.
func (s *scanner) rawKey(start int, digits []byte) (Kind, bool) {
	if !s.told(hintSecret|hintKey, start, keyWords) {
		return 0, false
	}
	var key [32]byte
	if _, err := hex.Decode(key[:], digits); err != nil {
		return 0, false
	}
	placeholder := bytes.Equal(key[:24], key[8:])
	return privateUnless(publishedKey(key[:])), !placeholder
}

// ethereum judges 40 hex digits after "0x". In one case they have no checksum,
// and only a word can tell them from a digest.
func (s *scanner) ethereum(start int, digits []byte) bool {
	if bytes.ContainsAny(digits, "abcdef") && bytes.ContainsAny(digits, "ABCDEF") {
		return eip55(digits)
	}
	placeholder := bytes.Equal(digits[:16], digits[16:32])
	return !placeholder && s.told(hintWallet, start, keyWords)
}
