package finance

import (
	"bytes"
	"encoding/base32"
	"encoding/binary"
	"strings"

	"golang.org/x/crypto/sha3"

	"stockade.example/stockade/internal/inspect/ascii"
)

// eip55 reports whether the capitals among 40 hex digits follow their hash.
func eip55(digits []byte) bool {
	var buf [40]byte
	for i, c := range digits {
		buf[i] = ascii.Fold(c)
	}
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write(buf[:])
	sum := keccak.Sum(buf[:0])
	for i, c := range digits {
		if high := sum[i/2]<<(i%2*4)&0x80 != 0; ascii.IsLetter(c) && ascii.IsUpper(c) != high {
			return false
		}
	}
	return true
}

const bech32Alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"

// bech32 checks a token by BIP-173 and BIP-350. Other things than wallets use
// the format, so the prefix must be a known one.
func bech32(token []byte) (Kind, bool) {
	var buf [maxWallet]byte
	split := bytes.IndexByte(token, '1')
	if split < 2 {
		return 0, false
	}
	for i, c := range token {
		buf[i] = ascii.Fold(c)
	}
	prefix, data := buf[:split], buf[split+1:len(token)]
	kind := Wallet
	switch string(prefix) {
	case "bc", "tb", "bcrt", "ltc", "dgb", "bnb", "addr", "stake", "zs", "avax", "erd",
		"cosmos", "osmo", "terra", "celestia", "inj", "sei", "thor":
	case "nsec", "suiprivkey":
		kind = Private
	default:
		return 0, false
	}
	sum := uint32(1)
	for _, c := range prefix {
		sum = polymod(sum, c>>5)
	}
	sum = polymod(sum, 0)
	for _, c := range prefix {
		sum = polymod(sum, c&31)
	}
	for _, c := range data {
		value := strings.IndexByte(bech32Alphabet, c)
		if value < 0 {
			return 0, false
		}
		sum = polymod(sum, byte(value))
	}
	const bech32m = 0x2bc830a3
	return kind, sum == 1 || sum == bech32m
}

func polymod(sum uint32, value byte) uint32 {
	top := sum >> 25
	sum = sum&0x1ffffff<<5 ^ uint32(value)
	for i, generator := range [...]uint32{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
		sum ^= generator * (top >> i & 1)
	}
	return sum
}

// stellar checks 56 characters as an account (G) or a secret seed (S): base32
// of a version, 32 bytes and a CRC-16/XMODEM.
func stellar(token []byte) (Kind, bool) {
	if token[0] != 'G' && token[0] != 'S' || token[1]-'A' > 3 {
		return 0, false
	}
	var raw [35]byte
	if _, err := base32.StdEncoding.Decode(raw[:], token); err != nil {
		return 0, false
	}
	var crc uint16
	for _, b := range raw[:33] {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	ok := crc == binary.LittleEndian.Uint16(raw[33:])
	if token[0] == 'S' {
		return Private, ok
	}
	return Wallet, ok
}
