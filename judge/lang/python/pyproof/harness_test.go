package pyproof_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/sandbox"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

// story is one criterion, with a module and a test file of its own. In both,
// MOD stands for the module's name and TEST for the test's.
type story struct {
	name string
	// base is the module before the change, if it was there.
	base, code, test string
	want             evidence.State
	// evidence is part of what the report says of it.
	evidence string
}

const fee = "def fee(grams):\n    if grams > 1000:\n        return 700\n    return 400\n"

type project struct {
	*judgetest.Repo
	stories []story
}

// newProject commits a base with the files, and writes the stories as one change.
func newProject(t *testing.T, command string, files map[string]string, stories ...story) project {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, fmt.Sprintf("project: { name: shop, language: python }\ncommands:\n  test: %q\n", command))
	r.Write(".gitignore", "__pycache__/\n.pytest_cache/\n")
	r.Write("pytest.ini", "[pytest]\npythonpath = src\n")
	r.Write("src/shop/__init__.py", "")
	for file, content := range files {
		r.Write(file, content)
	}
	for i, s := range stories {
		if s.base != "" {
			r.Write(fmt.Sprintf("src/shop/m%d.py", i+1), s.base)
		}
	}
	r.Branch()
	var criteria []string
	for i, s := range stories {
		names := strings.NewReplacer("MOD", fmt.Sprint("m", i+1), "TEST", fmt.Sprintf("test_ac%d_holds", i+1))
		r.Write(fmt.Sprintf("src/shop/m%d.py", i+1), names.Replace(cmp.Or(s.code, fee)))
		r.Write(fmt.Sprintf("tests/test_m%d.py", i+1), names.Replace("import os, sys, unittest, pytest\nfrom shop import MOD\n"+s.test))
		criteria = append(criteria, s.name)
	}
	r.Write("lattice/specs/fees/spec.md", judgetest.Spec("implemented", criteria...))
	return project{r, stories}
}

func (p project) check(t *testing.T, box sandbox.Sandbox) evidence.Report {
	t.Helper()
	report := gatetest.JudgeWith(t, p.Repo, judge.Local{Sandbox: box})
	require.Len(t, report.Criteria, len(p.stories), "%+v", report.Steps)
	for i, s := range p.stories {
		row := report.Criteria[i]
		said := ""
		for _, seen := range row.Evidence {
			said += seen.Text + "\n"
		}
		for _, finding := range report.Findings {
			if strings.HasSuffix(finding.Subject, "/"+row.ID) {
				said += finding.Message + ": " + finding.Seen
			}
		}
		assert.Equal(t, s.want, row.State, "%s: %s", s.name, said)
		assert.Contains(t, said, s.evidence, s.name)
	}
	return report
}
