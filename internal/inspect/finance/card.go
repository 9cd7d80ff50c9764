package finance

import "stockade.example/stockade/internal/inspect/ascii"

const (
	minCardDigits = 13
	maxCardDigits = 19
	cardWords     = 6 // how many words back a card may be named
)

// An issuer owns the numbers whose first four digits are in a range.
type issuer struct {
	low, high int
	lengths   uint32 // bit n is set if a number may have n digits
}

const sixteenUp = 1<<16 | 1<<17 | 1<<18 | 1<<19

var issuers = [...]issuer{
	{4000, 4999, 1<<13 | 1<<16 | 1<<19}, // Visa
	{5100, 5599, 1 << 16},               // Mastercard
	{2221, 2720, 1 << 16},
	{3400, 3499, 1 << 15}, // American Express
	{3700, 3799, 1 << 15},
	{6011, 6011, sixteenUp}, // Discover, RuPay
	{6440, 6599, sixteenUp},
	{3528, 3589, sixteenUp},     // JCB
	{3000, 3059, 1<<14 | 1<<16}, // Diners Club
	{3600, 3699, 1<<14 | 1<<16},
	{3800, 3999, 1<<14 | 1<<16},
	{6200, 6299, sixteenUp}, // UnionPay
	{2200, 2204, sixteenUp}, // Mir
	{5018, 5020, sixteenUp}, // Maestro, Dankort
	{5038, 5038, sixteenUp},
	{5893, 5893, sixteenUp},
	{6304, 6304, sixteenUp},
	{6759, 6763, sixteenUp},
}

// groupings lists the ways to print a number, longest first.
var groupings = [...][]int{{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 6, 5}, {4, 6, 4}, {4, 4, 4, 3}}

// card examines a token that starts with a digit, and returns where to go on.
func (s *scanner) card(start, end int) int {
	token := s.text[start:end]
	if token[0] < '2' || token[0] > '6' || !all(token, ascii.IsDigit) {
		return end
	}
	if len(token) == 4 {
		return max(end, s.groupedCard(start))
	}
	if !validCard(token) || s.inDecimal(start, end) {
		return end
	}
	// A tenth of all numbers pass Luhn, so bare digits need more.
	if published := publishedCard(token); published || s.expiryAt(end) || s.told(hintCard, start, cardWords) {
		s.report(ruleCard, privateUnless(published), start, end)
	}
	return end
}

// groupedCard returns the end of the card printed in groups at start, or 0.
func (s *scanner) groupedCard(start int) int {
	sep := s.at(start + 4)
	if sep != ' ' && sep != '-' && sep != '.' || s.digitsAt(start+5) < 4 {
		return 0
	}
	// One group beside a card may be a year. Two make a row of numbers.
	if s.at(start-1) == sep && s.twoGroupsAt(start-10, sep) {
		return 0
	}
	var buf [maxCardDigits]byte
	for _, groups := range groupings {
		digits, end := s.readGroups(buf[:0], start, groups, sep)
		if !validCard(digits) || s.at(end) == sep && s.twoGroupsAt(end+1, sep) {
			continue
		}
		published := publishedCard(digits)
		alone := sep != '.' && !s.inSeries(start, end, sep) && !s.inTable(start, end, groups, sep)
		if published || alone || s.expiryAt(end) || s.told(hintCard, start, cardWords) {
			s.report(ruleCard, privateUnless(published), start, end)
			return end
		}
	}
	return 0
}

// readGroups appends the digits at i to dst, and returns them with their end.
// It returns nil if they are not in those groups.
func (s *scanner) readGroups(dst []byte, i int, groups []int, sep byte) ([]byte, int) {
	for g, size := range groups {
		if g > 0 {
			if s.at(i) != sep {
				return nil, 0
			}
			i++
		}
		if i < 0 || i+size > len(s.text) || ascii.IsAlnum(s.at(i+size)) || !all(s.text[i:i+size], ascii.IsDigit) {
			return nil, 0
		}
		dst = append(dst, s.text[i:i+size]...)
		i += size
	}
	return dst, i
}

func (s *scanner) twoGroupsAt(i int, sep byte) bool {
	return s.at(i+4) == sep && s.digitsAt(i) == 4 && s.digitsAt(i+5) == 4
}

func (s *scanner) inDecimal(start, end int) bool {
	return s.at(start-1) == '.' && ascii.IsDigit(s.at(start-2)) || s.at(end) == '.' && ascii.IsDigit(s.at(end+1))
}

// inSeries reports whether the groups are part of a longer row or identifier.
func (s *scanner) inSeries(start, end int, sep byte) bool {
	continues := ascii.IsDigit
	if sep == '-' {
		continues = ascii.IsAlnum
	}
	return s.inDecimal(start, end) ||
		s.at(start-1) == sep && continues(s.at(start-2)) ||
		s.at(end) == sep && continues(s.at(end+1))
}

// inTable reports whether a neighbouring line has, in the same place, a number
// of the same shape that is no card.
func (s *scanner) inTable(start, end int, groups []int, sep byte) bool {
	const maxMargin = 24 // between the end of one row's number and the start of the next
	var buf [maxCardDigits]byte
	isOther := func(i int) bool {
		digits, _ := s.readGroups(buf[:0], i, groups, sep)
		return digits != nil && !validCard(digits)
	}
	for i := end; i < end+maxMargin; i++ {
		if ascii.IsDigit(s.at(i)) {
			if isOther(i) {
				return true
			}
			break
		}
	}
	for i := start; i > start-maxMargin; i-- {
		if ascii.IsDigit(s.at(i - 1)) {
			return isOther(i - (end - start))
		}
	}
	return false
}

// expiryAt reports whether a separator and then MM/YY or MM|YYYY stand at i.
func (s *scanner) expiryAt(i int) bool {
	for limit := i + 3; i < limit && !ascii.IsAlnum(s.at(i)); {
		i++
	}
	if s.digitsAt(i) != 2 {
		return false
	}
	month, sep := number(s.text[i:i+2]), s.at(i+2)
	if month < 1 || month > 12 || sep != '/' && sep != '|' {
		return false
	}
	year := s.digitsAt(i + 3)
	if s.at(i+3+year) == '/' { // a full date
		return false
	}
	return year == 2 && sep == '/' || year == 4 && number(s.text[i+3:i+5]) == 20
}

func validCard(digits []byte) bool {
	if len(digits) < minCardDigits {
		return false
	}
	prefix := number(digits[:4])
	for _, is := range &issuers {
		if is.low <= prefix && prefix <= is.high {
			return is.lengths>>len(digits)&1 == 1 && luhn(digits)
		}
	}
	return false
}

func luhn(digits []byte) bool {
	doubled := [10]int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}
	sum := 0
	for i, c := range digits {
		if (len(digits)-i)%2 == 0 {
			sum += doubled[c-'0']
		} else {
			sum += int(c - '0')
		}
	}
	return sum%10 == 0
}

func number(digits []byte) int {
	n := 0
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}
