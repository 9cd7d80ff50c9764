// Package soak runs the real binary under mixed traffic on every transport,
// while its upstreams and its store are killed and restarted. It needs Linux
// and PostgreSQL. The test plays one quick round. The benchmark plays rounds of
// a minute, and also checks that memory is flat:
//
//	go test ./test/soak -run '^$' -bench Soak -benchtime 10x -timeout 20m -v
package soak
