package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"testing"
)

// FuzzParseLine seals its input, or no mutation would get past the hash.
func FuzzParseLine(f *testing.F) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	members, err := record(1).members()
	check(f, err)
	decision, _ := appendLine(nil, link{}, typeDecision, members, nil)
	torn, _ := appendLine([]byte(`{"v":1,"se`), link{}, typeTorn, nil, nil)
	checkpoint, _ := appendLine(nil, link{}, typeCheckpoint, []byte(`,"head":null`), key)
	for _, line := range [][]byte{decision, torn, checkpoint} {
		f.Add(line[:len(line)-hashLength-1])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		hash := sha256.Sum256(body)
		line := appendHash(bytes.Clone(body), hash)
		if _, err := parseLine(body); err == nil && !bytes.Contains(body, []byte(hashMember)) {
			t.Fatal("accepted a line with no hash")
		}
		parseLink(line)
		e, err := parseLine(line)
		if err != nil {
			return
		}
		if e.Hash != hash || !bytes.HasPrefix(line, e.fragment) {
			t.Fatalf("parsed as %+v", e)
		}
		if e.signedBy(key.Public().(ed25519.PublicKey), line) {
			signed := body[:len(body)-len(sigMember+e.Sig+`"`)]
			if !bytes.Contains(signed, []byte(`"type":"checkpoint","head":null`)) {
				t.Fatal("accepted a signature that the key never made")
			}
		}
	})
}

// FuzzRecord checks that no traffic can break out of its line or pose as another.
func FuzzRecord(f *testing.F) {
	f.Add("read\n\xff", []byte("{\n\"a\": 1, \"a\": \"\xff\"}"))
	f.Add(`","type":"torn`, []byte(`{"v":1,"type":"torn"}`))
	f.Add("", []byte(`1,"type":"torn"`))
	f.Add("", bytes.Repeat([]byte("["), 20000))
	f.Add("", append(bytes.Repeat([]byte("["), 10000), bytes.Repeat([]byte("]"), 10000)...))
	f.Fuzz(func(t *testing.T, tool string, arguments []byte) {
		if len(tool)+len(arguments) > maxRecord/8 {
			t.Skip()
		}
		members, err := Record{Tool: tool, Verdict: "deny", Arguments: arguments}.members()
		check(t, err)
		line, want := appendLine(nil, link{Seq: 41}, typeDecision, members, nil)
		line = line[:len(line)-1]
		e, err := parseLine(line)
		check(t, err)
		quick, ok := parseLink(line)
		if bytes.ContainsAny(line, "\r\n") || !ok || quick != want || e.link() != want ||
			e.Type != typeDecision || e.Verdict != "deny" || e.Tool != string([]rune(tool)) {
			t.Fatalf("%q parsed as %+v", line, e)
		}
	})
}
