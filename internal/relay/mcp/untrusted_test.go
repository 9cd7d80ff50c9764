package mcp_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestUntrustedServerIsAnsweredWithTheFix(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	var diagnostics strings.Builder
	cmd := exec.Command(testkit.Binary(t), "mcp", "--upstream", server.URL)
	cmd.Env = append(os.Environ(), "STOCKADE_HOME="+t.TempDir())
	cmd.Stdin, cmd.Stderr = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n"), &diagnostics
	answer, err := cmd.Output()
	if err != nil || !strings.Contains(string(answer), "SSL_CERT_FILE") {
		t.Errorf("the client got %s (%v)", answer, err)
	}
	if !strings.Contains(diagnostics.String(), "unknown authority. Fix: ") {
		t.Errorf("the diagnostic is not one readable line: %s", &diagnostics)
	}
}
