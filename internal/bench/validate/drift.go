package validate

import (
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/textfile"
)

const maxSnapshotBytes = 4 << 20

// checkDrift checks a case.yaml, and the files beside it that it names.
func checkDrift(v *value) {
	before, dir := v.report.Total(), filepath.Dir(v.name)
	if !v.is(object) {
		return
	}
	h := checkHeader(v, true)
	v.closed(headerKeys+" threat_model files", "safe_example supersedes"+words("prerequisites").since(4, h.version))
	v.filled("threat_model")
	checkPrerequisites(v.get("prerequisites"), "")
	if absolute, err := filepath.Abs(dir); err == nil && v.get("id").kind == text && v.get("id").text != filepath.Base(absolute) {
		v.get("id").fault("is %.130q, but must be the name of its folder", v.get("id").text)
	}
	if filepath.Base(v.name) != corpus.DriftFile {
		v.fault("a drift case's file must be called %s", corpus.DriftFile)
	}
	if v.get("notes").kind == text {
		v.get("notes").sibling()
	}
	if files := v.get("files"); files.closed("before after expected", "") {
		files.get("before").document(checkSnapshot)
		files.get("after").document(checkSnapshot)
		files.get("expected").document(func(expected *value) { checkExpected(expected, v) })
	}
	if v.report.Total() == before {
		read := func(name string) ([]byte, error) { return textfile.Read(filepath.Join(dir, name), maxSnapshotBytes) }
		if _, err := corpus.ParseDrift(dir, read); err != nil {
			v.report.add(faultOf(v.name, err))
		}
	}
}

// sibling returns the path of the file that v names, if it is there.
func (v *value) sibling() (string, bool) {
	path := filepath.Join(filepath.Dir(v.name), v.text)
	if info, err := os.Stat(path); !filepath.IsLocal(v.text) || err != nil || !info.Mode().IsRegular() {
		v.fault("is %.130q, which is not a file in this folder", v.text)
		return "", false
	}
	return path, true
}

// document checks the JSON file that v names.
func (v *value) document(check func(*value)) {
	if !v.is(text) {
		return
	}
	path, ok := v.sibling()
	if !ok {
		return
	}
	data, err := v.report.read(path, maxSnapshotBytes)
	if err != nil {
		v.fault("%v", err)
	}
	if data == nil {
		return
	}
	if root, fault := parseJSON(&source{name: path, report: v.report}, data, 1); fault != nil {
		v.report.add(*fault)
	} else {
		check(root)
	}
}

func checkSnapshot(v *value) {
	checkResponse := func(response *value) {
		if response.needs("result") {
			checkTools(response.get("result"))
		}
	}
	if !v.has("servers") {
		checkResponse(v)
		return
	}
	v.closed("servers", "_comment")
	seen := map[string]bool{}
	for _, server := range v.get("servers").some() {
		if !server.needs("server_id tools_list_response") {
			continue
		}
		server.filled("server_id")
		checkResponse(server.get("tools_list_response"))
		id := server.get("server_id")
		if id.text != "" && seen[id.text] {
			id.fault("%.130q is listed twice", id.text)
		}
		seen[id.text] = true
	}
}

func checkExpected(v, drift *value) {
	if !v.needs("version action_record signature signer_key") {
		return
	}
	if n, ok := v.get("version").count(1); ok && n != 1 {
		v.get("version").fault("is %d; use 1", n)
	}
	v.each(text, "signature signer_key")
	const portable = "verdict transport layer pattern severity intent"
	record := v.get("action_record")
	if !record.needs(portable) {
		return
	}
	record.filled(portable)
	for _, keys := range [][2]string{{"verdict", "expected_verdict"}, {"transport", "transport"}, {"severity", "severity"}} {
		if got, want := record.get(keys[0]), drift.get(keys[1]); got.text != "" && want.text != "" && got.text != want.text {
			got.fault("is %.60q, but %s has %.60q", got.text, corpus.DriftFile, want.text)
		}
	}
}
