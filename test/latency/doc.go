// Package latency measures the time that a guard adds to an MCP call over
// stdio. It needs Linux with user namespaces:
//
//	go test ./test/latency -run '^$' -bench . -benchtime 1x
//
// BenchmarkLongSession, which makes 100,000 calls, takes minutes.
//
// To compare another guard in the same run, set STOCKADE_OTHER_GUARD to its
// command line: words split at spaces, with absolute paths. The server's
// command is appended. The guard gets no network and an empty home folder, but
// it can still reach your files.
package latency
