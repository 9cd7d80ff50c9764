package shell

// work is counted in statements and words, and in the bytes that they expand to.
type work struct{ steps, bytes int }

// What a message may spend however short it is, and what each byte of a command adds.
const (
	freeSteps    = 4096
	freeBytes    = 256 << 10
	stepsPerByte = 2
	bytesPerByte = 12
)

// An Allowance is the work that the commands of one message may take between
// them. Each command adds its share when it is read, and leaves what it does
// not use. The zero value is ready for a message.
type Allowance struct {
	// Recall, if set, says what earlier calls left in a file.
	Recall func(path string) Taint

	balance work // the commands' shares, less what they spent
}

// grant adds the share of a command of the given size, and returns what it may spend.
func (a *Allowance) grant(size int) work {
	a.balance.steps += stepsPerByte * size
	a.balance.bytes += bytesPerByte * size
	return work{min(freeSteps+a.balance.steps, maxSteps), freeBytes + a.balance.bytes}
}

// charge takes off what a command spent. Work that was refused was not done.
func (a *Allowance) charge(granted, left work) {
	a.balance.steps -= granted.steps - max(left.steps, 0)
	a.balance.bytes -= granted.bytes - max(left.bytes, 0)
}
