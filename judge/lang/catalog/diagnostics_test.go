package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/lang/catalog"
)

func diagnose(output string, files commit, checkout string) string {
	var lines []string
	for _, diagnostic := range catalog.Diagnostics(output, files, checkout) {
		lines = append(lines, describe(diagnostic))
	}
	return strings.Join(lines, "\n")
}

func TestDiagnosticsOfRealTools(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- sub/a.go --
package a
var X = missing
-- py/syntax.py --
x = 1
x = = 1
-- py/indent.py --
if True:
pass
-- py/raises.py --
import json
def load(): json.loads("")
load()
-- js/syntax.js --
const x = 1;
const = 2;
-- js/throws.mjs --
import { readFileSync } from "node:fs";
readFileSync("nowhere");
`)
	for script, want := range map[string]string{
		"go build ./...":            "sub/a.go:2: undefined: missing",
		"cd sub && go vet":          "sub/a.go:2: undefined: missing",
		"python3 -m compileall py":  "py/indent.py:2: IndentationError: expected an indented block after 'if' statement on line 1\npy/syntax.py:2: SyntaxError: invalid syntax",
		"python3 py/raises.py":      "py/raises.py:2: json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
		"node --check js/syntax.js": "js/syntax.js:2: SyntaxError: Unexpected token '='",
		"node js/throws.mjs":        "js/throws.mjs:2: Error: ENOENT: no such file or directory, open 'nowhere'",
	} {
		output := p.bare(script).output
		assert.Equal(t, want, diagnose(output, p.files, p.root), output)
	}
}

func TestDiagnosticsOfLinters(t *testing.T) {
	files := filesNamed("a.go a.py src/a.ts x/same.c y/same.c")
	for output, want := range map[string]string{
		"\x1b[1ma.go:3:2\x1b[0m: \x1b[31munused (unused)\x1b[0m\r\n":          "a.go:3: unused (unused)",
		"./a.py:1:1: F401 'os' unused\n./a.py:1:1: F401 'os' unused":          "a.py:1: F401 'os' unused",
		"F401 [*] `os` unused\n --> a.py:1:8\n  |":                            "a.py:1: F401 [*] `os` unused",
		"a.py:4: error: Missing return  [return]":                             "a.py:4: error: Missing return  [return]",
		"src/a.ts(2,7): error TS2322: Wrong type.":                            "src/a.ts:2: error TS2322: Wrong type.",
		"src/a.ts:2:7 - error TS2322: Wrong type.":                            "src/a.ts:2: error TS2322: Wrong type.",
		"\n/checkout/src/a.ts\n  5:7  error  'x' is unused  no-unused-vars\n": "src/a.ts:5: error 'x' is unused no-unused-vars",
		"/checkout/x/same.c:1:2: error: no":                                   "x/same.c:1: error: no",
		"same.c:1: either\n/elsewhere/a.go:1: outside\nb.go:1: absent":        "",
		"    a.go:3: a test's log":                                            "",
	} {
		assert.Equal(t, want, diagnose(output, files, "/checkout"), output)
	}
}

func TestDiagnosticsAreBounded(t *testing.T) {
	var output strings.Builder
	for line := range 1000 {
		fmt.Fprintf(&output, "a.go:%d: %s\n", line+1, strings.Repeat("é", 5000))
	}
	found := catalog.Diagnostics(output.String(), filesNamed("a.go"), "/checkout")
	assert.Len(t, found, catalog.MaxDiagnostics)
	assert.Equal(t, strings.Repeat("é", 300)+"…", found[0].Message)
}
