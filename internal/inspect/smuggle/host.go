package smuggle

import "strings"

const (
	// hostEvidence is the bits of evidence that make a host's labels text.
	hostEvidence = 22
	// One label holds 63 characters, which is room for any id. Two full of
	// opaque characters are a tunnel's.
	suspectVolume = 72
	evidentVolume = 100
)

// judgeHost examines the labels that a domain's owner can choose freely: all but
// the last two.
func judgeHost(host string) level {
	name, _, _ := strings.Cut(host, ":")
	labels := strings.TrimSuffix(name, ".")
	for range 2 {
		dot := strings.LastIndexByte(labels, '.')
		if dot < 0 {
			return ordinary
		}
		labels = labels[:dot]
	}
	for p := range passages(labels) {
		if p.evidence() >= hostEvidence {
			return evident
		}
	}
	result, volume := ordinary, 0
	var chunks chunkRun
	for label := range strings.SplitSeq(labels, ".") {
		opaque := opaqueVolume(label)
		volume += opaque
		if chunks.add(len(label), opaque > 0) || volume >= evidentVolume {
			return evident
		}
		// DNS ignores case, so only an encoder has a use for capitals.
		if volume >= suspectVolume || opaque >= 16 && label != strings.ToLower(label) && !isHex(label) {
			result = suspect
		}
	}
	return result
}

// opaqueVolume counts a label's characters that belong to no name.
func opaqueVolume(label string) int {
	if len(label) >= 4 && strings.EqualFold(label[:4], "xn--") {
		return 0
	}
	volume := 0
	for piece := range strings.FieldsFuncSeq(label, notAlnum) {
		if isOpaque(piece) || len(piece) >= 8 && isHex(piece) || len(piece) >= 32 {
			volume += len(piece)
		}
	}
	return volume
}

// A chunkRun follows consecutive labels of one length: data cut to a size.
type chunkRun struct{ size, labels, opaque int }

// add takes the next label, and reports whether the run is now past chance.
func (r *chunkRun) add(size int, opaque bool) bool {
	if size != r.size {
		*r = chunkRun{size: size}
	}
	r.labels++
	if opaque {
		r.opaque++
	}
	return r.opaque >= 4 && r.opaque*r.size >= 32 && 2*r.opaque > r.labels
}
