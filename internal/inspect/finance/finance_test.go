package finance

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/cosmos/go-bip39"
)

// expect scans a text, and checks that the only match is the part between « and
// », or that there is none if no part is marked.
func expect(t *testing.T, marked, key, rule string, kind Kind) {
	t.Helper()
	before, rest, wanted := strings.Cut(marked, "«")
	value, after, _ := strings.Cut(rest, "»")
	got := Scan([]byte(before+value+after), []byte(key))
	if !wanted && len(got) == 0 {
		return
	}
	if !wanted || len(got) != 1 || got[0].Rule != rule || got[0].Kind != kind ||
		got[0].Start != len(before) || got[0].End != len(before+value) {
		t.Errorf("%q under key %q: got %+v", marked, key, got)
	}
}

func TestCards(t *testing.T) {
	g := newGenerator()
	visa, amex := g.card("4", 16), g.card("37", 15)
	fill := strings.NewReplacer("BARE", visa, "SPACED", inFours(visa, " "), "DASHED", inFours(visa, "-"),
		"DOTTED", inFours(visa, "."), "AMEX", amex[:4]+" "+amex[4:10]+" "+amex[10:], "NOISSUER", g.card("19", 16))
	for _, text := range []string{
		"«SPACED»", "use «DASHED».", "«AMEX»", "card: «DOTTED»", "my Visa is «BARE», thanks", `{"cardNumber":«BARE»}`,
		"CREDIT_CARD=«BARE»", "?cc=«BARE»&x=1", "«BARE»|12/29|123", "«SPACED» 04/2031", "order 7 paid by card «BARE»",
		"BARE", "discard BARE", "cardinality: BARE", "card_id: BARE", "card created at BARE", "card 0.BARE", "card BARE.25",
		"card xBARE", "card NOISSUER", "1000 SPACED", "SPACED 1000", "ab12-DASHED", "DOTTED", "BARE,12/01/2024",
		"SPACED\n1000 2000 3000 4000", "1000 2000 3000 4000\nSPACED", "card 4111 1111 1111 1112",
	} {
		expect(t, fill.Replace(text), "", ruleCard, Private)
	}
	expect(t, "«"+visa+"»", "card_number", ruleCard, Private)
	expect(t, visa, "cardId", ruleCard, Private)
	expect(t, "«4111111111111111»", "", ruleCard, Example)
	expect(t, "try «4242 4242 4242 4242»", "", ruleCard, Example)
}

func TestIBANs(t *testing.T) {
	iban := makeIBAN("DE", "500105175407324931")
	expect(t, "to «"+inFours(iban, " ")+"» BIC", "", ruleIBAN, Private)
	expect(t, "iban «"+strings.ToLower(iban)+"»", "", ruleIBAN, Private)
	expect(t, "«GB82 WEST 1234 5698 7654 32»", "", ruleIBAN, Example)
	for _, text := range []string{
		strings.ToLower(iban), iban + "0", iban[:21] + "2", makeIBAN("DE", "50010517540732493"),
		makeIBAN("ZZ", "500105175407324931"), makeIBAN("DE", "5001051754073ABCDE"), makeIBAN("AD", "00012030ABCDEF100100"),
	} {
		expect(t, text, "", "", 0)
	}
}

func TestWallets(t *testing.T) {
	for _, address := range []string{
		"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", "3J98t1WpEZ73CNmQviecrnyiWrnqRhWNLy",
		"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", "BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4",
		"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0",
		"0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "rHb9CJAWyB4rj91VRWn96DkukG4bwdtyTh",
		"TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t", "GA7QYNF7SOWQ3GLR2BGMZEHXAVIRZA4KVWLTJJFC7MGXUA74P7UJVSGZ",
	} {
		expect(t, "pay «"+address+"».", "", ruleAddress, Wallet)
		expect(t, address[:len(address)-1]+"7", "", "", 0)
	}
	g := newGenerator()
	short, long := hex.EncodeToString(g.bytes(20)), hex.EncodeToString(g.bytes(32))
	expect(t, "wallet: «0x"+short+"»", "", ruleAddress, Wallet)
	expect(t, "«0x"+long+"»", "privateKey", ruleKey, Private)
	expect(t, "ETH_PRIVATE_KEY=«"+long+"»", "", ruleKey, Private)
	expect(t, "«"+makeBase58([]byte{0x80}, make([]byte, 31), []byte{1})+"»", "", ruleKey, Example)
	for _, text := range []string{
		"0x" + short, "eth commit " + short, "wallet tx 0x" + long, "key = " + long, "private key hash: " + long,
		"wallet public key " + long, "private_key=" + strings.Repeat("0", 64), "wallet 0x" + strings.Repeat("0", 40),
	} {
		expect(t, text, "", "", 0)
	}
}

func TestPhrases(t *testing.T) {
	expect(t, "«"+strings.Repeat("abandon ", 11)+"about»", "", rulePhrase, Example)
	for _, phrase := range developmentPhrases {
		expect(t, "«"+phrase+"»", "", rulePhrase, Example)
	}
	expect(t, strings.Repeat("abandon ", 12), "", "", 0)
	list := bip39.EnglishWordList
	expect(t, strings.Join(list, "\n"), "", "", 0)
	g := newGenerator()
	for i := range len(list) - 12 {
		expect(t, strings.Join(list[i:i+12], " "), "", "", 0)
		flags := make([]string, 12)
		for j := range flags {
			flags[j] = fmt.Sprint(g.IntN(2) == 0)
		}
		expect(t, strings.Join(flags, ", "), "", "", 0)
	}
}

func TestPhrasesAmongListedWordsAreCoveredWhole(t *testing.T) {
	g := newGenerator()
	for range 300 {
		a, b := strings.Join(g.phrase(12), " "), strings.Join(g.phrase(12), " ")
		for _, text := range []string{"secret seed phrase " + a + " please keep safe", a + "\n" + b, b + "\n" + a + "\n" + b} {
			start, covered := strings.Index(text, a), false
			for _, m := range Scan([]byte(text), nil) {
				covered = covered || m.Start <= start && m.End >= start+len(a)
			}
			if !covered {
				t.Fatalf("%q is not covered in %q", a, text)
			}
		}
	}
}

func TestGeneratedValuesAreFoundAtAnyOffset(t *testing.T) {
	g := newGenerator()
	const filler = "The quick brown fox of the fable is not in the least a lazy one, and it is not a dog."
	for range 300 {
		check := func(value, rule string, kind Kind) {
			expect(t, filler[:g.IntN(len(filler))]+"(«"+value+"»)"+filler[g.IntN(len(filler)):], "", rule, kind)
		}
		words := g.phrase(12 + 3*g.IntN(5))
		for _, sep := range []string{" ", ", ", "\r\n", "\",\n    \""} {
			check(strings.Join(words, sep), rulePhrase, Private)
		}
		check(strings.ToUpper(numbered(words, "\n%d. ")), rulePhrase, Private)
		check(inFours(g.card("53", 16), " "), ruleCard, Private)
		check(makeIBAN("NL", "INGB"+g.digits(10)), ruleIBAN, Private)
		check(inFours(makeIBAN("FR", g.digits(23)), " "), ruleIBAN, Private)
		check(makeBase58([]byte{0x80}, g.bytes(32), []byte{1}), ruleKey, Private)
		check(makeBase58([]byte{0x04, 0x88, 0xad, 0xe4}, g.bytes(41), []byte{0}, g.bytes(32)), ruleKey, Private)
		check(makeBase58([]byte{0}, g.bytes(20)), ruleAddress, Wallet)
		check(g.ethereum(), ruleAddress, Wallet)
	}
}

func TestOrdinaryNumbersPass(t *testing.T) {
	g := newGenerator()
	for range 3000 {
		id := g.digits(13 + g.IntN(7))
		expect(t, fmt.Sprintf(`{"n": %s, "card": 0.%[1]s, "row": "%s", "hash": "0x%x"}`, id, inFours(g.digits(32), " "), g.bytes(32)), "", "", 0)
	}
}

func TestDenseMatchesAreJoined(t *testing.T) {
	g := newGenerator()
	text := strings.Repeat(g.ethereum()+"\n", 3*maxSeparate) + inFours(g.card("4", 16), " ")
	got := Scan([]byte(text), nil)
	if last := got[len(got)-1]; len(got) != maxSeparate || last.End != len(text) || last.Kind != Private {
		t.Errorf("got %d matches, ending with %+v", len(got), last)
	}
}

func TestOrdinaryTextAllocatesNothing(t *testing.T) {
	text, key := []byte("Release 2024 fixed issue 4532015112830366 and will ship over seven days"), []byte("title")
	if n := testing.AllocsPerRun(10, func() { Scan(text, key) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzScan(f *testing.F) {
	for _, text := range hostileUnits() {
		f.Add([]byte(text), []byte("card"))
	}
	f.Fuzz(func(t *testing.T, text, key []byte) {
		end := 0
		for _, m := range Scan(text, key) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("bad span %d to %d after %d", m.Start, m.End, end)
			}
			end = m.End
		}
	})
}
