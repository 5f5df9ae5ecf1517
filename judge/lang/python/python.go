// Package python is what the judge knows about Python, pytest and unittest.
package python

import (
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/python/pycode"
	"lattice/judge/lang/python/pyfacts"
	"lattice/judge/lang/python/pyproof"
	"lattice/judge/lang/python/pysuite"
	"lattice/judge/lazy"
)

// Language is Python.
var Language = lang.Language{
	Names:        []string{"python"},
	Extensions:   []string{".py"},
	MarksProject: func(file string) bool { return path.Ext(file) == ".py" },
	DeclaresTests: func(file string) bool {
		return hasTestName(file) || lang.InTestFolder(file) && path.Base(file) != "conftest.py"
	},
	IsTestCode:  isTestCode,
	Parse:       parse,
	Tests:       declarations,
	Proof:       &pyproof.Proof,
	Suite:       &pysuite.Suite,
	Code:        &pycode.Code,
	Facts:       pyfacts.Extract,
	Setups:      setups,
	Diagnostics: diagnostics,
	Runners:     []lang.Runner{{Name: "pytest", Prepare: prepare, Outcomes: outcomes, Shim: pyproof.Shim}},
}

var testName = lazy.Regexp(`^tests?(_.*)?\.py$|_tests?\.py$`)

func isTestCode(file string) bool {
	return hasTestName(file) || path.Base(file) == "conftest.py"
}

func hasTestName(file string) bool {
	return testName().MatchString(path.Base(file))
}

var (
	// frame is a line of a traceback, as Python or pytest prints it.
	frame = lazy.Regexp(`^(?:E|\*\*\*)?\s*File "(.+)", line (\d+)|^(\S[^:]*):(\d+): in \S+$`)
	// raised is the line that ends a traceback.
	raised = lazy.Regexp(`^E   \S|^[A-Za-z_][\w.]*(: .*)?$`)
	// arrow is the place that ruff prints below a message.
	arrow = lazy.Regexp(`^\s*--> (.+):(\d+):\d+$`)
	// indentation is compileall's report of a wrong indent.
	indentation = lazy.Regexp(`^(?:\*\*\* )?Sorry: (.+) \((.+), line (\d+)\)$`)
)

// diagnostics places each traceback at its innermost frame in the commit.
func diagnostics(lines []string, files *lang.Locator) []lang.Diagnostic {
	var found []lang.Diagnostic
	var innermost lang.Diagnostic
	for i, line := range lines {
		if match := frame().FindStringSubmatch(line); match != nil {
			if place := files.At(match[1]+match[3], match[2]+match[4], ""); place.File != "" {
				innermost = place
			}
		} else if match := indentation().FindStringSubmatch(line); match != nil {
			found = append(found, files.At(match[2], match[3], match[1]))
		} else if match := arrow().FindStringSubmatch(line); match != nil && i > 0 {
			found = append(found, files.At(match[1], match[2], lines[i-1]))
		} else if innermost.File == "" {
			continue
		} else if raised().MatchString(line) {
			innermost.Message = strings.TrimPrefix(line, "E   ")
			found, innermost = append(found, innermost), lang.Diagnostic{}
		}
	}
	return found
}
