package finance

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	bitcoinAlphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	rippleAlphabet  = "rpshnaf39wBUDNEGHJKLM4PQRST7VWXYZ2bcdeCg65jkm8oFqi1tuvAxyz"

	limbs = 11 // 64-bit words that hold maxWallet characters
)

// base58Check judges a token by the shape of what it encodes, so it covers the
// chains that differ from Bitcoin only in a version byte.
func base58Check(token []byte) (Kind, bool) {
	n := len(token)
	if n > 36 && n != 51 && n != 52 && n < 111 {
		return 0, false
	}
	var buf [limbs * 8]byte
	payload := checkedPayload(&buf, token, bitcoinAlphabet)
	if payload == nil && (token[0] == 'r' || token[0] == 's') {
		payload = checkedPayload(&buf, token, rippleAlphabet)
		if token[0] == 's' && (len(payload) == 17 || len(payload) == 19) { // an XRP seed
			return Private, true
		}
	}
	switch n := len(payload); {
	case n >= 21 && n <= 23: // a version of up to three bytes, and a hash
		return Wallet, true
	case n == 33, n == 34 && payload[33] == 1: // WIF
		return privateUnless(publishedKey(payload[1:33])), true
	case n == 78 && payload[45] == 0: // BIP-32 pads a private key with a zero
		return privateUnless(publishedKey(payload[46:])), true
	case n == 78:
		return Wallet, true
	}
	return 0, false
}

// checkedPayload decodes token into buf and returns it less its checksum, or
// nil. Libraries do this with big integers, too slowly for hostile input.
func checkedPayload(buf *[limbs * 8]byte, token []byte, alphabet string) []byte {
	var number [limbs]uint64 // least significant first
	used := 1
	for _, c := range token {
		digit := strings.IndexByte(alphabet, c)
		if digit < 0 {
			return nil
		}
		carry := uint64(digit)
		for i := range used {
			high, low := bits.Mul64(number[i], 58)
			number[i], carry = bits.Add64(low, carry, 0)
			carry += high
		}
		if carry != 0 {
			number[used] = carry
			used++
		}
	}
	for i, limb := range number {
		binary.BigEndian.PutUint64(buf[len(buf)-8*(i+1):], limb)
	}
	// Each leading zero digit stands for a zero byte.
	size := len(bytes.TrimLeft(buf[:], "\x00")) + len(token) - len(bytes.TrimLeft(token, alphabet[:1]))
	if size <= 4 || size > len(buf) {
		return nil
	}
	payload, check := buf[len(buf)-size:len(buf)-4], buf[len(buf)-4:]
	sum := sha256.Sum256(payload)
	sum = sha256.Sum256(sum[:])
	if !bytes.Equal(sum[:4], check) {
		return nil
	}
	return payload
}
