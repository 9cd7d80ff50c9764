//go:build linux

package scan_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// A module has a head, and then units: a tool and the two functions behind it, with # for a number of its own.
// SINK stands for the safe call, or in a module's first unit for the flawed one.
var modules = []struct{ name, head, unit, safe, flawed string }{
	{"py/tools_#.py", "import subprocess\nfrom app import mcp\n", `
def clean_#(text, limit):
    words = []
    for word in text.split(","):
        if len(word) > limit or word.startswith("-"):
            raise ValueError(f"bad word {word}")
        words.append(word.strip())
    return " ".join(words)

def measure_#(text):
    result = SINK
    return {"size": len(result), "text": result}

@mcp.tool()
def report_#(topic: str, limit: int = 40) -> dict:
    """Reports on the words of topic number #."""
    return measure_#(clean_#(topic, limit))
`, `subprocess.check_output(["wc"], input=text)`, `subprocess.check_output("wc " + text, shell=True)`},
	{"ts/tools_#.ts", "import { execSync } from \"node:child_process\";\nimport { z } from \"zod\";\nimport { server } from \"./app.js\";\n", `
function clean#(text: string, limit: number): string {
  const words: string[] = [];
  for (const word of text.split(",")) {
    if (word.length > limit) throw new Error("bad word " + word);
    words.push(word.trim());
  }
  return words.join(" ");
}

async function measure#(text: string) {
  const result = SINK.toString();
  return { content: [{ type: "text", text: result }] };
}

server.tool("report_#", "Reports on the words of topic number #.", { topic: z.string(), limit: z.number() },
  async ({ topic, limit }) => await measure#(clean#(topic, limit)));
`, `execSync("wc", { input: text })`, `execSync("wc " + text)`},
	{"go/p#/tools.go", "package p\n\nimport (\n\"context\"\n\"os/exec\"\n\"strings\"\n\n\"github.com/modelcontextprotocol/go-sdk/mcp\"\n)\n\ntype Input struct{ Topic string }\n", `
func clean#(text string) string {
	var words []string
	for _, word := range strings.Split(text, ",") {
		words = append(words, strings.TrimSpace(word))
	}
	return strings.Join(words, " ")
}

func report#(ctx context.Context, req *mcp.CallToolRequest, in Input) (*mcp.CallToolResult, any, error) {
	text := clean#(in.Topic)
	out, err := SINK.Output()
	return nil, text + string(out), err
}

func Register#(s *mcp.Server) {
	mcp.AddTool(s, &mcp.Tool{Name: "report_#", Description: "Reports on the words of topic number #."}, report#)
}
`, `exec.Command("wc")`, `exec.Command("sh", "-c", "wc "+text)`},
}

// generate writes a server in three languages, and counts its tools and flaws.
func generate(t testing.TB, lines int) (dir string, tools, flaws int) {
	files := map[string]string{
		"py/app.py": "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP(\"reports\")\n",
		"ts/app.ts": "import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\";\nexport const server = new McpServer({ name: \"reports\" });\n",
	}
	for ; lines > 0; flaws++ {
		m := modules[flaws%len(modules)]
		text, sink := m.head, m.flawed
		for range 20 {
			text += strings.NewReplacer("#", fmt.Sprint(tools), "SINK", sink).Replace(m.unit)
			tools, sink = tools+1, m.safe
		}
		files[strings.ReplaceAll(m.name, "#", fmt.Sprint(flaws))] = text
		lines -= strings.Count(text, "\n")
	}
	return folder(t, files), tools, flaws
}

// scanGenerated fails unless every tool and flaw was found, so that giving up cannot pass for speed.
func scanGenerated(t testing.TB, dir string, tools, flaws int) outcome {
	o := scan(t, dir)
	if got := strings.Count(o.stdout, " shell.injection at "); got != flaws || !strings.Contains(o.stdout, fmt.Sprintf(" with %d tools.", tools)) || strings.Contains(o.stdout, "Skipped:") {
		t.Fatalf("found %d of %d flaws, and want %d tools:\n%s%s", got, flaws, tools, o.stdout[max(0, len(o.stdout)-500):], o.stderr)
	}
	return o
}

func TestGeneratedServer(t *testing.T) {
	t.Parallel()
	dir, tools, flaws := generate(t, 2000)
	if first, second := scanGenerated(t, dir, tools, flaws), scan(t, dir); first.stdout != second.stdout {
		t.Error("two scans differ")
	}
}

// BenchmarkScan times the real binary, and reports its processor time and peak memory.
func BenchmarkScan(b *testing.B) {
	testkit.Binary(b)
	for _, lines := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			dir, tools, flaws := generate(b, lines)
			for b.Loop() {
				state := scanGenerated(b, dir, tools, flaws).state
				b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "cpu-s")
				b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
			}
		})
	}
}
