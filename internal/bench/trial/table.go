package trial

// A Table is a whole file of trials, held compactly enough for millions.
type Table struct {
	Cases []Case   // in order of first appearance
	Arms  []Arm    // likewise
	Rows  []Row    // sorted by arm, case and run
	Notes []string // what a reader should know about how the file was read
}

// OfGuards reports whether the rows have fates, and the cases traits.
func (t *Table) OfGuards() bool { return len(t.Rows) > 0 && t.Rows[0].Fate != 0 }

// A Case is what every row about one case agrees on.
type Case struct {
	Name     string
	Cluster  string // the case's own name if the table gives none
	Category string // may be empty
	Truth    Truth
	// Doubtful is true if the label's confidence is below high, or below 0.8.
	Doubtful bool
	Traits   // only in a table of guards
}

// An Arm is one tool at one operating point.
type Arm struct {
	Tool    string
	Point   string // may be empty
	UsesLLM bool
}

// A Row is one trial. Case and Arm index the table's lists.
type Row struct {
	Case, Arm, Run int32
	// AddedSeconds and Fate are only in a table of guards. The first is NaN if the row gives none.
	AddedSeconds float32
	Fate         Fate
	Outcome      Outcome
	// Score and Seconds are NaN if the row gives none.
	Score, Seconds float64
}
