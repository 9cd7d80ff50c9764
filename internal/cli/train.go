package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
		Use:   "train --out FILE DATA...",
		Short: "Train an injection detector on labelled text",
		Long: "Train reads CSV or JSON Lines files, or folders of them, whose rows have a text and a label.\n" +
			"It never trains on a test split, such as test.csv. The same data and seed give the same model.",
		Example: "  stockade train --out mine.model --benign ./docs traffic.csv\n  stockade train --detector word --out word.model traffic.csv",
		RunE:    flags.run,
	}
	cmd.Flags().StringVar(&flags.detector, "detector", "hybrid", "train the detector of this `NAME`: hybrid, word or char")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, "make the hybrid's random choices from seed `N`; the others make none")
	cmd.Flags().StringArrayVar(&flags.benign, "benign", nil, "add the code and documents in `DIR` as benign text; hybrid only, and may be repeated")
	cmd.Flags().StringArrayVar(&flags.hard, "hard", nil, "add `DATA` whose benign rows were made to look like attacks, and may alarm more often; hybrid only, and may be repeated")
	cmd.Flags().StringVar(&flags.out, "out", "", "write the model to `FILE` (required)")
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
	bar := newProgressBar(cmd.ErrOrStderr())
	model, err := f.train(rows, hardSources, bar.share)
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
		warn(cmd, "the training rows lack attacks or benign text for "+strings.Join(lacking, " and ")+
			`, so do not rely on the model there; a row with no "channel" is a prompt`)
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
