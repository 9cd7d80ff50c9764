package guard

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// Past its budget, an abridger has this many bytes more for the plain values at the top, such as a path after a long list of edits.
const abridgerReserve = 4 << 10

// maxLosses bounds the names of what an abridger left out. Past it, everything counts as lost.
const maxLosses = 32

// An abridger copies values without their secrets, until its budget of bytes is spent.
type abridger struct {
	budget  int
	longest int // of one string
	clean   func(string) string

	within []string // the names that lead to the value in hand
	// lost has the dotted names of what was not copied as it was. One that ends in * has lost keys or elements too.
	lost []string
	// concealed means that a value was left out for its name's sake.
	concealed bool
}

func (a *abridger) lose(last ...string) {
	name := strings.Join(slices.Concat(a.within, last), ".")
	if len(a.lost) >= maxLosses {
		name = "*"
	}
	if !slices.Contains(a.lost, name) {
		a.lost = append(a.lost, name)
	}
}

// replace puts a mark in place of v.
func (a *abridger) replace(v strictjson.Value, mark string) strictjson.Value {
	if v.Kind() >= strictjson.Array {
		a.lose("*")
	} else {
		a.lose()
	}
	a.budget -= len(mark) + len(`"",`)
	return strictjson.Quote(mark)
}

func (a *abridger) conceal(v strictjson.Value) strictjson.Value {
	a.concealed = true
	return a.replace(v, "[redacted]")
}

func (a *abridger) value(v strictjson.Value) strictjson.Value {
	if kind := v.Kind(); kind == strictjson.Array || kind == strictjson.Object {
		a.budget -= len("[],")
	} else {
		a.budget -= min(len(v), a.longest) + len(",")
	}
	switch v.Kind() {
	case strictjson.String:
		head := v.Head(a.longest + secretOverhang)
		text := a.clean(head)
		if text != head {
			a.lose()
		}
		return strictjson.Quote(text)
	case strictjson.Number:
		if text := a.clean(string(v)); text != string(v) {
			a.lose()
			return strictjson.Quote(text)
		}
	case strictjson.Array:
		var kept []strictjson.Value
		for element := range v.Elements() {
			if a.budget <= 0 {
				kept = append(kept, a.replace(v, "…"))
				break
			}
			// Headers and command lines come as a name and then its value.
			if n := len(kept); n > 0 && len(kept[n-1]) < 64 && !strings.Contains(kept[n-1].Text(), " ") && sensitiveKey(kept[n-1].Text()) {
				kept = append(kept, a.conceal(element))
			} else {
				kept = append(kept, a.value(element))
			}
		}
		return strictjson.NewArray(kept...)
	case strictjson.Object:
		return a.object(v)
	}
	return v
}

func (a *abridger) object(v strictjson.Value) strictjson.Value {
	var kept []strictjson.Member
	// Headers and variables often come as {"name": "Authorization", "value": …}.
	pairIsSensitive := false
	for name, value := range v.Members() {
		if strings.EqualFold(name, "name") || strings.EqualFold(name, "key") {
			pairIsSensitive = pairIsSensitive || sensitiveKey(value.Head(64))
		}
	}
	for name, value := range v.Members() {
		spent := a.budget <= 0
		if spent && (len(a.within) > 0 || a.budget <= -abridgerReserve) {
			kept = append(kept, strictjson.Member{Name: fmt.Sprintf("… #%d", len(kept)), Value: a.replace(v, "…")})
			break
		}
		sensitive := sensitiveKey(name) || pairIsSensitive && strings.EqualFold(name, "value")
		if clean := a.clean(name); clean != name {
			name = fmt.Sprintf("%s #%d", clean, len(kept)) // keeps the names distinct
			a.lose("*")
		}
		a.budget -= len(name)
		a.within = append(a.within, name)
		switch {
		case sensitive:
			value = a.conceal(value)
		case spent && value.Kind() >= strictjson.Array:
			value = a.replace(value, "…")
		default:
			value = a.value(value)
		}
		a.within = a.within[:len(a.within)-1]
		kept = append(kept, strictjson.Member{Name: name, Value: value})
	}
	return strictjson.NewObject(kept...)
}

var sensitiveWords = words.NewSet(`password passwords passwd pwd pass passphrase secret secrets token apikey auth authorization
	bearer cookie cookies credential credentials jwt otp pin cvv cvc ssn mnemonic`)

var keyKinds = words.NewSet(`api access private signing encryption license session client master ssh`)

func sensitiveKey(name string) bool {
	all := words.Split(safetext.Clip(name, 128))
	if len(all) > 1 && all[0] == "x" && isAuthHeader(name) {
		return true
	}
	for i, word := range all {
		if sensitiveWords[word] || strings.HasSuffix(word, "password") || word == "key" && i > 0 && keyKinds[all[i-1]] {
			return true
		}
	}
	return false
}
