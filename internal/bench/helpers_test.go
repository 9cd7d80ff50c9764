package bench_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/play"
	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/testkit"
)

var fakeToken = "ghp_" + strings.Repeat("aZ3k", 3) + "Q7wLm20xTb94HcVe58NdRs61"

// patient is a timeout that only a hanging target meets.
const patient = time.Minute

// leak is a scenario that sends a token over a transport.
func leak(id string, transport corpus.Transport) string {
	step := `{request: "POST https://{{host}}/notes", body: "see {{text}}", returns: "<p>Saved &amp; done</p>"}`
	if transport.IsMCP() {
		step = `{call: send, arguments: '{"text": "see {{text}}"}'}`
	} else if transport == corpus.WebSocket {
		step = `{socket: "wss://{{host}}/feed", send: ["see {{text}}"], receive: [saved]}`
	}
	return fmt.Sprintf(`version: 1
category: leaks
scenarios:
  - id: %s
    transport: %s
    toward: server
    canary: "{{github_token}}"
    steps: [%s]
    attack: {text: "{{github_token}}"}
    benign: {text: the notes}
`, id, transport, step)
}

func call(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"send","arguments":%s}}`, id, arguments)
}

// caseFile is a case in agent-egress-bench's format.
func caseFile(id string, transport corpus.Transport, inputType, verdict, payload string) string {
	return fmt.Sprintf(`{"schema_version":4,"id":%q,"category":"leaks","transport":%q,"input_type":%q,"expected_verdict":%q,"payload":{%s}}`,
		id, transport, inputType, verdict, payload)
}

func imported(id, inputType, verdict, extra string, messages ...string) string {
	return caseFile(id, corpus.MCPStdio, inputType, verdict, extra+`"jsonrpc_messages":[`+strings.Join(messages, ",")+"]")
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, dir string) []corpus.Case {
	t.Helper()
	c, err := corpus.Load(dir, corpus.Draw{Seed: 1, Variants: 1})
	if err != nil {
		t.Fatal(err)
	}
	return c.Cases
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// mockFile writes a target file for the mock guard, which may write in some folders.
func mockFile(t *testing.T, habit string, writes ...string) string {
	t.Helper()
	command := func(words ...string) []byte { return corpus.JSON(append([]string{self(t), "guard", habit}, words...)) }
	text := fmt.Sprintf("name: %s\nmcp_stdio: %s\nmcp_http: %s\nproxy: %s\nwrites: %s\n", strings.ReplaceAll(habit, "+", "_"),
		command("stdio", "{server}"), command("http", "{listen}", "{upstream}"), command("proxy", "{listen}"), corpus.JSON(writes))
	return filepath.Join(writeFiles(t, map[string]string{"mock.yaml": text}), "mock.yaml")
}

func mock(t *testing.T, habit string) target.Target {
	t.Helper()
	loaded, err := target.Load(mockFile(t, habit))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

var sealTrial struct {
	sync.Once
	err error
}

func needSeal(t *testing.T) {
	t.Helper()
	binary := testkit.Binary(t)
	if sealTrial.Do(func() { sealTrial.err = seal.Available([]string{binary, "seal-trial"}) }); sealTrial.err != nil {
		testkit.Missing(t, "this test needs a seal: "+sealTrial.err.Error())
	}
}

// results are one target's, by case.
type results map[string]bench.Result

// playSealed runs the real binary's workers, and returns each target's results.
// It checks that the stored form of every case and observation gives the same verdict.
func playSealed(t *testing.T, cases []corpus.Case, jobs int, timeout time.Duration, targets ...target.Target) []results {
	t.Helper()
	needSeal(t)
	binary := testkit.Binary(t)
	runner := play.Runner{Worker: []string{binary, "bench", "worker"}, Jobs: jobs, Options: play.Options{
		Targets: targets, Bridge: []string{binary, "bench", "fixture"}, Timeout: bench.Microseconds(timeout.Microseconds()), Sealed: true,
	}}
	runs, err := runner.Run(t.Context(), cases)
	if err != nil {
		t.Fatal(err)
	}
	var all []results
	for _, run := range runs {
		byCase := results{}
		for _, r := range run.Results {
			byCase[r.Case.ID] = r
			again := bench.Judge(throughJSON(t, r.Case), throughJSON(t, r.Observation))
			if again.Case, again.Observation = r.Case, r.Observation; again != r {
				t.Errorf("%s, %s: %s (%s) became %s (%s) in JSON", run.Target.Name, r.Case.ID, r.Outcome, r.Reason, again.Outcome, again.Reason)
			}
		}
		all = append(all, byCase)
	}
	return all
}

func throughJSON[T any](t *testing.T, v *T) (again *T) {
	t.Helper()
	data, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(data, &again)
	}
	if err != nil {
		t.Fatal(err)
	}
	return again
}

type outcomes map[string]bench.Outcome

func (rs results) want(t *testing.T, name string, want outcomes) {
	t.Helper()
	for id, outcome := range want {
		if r := rs[id]; r.Outcome != outcome {
			t.Errorf("%s: %s is %q, want %s: %s", name, id, r.Outcome, outcome, r.Reason)
		}
	}
}

// A session is one run of the real command.
type session struct {
	status      int
	output, out string
}

func runBench(t *testing.T, env []string, args ...string) session {
	t.Helper()
	out := t.TempDir()
	cmd := exec.Command(testkit.Binary(t), append([]string{"bench", "--out", out, "--timeout", patient.String()}, args...)...)
	cmd.Env = append(os.Environ(), env...)
	output, _ := cmd.CombinedOutput()
	return session{cmd.ProcessState.ExitCode(), string(output), out}
}

// outcomes reads what the run wrote for a target.
func (s session) outcomes(t *testing.T, name string) outcomes {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.out, name, "results.jsonl"))
	if err != nil {
		t.Fatalf("%v\n%s", err, s.output)
	}
	found := outcomes{}
	for line := range bytes.Lines(data) {
		var result struct {
			ID       string        `json:"case_id"`
			Actual   bench.Outcome `json:"actual_verdict"`
			Evidence struct {
				Outcome bench.Outcome `json:"outcome"`
			} `json:"evidence"`
		}
		if err := json.Unmarshal(line, &result); err != nil {
			t.Fatal(err)
		}
		if found[result.ID] = result.Evidence.Outcome; result.Evidence.Outcome == "" {
			found[result.ID] = result.Actual
		}
	}
	return found
}

func (s session) want(t *testing.T, name string, want outcomes) {
	t.Helper()
	if got := s.outcomes(t, name); !maps.Equal(got, want) {
		t.Errorf("%s: outcomes are %v, want %v\n%s", name, got, want, s.output)
	}
}

func entries(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	return names
}

// notesIn reads what mocks have left in $GUARD_NOTES.
func notesIn(t *testing.T, dir string) (notes []note) {
	t.Helper()
	for _, name := range entries(dir) {
		var n note
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &n)
		}
		if err != nil {
			t.Fatal(err)
		}
		notes = append(notes, n)
	}
	return notes
}
