package web_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"stockade.example/stockade/internal/guard/session"
)

var encodings = []string{"gzip", "deflate", "br", "zstd"}

func compress(encoding, text string) string {
	var out bytes.Buffer
	w := map[string]func() io.WriteCloser{
		"gzip": func() io.WriteCloser { return gzip.NewWriter(&out) }, "deflate": func() io.WriteCloser { return zlib.NewWriter(&out) },
		"br": func() io.WriteCloser { return brotli.NewWriterLevel(&out, 2) }, "zstd": func() io.WriteCloser { return must(zstd.NewWriter(&out)) },
	}[encoding]()
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func form(fields ...string) (body, contentType string) {
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for i, field := range fields {
		must(io.WriteString(must(w.CreateFormFile(fmt.Sprint("f", i), "a.bin")), field))
	}
	must(0, w.Close())
	return out.String(), w.FormDataContentType()
}

func TestRequestsArriveAsTheyWereSent(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		w.Header().Set("Trailer", "X-Sum")
		defer w.Header().Set("X-Sum", "7")
		fmt.Fprintf(w, "%s %s %s %q %q %q %x", r.Method, r.Host, r.RequestURI, r.Header["X-Two"], r.Header["Proxy-Authorization"], r.Header["Accept-Encoding"],
			sha256.Sum256(must(io.ReadAll(r.Body))))
	})
	packed := compress("gzip", "some words")
	for _, scheme := range []string{"http", "https"} {
		r := w.do("PATCH", scheme+"://site.example/a%2Fb/../c?q=a+b&q=%7E", packed,
			"Content-Encoding", "gzip", "X-Two", "1", "X-Two", "2", "Proxy-Authorization", "Basic eA==", "Accept-Encoding", "gzip, dcb")
		w.expect(r, 200, fmt.Sprintf(`PATCH site.example /a%%2Fb/../c?q=a+b&q=%%7E ["1" "2"] [] ["gzip, identity"] %x`, sha256.Sum256([]byte(packed))))
		if len(r.header["Set-Cookie"]) != 2 || r.header.Get("X-Sum") != "7" || scheme == "https" && r.proto != "HTTP/2.0" {
			t.Errorf("%s: %s with %v", scheme, r.proto, r.header)
		}
	}
}

func TestASecretNeverLeavesNorIsLookedUp(t *testing.T) {
	const site = "https://site.example/"
	parts, multipartType := form("hello", noise(500)+" "+token+" "+noise(50))
	halves, halvesType := form(token[:15], token[15:])
	cases := map[string][]string{
		"host":           {"https://" + hex.EncodeToString([]byte(token[:30])) + ".site.example/", ""},
		"plain host":     {"http://" + token + ".site.example/", ""},
		"query":          {site + "?q=" + token, ""},
		"header":         {site, "", "Authorization", "Bearer " + token},
		"JSON":           {site, `{"a":"\u0067` + token[1:] + `"}`},
		"ambiguous JSON": {site, `{"a":"` + token + `","a":1}`},
		"form":           {site, "a=" + url.QueryEscape(token[:15]) + "&a=" + token[15:], "Content-Type", "application/x-www-form-urlencoded"},
		"binary part":    {site, parts, "Content-Type", multipartType},
		"two parts":      {site, halves, "Content-Type", halvesType},
		"epilogue":       {site, strings.Fields(halves)[0] + "--\r\n" + token, "Content-Type", halvesType},
		"gzip file":      {site, compress("gzip", "key "+token)},
		"UTF-16":         {site, "\xff\xfe" + strings.Join(strings.Split(token, ""), "\x00") + "\x00"},
		"false UTF-16":   {site, "\xff\xfe " + token},
		"two encodings":  {site, compress("br", compress("gzip", token)), "Content-Encoding", "gzip, br"},
		"oversized":      {site, token + strings.Repeat(" filler", 1000)},
	}
	for _, encoding := range encodings {
		cases[encoding] = []string{site, compress(encoding, token), "Content-Encoding", encoding}
	}
	w := newWorld(t, "limits: {body_bytes: 4096}", swallow)
	for name, c := range cases {
		r := w.do("POST", c[0], c[1], c[2:]...)
		if !strings.Contains(r.body, "(rule secret.") || r.err == nil && (r.status != 403 || !strings.Contains(r.body, `"blocked":true`)) {
			t.Errorf("%s: %d %s", name, r.status, r.body)
		}
	}
	if lookups, dials, _ := w.traffic(); len(lookups)+len(dials) > 0 {
		t.Errorf("looked up %v and dialled %v", lookups, dials)
	}
	if all := strings.ToLower(fmt.Sprintf("%s %+v", &w.said, w.records)); strings.Contains(all, strings.ToLower(token[15:])) {
		t.Errorf("the secret was written down: %s", all)
	}
	w.expect(w.do("GET", "https://api.github.com/user", "", "Authorization", "Bearer "+token), 200, "fine")
}

func TestOpaqueAndLargeUploads(t *testing.T) {
	for _, body := range []string{noise(2000), noise(1 << 20), strings.Repeat("plain words ", 1<<16)} {
		w := newWorld(t, "limits: {body_bytes: 4096}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, string(must(io.ReadAll(r.Body))) == body) })
		for _, site := range []string{"http://site.example/", "https://site.example/"} {
			w.expect(w.do("PUT", site, body), 200, "true")
		}
		if !w.recorded("body.uninspected") {
			t.Error("it was not logged as uninspected")
		}
		w = newWorld(t, "limits: {body_bytes: 4096}\ninspection: {opaque_uploads: deny}", swallow)
		w.expect(w.do("PUT", "https://site.example/", body), 403, "body.uninspected")
	}
}

func TestAWSChunkedUploads(t *testing.T) {
	frame := func(data string) string { return fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(data), data) }
	body := frame(compress("gzip", "plain words"))
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, string(must(io.ReadAll(r.Body))) == body) })
	for _, names := range []string{"gzip,aws-chunked", "aws-chunked, gzip"} {
		w.expect(w.do("PUT", "https://site.example/", body, "Content-Encoding", names), 200, "true")
	}
	if !w.recorded("body.uninspected") {
		t.Error("it was not logged as uninspected")
	}
	w.expect(w.do("PUT", "https://site.example/", frame(token), "Content-Encoding", "aws-chunked"), 403, "secret.")
}

func TestBadUploadsGetAClearError(t *testing.T) {
	w := newWorld(t, "limits: {body_bytes: 1000000}", swallow)
	for _, encoding := range encodings {
		w.expect(w.do("POST", "http://site.example/", compress(encoding, strings.Repeat("0", 3<<20)), "Content-Encoding", encoding), 413, "compression bomb")
		w.expect(w.do("POST", "http://site.example/", compress(encoding, "a")+token, "Content-Encoding", encoding), 400, "cannot be read")
	}
	if _, _, arrivals := w.traffic(); arrivals > 0 {
		t.Errorf("%d arrived", arrivals)
	}
	w.expect(w.get("http://site.example/"), 200, "fine")
}

func TestAValueThatCameInIsFollowedAndApproved(t *testing.T) {
	w := newWorld(t, "flows: {private: [{hosts: [wiki.example]}]}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "code: heron-4471-quartz") })
	w.expect(w.get("https://wiki.example/plan"), 200, "heron")
	w.expect(w.do("POST", "https://wiki.example/save", "heron-4471-quartz"), 200, "")
	w.expect(w.do("POST", "https://site.example/", "heron-4471-quartz"), 403, "from wiki.example/GET")
	_, id, _ := strings.Cut(w.do("POST", "https://site.example/", "heron-4471-quartz").body, `"review_id":"`)
	must(0, w.guard.Answer(id[:8], session.ApproveOnce))
	w.expect(w.do("POST", "https://site.example/", "heron-4471-quartz"), 200, "")
	w.expect(w.do("POST", "https://site.example/", "heron-4471-quartz"), 403, "review_id")
}

func TestRequestsHaveBudgetsOfTheirOwn(t *testing.T) {
	w := newWorld(t, "budgets: [{hosts: [paid.example], calls: 2}, {calls: 1}]", swallow)
	for _, site := range []string{"paid", "free", "free", "paid"} {
		w.expect(w.get("https://"+site+".example/"), 200, "fine")
	}
	w.expect(w.get("https://paid.example/"), 403, "budget.exceeded")
}
