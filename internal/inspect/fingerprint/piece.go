package fingerprint

// A Piece is a part of a value that is too short to prove anything alone.
type Piece struct {
	Value ValueID `json:"value"`
	From  uint8   `json:"from"`
	To    uint8   `json:"to"`
}

// AddPiece notes that a piece has gone out.
func (x *Index) AddPiece(p Piece) {
	if k := x.byID[p.Value]; k != nil {
		for i := int(p.From); i < min(int(p.To), len(k.Weights)); i++ {
			k.sent[i/64] |= 1 << (i % 64)
		}
	}
}

// HasPiece reports whether all of a piece, which Find returned, has gone out before.
func (x *Index) HasPiece(p Piece) bool {
	k := x.byID[p.Value]
	for i := int(p.From); i < int(p.To); i++ {
		if !k.wasSent(i) {
			return false
		}
	}
	return true
}

func (k *known) wasSent(i int) bool { return k.sent[i/64]&(1<<(i%64)) != 0 }

// Completes reports whether a piece, with those that have gone out on either side of it, gives its value away.
func (x *Index) Completes(p Piece) (Source, bool) {
	k := x.byID[p.Value]
	from, to := int(p.From), int(p.To)
	for from > 0 && k.wasSent(from-1) {
		from--
	}
	for to < len(k.Weights) && k.wasSent(to) {
		to++
	}
	return k.source, k.givenAway(from, to, surePieces)
}

// The weights at which a copy is no accident. Pieces have more chances to meet by one.
const (
	sureRun    = 30
	surePieces = 42
)

func (k *known) givenAway(from, to, sure int) bool {
	weight := total(k.Weights[from:to])
	return weight >= sure || weight >= leastPhrase && to-from >= shortest && 5*(to-from) >= 3*len(k.Weights)
}
