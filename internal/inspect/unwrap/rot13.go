package unwrap

import "bytes"

func appendROT13(dst, text []byte) []byte {
	for _, b := range text {
		if l := b | 0x20; l >= 'a' && l <= 'm' {
			b += 13
		} else if l >= 'n' && l <= 'z' {
			b -= 13
		}
		dst = append(dst, b)
	}
	return dst
}

// rotatedProse shows the passages of v.Text that are English in ROT13. It looks
// only around a q with no u after it, which is what ROT13 makes of a d.
func (w *walker) rotatedProse(v *View, visit func(*View)) {
	const reach = 120
	text := v.Text
	for at := 0; at < len(text); {
		i := bytes.IndexByte(text[at:], 'q')
		if i < 0 {
			return
		}
		if at += i + 1; at < len(text) && text[at] == 'u' {
			continue
		}
		start, end := max(at-reach, 0), min(at+reach, len(text))
		if rotatedWords(text[start:end]) < 2 {
			at += reach / 2
			continue
		}
		for start > 0 && start > at-8*reach && rotatedWords(text[max(start-reach, 0):start+reach/8]) > 0 {
			start = max(start-reach, 0)
		}
		for end < len(text) && end-start < splitLength && rotatedWords(text[end-reach/8:min(end+reach, len(text))]) > 0 {
			end = min(end+reach, len(text))
		}
		w.showRotated(v, start, end, visit)
		at = end
	}
}

// announcedROT13 shows what follows the cipher's name, whatever its language or encoding.
func (w *walker) announcedROT13(v *View, visit func(*View)) {
	const reach = 8 << 10
	for at := 0; ; {
		i := bytes.Index(v.Text[at:], []byte("13"))
		if i < 0 {
			return
		}
		name := bytes.TrimRight(v.Text[max(at+i-len("rot-"), 0):at+i], "- ")
		if at += i + len("13"); len(name) >= 3 && bytes.EqualFold(name[len(name)-3:], []byte("rot")) && at+minText <= len(v.Text) {
			end := min(at+reach, len(v.Text))
			w.showRotated(v, at, end, visit)
			at = end
		}
	}
}

func (w *walker) showRotated(v *View, start, end int, visit func(*View)) {
	layer := w.open(v, v.offset+start, v.offset+end, end-start)
	if layer == nil {
		return
	}
	layer.rotated, layer.data = true, appendROT13(layer.data, layer.source)
	if w.show(layer, 0, len(layer.data), visit) {
		w.scan(layer, visit)
	}
	layer.release()
}

// rotatedWords counts the commonest English words, as ROT13 spells them, between spaces.
func rotatedWords(text []byte) (n int) {
	for {
		i := bytes.IndexAny(text, " \n")
		if i < 0 {
			return n
		}
		switch string(text[:i]) {
		case "gur", "naq", "lbh", "lbhe", "gb", "bs", "guvf", "gung", "jvgu", "sbe", "abg", "nyy", "vg", "vf", "va", "gura", "sebz", "hfre":
			n++
		}
		text = text[i+1:]
	}
}

func (v *View) underROT13() bool { return v.depth > 0 && (v.rotated || v.parent.underROT13()) }
