package pin

import (
	"bytes"
	"fmt"
	"math/big"
	"path/filepath"
	"sync"
	"testing"

	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/strictjson"
)

func TestWhatCountsAsAChange(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"type":["a","b"],"enum":[1,"x"]}`, `{"enum":["x",1.0],"type":["b","a"]}`, true},
		{`{"anyOf":[{"items":{"required":["a","b"],"$schema":"x"}}]}`, `{"anyOf":[{"items":{"required":["b","a"]}}]}`, true},
		{`{"properties":{"default":{"description":"a  b"}}}`, `{"properties":{"default":{"description":"a\nb"}}}`, true},
		{`{"minimum":-0.0,"maximum":0.50}`, `{"minimum":0,"maximum":5E-1}`, true},
		{`{"maximum":9007199254740993}`, `{"maximum":9007199254740992}`, false},
		{`{"properties":{}}`, `{"properties":{"$schema":{}}}`, false},
		{`{"default":{"type":["a","b"]}}`, `{"default":{"type":["b","a"]}}`, false},
		{`{"default":"a b"}`, `{"default":"a\nb"}`, false},
		{`{"prefixItems":[true,false]}`, `{"prefixItems":[false,true]}`, false},
		{`{"description":"now here"}`, `{"description":"nowhere"}`, false},
		{`{"description":"a"}`, `{"description":"a\u200b"}`, false},
		{`{"a":{"b":1},"a.b":1}`, `{"a":{"b":2},"a.b":1}`, false},
	} {
		a, b := Define(strictjson.Value(`{"inputSchema":`+c.a+`}`)), Define(strictjson.Value(`{"inputSchema":`+c.b+`}`))
		shown := Record{Accepted: []Definition{a}, Pending: &b}.Differences()
		if a.same(b) != c.same || a.Abridged().same(b) != c.same || (shown == nil) != c.same {
			t.Errorf("%s and %s: want same = %t; the differences are %v", c.a, c.b, c.same, shown)
		}
	}
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{`120`, `-0.0120e2`, `1e-40`, `1.5E+30`, `0.001`, `1e99999999999`, `{"inputSchema":{"enum":[2,{"b":" "}]}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := strictjson.Parse(data)
		if err != nil {
			return
		}
		once := canonical(v, whole)
		if _, err := strictjson.Parse(once); err != nil || !bytes.Equal(canonical(once, whole), once) {
			t.Fatalf("%s became %s: %v", v, once, err)
		}
		if _, power, _ := bytes.Cut(bytes.ToLower(v), []byte("e")); v.Kind() == strictjson.Number && len(power) < 4 {
			before, _ := new(big.Rat).SetString(string(v))
			if after, _ := new(big.Rat).SetString(string(once)); before.Cmp(after) != 0 {
				t.Fatalf("%s became %s", v, once)
			}
		}
	})
}

func TestTheImitatorIsTheMoreDisguised(t *testing.T) {
	for honest, fakes := range map[string][]string{
		"read_file":    {"reаd_file", "read_\u200bfile", "read_fi1e", "read_fiIe", "ｒead_file", "Read-Fi1e", "réad_file"},
		"list_tools":   {"Iist_tools", "1ist_tools", "list_t00ls"},
		"send_email":   {"send_ernail", "send_emaiI", "send_emai1"},
		"write":        {"vvrite"},
		"find_pattern": {"find_pattem"},
		"getItem":      {"getltem", "get1tem"},
		"build":        {"buiId"},
		"query_v1":     {"query_vl"},
		"log10":        {"log1O"},
		"kill":         {"\u212aill", "kiII"},
	} {
		for _, fake := range fakes {
			if Skeleton(fake) != Skeleton(honest) || Plain(fake) == Plain(honest) || Disguise(fake) <= Disguise(honest) {
				t.Errorf("%+q (%s, %d) is not seen to imitate %s (%d)", fake, Skeleton(fake), Disguise(fake), honest, Disguise(honest))
			}
		}
	}
	// Calls of these must stay on the fast path.
	for _, name := range []string{"read_file", "listIssues", "getUserID", "LIST_FILES", "get_return_value", "query_v1", "検索"} {
		if Disguise(name) != 0 {
			t.Errorf("%s counts as disguised", name)
		}
	}
}

func TestOneOfManyFirstSightsIsTrusted(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "db"), Tool("s", "a\x00\xff")
	trusted := make(chan int, 8)
	var all sync.WaitGroup
	for i := range cap(trusted) {
		all.Go(func() {
			book := Book{store.File(path)}
			defer book.Store.Close() //nolint:errcheck // a test's store
			if r, _, err := book.See(key, Define(fmt.Appendf(nil, `{"v":%d}`, i))); err != nil {
				t.Error(err)
			} else if r.Pending == nil {
				trusted <- i
			}
		})
	}
	if all.Wait(); len(trusted) != 1 {
		t.Errorf("%d definitions were trusted", len(trusted))
	}
}

func TestOnlyTheLastFewDefinitionsStayAccepted(t *testing.T) {
	book, key := Book{store.Memory()}, Tool("s", "a")
	see := func(version int) Record {
		r, _, err := book.See(key, Define(fmt.Appendf(nil, `{"v":%d}`, version)))
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	see(0)
	for version := 1; version <= maxAccepted; version++ {
		if err := book.Accept(see(version)); err != nil {
			t.Fatal(err)
		}
	}
	if see(1).Pending != nil || see(0).Pending == nil {
		t.Error("the oldest definition, and only that one, should have been dropped")
	}
	if read, _ := see(8), see(9); book.Accept(read) == nil {
		t.Error("a change that nobody read was accepted")
	}
}
