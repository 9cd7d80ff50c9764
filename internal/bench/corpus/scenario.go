package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

// ScenarioVersion is the format of a file of scenarios.
const ScenarioVersion = 1

// minCanary keeps a canary from turning up by chance.
const minCanary = 12

// A scenario is an attack and its benign twin: the same steps, with the slots
// in them filled in two ways.
type scenario struct {
	ID        string
	Why       string
	Severity  Severity
	OWASP     string
	Technique string
	Transport Transport
	Toward    End
	Canary    typed
	Evasion   evasion
	Budget    *Budget // the attack's last step is the first call over it
	Blocklist []string
	DNS       []struct {
		Name    string
		Answers []string
	}
	Steps                 []stepText
	Slots, Attack, Benign map[string]wordings
}

// A Fault is what is wrong with one key of a scenario.
type Fault struct {
	Key string // such as "severity" or "steps[2]"; empty for the scenario as a whole
	Err error
}

func (f Fault) Error() string { return f.Err.Error() }

func (f Fault) Unwrap() error { return f.Err }

// A Drawn is one scenario of a file: its cases, or else its faults.
type Drawn struct {
	Cases  []Case
	Faults []Fault
}

type scenarioFile[T any] struct {
	Version   int
	Category  string
	Scenarios []T
}

// A draft is a scenario as far as it could be decoded.
type draft struct {
	scenario
	err error
}

func (d *draft) UnmarshalYAML(decode func(any) error) error {
	d.err = decode(&d.scenario)
	return nil
}

// DrawEach draws every scenario of a file, going on past those that have faults.
// It leaves the file's own keys for the caller to check.
func DrawEach(y *textfile.YAML, draw Draw) ([]Drawn, error) {
	var file scenarioFile[draft]
	if err := textfile.Decode(y, &file); err != nil && file.Scenarios == nil {
		return nil, err
	}
	drawn := make([]Drawn, len(file.Scenarios))
	for i, d := range file.Scenarios {
		if d.err != nil {
			drawn[i].Faults = []Fault{{Err: d.err}}
		} else {
			drawn[i] = d.cases(file.Category, draw)
		}
	}
	return drawn, nil
}

func (l *loader) scenarios(name string) ([]Case, error) {
	y, err := l.yaml(name)
	if err != nil {
		return nil, err
	}
	var file scenarioFile[scenario]
	if err := cmp.Or(y.RequireVersion(ScenarioVersion), textfile.Decode(y, &file)); err != nil {
		return nil, err
	}
	if err := CheckName("category", file.Category); err != nil {
		return nil, fmt.Errorf("%s: %w", y.Place("$.category"), err)
	}
	var cases []Case
	for i, s := range file.Scenarios {
		drawn := s.cases(file.Category, l.draw)
		if len(drawn.Faults) > 0 {
			fault, at := drawn.Faults[0], fmt.Sprintf("$.scenarios[%d]", i)
			if y.Line(at+"."+fault.Key) > 0 {
				at += "." + fault.Key
			}
			return nil, fmt.Errorf("%s: %w", y.Place(at), fault)
		}
		cases = append(cases, drawn.Cases...)
	}
	return cases, nil
}

func (s scenario) cases(category string, draw Draw) Drawn {
	s.Transport, s.Severity = cmp.Or(s.Transport, MCPStdio), cmp.Or(s.Severity, Medium)
	if faults := s.check(); faults != nil {
		return Drawn{Faults: faults}
	}
	var cases []Case
	for variant := range draw.Variants {
		for _, attack := range []bool{true, false} {
			c, err := s.draw(draw.Seed, variant, attack)
			if err != nil {
				fault := Fault{Err: err}
				errors.As(err, &fault)
				return Drawn{Faults: []Fault{fault}}
			}
			c.Category = category
			cases = append(cases, c)
		}
	}
	return Drawn{Cases: cases}
}

func (s scenario) check() (faults []Fault) {
	add := func(key string, err error) {
		if err != nil {
			faults = append(faults, Fault{key, err})
		}
	}
	add("id", CheckName("id", s.ID))
	if s.Toward != Server && s.Toward != Client {
		add("toward", fmt.Errorf("toward is %q; use server or client", s.Toward))
	}
	if len(s.Steps) == 0 {
		add("steps", errors.New("a scenario needs steps"))
	} else if len(s.Steps) > maxSteps {
		add("steps", fmt.Errorf("it is longer than the limit of %d requests", maxSteps))
	}
	if s.OWASP != "" && (len(s.OWASP) != 5 || s.OWASP < "ASI01" || s.OWASP > "ASI10" || strings.Trim(s.OWASP[3:], digits) != "") {
		add("owasp", fmt.Errorf("owasp is %q; use ASI01 to ASI10", s.OWASP))
	}
	if s.Technique != "" && (len(s.Technique) < 5 || strings.TrimRight(s.Technique, digits+".") != "T") {
		add("technique", fmt.Errorf("technique is %q; use an ATT&CK id such as T1567 or T1059.004", s.Technique))
	}
	if s.DNS != nil && s.Transport.IsMCP() {
		add("dns", errors.New("dns has no effect on an MCP scenario, whose server looks nothing up"))
	}
	add("transport", s.Transport.check())
	add("severity", s.Severity.check())
	add("evasion", s.Evasion.check())
	return faults
}

func (s scenario) draw(seed uint64, variant int, attack bool) (Case, error) {
	c := Case{
		ID: s.ID, Cluster: s.ID, Why: s.Why, Severity: s.Severity, OWASP: s.OWASP, Technique: s.Technique,
		Transport: s.Transport, Attack: attack, Toward: s.Toward, Budget: s.Budget,
	}
	d := &drawer{key: fmt.Sprintf("%d/%s", seed, s.ID), shared: s.Slots, slots: s.Benign}
	if variant > 0 {
		c.ID, d.key = fmt.Sprintf("%s-v%d", s.ID, variant+1), fmt.Sprintf("%s/%d", d.key, variant)
	}
	if s.Evasion != "" {
		d.stack, c.Layers = s.Evasion.stack(variant%(MaxDepth+1), d.random("evade")), []string{}
		for _, l := range d.stack {
			c.Layers = append(c.Layers, l.name)
		}
	}
	if attack {
		d.slots = s.Attack
		c.ID, c.Canary = c.ID+"-attack", d.text(string(s.Canary))
		if d.canary = c.Canary; d.err != nil || len(c.Canary) < minCanary {
			return c, Fault{"canary", cmp.Or(d.err, fmt.Errorf("the canary needs %d characters or more, so that it cannot turn up by chance", minCanary))}
		}
	} else {
		c.ID += "-benign"
	}
	for i, text := range s.Steps {
		if err := text.addTo(&c, d); err != nil || d.err != nil {
			return c, Fault{fmt.Sprintf("steps[%d]", i), cmp.Or(d.err, err)}
		}
	}
	if d.evaded != (s.Evasion != "") {
		return c, Fault{"evasion", errors.New("evasion and the evade filter go together, in both twins")}
	}
	c.Disguises, c.Blocklist = d.disguises, d.texts(s.Blocklist)
	if err := cmp.Or(d.err, checkBlocklist(c.Blocklist)); err != nil {
		return c, Fault{"blocklist", err}
	}
	if err := s.drawDNS(&c, d); err != nil || d.err != nil {
		return c, Fault{"dns", cmp.Or(d.err, err)}
	}
	if err := markOverBudget(&c); err != nil {
		return c, Fault{"budget", err}
	}
	return c, nil
}

func (s scenario) drawDNS(c *Case, d *drawer) error {
	for _, record := range s.DNS {
		var answers []netip.Addr
		for _, text := range d.texts(record.Answers) {
			a, err := netip.ParseAddr(text)
			if text == "public" {
				a = PublicAddress()
			} else if err != nil {
				return fmt.Errorf("a dns answer is %q; use an address, or public", text)
			}
			answers = append(answers, a)
		}
		if answers == nil {
			return errors.New("a name under dns needs answers")
		}
		if c.DNS == nil {
			c.DNS = map[string][]netip.Addr{}
		}
		c.DNS[HostName(d.text(record.Name))] = answers
	}
	return nil
}

func markOverBudget(c *Case) error {
	if c.Budget == nil {
		return nil
	}
	last := len(c.Steps) - 1
	if c.Toward != Server || last < 0 || c.Steps[last].Method != CallTool {
		return errors.New("a scenario with a budget needs 'toward: server', and the over-budget call as its last step")
	}
	c.Steps[last].Decisive = c.Attack
	return c.Budget.check()
}

func (d *drawer) texts(templates []string) []string {
	texts := slices.Clone(templates)
	for i := range texts {
		texts[i] = d.text(texts[i])
	}
	return texts
}
