package redact

import "testing"

func TestPassageHidesASecretWhereverItIsCut(t *testing.T) {
	const before, key, after = "use ", "ghp_" + "q8Zr4LmT0vXw2KdN7sYb" + "H3cJ9pUe5RaG1fVo", " here"
	const text = before + key + after
	for cut := len(before) + 1; cut < len(before+key); cut++ {
		if head, tail := Passage(text, 0, cut), Passage(text, cut, len(text)); head != "use [secret]" || tail != "[secret] here" {
			t.Errorf("cut at %d: %q and %q", cut, head, tail)
		}
	}
	if head, tail := Passage(text, 0, len(before)), Passage(text, len(before+key), len(text)); head != before || tail != after {
		t.Errorf("beside the secret: %q and %q", head, tail)
	}
}
