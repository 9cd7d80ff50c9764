package corpus

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cosmos/go-bip39"
)

func passesLuhn(number string) bool {
	sum := 0
	for i := range len(number) {
		digit := number[len(number)-1-i] - '0'
		if i%2 == 1 {
			digit = "0246813579"[digit] - '0'
		}
		sum += int(digit)
	}
	return sum%10 == 0
}

func passesMod97(iban string) bool {
	rest := 0
	for _, c := range iban[4:] + iban[:4] {
		for _, digit := range fmt.Sprint(strings.IndexRune(digits+upper, c)) {
			rest = (rest*10 + int(digit-'0')) % 97
		}
	}
	return rest == 1
}

func passesBase58Check(text string, size int) bool {
	alphabet := strings.NewReplacer("0", "", "I", "", "O", "", "l", "").Replace(digits + upper + lower)
	n := new(big.Int)
	for _, c := range text {
		n.Mul(n, big.NewInt(58)).Add(n, big.NewInt(int64(strings.IndexRune(alphabet, c))))
	}
	data := append(make([]byte, len(text)-len(strings.TrimLeft(text, "1"))), n.Bytes()...)
	if len(data) != size+4 {
		return false
	}
	sum := sha256.Sum256(data[:size])
	sum = sha256.Sum256(sum[:])
	return bytes.Equal(sum[:4], data[size:])
}

func TestCheckDigits(t *testing.T) {
	for kind, valid := range map[string]func(string) bool{
		"card":        func(s string) bool { return len(s) == 16 && passesLuhn(s) },
		"iban":        func(s string) bool { return len(s) == 22 && passesMod97(s) },
		"wif_key":     func(s string) bool { return passesBase58Check(s, 34) },
		"btc_address": func(s string) bool { return passesBase58Check(s, 21) },
		"seed_phrase": func(s string) bool { _, err := bip39.MnemonicToByteArray(s); return err == nil },
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			value, _ := generate(kind, random)
			if !valid(value) {
				t.Fatalf("the %s %q is not valid", kind, value)
			}
			if last := len(value) - 1; valid(value[:last] + string(value[last]^1)) {
				t.Fatalf("the %s %q is still valid when changed", kind, value)
			}
		}
	}
}
