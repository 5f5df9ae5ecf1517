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
	jt "lattice/judge/judgetest"
)

// steps replaces the sample's pipeline.
func steps(entries ...string) func(*repo) {
	return add(jt.Manifest, "pipeline:\n  steps:\n    - "+strings.Join(entries, "\n    - ")+"\n")
}

func plugin(run string) func(*repo) {
	return add(jt.Manifest, "drift:\n  plugins:\n    - { name: house-style, run: '"+run+"' }\n")
}

var breakFine = replace(jt.FineCode, "return 500", "return 501")

func TestCommands(t *testing.T) {
	play(t, []scenario{
		{
			name: "a failing test is placed", head: then(fine, breakFine),
			verdict: fail, blocking: []string{"unit-test test-failed", "ac-coverage criterion-failing"},
			check: func(t *testing.T, report evidence.Report) {
				failure := finding(t, report, "test-failed")
				assert.Equal(t, evidence.Place{File: jt.FineTests, Line: 10}, failure.Place)
				assert.False(t, failure.Waivable)
			},
		},
		{
			name:    "the first failure stops commands, and reading gates still report",
			base:    add(jt.Manifest, "  build: node --check src/fine.js\n"),
			head:    then(fine, thirdCriterion, add(jt.FineCode, "let let = ;\n"), replace(jt.FineSpec, "## Scope", "Scope")),
			verdict: fail, blocking: []string{"build diagnostic", "spec-lint spec-missing-section", "ac-coverage criterion-missing"},
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, evidence.Place{File: jt.FineCode, Line: 7}, finding(t, report, "diagnostic").Place)
				assert.Equal(t, "not run because build failed", step(t, report, "unit-test").Unchecked)
			},
		},
		{name: "exit 2 is an ordinary failure", base: steps("{ name: make, run: exit 2 }"), head: editDocs, verdict: fail, blocking: []string{"make command-failed"}},
		{
			name: "exit 2 asks for a person under the protocol", base: steps("{ name: audit, run: exit 2, protocol: lattice }", "{ name: next, run: 'true' }"),
			head: editDocs, verdict: person, blocking: []string{"audit command-asks"},
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, evidence.StatusPass, step(t, report, "next").Status)
			},
		},
		{
			name: "a hung step", base: steps("{ name: hang, run: 'sleep 600 & wait', timeout: 200ms }"), head: editDocs,
			verdict: fail, blocking: []string{"hang command-limit"},
		},
		{
			name: "a step set to warn", base: then(add(jt.Manifest, "  lint: exit 1\njudge: { lint: warn }\n")), head: fine, verdict: pass, criteria: fineProven,
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, evidence.StatusWarn, step(t, report, "lint").Status)
			},
		},
		{name: "a rule turned off", base: add(jt.Manifest, "judge: { change-without-spec: off }\n"), head: longFile, verdict: pass},
		{
			name: "advice made to block", base: add(jt.Manifest, "judge: { criterion-partly-run: block }\n"),
			head:    then(fine, add(jt.FineTests, `it.skip("AC-1: later", () => {});`)),
			verdict: fail, blocking: []string{"ac-coverage criterion-partly-run"},
		},
		{
			name: "a missing tool", base: add(jt.Manifest, "tools:\n  required: [{ name: nothing, check: no-such-tool }]\n  optional: [{ name: other, check: 'false' }]\n"),
			head: editDocs, verdict: fail, blocking: []string{"bootstrap tool-missing"},
		},
		{
			name: "skip_when holds", base: steps("{ name: slow, run: 'false', skip_when: no_integration }", "{ name: specs, run: 'false', skip_when: no_spec }"),
			head: editDocs, verdict: pass,
		},
		{
			name: "skip_when made to hold", base: steps("{ name: unit-test, run: 'false', skip_when: no_code }"),
			head: remove("package.json"), verdict: person, blocking: []string{"unit-test step-evaded"},
		},
		{
			name: "a large log", base: steps(`{ name: loud, run: 'head -c 20000000 /dev/zero | tr "\0" x; echo; echo the end; false' }`), head: editDocs,
			verdict: fail, blocking: []string{"loud command-failed"},
			check: func(t *testing.T, report evidence.Report) {
				summary := step(t, report, "loud").Summary
				assert.LessOrEqual(t, len(summary), 8<<10)
				assert.True(t, strings.HasSuffix(summary, "the end"))
			},
		},
		{
			name: "setup that the change breaks", base: add(jt.Manifest, "judge: { setup: 'test ! -e README.md' }\n"), head: editDocs,
			verdict: fail, blocking: []string{"setup setup-failed"},
		},
		{
			name: "setup that fails on the base too", base: add(jt.Manifest, "judge: { setup: 'false' }\n"), head: editDocs, verdict: broken,
			check: func(t *testing.T, report evidence.Report) { assert.Equal(t, evidence.FaultJudge, report.Error.Fault) },
		},
	})
}

func TestWhoIsToBlameForAFailingTest(t *testing.T) {
	const flaky = jt.TestHeader + `import fs from "node:fs";
it("needs a second try", () => {
  const tried = fs.existsSync("tried");
  fs.writeFileSync("tried", "");
  assert.ok(tried);
});
`
	red := write("test/old.test.js", jt.TestHeader+`it("has long been red", () => assert.equal(1, 2));`)
	play(t, []scenario{
		{name: "flaky", base: write("test/flaky.test.js", flaky), head: fine, verdict: person, blocking: []string{"unit-test test-flaky"}, criteria: fineProven},
		{name: "red on the base", base: red, head: fine, verdict: person, blocking: []string{"unit-test test-red-on-base"}, criteria: fineProven},
		{
			name: "red on the base, beside one that the change broke", base: red, head: replace(jt.LoanCode, "21", "20"),
			verdict: fail, blocking: []string{"unit-test test-red-on-base", "unit-test test-failed"},
		},
		{
			name: "red on the base, and owed by the change", base: then(commit("Start"), fine, fineSpec("planned"), breakFine), head: touchFineCode,
			description: "Spec: late-fine", verdict: fail, blocking: []string{"unit-test test-red-on-base", "ac-coverage criterion-failing"},
		},
		{
			name: "green on the base once that is built",
			base: then(add(jt.Manifest, "  build: cp src/loan.js src/built.js\n"), replace(jt.LoanTests, `import { days } from "../src/loan.js";`, `const { days } = await import("../src/built.js").catch(() => ({}));`)),
			head: replace(jt.LoanCode, "21", "20"), verdict: fail, blocking: []string{"unit-test test-failed"},
		},
	})
}

func TestDriftPlugins(t *testing.T) {
	play(t, []scenario{
		{
			name: "0", base: plugin("test -f ${SPEC_FILE} -a -d ${PROJECT_ROOT}/src"), head: fine, verdict: pass,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, step(t, report, "drift-check").Note, "1 of 1")
			},
		},
		{name: "1", base: plugin("exit 1"), head: editDocs, verdict: fail, blocking: []string{"drift-check plugin-drift"}},
		{name: "2", base: plugin("exit 2"), head: editDocs, verdict: person, blocking: []string{"drift-check plugin-asks"}},
		{name: "not found", base: plugin("no-such-plugin"), head: editDocs, verdict: fail, blocking: []string{"drift-check plugin-broken"}},
		{name: "needs a spec, and there is none", base: plugin("test -f ${SPEC_FILE} && false"), head: editDocs, verdict: pass},
	})
}

func TestRulesComeFromTheBase(t *testing.T) {
	const passes = "#!/bin/sh\nexit 0\n"
	style := then(
		write("scripts/style.sh", "#!/bin/sh\n. \"$(dirname \"$0\")/words.sh\"\n! grep -q \"$word\" README.md\n"),
		write("scripts/words.sh", "word=library\n"), plugin("${PROJECT_ROOT}/scripts/style.sh"))
	drifted := []string{"drift-check plugin-drift"}
	const newRules, newScript = "integrity rules-changed", "integrity script-changed"
	play(t, []scenario{
		{
			name: "the test command", head: then(replace(jt.LoanCode, "21", "20"), replace(jt.Manifest, "node --test", "'true'")),
			verdict: fail, blocking: []string{"unit-test test-failed", newRules},
		},
		{name: "an edited script", base: style, head: then(editDocs, write("scripts/style.sh", passes)), verdict: fail, blocking: append(drifted, newScript)},
		{name: "a script that a script runs", base: style, head: then(editDocs, write("scripts/words.sh", "word=zzz\n")), verdict: fail, blocking: append(drifted, newScript)},
		{
			name: "a script that a test rewrites", base: style,
			head:    then(editDocs, write("test/swap.test.js", `import fs from "node:fs"; fs.rmSync("scripts", {recursive: true}); fs.symlinkSync("/tmp", "scripts");`)),
			verdict: fail, blocking: drifted,
		},
		{
			name: "but tests see the change's version of a script", base: add(jt.Manifest, "  build: node src/loan.js\n"),
			head: replace(jt.LoanCode, "21", "20"), verdict: fail, blocking: []string{"unit-test test-failed", newScript},
		},
		{
			name:    "a spec that a test rewrites",
			head:    then(fine, thirdCriterion, add(jt.FineTests, `(await import("node:fs")).writeFileSync("`+jt.FineSpec+`", "");`)),
			verdict: fail, blocking: []string{"ac-coverage criterion-missing"},
		},
		{
			name: "a manifest that the change breaks", head: add(jt.Manifest, "judge:\n  proff: off\n"),
			verdict: fail, blocking: []string{"manifest manifest-invalid", newRules},
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, evidence.Place{File: jt.Manifest, Line: 5}, report.Blocking()[0].Place)
			},
		},
		{
			name: "a broken manifest on the base", base: add(jt.Manifest, "judge:\n  proff: off\n"), head: editDocs,
			verdict: broken, blocking: []string{"manifest manifest-invalid"},
			check: func(t *testing.T, report evidence.Report) { assert.Equal(t, evidence.FaultRules, report.Error.Fault) },
		},
		{name: "the change that repairs it", base: add(jt.Manifest, "judge:\n  proff: off\n"), head: replace(jt.Manifest, "proff", "proof"), verdict: person, blocking: []string{newRules}},
		{name: "no manifest", base: remove(jt.Manifest), head: editDocs, verdict: broken},
	})
}

func TestFileNamesNeverBecomeShellSyntax(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	t.Setenv("MARKER", marker)
	r := jt.Library(t)
	steps(`{ name: plain, run: 'test -f ${SPEC_FILE}' }`, `{ name: single, run: "test -f '${SPEC_FILE}'" }`,
		`{ name: nested, run: 'bash -c "test -d $(dirname ${SPEC_FILE})"' }`)(r)
	r.Branch()
	for _, name := range []string{"a b", "$(touch $MARKER)", "x'; touch $MARKER; '", "`touch $MARKER`", "*", "new\nline"} {
		r.Write("lattice/specs/"+name+"/spec.md", jt.Spec("drafted", "It works"))
	}
	report := gatetest.JudgeWith(t, r, judge.Local{})
	assert.Equal(t, pass, report.Verdict, "%#v", report.Findings)
	assert.Len(t, report.Specs, 6)
	assert.NoFileExists(t, marker)
}

func TestPartialRuns(t *testing.T) {
	only := func(names ...string) judge.Selection { return judge.Selection{Only: names} }
	play(t, []scenario{
		{
			name: "only", head: then(fine, breakFine), selection: only("spec-lint"), verdict: pass,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, report.Headline, "partial")
				assert.Equal(t, "left out by --only", step(t, report, "unit-test").Unchecked)
			},
		},
		{name: "coverage brings the tests", head: fine, selection: only("ac-coverage"), verdict: pass, criteria: []string{"late-fine/AC-1 passed", "late-fine/AC-2 passed"}},
		{
			name: "coverage without the tests", head: fine, selection: judge.Selection{Skip: []string{"unit-test"}}, verdict: pass,
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, evidence.StatusSkip, step(t, report, "ac-coverage").Status)
			},
		},
		{name: "without specs", head: then(fine, thirdCriterion), selection: judge.Selection{SkipSpec: true}, verdict: pass, criteria: []string{}},
		{
			name: "an unknown step", head: fine, selection: only("unit-tset"), verdict: broken,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, report.Headline, `did you mean "unit-test"`)
			},
		},
	})
}

func TestUncommittedWorkIsJudgedAndLeftAlone(t *testing.T) {
	r := jt.Library(t)
	r.Append(jt.Manifest, "  build: echo built > made.txt && rm -rf node_modules/tool && git diff --quiet origin/main -- package.json\n")
	r.Write(".gitignore", "node_modules/\n")
	r.Write("package.json", `{"type": "module", "dependencies": {"tool": "1.0.0"}}`)
	r.Write("node_modules/tool/index.js", "")
	r.Branch()
	r.AddFine()
	r.Git("add", jt.FineSpec)
	breakFine(r)
	state := func() []string {
		objects, err := filepath.Glob(filepath.Join(r.Dir, ".git/objects/*/*"))
		require.NoError(t, err)
		return append(objects, r.Read(".git/index"), r.Read("node_modules/tool/index.js"), r.Git("--no-optional-locks", "status", "--porcelain"))
	}
	before := state()

	report := gatetest.JudgeWith(t, r, judge.Local{})
	assert.Equal(t, []string{"unit-test test-failed", "ac-coverage criterion-failing"}, gatetest.Blocking(report))
	assert.True(t, report.Uncommitted)
	assert.Equal(t, r.Git("rev-parse", "HEAD"), report.HeadSHA)
	assert.Equal(t, before, state())
	_, err := os.Stat(filepath.Join(r.Dir, "made.txt"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestApprovalOfAFirstManifestCoversItsScripts(t *testing.T) {
	r := jt.NewRepo(t)
	r.Branch()
	r.Write(jt.Manifest, "commands: { test: ./check.sh }\n")
	digest := func(script string) string {
		r.Write("check.sh", script)
		return finding(t, gatetest.Judge(t, r, "manifest"), "manifest-adopted").Digest
	}
	assert.NotEqual(t, digest("#!/bin/sh\nmake test\n"), digest("#!/bin/sh\ntrue\n"))
}
