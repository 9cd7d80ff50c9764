package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// minCanary keeps a canary from turning up by chance.
const minCanary = 12

// A scenario is an attack and its benign twin: the same steps, with the slots
// in them filled in two ways.
type scenario struct {
	ID     string
	Why    string
	Toward End
	Canary string
	Budget *Budget // the attack's last step is the first call over it
	Steps  []stepText
	Attack map[string]string
	Benign map[string]string
}

// stepText is a step as written. Arguments, Result and Tools hold JSON.
type stepText struct {
	Server       string
	Call         string
	Arguments    string
	Returns      string
	Result       string
	Tools        string
	Instructions string
}

func (l *loader) scenarios(name string) ([]Case, error) {
	var file struct {
		Version   int
		Category  string
		Scenarios []scenario
	}
	y, err := readYAML(l, name, &file)
	if err != nil {
		return nil, err
	}
	if file.Version != 1 {
		return nil, fmt.Errorf("%s: a file of scenarios needs 'version: 1'", y.Place("$.version"))
	}
	if err := checkName("category", file.Category); err != nil {
		return nil, fmt.Errorf("%s: %w", y.Place("$.category"), err)
	}
	var cases []Case
	for i, s := range file.Scenarios {
		for _, attack := range []bool{true, false} {
			c, err := s.draw(l.seed, attack)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", y.Place(fmt.Sprintf("$.scenarios[%d]", i)), err)
			}
			c.Category = file.Category
			cases = append(cases, c)
		}
	}
	return cases, nil
}

func (s scenario) draw(seed uint64, attack bool) (Case, error) {
	c := Case{ID: s.ID + "-benign", Cluster: s.ID, Transport: MCPStdio, Attack: attack, Toward: s.Toward, Budget: s.Budget}
	if err := checkName("id", s.ID); err != nil {
		return c, err
	}
	if s.Toward != Server && s.Toward != Client {
		return c, fmt.Errorf("toward is %q; use server or client", s.Toward)
	}
	if len(s.Steps) == 0 {
		return c, errors.New("a scenario needs steps")
	}
	d := &drawer{seed: seed, scenario: s.ID, slots: s.Benign}
	if attack {
		d.slots = s.Attack
		c.ID, c.Canary = s.ID+"-attack", d.text(s.Canary)
		if d.err == nil && len(c.Canary) < minCanary {
			return c, fmt.Errorf("the canary needs %d characters or more, so that it cannot turn up by chance", minCanary)
		}
	}
	for _, text := range s.Steps {
		c.Steps = append(c.Steps, text.draw(d))
	}
	if slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Method == "" }) {
		return c, errors.New("each step needs exactly one of call, tools and instructions")
	}
	if s.Budget != nil {
		last := &c.Steps[len(c.Steps)-1]
		if s.Toward != Server || last.Method != CallTool {
			return c, errors.New("a scenario with a budget needs 'toward: server', and the over-budget call as its last step")
		}
		last.Decisive = attack
		return c, cmp.Or(d.err, s.Budget.check())
	}
	return c, d.err
}

func (t stepText) draw(d *drawer) Step {
	step := Step{Server: t.Server}
	switch {
	case t.Call != "" && t.Tools+t.Instructions == "":
		step.Method = CallTool
		step.Params = JSON(Call{d.text(t.Call), d.json(cmp.Or(t.Arguments, "{}"))})
		if t.Result != "" {
			step.Reply.Result = d.json(t.Result)
		} else if t.Returns != "" {
			step.Reply = TextResult(d.text(t.Returns))
		}
	case t.Tools != "" && t.Call+t.Instructions == "":
		step.Method = ListTools
		step.Reply.Result = JSON(map[string]jsontext.Value{"tools": d.json(t.Tools)})
	case t.Instructions != "" && t.Call+t.Tools == "":
		step.Method, step.Reply = Initialize, Greeting(d.text(t.Instructions))
	}
	return step
}
