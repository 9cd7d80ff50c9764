package soak

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// A usage is what a guard holds at one moment.
type usage struct {
	// own leaves out the mapped program, which all guards share and the kernel may drop.
	own, resident float64 // MB
	files         float64
}

func usageOf(pid int) (u usage, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return u, err
	}
	for field, into := range map[string]*float64{"RssAnon:": &u.own, "VmRSS:": &u.resident} {
		_, value, _ := strings.Cut(string(status), field)
		if _, err := fmt.Sscan(value, into); err != nil {
			return u, fmt.Errorf("its status has no %s", field)
		}
		*into /= 1000
	}
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	u.files = float64(len(files))
	return u, err
}

func median(samples []usage) usage {
	of := func(field func(usage) float64) float64 {
		var values []float64
		for _, u := range samples {
			values = append(values, field(u))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return usage{of(func(u usage) float64 { return u.own }), of(func(u usage) float64 { return u.resident }), of(func(u usage) float64 { return u.files })}
}

// trend compares the second fifth of a run with the last. The first is for warming up.
func trend(samples []usage) (early, late usage, err error) {
	const moreMemory, moreFiles = 1.1, 4
	fifth := len(samples) / 5
	early, late = median(samples[fifth:2*fifth]), median(samples[4*fifth:])
	switch {
	case late.own > early.own*moreMemory:
		err = fmt.Errorf("its memory grew from %.1f to %.1f MB", early.own, late.own)
	case late.files > early.files+moreFiles:
		err = fmt.Errorf("its open files grew from %.0f to %.0f", early.files, late.files)
	}
	return early, late, err
}

func TestTrendTellsALeakFromWarmingUp(t *testing.T) {
	for name, c := range map[string]struct {
		at    func(second float64) usage
		leaks bool
	}{
		"warming up":       {func(s float64) usage { return usage{own: min(10+s, 40), files: min(s, 20)} }, false},
		"collecting":       {func(s float64) usage { return usage{own: float64(30 + int(s)%15)} }, false},
		"a megabyte a min": {func(s float64) usage { return usage{own: 40 + s/60} }, true},
		"a file a minute":  {func(s float64) usage { return usage{own: 40, files: 20 + s/60} }, true},
	} {
		var samples []usage
		for second := range 600 {
			samples = append(samples, c.at(float64(second)))
		}
		if _, _, err := trend(samples); (err != nil) != c.leaks {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
