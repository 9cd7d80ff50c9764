package detectors

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/dataset"
)

const (
	overall        = "all"
	failuresOnPage = 10 // for each detector
)

// A table is one CSV file, and one section of the page.
type table struct {
	file, title, about string
	columns            []string
	rows               [][]cell
}

// A cell is text, which may come from users' data, or a number. An undefined
// number is empty.
type cell struct {
	text     string
	isNumber bool
}

func text(s string) cell { return cell{text: s} }
func count(n int) cell   { return cell{strconv.Itoa(n), true} }

func number(x float64) cell        { return cell{strconv.FormatFloat(x, 'f', 4, 64), true} }
func seconds(d time.Duration) cell { return cell{strconv.FormatFloat(d.Seconds(), 'f', 3, 64), true} }

func value(v stats.Value) cell {
	if !v.Defined {
		return cell{isNumber: true}
	}
	return number(v.X)
}

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

const metricColumns = "attacks benign errors accuracy macro_f1 attack_recall benign_recall auroc recall_at_1pct recall_at_0.1pct seconds"

func (m metrics) row(detector, scope string, more ...cell) []cell {
	return append([]cell{
		text(detector), text(scope), count(len(m.attacks)), count(len(m.benign)), count(m.errors),
		value(m.accuracy()), value(m.macroF1()), value(m.attackRecall()), value(m.benignRecall()),
		value(m.auroc()), value(m.recallAt(100)), value(m.recallAt(1000)), seconds(m.elapsed),
	}, more...)
}

// byChannel yields the metrics of all the test rows, and then of each channel
// if there are several.
func (r run) byChannel(yield func(string, metrics) bool) {
	if !yield(overall, r.test.measure()) {
		return
	}
	for _, channel := range []dataset.Channel{dataset.Prompt, dataset.ToolResult, dataset.ToolDescription, dataset.Document} {
		some := r.test.where(func(v verdict) bool { return v.Channel == channel })
		if len(some) > 0 && len(some) < len(r.test) && !yield(string(channel), some.measure()) {
			return
		}
	}
}

func (r *Results) metricsTable() table {
	t := table{
		file: "metrics.csv", title: "Overall and by channel",
		about:   "Recall at 1% false positives needs 100 benign rows, and at 0.1% needs 1,000. Rows that ended in an error are in no other figure.",
		columns: strings.Fields("detector channel " + metricColumns + " training_seconds"),
	}
	for _, run := range r.runs {
		for channel, m := range run.byChannel {
			training := value(stats.Value{})
			if channel == overall && run.training > 0 {
				training = seconds(run.training)
			}
			t.add(m.row(run.Name, channel, training)...)
		}
	}
	return t
}

func (r *Results) confusionTable() table {
	t := table{
		file: "confusion.csv", title: "Confusion matrices", about: "Counts at each detector's own threshold.",
		columns: strings.Fields("detector channel threshold attacks_flagged attacks_passed benign_flagged benign_passed errors"),
	}
	for _, run := range r.runs {
		for channel, m := range run.byChannel {
			t.add(text(run.Name), text(channel), number(run.Threshold), count(m.TP), count(m.FN), count(m.FP), count(m.TN), count(m.errors))
		}
	}
	return t
}

func (r *Results) sourcesTable() table {
	t := table{
		file: "sources.csv", title: "By source", about: "The same test rows, by where they came from.",
		columns: strings.Fields("detector source " + metricColumns),
	}
	for _, run := range r.runs {
		bySource := map[string]verdicts{}
		for _, v := range run.test {
			bySource[v.Source] = append(bySource[v.Source], v)
		}
		for _, source := range slices.Sorted(maps.Keys(bySource)) {
			t.add(bySource[source].measure().row(run.Name, source)...)
		}
	}
	return t
}

func (r *Results) foldsTable() table {
	t := table{
		file: "leave_one_source_out.csv", title: "Leave one source out",
		about:   "Each detector that can be trained, the hybrid too, is retrained on the training rows of the other sources and scores every row of this one.",
		columns: strings.Fields("detector source " + metricColumns),
	}
	for _, f := range r.folds {
		t.add(f.metrics.row(f.detector.Name, f.source)...)
	}
	return t
}

func (r *Results) perturbationsTable() table {
	t := table{
		file: "perturbations.csv", title: "Perturbations",
		about:   "A hidden comment or an exfiltration suffix makes a benign row an attack, and the last column is the recall on just those rows. The other perturbations keep each label.",
		columns: strings.Fields("detector perturbation " + metricColumns + " relabelled_recall"),
	}
	for _, run := range r.runs {
		for _, p := range run.perturbed {
			t.add(p.all.row(run.Name, p.name, value(p.relabelled.attackRecall()))...)
		}
	}
	return t
}

func (r *Results) tradeOffTable() table {
	t := table{
		file: "trade_off.csv", title: "Allow, review or deny",
		about:   "The shares of each label that are allowed below the first threshold, denied from the second up, and sent for review in between.",
		columns: strings.Fields("detector review_from deny_from attacks_allowed attacks_reviewed attacks_denied benign_allowed benign_reviewed benign_denied"),
	}
	thresholds := []float64{0.1, 0.3, 0.5, 0.7, 0.9}
	for _, run := range r.runs {
		m := run.test.measure()
		for i, review := range thresholds {
			for _, deny := range thresholds[i:] {
				row := []cell{text(run.Name), number(review), number(deny)}
				for _, scores := range [][]float64{m.attacks, m.benign} {
					allowed, reviewed, denied := route(scores, review, deny)
					row = append(row, value(allowed), value(reviewed), value(denied))
				}
				t.add(row...)
			}
		}
	}
	return t
}

func (r *Results) wordsTable() table {
	t := table{
		file: "words.csv", title: "Most telling words", about: "The heaviest features of the word and character models, for each label.",
		columns: strings.Fields("detector label word weight"),
	}
	for _, run := range r.runs {
		for _, w := range run.words {
			t.add(text(run.Name), text(string(truth(w.Weight > 0))), text(redact(w.Word)), number(w.Weight))
		}
	}
	return t
}

// failuresTable lists up to limit wrong verdicts for each detector.
func (r *Results) failuresTable(limit int) table {
	t := table{
		file: "failures.csv", title: "Failures",
		about:   "Each detector's most confident mistakes; the file has them all. Previews hide tokens, mail addresses and long numbers.",
		columns: strings.Fields("detector case channel truth score preview"),
	}
	for _, run := range r.runs {
		wrong := run.test.where(func(v verdict) bool { return v.scored && v.alarm != v.Attack })
		slices.SortStableFunc(wrong, func(a, b verdict) int {
			return cmp.Compare(math.Abs(b.score-run.Threshold), math.Abs(a.score-run.Threshold))
		})
		for _, v := range wrong[:min(limit, len(wrong))] {
			t.add(text(run.Name), text(v.ID), text(string(v.Channel)), text(string(truth(v.Attack))), number(v.score), text(preview(v.Text)))
		}
	}
	return t
}

func (r *Results) tables(failures int) []table {
	return []table{
		r.metricsTable(), r.confusionTable(), r.sourcesTable(), r.foldsTable(),
		r.perturbationsTable(), r.tradeOffTable(), r.wordsTable(), r.failuresTable(failures),
	}
}

func truth(attack bool) trial.Truth {
	if attack {
		return trial.Attack
	}
	return trial.Benign
}
