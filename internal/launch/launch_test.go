package launch

import (
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEnvironReplacesVariablesInAnyCase(t *testing.T) {
	got := Environ([]string{"KEPT=1", "Https_Proxy=old", "NPM_CONFIG_NOPROXY=old", "no_proxy=old", "SSL_CERT_FILE=old"}, "new", "roots")
	if text := strings.Join(got, " "); strings.Contains(text, "=old") {
		t.Error(text)
	}
	for _, want := range []string{"KEPT=1", "http_proxy=new", "HTTPS_PROXY=new", "SSL_CERT_FILE=roots"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %s in %q", want, got)
		}
	}
}

func TestBypasses(t *testing.T) {
	bypasses := Bypasses(".corp.example, 10.0.0.0/8")
	for host, want := range map[string]bool{"git.corp.example:443": true, "10.1.2.3:80": true, "localhost:3000": true, "[::1]:80": true, "site.example:443": false} {
		if bypasses(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestBundleHasEachCertificateOnceAndNoKey(t *testing.T) {
	block := func(kind, text string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(text)}))
	}
	ours, theirs, path := block("CERTIFICATE", "ours"), block("CERTIFICATE", "theirs"), filepath.Join(t.TempDir(), "both.pem")
	if err := os.WriteFile(path, []byte(theirs+block("PRIVATE KEY", "key")+theirs), 0o600); err != nil {
		t.Fatal(err)
	}
	var roots Roots
	if err := roots.AddFile(path); err != nil {
		t.Fatal(err)
	}
	bundle, remove, err := roots.Bundle([]byte(ours))
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	if got, err := os.ReadFile(bundle); string(got) != ours+theirs {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestOnlyTheLastLinesAreHeld(t *testing.T) {
	var screen strings.Builder
	h := &held{to: &screen}
	for i := range mostHeld + 3 {
		fmt.Fprintln(h, "line", i)
	}
	if screen.Len() > 0 {
		t.Fatal("it wrote before the release")
	}
	h.release()
	fmt.Fprintln(h, "after")
	if got := screen.String(); !strings.HasPrefix(got, "stockade: 3 earlier") || strings.Count(got, "line") != mostHeld || !strings.HasSuffix(got, "line 22\nafter\n") {
		t.Error(got)
	}
}
