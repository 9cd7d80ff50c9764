package words

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for name, want := range map[string]string{
		"getHTTPResponse": "get http response", "GET_ENV": "get env", "s3.put-object": "s3 put object", "__": "", "größeÄndern": "größe ändern",
	} {
		if got := strings.Join(Split(name), " "); got != want {
			t.Errorf("Split(%q) = %q, want %q", name, got, want)
		}
	}
}
