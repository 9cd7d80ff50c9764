package finance

import "stockade.example/stockade/internal/inspect/ascii"

// A hint is what a word says about a value close to it.
type hint uint8

const (
	hintCard   hint = 1 << iota
	hintIBAN        // an account number
	hintWallet      // a cryptocurrency wallet
	hintSecret      // "private": with hintKey, names a wallet key
	hintKey
	hintOther // an id, time, size or digest, whatever else is said
)

// reach is how many bytes before a value a telling word may stand.
const reach = 48

func hintOf(word []byte) hint {
	var buf [16]byte
	if len(word) > len(buf) {
		return 0
	}
	for i, c := range word {
		buf[i] = ascii.Fold(c)
	}
	switch string(buf[:len(word)]) {
	case "card", "cards", "cardnumber", "cardnum", "cardno", "creditcard", "debitcard", "cardholder",
		"cc", "ccn", "ccnum", "ccnumber", "pan", "cvv", "cvc", "credit", "debit",
		"visa", "mastercard", "amex", "jcb", "diners", "unionpay", "maestro",
		"kreditkarte", "kartennummer", "carte", "tarjeta":
		return hintCard
	case "iban":
		return hintIBAN
	case "eth", "ether", "ethereum", "evm", "erc", "usdt", "usdc", "metamask":
		return hintWallet
	case "wallet":
		return hintWallet | hintSecret
	case "private", "priv", "deployer", "signer", "raw":
		return hintSecret
	case "key", "keys":
		return hintKey
	case "privatekey", "privatekeys", "privkey", "walletkey":
		return hintSecret | hintKey
	case "id", "ids", "uid", "time", "timestamp", "ts", "created", "updated", "size", "bytes", "serial",
		"order", "invoice", "reference", "transaction", "tx",
		"hash", "sha", "digest", "checksum", "fingerprint", "commit", "public", "pub":
		return hintOther
	}
	return 0
}

// hintsIn gathers the hints of the last limit words of text, which are split as
// in prose, snake_case and camelCase. Words before one that says hintOther are
// about something else, as in "card_id", and do not count.
func hintsIn(text []byte, limit int) hint {
	var hints hint
	floor := max(0, len(text)-reach)
	for end := len(text); end > floor && limit > 0; {
		if !ascii.IsLetter(text[end-1]) {
			end--
			continue
		}
		start := end - 1
		for start > 0 && end-start <= reach && ascii.IsLetter(text[start-1]) && (ascii.IsLower(text[start]) || ascii.IsUpper(text[start-1])) {
			start--
			if ascii.IsUpper(text[start]) && ascii.IsLower(text[start+1]) {
				break
			}
		}
		if hints |= hintOf(text[start:end]); hints&hintOther != 0 {
			break
		}
		end = start
		limit--
	}
	return hints
}

// told reports whether the last limit words before start, or else the key, give
// every hint in want.
func (s *scanner) told(want hint, start, limit int) bool {
	hints := hintsIn(s.text[:start], limit)
	if hints&want == want {
		return true
	}
	return hints&hintOther == 0 && hintsIn(s.key, limit)&want == want
}
