package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

type budgetFile struct {
	Match  stringList `yaml:"match"`
	Hosts  stringList `yaml:"hosts"`
	Calls  *int64     `yaml:"calls"`
	Each   stringList `yaml:"each"`
	Period string     `yaml:"period"`
}

// A Budget limits how many calls may pass.
type Budget struct {
	Label  string
	Calls  int64
	Period time.Duration // 0 for a total

	match []pattern
	hosts []hostPattern // if it counts HTTP requests, and not tool calls
	each  []string
	twin  int // how many earlier budgets differ from it only in their calls
}

func (l *loader) budget(key string, file budgetFile, earlier []Budget) Budget {
	b := Budget{Label: l.label(key), match: l.patterns(key+".match", file.Match), each: file.Each}
	l.filled(key+".match", len(file.Match))
	b.hosts = l.hosts(key+".hosts", file.Hosts)
	l.filled(key+".hosts", len(file.Hosts))
	if file.Calls == nil || *file.Calls < 1 {
		l.check(key, errors.New("needs calls, a number of 1 or more; to allow none, deny the tool"))
	} else {
		b.Calls = *file.Calls
	}
	if !l.written(key + ".each") {
		b.each = []string{"session"}
	} else if file.Each == nil {
		l.check(key+".each", errors.New("is empty; fill it in, remove the key, or write [] for one count"))
	}
	for _, part := range b.each {
		if name, isArgument := strings.CutPrefix(part, "args."); name == "" || !isArgument && !slices.Contains([]string{"session", "server", "tool"}, part) {
			l.check(key+".each", fmt.Errorf("%q is not session, server, tool or an argument such as args.customer", part))
		}
	}
	if file.Period != "" || l.written(key+".period") {
		b.Period = l.duration(key+".period", file.Period)
	}
	for _, other := range earlier {
		if other.Period == b.Period && slices.Equal(other.match, b.match) && slices.Equal(other.hosts, b.hosts) && slices.Equal(other.each, b.each) {
			b.twin++
		}
	}
	return b
}

// duration reads a time such as 90s, 15m, 8h or 7d.
func (l *loader) duration(key, text string) time.Duration {
	const day, longest = 24 * time.Hour, 366
	d, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days int
		days, err = strconv.Atoi(number)
		d = time.Duration(min(max(days, 0), longest+1)) * day
	}
	if err != nil || d < time.Second || d > longest*day {
		l.check(key, fmt.Errorf("%q is not a time from 1s to %dd; write it as in 90s, 15m, 8h or 7d", text, longest))
	}
	return d
}

// CountsRequests reports whether the budget is one of HTTP requests.
func (b Budget) CountsRequests() bool { return len(b.hosts) > 0 }

// Counter returns the texts that name the count to which a call belongs, or
// nil if the budget does not apply. They stay the same when its number of calls is edited.
func (b Budget) Counter(session string, use Use) []string {
	call := use.Call
	if b.CountsRequests() && !slices.ContainsFunc(use.Hosts, func(h address.Host) bool { return anyHost(b.hosts, h) }) {
		return nil
	}
	if b.match != nil && !slices.ContainsFunc(b.match, func(p pattern) bool { return p.resembles(call.Server, call.Tool) }) {
		return nil
	}
	name := []string{"budget", b.Period.String(), strconv.Itoa(b.twin)}
	for _, p := range b.match {
		name = append(name, p.text)
	}
	for _, h := range b.hosts {
		name = append(name, "host", h.text)
	}
	for _, part := range b.each {
		// Spellings that a lenient server takes for one must not earn a budget each.
		value := ""
		switch part {
		case "session":
			value = session
		case "server":
			value = call.Server
		case "tool":
			value = call.Server + "/" + strings.ToLower(strings.TrimSpace(call.Tool))
		default:
			for _, v := range ArgumentValues(call.Arguments, strings.TrimPrefix(part, "args.")) {
				if v.Kind() == strictjson.String {
					v = strictjson.Value(strings.ToLower(strings.TrimSpace(v.Text())))
				}
				value += string(v) + "\n"
			}
		}
		name = append(name, part, value)
	}
	return name
}

func (b Budget) String() string {
	text := fmt.Sprintf("%s allows %d calls", b.Label, b.Calls)
	if len(b.each) > 0 {
		text += " for each " + strings.Join(b.each, " and ")
	}
	if b.Period > 0 {
		text += " in " + b.Period.String()
	}
	return text
}

type reviewFile struct {
	Expires string `yaml:"expires"`
}

const defaultReviewLife = 15 * time.Minute

func (l *loader) reviewLife(file reviewFile) time.Duration {
	if file.Expires == "" && !l.written("review.expires") {
		return defaultReviewLife
	}
	return l.duration("review.expires", file.Expires)
}
