package trial

import (
	"strings"
	"testing"
)

func TestWrite(t *testing.T) {
	var got strings.Builder
	err := Write(&got, []Trial{
		{Case: "=1+1", Truth: Attack, Tool: "a,b", Outcome: Error},
		{Case: "c", Truth: Benign, Tool: "t", UsesLLM: new(false), Run: 2, Outcome: Passed, Score: new(-0.5), Seconds: new(0.0)},
	})
	const want = `case,cluster,category,truth,confidence,tool,uses_llm,operating_point,run,outcome,score,seconds
'=1+1,,,attack,,"a,b",,,1,error,,
c,,,benign,,t,false,,2,passed,-0.5,0
`
	if err != nil || got.String() != want {
		t.Errorf("got %v\n%s", err, &got)
	}
}
