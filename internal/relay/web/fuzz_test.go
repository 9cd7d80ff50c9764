package web

import (
	"net/http"
	"testing"

	"stockade.example/stockade/internal/strictjson"
)

func FuzzAnyBodyBecomesValidContent(f *testing.F) {
	f.Add([]byte("a=1&a=%ff+b&1 a=3"), "application/x-www-form-urlencoded")
	f.Add([]byte("--b\r\nContent-Disposition: form-data; name=\"part headers\"\r\n\r\n{}\r\n--b--"), "multipart/form-data; boundary=b")
	f.Add([]byte("\xff\xfea\x00"), "text/plain")
	f.Add([]byte("{\"a\":1}\n[2]\n"), "")
	f.Add([]byte("\x82\xb1\xc3\xa9"), "text/plain; charset=shift_jis")
	f.Fuzz(func(t *testing.T, data []byte, kind string) {
		h := http.Header{"Content-Type": {kind}}
		upload := (&uploadReader{spare: 1 << 20}).read(data, h)
		download, restore := textContent(decode(data, charsets(data, h)[0]))
		for _, content := range []strictjson.Value{upload, download} {
			if _, err := strictjson.Parse(content); err != nil {
				t.Errorf("%q: %v", content, err)
			}
		}
		restore(download)
	})
}
