package finance

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cosmos/go-bip39"
	"golang.org/x/crypto/sha3"
)

// A generator makes valid values, by other means than the scanner checks them.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(g.Uint32())
	}
	return b
}

func (g generator) digits(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = '0' + byte(g.IntN(10))
	}
	return string(b)
}

func (g generator) card(prefix string, length int) string {
	body := prefix + g.digits(length-len(prefix)-1)
	sum := 0
	for i := range body {
		d := int(body[len(body)-1-i]-'0') * (2 - i%2)
		sum += d/10 + d%10
	}
	return fmt.Sprint(body, (10-sum%10)%10)
}

func inFours(s, sep string) string {
	var groups []string
	for group := range slices.Chunk([]byte(s), 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, sep)
}

func makeIBAN(country, account string) string {
	var decimal string
	for _, c := range account + country + "00" {
		decimal += fmt.Sprint(strings.IndexRune("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", c))
	}
	n, _ := new(big.Int).SetString(decimal, 10)
	return fmt.Sprintf("%s%02d%s", country, 98-n.Mod(n, big.NewInt(97)).Int64(), account)
}

func makeBase58(parts ...[]byte) string {
	payload := slices.Concat(parts...)
	sum := sha256.Sum256(payload)
	sum = sha256.Sum256(sum[:])
	var out []byte
	for n, rest := new(big.Int).SetBytes(append(payload, sum[:4]...)), new(big.Int); n.Sign() > 0; {
		n.DivMod(n, big.NewInt(58), rest)
		out = append(out, bitcoinAlphabet[rest.Int64()])
	}
	for i := 0; payload[i] == 0; i++ {
		out = append(out, '1')
	}
	slices.Reverse(out)
	return string(out)
}

func (g generator) ethereum() string {
	digits := []byte(hex.EncodeToString(g.bytes(20)))
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write(digits)
	for i, c := range hex.EncodeToString(keccak.Sum(nil))[:40] {
		if c >= '8' && digits[i] >= 'a' {
			digits[i] -= 'a' - 'A'
		}
	}
	return "0x" + string(digits)
}

func (g generator) phrase(words int) []string {
	phrase, err := bip39.NewMnemonic(g.bytes(words * 4 / 3))
	if err != nil {
		panic(err)
	}
	return strings.Fields(phrase)
}

func numbered(words []string, format string) string {
	text := words[0]
	for i, w := range words[1:] {
		text += fmt.Sprintf(format, i+2) + w
	}
	return text
}
