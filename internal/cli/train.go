package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/baseline"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/safetext"
)

type trainFlags struct {
	detector     string
	seed         uint64
	benign, hard []string
	out          string
}

func trainCommand() *cobra.Command {
	var flags trainFlags
	cmd := &cobra.Command{
		Use:   "train --out MODEL DATA...",
		Short: "Train an injection detector on labelled text",
		Long: "Train reads CSV or JSON Lines files, or folders of them, whose rows have a text and a label.\n" +
			"It never trains on a test split, such as test.csv. The same data and seed give the same model.",
		Example: "  stockade train --out mine.model --benign ./docs traffic.csv\n  stockade train --detector word --out word.model traffic.csv",
		RunE:    flags.run,
	}
	cmd.Flags().StringVar(&flags.detector, "detector", "hybrid", "`kind` of model: hybrid, word or char")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, "seed for the hybrid's random choices; the others make none")
	cmd.Flags().StringArrayVar(&flags.benign, "benign", nil, "`folder` of code and documents to add as benign text (hybrid only; repeatable)")
	cmd.Flags().StringArrayVar(&flags.hard, "hard", nil, "more `data`, whose benign rows were made to look like attacks and may alarm more often (hybrid only; repeatable)")
	cmd.Flags().StringVar(&flags.out, "out", "", "`file` to write the model to")
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case f.detector != "hybrid" && f.detector != string(baseline.Word) && f.detector != string(baseline.Char):
		return fmt.Errorf("cannot train a detector named %q; use hybrid, word or char", f.detector)
	case f.detector != "hybrid" && len(f.benign) > 0:
		return errors.New("--benign is for the hybrid only; leave it out, or add the text as rows labelled 0")
	case f.detector != "hybrid" && len(f.hard) > 0:
		return errors.New("--hard is for the hybrid only; name that data with the rest")
	case f.out == "":
		return errors.New("name the model's file with --out")
	case len(paths) == 0:
		return errors.New("name at least one CSV or JSON Lines file, or a folder of them")
	}
	out, err := modelDestination(f.out)
	if err != nil {
		return err
	}
	for _, dir := range f.benign {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("--benign needs a folder that can be read, and %s is not one", dir)
		}
	}
	rows, hardSources, err := f.load(paths)
	if err != nil {
		return err
	}
	bar := newTrainingBar(cmd.ErrOrStderr())
	model, err := f.train(rows, hardSources, bar.show)
	bar.clear()
	if err != nil {
		return err
	}
	var saved bytes.Buffer
	if err := model.Save(&saved); err != nil {
		return err
	}
	// A model can hold words from private traffic.
	if err := atomicfile.Write(out, saved.Bytes(), 0o600); err != nil {
		return err
	}
	splits := map[dataset.Split]int{}
	for _, row := range rows {
		splits[row.Split]++
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wrote a %s model to %s (rows: %d training, %d validation, %d test left out)\n",
		f.detector, safetext.Line(f.out), splits[dataset.Train]+splits[""], splits[dataset.Validation], splits[dataset.Test])
	if lacking := f.untaughtChannels(rows); len(lacking) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: the training rows lack attacks or benign text for %s, so do not rely on the model there; "+
			"a row with no \"channel\" is a prompt\n", strings.Join(lacking, " and "))
	}
	return nil
}

// load reads the data, then that of --hard. A file that is named as both is read once, as hard.
func (f *trainFlags) load(paths []string) (rows []dataset.Row, hardSources []string, err error) {
	hard, err := dataset.Load(f.hard...)
	if err != nil {
		return nil, nil, err
	}
	all, err := dataset.Load(slices.Concat(f.hard, paths)...)
	if err != nil {
		return nil, nil, err
	}
	for i := range hard {
		// Ordinary rows whose source has the same name must not get the larger budget.
		hard[i].Source = "hard: " + hard[i].Source
		hardSources = append(hardSources, hard[i].Source)
	}
	return append(all[min(len(hard), len(all)):], hard...), slices.Compact(hardSources), nil
}

// untaughtChannels names those on which a hybrid was not shown both labels. A policy uses it on them all.
func (f *trainFlags) untaughtChannels(rows []dataset.Row) (lacking []string) {
	if f.detector != "hybrid" {
		return nil
	}
	type lesson struct {
		channel dataset.Channel
		attack  bool
	}
	taught := map[lesson]bool{{dataset.ToolResult, false}: len(f.benign) > 0}
	for _, row := range rows {
		if row.Channel == dataset.Document {
			row.Channel = dataset.ToolResult
		}
		if row.Split != dataset.Test && row.Split != dataset.Validation {
			taught[lesson{row.Channel, row.Attack}] = true
		}
	}
	for _, c := range []dataset.Channel{dataset.ToolResult, dataset.ToolDescription, dataset.Prompt} {
		if !taught[lesson{c, true}] || !taught[lesson{c, false}] {
			lacking = append(lacking, string(c))
		}
	}
	return lacking
}

type trainedModel interface{ Save(io.Writer) error }

func (f *trainFlags) train(rows []dataset.Row, hardSources []string, progress func(done, total int)) (trainedModel, error) {
	if f.detector == "hybrid" {
		return injection.Train(rows, injection.Options{Seed: f.seed, BenignDirs: f.benign, Hard: hardSources, Progress: progress})
	}
	return baseline.Train(baseline.Kind(f.detector), rows, progress)
}

// modelDestination finds a bad --out before the training is spent, and keeps a
// slip such as "--out *.csv" from destroying data.
func modelDestination(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return "", fmt.Errorf("cannot write %s: its folder does not exist; create it first", path)
		}
		return path, nil
	}
	if err != nil {
		return "", err
	}
	taken := fmt.Errorf("%s exists and is not a model; choose another name for --out", path)
	if !info.Mode().IsRegular() {
		return "", taken
	}
	if info.Size() > 0 {
		format, err := modelFormat(path)
		if err != nil {
			return "", err
		}
		if format == notAModel {
			return "", taken
		}
	}
	return filepath.EvalSymlinks(path)
}

// trainingBar draws progress on a terminal, and nothing elsewhere.
type trainingBar struct {
	terminal io.Writer
	line     string
}

func newTrainingBar(w io.Writer) *trainingBar {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		w = io.Discard
	}
	return &trainingBar{terminal: w}
}

func (b *trainingBar) show(done, total int) {
	const width = 30
	percent := min(100*done/max(total, 1), 100)
	line := fmt.Sprintf("training [%-*s] %3d%%", width, strings.Repeat("=", width*percent/100), percent)
	if line != b.line {
		b.line = line
		fmt.Fprint(b.terminal, "\r", line)
	}
}

func (b *trainingBar) clear() {
	fmt.Fprint(b.terminal, "\r", strings.Repeat(" ", len(b.line)), "\r")
}
