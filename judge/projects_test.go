package judge_test

import (
	"os"
	"path/filepath"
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

// threeLanguages has a Go, a Python and a Node project, each with a passing test.
func threeLanguages(t *testing.T) *repo {
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, `judge:
  projects:
    - { dir: services/api, language: go, commands: { build: go build ./..., test: go test ./... } }
    - { dir: worker, language: python, commands: { test: pytest } }
    - { dir: web, language: node, commands: { lint: ./check.sh, test: npm test } }
`)
	r.Write("services/api/go.mod", "module api\n\ngo 1.22\n")
	r.Write("services/api/main.go", "package api\n\nfunc Port() int { return 80 }\n")
	r.Write("services/api/main_test.go", "package api\n\nimport \"testing\"\n\nfunc TestPort(t *testing.T) {\n\tif Port() != 80 {\n\t\tt.Fatal(Port())\n\t}\n}\n")
	r.Write("worker/jobs.py", "def limit():\n    return 3\n")
	r.Write("worker/test_jobs.py", "from jobs import limit\n\ndef test_limit():\n    assert limit() == 3\n")
	r.Write("web/package.json", `{"type": "module", "scripts": {"test": "node --test"}}`)
	r.Write("web/check.sh", "#!/bin/sh\n! grep -r debugger src\n")
	r.Write("web/src/page.js", "export const size = 20;\n")
	r.Write("web/test/page.test.js", judgetest.TestHeader+"import { size } from \"../src/page.js\";\nit(\"has a size\", () => assert.equal(size, 20));\n")
	return r
}

// commandsRun lists each project's command that ran, as "step status".
func commandsRun(report evidence.Report) []string {
	var ran []string
	for _, step := range report.Steps {
		if strings.Contains(step.Name, "/") && step.Checked {
			ran = append(ran, step.Name+" "+string(step.Status))
		}
	}
	return ran
}

func TestProjectsProveTheirCriteriaInTheSandbox(t *testing.T) {
	t.Parallel()
	r := threeLanguages(t)
	r.Branch()
	r.Write(judgetest.FineSpec, judgetest.Spec("implemented", "A late day adds twenty cents", "A reminder goes after two days", "A page shows ten loans"))
	r.Write("services/api/fine.go", "package api\n\nfunc Fine(days int) int { return days * 20 }\n")
	r.Write("services/api/fine_test.go", "package api\n\nimport \"testing\"\n\nfunc TestAC1(t *testing.T) {\n\tif Fine(3) != 60 {\n\t\tt.Fatal(Fine(3))\n\t}\n}\n")
	r.Write("worker/remind.py", "def due(days):\n    return days > 2\n")
	r.Write("worker/test_remind.py", "from remind import due\n\ndef test_ac2():\n    assert due(3) and not due(2)\n")
	r.Write("web/src/pages.js", "export function pages(loans) {\n  return Math.ceil(loans / 10);\n}\n")
	r.Write("web/test/pages.test.js", judgetest.TestHeader+"import { pages } from \"../src/pages.js\";\nit(\"AC-3\", () => assert.equal(pages(21), 3));\n")
	jail, err := sandbox.NewBubblewrap(t.Context(), sandbox.Config{CacheSeeds: sandbox.HostCaches(t.Context())}, sandbox.Dirs{Cache: t.TempDir()})
	require.NoError(t, err, "run make test")

	report := gatetest.JudgeWith(t, r, judge.Local{Sandbox: jail})
	require.Equal(t, evidence.VerdictPass, report.Verdict, "%s\n%+v", report.Headline, report.Findings)
	assert.Contains(t, report.Headline, "3 of 3 criteria proven")
}

func TestAFailureInOneProjectHidesNoOther(t *testing.T) {
	t.Parallel()
	r := threeLanguages(t)
	r.Write("main.go", "package other\n\nvar namesake int\n")
	r.Branch()
	r.Replace("services/api/main.go", "return 80", "return missing")
	r.Replace("worker/jobs.py", "3", "4")
	r.Append("web/src/page.js", "export const first = 1;\n")

	report := gatetest.Judge(t, r)
	assert.Equal(t, []string{"api/build fail", "web/lint pass", "worker/unit-test fail", "web/unit-test pass"}, commandsRun(report))
	var places []evidence.Place
	for _, finding := range report.Blocking() {
		places = append(places, finding.Place)
	}
	assert.ElementsMatch(t, []evidence.Place{{File: "services/api/main.go", Line: 3}, {File: "worker/test_jobs.py", Line: 4}}, places)
}

func TestOneProjectAtATime(t *testing.T) {
	touch := func(r *repo) { r.Append("web/src/page.js", "export const first = 1;\n") }
	web := []string{"web/lint pass", "web/unit-test pass"}
	for name, c := range map[string]struct {
		base, head    func(*repo)
		selection     judge.Selection
		ran, blocking []string
	}{
		"only the affected one runs": {head: touch, ran: web},
		"documentation runs none":    {head: func(r *repo) { r.Write("README.md", "Hello.\n") }},
		"a script is the base's": {
			head: func(r *repo) { r.Write("web/check.sh", "#!/bin/sh\n"); r.Append("web/src/page.js", "debugger;\n") },
			ran:  []string{"web/lint fail"}, blocking: []string{"web/lint command-failed", "integrity script-changed"},
		},
		"a weakened package script is seen": {
			head: func(r *repo) { r.Replace("web/package.json", "node --test", "node --test || true") },
			ran:  web, blocking: []string{"integrity command-weakened"},
		},
		"a level covers every project's step": {
			base: func(r *repo) { r.Append(judgetest.Manifest, "  lint: warn\n") }, head: func(r *repo) { r.Append("web/src/page.js", "// debugger\n") },
			ran: []string{"web/lint warn", "web/unit-test pass"},
		},
		"a test that is red on the base, after the build of a dependency": {
			base: func(r *repo) {
				r.Append(judgetest.Manifest, "    - { dir: theme, commands: { build: echo 1 > built, test: exit 1 } }\n")
				r.Write("theme/colour.txt", "red\n")
				r.Replace("web/package.json", "node --test", "cat ../theme/built && node --test")
				r.Replace("web/src/page.js", "20", "21")
			},
			head: touch, ran: []string{"theme/build pass", "web/lint pass", "web/unit-test needs_human"}, blocking: []string{"web/unit-test test-red-on-base"},
		},
		"--only runs a project that is not affected": {head: touch, selection: judge.Selection{Only: []string{"worker"}}, ran: []string{"worker/unit-test pass"}},
		"--skip takes a step of every project":       {head: touch, selection: judge.Selection{Skip: []string{"unit-test"}}, ran: web[:1]},
		"removing a project needs a person": {
			base: func(r *repo) { r.Remove("worker/test_jobs.py") }, head: func(r *repo) { r.Remove("worker") }, blocking: []string{"worker/setup step-evaded"},
		},
		"a slip in dir does not pass": {
			base: func(r *repo) { r.Replace(judgetest.Manifest, "dir: worker", "dir: wroker") }, head: touch, ran: web, blocking: []string{"wroker/setup step-evaded"},
		},
		"skip_when looks in the project's folder": {
			base: func(r *repo) {
				r.Append(judgetest.Manifest, "pipeline:\n  steps:\n    - { name: all, run: '${commands.build}${commands.lint}' }\n"+
					"    - { name: slow, run: '${commands.test}', skip_when: no_integration }\n")
				r.Write("web/test/integration/data.json", "{}")
			},
			head: func(r *repo) { touch(r); r.Append("worker/jobs.py", "\n") }, ran: []string{"web/all pass", "web/slow pass"},
		},
		"installed dependencies are borrowed": {
			base: func(r *repo) {
				r.Write(".gitignore", "node_modules\n")
				r.Write("package.json", `{"workspaces": ["web"], "devDependencies": {"shared": "1"}}`)
				r.Write("node_modules/shared/index.js", "")
				r.Write("web/node_modules/own/index.js", "")
				r.Replace("web/package.json", "node --test", "node -r shared -r own --test")
			},
			head: touch, ran: web,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := threeLanguages(t)
			if c.base != nil {
				c.base(r)
			}
			r.Branch()
			c.head(r)
			report := gatetest.JudgeWith(t, r, judge.Local{Preview: judge.Preview{Selection: c.selection}})
			require.Nil(t, report.Error)
			assert.Equal(t, c.ran, commandsRun(report))
			assert.Equal(t, c.blocking, gatetest.Blocking(report))
			for _, step := range report.Unchecked() {
				assert.NotContains(t, step.Note, "not affected")
			}
		})
	}
}

func TestAProjectHasItsOwnPythonEnvironment(t *testing.T) {
	t.Parallel()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, "judge:\n  projects:\n    - { dir: a, commands: { test: whose a } }\n    - { dir: b, commands: { test: whose shared } }\n")
	r.Write(".gitignore", ".venv\n")
	r.Write("a/requirements.txt", "left\n")
	r.Write("b/setup.py", "")
	r.Write("a/.venv/bin/whose", "#!/bin/sh\n[ $1 = a ]\n")
	r.Write(".venv/bin/whose", "#!/bin/sh\n[ $1 = shared ]\n")
	r.Branch()
	assert.Equal(t, []string{"a/unit-test pass", "b/unit-test pass"}, commandsRun(gatetest.Judge(t, r)))
	_, err := os.Stat(filepath.Join(r.Dir, "a/.venv/bin/whose"))
	assert.NoError(t, err)
}

func TestAnOwedCriterionRunsTheProjectOfItsTest(t *testing.T) {
	t.Parallel()
	r := threeLanguages(t)
	r.Write(judgetest.LoanSpec, judgetest.Spec("verified", "Three jobs run at once"))
	r.Replace("worker/test_jobs.py", "test_limit", "test_ac1")
	r.Branch()
	r.Append("web/src/page.js", "debugger;\n")
	report := gatetest.JudgeWith(t, r, judge.Local{Description: "Spec: loan-period"})
	assert.Equal(t, []string{"web/lint fail", "worker/unit-test pass"}, commandsRun(report))
	require.Len(t, report.Criteria, 1)
	assert.Equal(t, evidence.StateHeld, report.Criteria[0].State)
}
