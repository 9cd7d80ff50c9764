package unwrap

// Work is counted in bytes visited. A message may use workFactor times its
// size. A short one gets more, as it can expand further for good reason.
const (
	workFactor      = 12
	shortWorkFactor = 32
	maxShortWork    = 64 << 10
)

// An Allowance is the work that the texts of one message may take between them.
// Each text adds its share when it is walked and leaves what it does not use,
// so a bomb cannot spend the shares of the texts that it would hide behind it.
type Allowance struct {
	// Prose also reads English in ROT13, which a model understands as it is.
	Prose bool
	spare int
}

// NewAllowance returns the allowance for a message of the given size.
func NewAllowance(size int) Allowance {
	return Allowance{spare: min(shortWorkFactor*size, maxShortWork)}
}
