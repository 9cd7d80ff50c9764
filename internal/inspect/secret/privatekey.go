package secret

import "bytes"

const (
	privateKeyRule = "secret.private-key"
	puttyHeader    = "Private-Lines: "
	shortestLine   = 16 // of a key's body
)

var (
	labelChars = newCharset(upperList + digitList + " ")
	dashes     = newCharset("-")
	// lineGlue may come between the lines of a key in source code, a diff or a quotation.
	lineGlue     = newCharset(" \t\r\n\"'`,;.>#*|:-\\")
	armorHeaders = newWordList("proc-type:", "dek-info:", "version:", "comment:")
)

// privateKey reads a PEM, OpenSSH, PGP or PuTTY private key, as far as it goes.
func (p *pass) privateKey(at, after int) {
	start, i := at, after
	if p.text[at] == 'B' {
		i = labelChars.skip(p.text, after, 40)
		if !bytes.Contains(p.text[after:i], []byte("PRIVATE KEY")) {
			return
		}
		start = dashes.back(p.text, at, 5)
	}
	end, size, closed := p.keyBody(i)
	if size < shortestLine || !closed && size < 24 {
		return
	}
	kind := Private
	if bytes.Contains(p.text[i:end], []byte("EXAMPLE")) {
		kind = Example
	}
	p.add(newMatch(privateKeyRule, kind, byForm, start, end))
	p.read[ofPrivateKey] = end
}

// keyBody reads lines of base64 from i. It returns their end, which includes
// the END line if closed, and how many bytes of base64 it saw in full lines.
func (p *pass) keyBody(i int) (end, size int, closed bool) {
	const longestGap = 300
	text := p.text
	short := false // a short line was seen, which can only be the last
	for end = i; i < len(text) && i-end < longestGap; {
		switch b := text[i]; {
		case b == '\\' && letters[byteAt(text, i+1)]:
			i += 2
		case lineGlue[b] || b >= 0x80 || b == '+' && !base64Pad[byteAt(text, i+1)]:
			i++
		case hasAt(text, i, "END ") && !alnum[text[i-1]]:
			return dashes.skip(text, labelChars.skip(text, i, 44), 5), size, true
		case size == 0 && armorHeaders.at(text, i) > 0:
			for stop := min(i+100, len(text)); i < stop && text[i] != '\n' && text[i] != '\\'; {
				i++
			}
		default:
			next := base64Pad.skip(text, i, unlimited)
			line := text[i:min(next, i+judged)]
			switch {
			case len(line) >= shortestLine && !wordy(line) && !filler(line):
				end, size, short = next, size+next-i, false
			case len(line) > 0 && len(line) < 8 && digits.all(line), len(line) == 1 && quotes[byteAt(text, next)]:
				// A line number, or the prefix of a string.
			case len(line) > 0 && size > 0 && (!short || line[0] == '='):
				if short = true; byteAt(text, next) != ' ' && byteAt(text, next) != '-' {
					end = next
				}
			default:
				return end, size, false
			}
			i = next
		}
	}
	return end, size, false
}
