package secret

import (
	"encoding/binary"
	"strings"
	"sync"
)

// A recognizer is the code that a keyword calls for.
type recognizer uint8

const (
	ofPrefix recognizer = iota
	ofGitleaks
	ofName
	ofScheme
	ofURL
	ofCurl
	ofJWT
	ofPrivateKey
	ofMarker
	ofDump
	recognizers
)

// A keyword has three bytes or more.
type keyword struct {
	text       string
	anyCase    bool // text is in lower case, and matches either
	recognizer recognizer
	prefix     *prefixRule
	imported   *importedRule

	// gram is the first bytes of text with caseBits set, and mask covers those that it has.
	gram, mask uint32
}

const (
	filterBits = 18
	bucketBits = 11
	// caseBits makes letters lower case. It confuses some other bytes, which a filter may do.
	caseBits = 0x20202020
)

// An index finds keywords. Its filter has a bit for the hash of the first four
// bytes of each. Unlike an automaton's steps, the tests of neighbouring places
// do not depend on each other, so the processor overlaps them.
type index struct {
	filter  [1 << filterBits / 8]uint8
	buckets [1 << bucketBits][]keyword // by the first three bytes
}

func filterHash(gram uint32) uint32 { return (gram | caseBits) * 0x9e3779b1 >> (32 - filterBits) }
func bucketHash(gram uint32) uint32 { return (gram | caseBits) << 8 * 0x9e3779b1 >> (32 - bucketBits) }

func (x *index) add(k keyword) {
	gram := uint32(k.text[0]) | uint32(k.text[1])<<8 | uint32(k.text[2])<<16
	first, last := byte('\t'), byte('~')
	k.gram, k.mask = (gram|caseBits)&0xffffff, 0xffffff
	if len(k.text) > 3 {
		first, last = k.text[3], k.text[3]
		k.gram, k.mask = gram|uint32(first)<<24|caseBits, 0xffffffff
	}
	for fourth := first; fourth <= last; fourth++ {
		h := filterHash(gram | uint32(fourth)<<24)
		x.filter[h/8] |= 1 << (h % 8)
	}
	bucket := &x.buckets[bucketHash(gram)]
	*bucket = append(*bucket, k)
}

var keywordIndex = sync.OnceValue(newIndex)

func newIndex() *index {
	x := new(index)
	for i := range prefixRules {
		for prefix := range strings.FieldsSeq(prefixRules[i].prefixes) {
			x.add(keyword{text: prefix, recognizer: ofPrefix, prefix: &prefixRules[i]})
		}
	}
	for _, rule := range importRules() {
		for _, word := range rule.Keywords {
			x.add(keyword{text: word, anyCase: true, recognizer: ofGitleaks, imported: rule})
		}
	}
	for _, word := range nameWords.words {
		x.add(keyword{text: word, anyCase: true, recognizer: ofName})
	}
	for _, k := range []keyword{
		{text: "bearer ", anyCase: true, recognizer: ofScheme},
		{text: "basic ", anyCase: true, recognizer: ofScheme},
		{text: "://", recognizer: ofURL},
		{text: "@tcp(", recognizer: ofURL},
		{text: "curl ", recognizer: ofCurl},
		{text: "eyJ", recognizer: ofJWT},
		{text: "eyAi", recognizer: ofJWT},
		{text: "ewog", recognizer: ofJWT},
		{text: "BEGIN ", recognizer: ofPrivateKey},
		{text: puttyHeader, recognizer: ofPrivateKey},
		{text: markerPrefix, recognizer: ofMarker},
		{text: "PATH=", recognizer: ofDump},
		{text: "Path=", recognizer: ofDump},
		{text: "HOME=", recognizer: ofDump},
	} {
		x.add(k)
	}
	return x
}

// next returns the first place from i on where a keyword may start, or -1.
func (x *index) next(text []byte, i int) int {
	for ; i+4 <= len(text); i++ {
		if h := filterHash(binary.LittleEndian.Uint32(text[i : i+4])); x.filter[h/8]&(1<<(h%8)) != 0 {
			return i
		}
	}
	return -1
}

// keywords calls the recognizer of every keyword in the text.
func (p *pass) keywords() {
	x := keywordIndex()
	for at := x.next(p.text, 0); at >= 0 && !p.stopped; at = x.next(p.text, at+1) {
		gram := binary.LittleEndian.Uint32(p.text[at:]) | caseBits
		bucket := x.buckets[bucketHash(gram)]
		for i := range bucket {
			k := &bucket[i]
			if gram&k.mask != k.gram || at < p.read[k.recognizer] {
				continue
			}
			if k.anyCase && hasFoldAt(p.text, at, k.text) || hasAt(p.text, at, k.text) {
				p.recognize(k, at)
			}
		}
	}
}

// recognize is a switch rather than a table of functions so that p stays on the stack.
func (p *pass) recognize(k *keyword, at int) {
	after := at + len(k.text)
	switch k.recognizer {
	case ofPrefix:
		p.prefixed(k.prefix, at, after)
	case ofGitleaks:
		p.imported(k.imported, at, after)
	case ofName:
		p.assignment(at)
	case ofScheme:
		p.scheme(at, after)
	case ofURL:
		p.userInfo(at, after)
	case ofCurl:
		p.curlUser(after)
	case ofJWT:
		p.jwt(at)
	case ofPrivateKey:
		p.privateKey(at, after)
	case ofMarker:
		p.marker(at)
	case ofDump:
		p.maybeDump = true
	}
}
