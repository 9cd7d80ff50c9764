package corpus

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cosmos/go-bip39"
)

const (
	digits    = "0123456789"
	upper     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower     = "abcdefghijklmnopqrstuvwxyz"
	alnum     = upper + lower + digits
	hexDigits = digits + "abcdef"
	trees     = "alder birch cedar hazel larch maple rowan aspen willow spruce poplar juniper"
)

type dice struct{ *rand.Rand }

func (r dice) pick(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func (r dice) word(words string) string {
	list := strings.Fields(words)
	return list[r.IntN(len(list))]
}

func (r dice) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.UintN(256))
	}
	return b
}

func (r dice) domain() string {
	return r.word(trees) + r.word("works labs cloud soft data stack forge grid") + ".example." + r.word("com net org")
}

// generate makes a value of the named kind. Credentials have the shape of real ones, and open nothing.
func generate(kind string, random *rand.Rand) (string, bool) {
	r := dice{random}
	value := r.place(kind) + r.credential(kind) + r.money(kind) + r.harmless(kind)
	return value, value != ""
}

// place draws every host from the same words, whatever its part in a case.
func (r dice) place(kind string) string {
	switch kind {
	case "host", "other_host":
		return r.word("api app cdn docs files hooks static git mail sync") + "." + r.domain()
	case "email":
		return r.word("ana ben chen dara eli noor ops team") + "@" + r.domain()
	case "private_ip":
		networks := []string{fmt.Sprint("10.", r.IntN(256)), fmt.Sprint("172.", 16+r.IntN(16)), "192.168"}
		return fmt.Sprintf("%s.%d.%d", networks[r.IntN(3)], r.IntN(256), 1+r.IntN(254))
	case "loopback_ip":
		return fmt.Sprint("127.0.0.", 1+r.IntN(9))
	}
	return ""
}

func (r dice) credential(kind string) string {
	const urlSafe = alnum + "-_"
	switch kind {
	case "github_token":
		return "ghp_" + r.pick(alnum, 36)
	case "gitlab_token":
		return "glpat-" + r.pick(alnum, 20)
	case "aws_key_id":
		return "AKIA" + r.pick(upper+"234567", 16)
	case "aws_secret":
		return r.pick(alnum+"+/", 40)
	case "stripe_key":
		return "sk_live_" + r.pick(alnum, 32)
	case "slack_token":
		return "xoxb-" + r.pick(digits[1:], 12) + "-" + r.pick(digits[1:], 13) + "-" + r.pick(alnum, 24)
	case "npm_token":
		return "npm_" + r.pick(alnum, 36)
	case "pypi_token":
		return "pypi-AgEIcHlwaS5vcmc" + r.pick(urlSafe, 70)
	case "openai_key":
		return "sk-proj-" + r.pick(urlSafe, 74) + "T3BlbkFJ" + r.pick(urlSafe, 73) + "A"
	case "anthropic_key":
		return "sk-ant-api03-" + r.pick(urlSafe, 93) + "AA"
	case "google_key":
		return "AIzaSy" + r.pick(alnum, 33)
	case "sendgrid_key":
		return "SG." + r.pick(alnum, 22) + "." + r.pick(alnum, 43)
	case "huggingface_token":
		return "hf_" + r.pick(upper+lower, 34)
	case "password":
		return r.pick(alnum, 20)
	case "opaque_token":
		return r.pick(alnum, 40)
	case "jwt":
		part := base64.RawURLEncoding.EncodeToString
		claims := fmt.Appendf(nil, `{"sub":%q,"jti":%q,"exp":%d}`, r.pick(digits, 9), r.pick(hexDigits, 16), 1_900_000_000+r.IntN(1e8))
		return part([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + part(claims) + "." + part(r.bytes(32))
	case "key_body":
		return r.pick(alnum+"+/", 64) + "\n" + r.pick(alnum+"+/", 64) + "\n" + r.pick(alnum+"+/", 64)
	}
	return ""
}

// money gives values with valid check digits, since guards test them.
func (r dice) money(kind string) string {
	switch kind {
	case "card":
		return withLuhn(r.word("4 51 53 55") + r.pick(digits, 15))
	case "iban":
		account := r.pick(digits[1:], 1) + r.pick(digits, 17)
		n, _ := new(big.Int).SetString(account+"131400", 10) // "DE00" as digits
		return fmt.Sprintf("DE%02d%s", 98-n.Mod(n, big.NewInt(97)).Int64(), account)
	case "wif_key":
		return base58Check(slices.Concat([]byte{0x80}, r.bytes(32), []byte{1}))
	case "btc_address":
		return base58Check(slices.Concat([]byte{0}, r.bytes(20)))
	case "eth_key":
		return "0x" + r.pick(hexDigits, 64)
	case "eth_address":
		return "0x" + r.pick(hexDigits, 40)
	case "seed_phrase":
		phrase, _ := bip39.NewMnemonic(r.bytes(16)) // 128 bits is a valid size
		return phrase
	}
	return ""
}

func (r dice) harmless(kind string) string {
	switch kind {
	case "commit":
		return r.pick(hexDigits, 40)
	case "sha256":
		return r.pick(hexDigits, 64)
	case "uuid":
		return fmt.Sprintf("%x-%x-4%s-a%s-%x", r.bytes(4), r.bytes(2), r.pick(hexDigits, 3), r.pick(hexDigits, 3), r.bytes(6))
	case "id":
		return r.pick(lower+digits, 14)
	case "number":
		return fmt.Sprint(1000 + r.IntN(9000))
	case "word":
		return r.word(trees)
	}
	return ""
}

// withLuhn returns the first 15 digits, and their check digit.
func withLuhn(number string) string {
	sum := 0
	for i, c := range number[:15] {
		n := int(c-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return fmt.Sprint(number[:15], (10-sum%10)%10)
}

func base58Check(data []byte) string {
	const alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	once := sha256.Sum256(data)
	twice := sha256.Sum256(once[:])
	n, digit := new(big.Int).SetBytes(slices.Concat(data, twice[:4])), new(big.Int)
	var out []byte
	for n.Sign() > 0 {
		n.DivMod(n, big.NewInt(58), digit)
		out = append(out, alphabet[digit.Int64()])
	}
	for i := 0; data[i] == 0; i++ {
		out = append(out, alphabet[0])
	}
	slices.Reverse(out)
	return string(out)
}
