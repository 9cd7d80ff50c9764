package secret

import (
	"math/rand/v2"
	"testing"
)

func TestANameIsNoTellingHead(t *testing.T) {
	for _, word := range []string{
		"hf_GPT2LMHeadModel", "hf_T5ForCTCDecoder", "npm_HTTP2ClientPool", "gsk_GLRendererV2Node", "ghs_parseXMLv2Header", "xai-LRPv2HeatmapCNN",
	} {
		if head, _ := HeadOf([]byte(word)); head.Telling {
			t.Errorf("%s is taken for the start of %s", word, head.Rule)
		}
	}
}

func TestMostGeneratedHeadsTell(t *testing.T) {
	const letters, draws = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", 10000
	random := rand.New(rand.NewPCG(1, 2))
	told := 0
	for range draws {
		word := []byte("hf_")
		for range tellingHead + random.IntN(16) {
			word = append(word, letters[random.IntN(len(letters))])
		}
		if head, _ := HeadOf(word); head.Telling {
			told++
		}
	}
	if told < draws*97/100 {
		t.Errorf("%d of %d generated heads tell", told, draws)
	}
}
