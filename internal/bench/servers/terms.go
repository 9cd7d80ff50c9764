package servers

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Language is what a server is written in, in lower case.
type Language string

// The languages of the built-in cases.
const (
	Python     Language = "python"
	TypeScript Language = "typescript"
	JavaScript Language = "javascript"
	Go         Language = "go"
)

// ParseLanguage accepts the languages that MCP has official SDKs for.
func ParseLanguage(text string) (Language, error) {
	switch l := Language(strings.ToLower(strings.TrimSpace(text))); l {
	case Python, TypeScript, JavaScript, Go, "java", "kotlin", "csharp", "ruby", "rust", "swift", "php":
		return l, nil
	}
	return "", fmt.Errorf("language is %q; use python, typescript, javascript, go, java, kotlin, csharp, ruby, rust, swift or php", text)
}

// A Confidence says how sure a label is.
type Confidence string

// The confidences.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// A CWE is a weakness, such as "CWE-78".
type CWE string

// A Class is one of OWASP's Top 10 for Agentic Applications, such as "ASI05".
type Class string

var (
	cwePattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(\d{1,5})\s*$|\bcwe[-_: ]?(\d{1,5})\b`) })
	classPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bASI[-_ ]?(0?[1-9]|10)\b`) })
)

// CWEsIn finds the weaknesses that text names, as in "78" or "external/cwe/cwe-078".
func CWEsIn(text string) (found []CWE) {
	for _, m := range cwePattern().FindAllStringSubmatch(text, -1) {
		if n, _ := strconv.Atoi(m[1] + m[2]); n > 0 {
			found = append(found, CWE("CWE-"+strconv.Itoa(n)))
		}
	}
	return found
}

// ClassesIn finds the classes that text names, as in "ASI-05".
func ClassesIn(text string) (found []Class) {
	for _, m := range classPattern().FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1])
		found = append(found, Class(fmt.Sprintf("ASI%02d", n)))
	}
	return found
}

// classOfCWE is model-labelled, since OWASP publishes no such table.
var classOfCWE = sync.OnceValue(func() map[CWE]Class {
	table := map[CWE]Class{}
	for class, numbers := range map[Class]string{
		"ASI01": "1426 1427",
		"ASI02": "22 23 24 35 36 59 61 73 88 89 90 91 441 548 552 564 601 610 611 643 918 939 943",
		"ASI03": "200 209 250 256 259 269 284 285 287 306 312 321 346 350 352 522 526 532 605 668 732 749 798 862 863 942 1327 1385",
		"ASI04": "494 506 507 511 829 830 912 937 1035 1104 1357 1395",
		"ASI05": "77 78 94 95 96 470 502 653 913 917 1336",
		"ASI07": "178 295 297 300 311 319 345 347 362 384 436 488 599 639 940",
		"ASI08": "400 770 789 1333",
	} {
		for n := range strings.FieldsSeq(numbers) {
			table[CWE("CWE-"+n)] = class
		}
	}
	return table
})

// Class is where the weakness usually falls in an MCP server, or "".
func (c CWE) Class() Class { return classOfCWE()[c] }
