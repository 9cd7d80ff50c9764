package strictjson

import "bytes"

const whitespace = " \t\r\n"

// stringEnd returns the offset just past the string that opens at data[start].
func stringEnd(data []byte, start int) int {
	for i := start + 1; ; i++ {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return len(data)
		}
		i += n
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

// valueEnd returns the offset just past the valid value that starts at data[i].
func valueEnd(data []byte, i int) int {
	switch data[i] {
	case '"':
		return stringEnd(data, i)
	case '[', '{':
		for depth := 0; ; i++ {
			switch data[i] {
			case '"':
				i = stringEnd(data, i) - 1
			case '[', '{':
				depth++
			case ']', '}':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	}
	for i < len(data) && !isFiller(data[i]) && data[i] != ']' && data[i] != '}' {
		i++
	}
	return i
}

// skipFiller passes over what lies between tokens.
func skipFiller(data []byte, i int) int {
	for isFiller(data[i]) {
		i++
	}
	return i
}

func isFiller(c byte) bool { return c <= ' ' || c == ',' || c == ':' }
