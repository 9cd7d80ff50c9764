// Package ascii classifies single bytes, for inspectors that cannot afford to decode runes.
package ascii

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsLower reports whether c is a to z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsLetter reports whether c is a letter of either case.
func IsLetter(c byte) bool { return IsLower(Fold(c)) }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsHex reports whether c is a hexadecimal digit of either case.
func IsHex(c byte) bool { return IsDigit(c) || Fold(c)-'a' < 6 }

// Fold puts a letter in lower case and leaves a digit as it is. It may change any other byte.
func Fold(c byte) byte { return c | 0x20 }
