package finance

import "stockade.example/stockade/internal/inspect/ascii"

const maxIBAN = 34

// A layout is what a country's account numbers are made of.
type layout int

const (
	mixed       layout = iota
	numeric            // digits alone
	bankLetters        // starts with four letters
	bankDigits         // starts with at least two digits
)

// ibanFormat returns the length and layout of a country's IBANs, or 0.
func ibanFormat(country []byte) (int, layout) {
	switch string(country) {
	case "NO":
		return 15, numeric
	case "BE":
		return 16, numeric
	case "DK", "FI", "FO", "GL", "SD":
		return 18, numeric
	case "NL":
		return 18, bankLetters
	case "FK":
		return 18, mixed
	case "SI":
		return 19, numeric
	case "MK":
		return 19, bankDigits
	case "AT", "BA", "EE", "LT", "MN", "XK":
		return 20, numeric
	case "KZ", "LU":
		return 20, bankDigits
	case "HR":
		return 21, numeric
	case "CH", "LI":
		return 21, bankDigits
	case "LV":
		return 21, bankLetters
	case "CR", "DE", "ME", "RS", "VA":
		return 22, numeric
	case "BG", "BH", "GB", "IE":
		return 22, bankLetters
	case "GE":
		return 22, mixed
	case "AE", "IL", "SO", "TL":
		return 23, numeric
	case "GI", "IQ":
		return 23, bankLetters
	case "OM":
		return 23, bankDigits
	case "CZ", "ES", "SE", "SK", "TN":
		return 24, numeric
	case "AD", "SA":
		return 24, bankDigits
	case "PK", "RO", "VG":
		return 24, bankLetters
	case "MD":
		return 24, mixed
	case "LY", "PT", "ST":
		return 25, numeric
	case "IS":
		return 26, numeric
	case "TR":
		return 26, bankDigits
	case "BI", "DJ", "MR":
		return 27, numeric
	case "FR", "GR", "MC":
		return 27, bankDigits
	case "IT", "SM":
		return 27, mixed
	case "HU", "PL":
		return 28, numeric
	case "AL", "CY", "LB":
		return 28, bankDigits
	case "AZ", "HN", "NI", "SV":
		return 28, bankLetters
	case "BY", "DO", "GT":
		return 28, mixed
	case "EG":
		return 29, numeric
	case "BR", "UA":
		return 29, bankDigits
	case "PS", "QA":
		return 29, bankLetters
	case "JO", "KW", "MU", "YE":
		return 30, bankLetters
	case "MT", "SC":
		return 31, bankLetters
	case "LC":
		return 32, bankLetters
	case "RU":
		return 33, bankDigits
	}
	return 0, mixed
}

func (l layout) fits(account []byte) bool {
	switch l {
	case numeric:
		return all(account, ascii.IsDigit)
	case bankLetters:
		return all(account[:4], ascii.IsLetter)
	case bankDigits:
		return all(account[:2], ascii.IsDigit)
	}
	return true
}

// iban returns the end of the IBAN at start, or 0. Two letters and a digit are
// known to stand there.
func (s *scanner) iban(start int) int {
	var buf [maxIBAN]byte
	buf[0], buf[1] = s.text[start]&^0x20, s.text[start+1]&^0x20
	length, format := ibanFormat(buf[:2])
	if length == 0 || !ascii.IsDigit(s.at(start+3)) {
		return 0
	}
	end, folded := start, false
	for n := range length {
		if c := s.at(end); n >= 4 && (c == ' ' || c == '-') {
			end++
		}
		c := s.at(end)
		if ascii.IsLower(c) {
			c, folded = c&^0x20, true
		} else if !ascii.IsAlnum(c) {
			return 0
		}
		buf[n] = c
		end++
	}
	iban := buf[:length]
	if ascii.IsAlnum(s.at(end)) || !format.fits(iban[4:]) || mod97(mod97(0, iban[4:]), iban[:4]) != 1 {
		return 0
	}
	// One string in 97 passes, and hexadecimal ids may start with "de" or "be".
	if (folded || format != numeric && all(iban, ascii.IsHex)) && !s.told(hintIBAN, start, cardWords) {
		return 0
	}
	s.report(ruleIBAN, privateUnless(publishedIBAN(iban)), start, end)
	return end
}

// mod97 extends a remainder by chars, where A is 10 and Z is 35 (ISO 7064).
func mod97(rest uint64, chars []byte) uint64 {
	for _, c := range chars {
		if ascii.IsDigit(c) {
			rest = rest*10 + uint64(c-'0')
		} else {
			rest = rest*100 + uint64(c-'A'+10)
		}
		if rest >= 1<<56 {
			rest %= 97
		}
	}
	return rest % 97
}
