package finance

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

// publishedCard knows the numbers that payment processors give out for tests.
func publishedCard(digits []byte) bool {
	switch string(digits) {
	case "4111111111111111", "4242424242424242", "4012888888881881", "4222222222222", "4444333322221111",
		"4007000000027", "4000056655665556", "4012000033330026", "4917610000000000", "4005519200000004", "4009348888881881",
		"5555555555554444", "5105105105105100", "5200828282828210", "5454545454545454",
		"5500000000000004", "5424000000000015", "2223003122003222", "2223000048400011",
		"378282246310005", "371449635398431", "378734493671000", "370000000000002", "340000000000009",
		"6011111111111117", "6011000990139424", "6011000000000004", "6011981111111113",
		"30569309025904", "38520000023237", "36227206271667", "3056930009020004",
		"3530111333300000", "3566002020360505", "6200000000000005":
		return true
	}
	// Stripe numbers its many test cases in this range.
	return len(digits) == 16 && bytes.HasPrefix(digits, []byte("400000")) && bytes.Count(digits, []byte("0")) >= 8
}

// publishedIBAN knows the specimens that standards and manuals print.
func publishedIBAN(iban []byte) bool {
	switch string(iban) {
	case "GB82WEST12345698765432", "GB29NWBK60161331926819", "GB33BUKB20201555555555",
		"DE89370400440532013000", "DE75512108001245126199", "FR1420041010050500013M02606",
		"FR7630006000011234567890189", "NL91ABNA0417164300", "BE68539007547034", "BE71096123456769",
		"CH9300762011623852957", "AT611904300234573201", "ES9121000418450200051332",
		"IT60X0542811101000000123456", "IE29AIBK93115212345678", "NO9386011117947",
		"PL61109010140000071219812874", "SE4550000000058398257466", "DK5000400440116243",
		"FI2112345600000785", "PT50000201231234567890154", "LU280019400644750000":
		return true
	}
	return false
}

// publishedKey knows 32-byte keys from manuals and development chains, and the
// tiny ones that tests count with.
func publishedKey(key []byte) bool {
	var buf [64]byte
	hex.Encode(buf[:], key)
	switch string(buf[:]) {
	case "0c28fca386c7a227600b2fe50b7cae11ec86d3bf1fbe471be89827e19d72aa1d", // the usual WIF example
		"e8f32e723decf4051aefac8e2c93c9c5b214313817cdb01a1494b917c8436b35", // BIP-32, vector 1
		"ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80", // Hardhat and Anvil
		"59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d",
		"4f3edf983ac636a65a842ce7c78d9aa706d3b113bce9c46f30d7d21715b23b1d": // Ganache
		return true
	}
	return bytes.Count(key[:31], []byte{0}) == 31
}

// developmentPhrases are the defaults of Hardhat, Truffle and Ganache.
var developmentPhrases = [...]string{
	"test test test test test test test test test test test junk",
	"candy maple cake sugar pudding cream honey rich smooth crumble sweet treat",
	"myth like bonus scare over problem client lizard pioneer submit female collect",
}

// publishedPhrase knows those, and the BIP-39 vectors that repeat one byte.
func publishedPhrase(words []word, entropy []byte) bool {
	if bytes.Count(entropy, entropy[:1]) == len(entropy) {
		return slices.Contains([]byte{0x00, 0x7f, 0x80, 0xff}, entropy[0])
	}
	return slices.ContainsFunc(developmentPhrases[:], func(rest string) bool {
		for _, w := range words {
			var ok bool
			if rest, ok = strings.CutPrefix(rest, w.String()); !ok {
				return false
			}
			rest = strings.TrimPrefix(rest, " ")
		}
		return rest == ""
	})
}
