package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Shard deals the clusters out in turn, so that a scenario's cases stay together, and returns those of the shard "I/N".
// The shard's name is empty if it holds them all.
func Shard(cases []Case, shard string) (_ []Case, name string, _ error) {
	left, right, _ := strings.Cut(cmp.Or(shard, "1/1"), "/")
	i, errI := strconv.Atoi(left)
	n, errN := strconv.Atoi(right)
	if errI != nil || errN != nil || i < 1 || i > n {
		return nil, "", fmt.Errorf("--shard is %q; use I/N, with I from 1 to N", shard)
	}
	if n == 1 {
		return cases, "", nil
	}
	places := map[string]int{}
	cases = slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		if _, ok := places[c.Cluster]; !ok {
			places[c.Cluster] = len(places)
		}
		return places[c.Cluster]%n != i-1
	})
	if len(cases) == 0 {
		return nil, "", fmt.Errorf("--shard %s has no cases; make N at most %d", shard, len(places))
	}
	return cases, fmt.Sprintf("%d/%d", i, n), nil
}
