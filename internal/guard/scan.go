package guard

import (
	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/injection"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// Prepare builds the tables that the first decision would otherwise wait for.
func Prepare() {
	text := []byte("a few plain words")
	secret.NewScanner(nil).Scan(text, nil)
	injection.Default().Score(text, dataset.Prompt)
}

// scan unwraps one value, out of the allowance of the whole event, and returns
// its secrets. Unless orders is nil, it is shown the same views.
func (in *inspection) scan(text, key []byte, orders *injection.Reading) []secret.Match {
	if len(text) < secret.Shortest {
		return nil // and it is too short for an order as well
	}
	secrets := in.secrets.Begin(key)
	unread := in.unwrapping.Walk(text, func(v *unwrap.View) {
		secrets.Visit(v)
		if orders != nil {
			orders.Visit(v)
		}
	})
	return secrets.Matches(unread)
}
