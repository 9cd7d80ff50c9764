// Package analysis turns a table of trials into every number that a report shows.
package analysis

import (
	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// Options are the choices that a table leaves open.
type Options struct {
	// A lot of LotSize items is accepted when at most Accept are flagged.
	LotSize, Accept int
	// Difference is the gap in detection rate for which the cases needed are given.
	Difference float64
	// Seed drives the bootstrap.
	Seed uint64
}

// An Analysis is all that can be said of one table.
type Analysis struct {
	Options Options
	Table   *trial.Table
	// Attacks, Benign and Clusters count the table's cases.
	Attacks, Benign, Clusters int
	// Metric is what tools and points are ranked by: Youden's index, or the
	// one rate that is defined if only one class was judged.
	Metric     Metric
	Categories []Category // by name; none if the table names none
	Tools      []*Tool    // best first
	Pairs      []Pair     // each pair of tools once, A before B by name
	// Alpha is 0.05 after Bonferroni's correction over Pairs, and CategoryAlpha
	// the same over all their tests by category.
	Alpha, CategoryAlpha float64
	Fleiss               stats.Value
	// BestPair is the union with the highest Metric, or nil, and Thirds
	// is what each other tool would add to it.
	BestPair   *Union
	Thirds     []Union
	Ablations  []Ablation
	Power      Power
	Hypotheses []Hypothesis
	// Limits are plain sentences on what this table cannot show.
	Limits []string
	// Warnings are those of the Limits that more cases, tools or thresholds would lift.
	Warnings []string
	// Guards is nil unless the table is of guards.
	Guards *Scorecard
}

// A Category is one group of cases.
type Category struct {
	Name            string
	Attacks, Benign int
	// Detectable is the smallest gap in detection rate that it could show.
	Detectable stats.Value
	TooSmall   bool
}

// A Tool is one guard, scanner or detector.
type Tool struct {
	Name    string
	UsesLLM bool
	Points  []*Point // by name
	Best    *Point   // by Analysis.Metric; the first by name of any that tie
	// ROC runs from (0,0) to (1,1), thinned for drawing. AUC is exact, and comes
	// from scores if FromScores, else from the operating points.
	ROC        []XY
	AUC        stats.Value
	FromScores bool
	// Clustered and Plain are bootstrap intervals of Analysis.Metric at Best.
	Clustered, Plain stats.Estimate
}

// An XY is one point of a curve.
type XY struct{ X, Y float64 }

// A Point is a tool at one operating point.
type Point struct {
	Tool, Name string
	All        Profile
	Categories []Profile // in the order of Analysis.Categories
	// Outcomes holds the majority vote on each of Table.Cases, or "" if the tool never met it.
	Outcomes []trial.Outcome
	// Repeated counts the cases run more than once, and Split those whose runs disagreed.
	Repeated, Split int
	// Tied counts the votes that split evenly, and Masked the cases that got
	// a verdict although some of their runs gave none.
	Tied, Masked  int
	UsesLLM       bool
	MedianSeconds stats.Value
	Sampling      Sampling

	verdicts []verdict // Outcomes, packed
	rows     []trial.Row
}

// A Profile is a confusion matrix and its rates. Errors, Unsupported and
// Missing cases are in no rate.
type Profile struct {
	TP, FP, TN, FN               int
	Errors, Unsupported, Missing int
	TPR, FPR, Youden             stats.Estimate
}

// Sampling is a point's operating characteristic.
type Sampling struct {
	// Curve is Pa(p) for p from 0 to 1, or empty if a rate is undefined.
	Curve []XY
	// AOQL is the peak of p·Pa(p), reached at Worst.
	AOQL, Worst stats.Value
	// CleanAccepted is Pa(0), Escape is 1 − TPR, and Area is that under 1 − Pa.
	CleanAccepted, Escape, Area stats.Value
}

// A Pair compares two tools, each at its best point.
type Pair struct {
	A, B *Point
	// Shared counts the cases that both judged. All but Fisher's tests and the union use only those.
	Shared int
	// Fisher and McNemar test detection among attacks, and FalseAlarms is McNemar's test among benign cases.
	Fisher, McNemar, FalseAlarms Test
	Categories                   []Test // Fisher's, in the order of Analysis.Categories
	Kappa                        stats.Value
	YoudenDifference             stats.Estimate // A less B
	// Jaccard is the overlap of their detections; OnlyA and OnlyB count the rest.
	Jaccard      stats.Value
	OnlyA, OnlyB int
	Union        Union

	gap stats.YoudenGap
}

// A Test is the result of one significance test.
type Test struct {
	// Statistic is Fisher's odds ratio, which may be +Inf, or the smaller of McNemar's discordant counts.
	Statistic, P stats.Value
	Significant  bool // after Bonferroni's correction
}

// A Union flags whatever any of its members flags.
type Union struct {
	Members []*Point
	Profile Profile
	// AddedTP and AddedFP are its gain and cost over its best member or, for a
	// third tool, over the best pair.
	AddedTP, AddedFP int
}

// An Ablation is the ranking after one choice is changed.
type Ablation struct {
	Name string
	// Applicable is false if the table gives it nothing to change.
	Applicable bool
	Metric     string
	Ranking    []Ranked
	Moved      bool
	Note       string // one or two plain sentences
}

// Ranked is a tool's place in an Ablation. Tied tools share a Rank.
type Ranked struct {
	Tool  string
	Rank  int
	Score stats.Estimate
}

// Power says what the corpus can show, at 80% power and a two-sided 5% level.
type Power struct {
	// Detection and FalseAlarms are the smallest gaps in TPR and FPR that it can detect.
	Detection, FalseAlarms stats.Value
	Needed                 []Needed // includes Options.Difference
}

// Needed is how many attack cases it takes to detect a gap in detection rate.
type Needed struct {
	Difference float64
	Cases      int
}

// Status is what the evidence says of a hypothesis.
type Status string

// The statuses.
const (
	Supported Status = "supported"
	Refuted   Status = "refuted"
	Undecided Status = "undecided"
)

// A Hypothesis is one claim, with the rule that judges it and the evidence, as plain text.
type Hypothesis struct {
	Claim, Criterion string
	Status           Status
	Evidence         []string
}
