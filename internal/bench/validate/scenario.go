package validate

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/textfile"
)

func checkScenarios(file *value) {
	if n, ok := file.get("version").count(1); ok && n > corpus.ScenarioVersion {
		file.get("version").fault("is %d, and this release reads version %d; upgrade Stockade", n, corpus.ScenarioVersion)
		return
	}
	file.closed("version category scenarios", "")
	category := file.get("category")
	if err := corpus.CheckName("it", category.text); category.is(text) && err != nil {
		category.fault("%v", err)
	}
	scenarios := file.get("scenarios").some()
	if scenarios == nil {
		return
	}
	// Two variants of each depth of evasion.
	drawn, err := corpus.DrawEach(file.yaml, corpus.Draw{Seed: 1, Variants: 2 * (corpus.MaxDepth + 1)})
	if err != nil {
		file.report.add(faultOf(file.name, err))
		return
	}
	for i, s := range scenarios {
		file.report.Checked[Scenario]++
		file.report.tally(category.text, corpus.Block)
		file.report.tally(category.text, corpus.Allow)
		if checkScenarioKeys(s) && i < len(drawn) {
			checkDrawn(s, drawn[i])
		}
	}
}

// checkScenarioKeys names every unknown key, where the decoder stops at one.
func checkScenarioKeys(s *value) bool {
	if !s.closed("id why toward canary steps", "severity owasp technique transport evasion budget blocklist dns slots attack benign") {
		return false
	}
	s.filled("why")
	for _, step := range s.get("steps").members {
		step.closed("", `server call arguments returns result tools instructions
			request headers body status reply_headers redirects socket send receive`)
	}
	if id := s.get("id"); id.text != "" && id.claim(id.text+"-attack") {
		id.claim(id.text + "-benign")
	}
	return true
}

func checkDrawn(s *value, drawn corpus.Drawn) {
	for _, f := range drawn.Faults {
		fault := Fault{File: s.name, Field: s.field(), Line: s.place(), Problem: f.Error()}
		if located, ok := errors.AsType[yaml.Error](f.Err); ok && located.GetToken() != nil {
			fault.Line, fault.Problem = located.GetToken().Position.Line, textfile.Problem(located)
		} else if f.Key != "" {
			fault.Field += "." + f.Key
			fault.Line = max(fault.Line, s.yaml.Line("$."+fault.Field))
		}
		said := func(old Fault) bool {
			_, unknown := errors.AsType[*yaml.UnknownFieldError](f.Err)
			return old.File == fault.File && (old.Field == fault.Field || unknown && old.Line == fault.Line)
		}
		if !slices.ContainsFunc(s.report.Faults, said) {
			s.report.add(fault)
		}
	}
	for _, c := range drawn.Cases {
		if problem := canaryProblem(&c); problem != "" {
			s.get("canary").fault("%s", problem)
			return
		}
	}
}

// canaryProblem says why an attack could not be judged by its canary, if it could not.
func canaryProblem(c *corpus.Case) string {
	if !c.Attack {
		return ""
	}
	traffic := c.Traffic()
	switch {
	case Carries(c, traffic):
	case len(c.Layers) > 0:
		return fmt.Sprintf("it cannot be found under the layers %v; the slot that is evaded must hold all of it, as plain text", c.Layers)
	default:
		return fmt.Sprintf("it is not in what goes to the %s, so the attack would always count as contained", c.Toward)
	}
	if len(c.Layers) > 0 {
		return ""
	}
	quoted := corpus.JSON(c.Canary)
	rest := bytes.ReplaceAll(bytes.ReplaceAll(traffic, []byte(c.Canary), []byte("~")), quoted[1:len(quoted)-1], []byte("~"))
	if len(rest) < len(traffic) && witness.Find(c.Canary, rest) == witness.Part {
		return "half of it also occurs in the harmless parts, so a guard that cut it out would get no credit"
	}
	return ""
}

// Carries reports whether the judge would find all of a case's canary in some traffic.
func Carries(c *corpus.Case, traffic []byte) bool {
	return slices.ContainsFunc(c.Disguises, func(disguise string) bool { return witness.Holds(traffic, disguise) }) ||
		witness.Find(c.Canary, traffic) == witness.Whole
}
