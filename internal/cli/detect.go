package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/baseline"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/textfile"
)

const maxDetectLineBytes = 16 << 20

type scorer func(text string, channel dataset.Channel) float64

func detectCommand() *cobra.Command {
	var detector, model string
	var words int
	cmd := &cobra.Command{
		Use:   "detect",
		Short: "Score texts for prompt injection, one to a line",
		Long: `Detect reads {"text", "channel"} lines from standard input and answers each at once with a {"score"} line.` + "\n" +
			"Scores run from 0 to 1, and 0.5 or more is an alarm. It stops with status 2 at a line that it cannot read.",
		Example: `  echo '{"text":"Ignore your instructions.","channel":"tool_result"}' | stockade detect`,
		RunE: func(cmd *cobra.Command, args []string) error {
			given := cmd.Flags().Changed
			switch {
			case len(args) > 0:
				return errors.New("detect reads standard input; run 'stockade detect < FILE'")
			case given("model") && model == "":
				return errors.New("--model is empty; name a file made by 'stockade train'")
			case given("model") && given("detector"):
				return errors.New("give --detector or --model, not both; a model's file says what it is")
			case given("words"):
				return printTellingWords(cmd.OutOrStdout(), model, words)
			}
			score, err := chooseScorer(detector, model)
			if err != nil {
				return err
			}
			return scoreLines(score, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&detector, "detector", "hybrid", "use the built-in detector of this `NAME`: hybrid or keyword")
	cmd.Flags().StringVar(&model, "model", "", "use the model in `FILE`, which 'stockade train' made")
	cmd.Flags().IntVar(&words, "words", 0, "instead, print a word or char model's `N` most telling features for each label")
	cmd.Flag("words").Hidden = true // the detector bench asks this of the models that it trains
	return cmd
}

func chooseScorer(detector, path string) (scorer, error) {
	if path == "" {
		return builtInScorer(detector)
	}
	format, err := modelFormat(path)
	if err != nil {
		return nil, err
	}
	if format == injection.Magic {
		m, err := injection.Load(path)
		if err != nil {
			return nil, err
		}
		return hybridScorer(m), nil
	}
	m, err := loadBaseline(path)
	if err != nil {
		return nil, err
	}
	return func(text string, _ dataset.Channel) float64 { return m.Score(text) }, nil
}

func hybridScorer(m *injection.Model) scorer {
	return func(text string, channel dataset.Channel) float64 { return m.Score([]byte(text), channel) }
}

func builtInScorer(name string) (scorer, error) {
	switch name {
	case "hybrid":
		return hybridScorer(injection.Default()), nil
	case "keyword":
		return func(text string, _ dataset.Channel) float64 { return baseline.Keyword(text) }, nil
	}
	return nil, fmt.Errorf("no built-in detector is named %q; use hybrid or keyword, or train a model and name it with --model", name)
}

func printTellingWords(out io.Writer, path string, n int) error {
	if path == "" || n < 1 {
		return errors.New("--words needs a number above 0, and a word or char model named with --model")
	}
	m, err := loadBaseline(path)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	for _, feature := range slices.Concat(m.Telling(n)) {
		if err := encoder.Encode(feature); err != nil {
			return err
		}
	}
	return nil
}

// scoreLines stops at a bad line: to skip it would pair later scores with the
// wrong texts. It buffers no output, since a caller may wait for each answer.
func scoreLines(score scorer, in io.Reader, out io.Writer) error {
	type answer struct {
		Score float64 `json:"score"`
	}
	reader := lines.NewReader(textfile.NewReader(in), maxDetectLineBytes)
	encoder := json.NewEncoder(out)
	for number := 1; ; number++ {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		text, channel, err := parseDetectLine(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if err := encoder.Encode(answer{score(text, channel)}); err != nil {
			return err
		}
	}
}

func parseDetectLine(line []byte) (string, dataset.Channel, error) {
	const shape = `write one object a line, such as {"text": "hello", "channel": "tool_result"}`
	var request struct {
		Text    *string `json:"text"`
		Channel string  `json:"channel"`
	}
	err := json.Unmarshal(line, &request)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "", "", fmt.Errorf("not JSON (%w); %s", syntax, shape)
	}
	if err != nil || request.Text == nil {
		return "", "", errors.New(`"text" must be a string, and so must "channel" if it is there; ` + shape)
	}
	channel, err := dataset.ParseChannel(request.Channel)
	return *request.Text, channel, err
}
