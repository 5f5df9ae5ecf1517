package judge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	jt "lattice/judge/judgetest"
)

var (
	fineProven = []string{"late-fine/AC-1 proven", "late-fine/AC-2 proven"}
	fineHeld   = []string{"late-fine/AC-1 held", "late-fine/AC-2 held"}
	loanHeld   = []string{"loan-period/AC-1 held", "loan-period/AC-2 held"}

	thirdCriterion = replace(jt.FineSpec, "five euros | |\n", "five euros | |\n| AC-3 | A child pays nothing | |\n")
	touchFineCode  = replace(jt.FineCode, "late * 20", "20 * late")
	longFile       = write("src/table.js", strings.Repeat("globalThis.rows += 1;\n", 201))
)

func TestWhatAChangeOwes(t *testing.T) {
	play(t, []scenario{
		{name: "a feature with its spec", head: fine, verdict: pass, criteria: fineProven},
		{
			name: "no spec", head: editDocs, verdict: pass, criteria: []string{},
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, report.Headline, "no criteria were judged")
			},
		},
		{name: "a spec before its code", head: fineSpec("drafted"), verdict: pass, criteria: []string{}},
		{
			name: "a spec that claims to be implemented", head: fineSpec("implemented"),
			verdict: fail, blocking: []string{"ac-coverage criterion-missing", "ac-coverage criterion-missing"},
		},
		{
			name: "a drafted spec with production code", head: then(fine, fineSpec("drafted"), thirdCriterion),
			verdict: fail, blocking: []string{"ac-coverage criterion-missing"},
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, "AC-3 has no passing test", report.Headline)
				assert.Equal(t, evidence.Place{File: jt.FineSpec, Line: 28}, report.Blocking()[0].Place)
			},
		},
		{name: "an open spec that new tests cite", base: fineSpec("planned"), head: fineCode, verdict: pass, criteria: fineProven},
		{
			name: "an open spec is owed in full", base: then(fineSpec("planned"), thirdCriterion), head: fineCode,
			verdict: fail, blocking: []string{"ac-coverage criterion-missing"},
		},
		{name: "named in the description", base: fine, head: touchFineCode, description: "Spec: late-fine", verdict: pass, criteria: fineHeld},
		{name: "named in a commit", base: fine, head: then(touchFineCode, commit("Tidy\n\nSpec: late-fine")), verdict: pass, criteria: fineHeld},
		{name: "named by specs.active", base: add(jt.Manifest, "specs: { active: loan-period }\n"), head: editDocs, verdict: pass, criteria: loanHeld},
		{name: "a misspelt name", head: editDocs, description: "Spec: loan-peroid", verdict: fail, blocking: []string{"ac-coverage reference-unknown"}},
		{
			name: "the description corrects a commit", head: then(editDocs, commit("Write\n\nSpec: loan-peroid")),
			description: "Spec: loan-period", verdict: pass, criteria: loanHeld,
		},
		{name: "a subject that only looks like a name", head: then(editDocs, commit("spec: typo")), verdict: pass},
		{
			name: "a first part", head: then(fine, fineSpec("planned"), thirdCriterion), description: "Criteria: AC-1, AC-2",
			verdict: pass, criteria: append([]string{"late-fine/AC-3 pending"}, fineProven...),
			check: func(t *testing.T, report evidence.Report) { assert.Contains(t, report.Headline, "1 pending") },
		},
		{
			name: "a first part marked implemented", head: then(fine, thirdCriterion), description: "Criteria: AC-1, AC-2",
			verdict: fail, blocking: []string{"ac-coverage criterion-missing", "ac-coverage criteria-deferred"},
		},
		{
			name: "a list that names no criterion of the spec", head: then(fine, fineSpec("planned")), description: "Criteria: AC-9",
			verdict: fail, blocking: []string{"ac-coverage reference-unknown"}, criteria: fineProven,
		},
		{name: "a large change without a spec", head: longFile, verdict: person, blocking: []string{"ac-coverage change-without-spec"}},
		{
			name: "a large change that git calls binary", head: then(longFile, add("src/table.js", "// \x00\n")),
			verdict: person, blocking: []string{"ac-coverage change-without-spec"},
		},
		{name: "a raised limit", base: add(jt.Manifest, "judge: { max_lines_without_spec: 300 }\n"), head: longFile, verdict: pass},
		{name: "many lines of documentation", head: write("docs/guide.md", strings.Repeat("Line.\n", 900)), verdict: pass},
		{name: "a large file moved", base: longFile, head: func(r *repo) { r.Git("mv", "src/table.js", "src/rows.js") }, verdict: pass},
		{
			name: "a path that requires a spec", base: add(jt.Manifest, "specs: { required_for: [src] }\n"),
			head: add(jt.LoanCode, "// Reviewed.\n"), verdict: fail, blocking: []string{"ac-coverage spec-required"},
		},
		{
			name: "a spec under another file name", head: write("lattice/specs/late-fine.md", jt.Spec("implemented", "It works")),
			verdict: fail, blocking: []string{"ac-coverage criterion-missing"},
		},
		{
			name: "a base that has moved on",
			head: func(r *repo) {
				r.Git("switch", "--quiet", "main")
				longFile(r)
				r.Write("lattice/specs/other/spec.md", jt.Spec("implemented", "Untested"))
				r.Commit("Land other work")
				r.Git("switch", "--quiet", "pr")
				r.AddFine()
			},
			verdict: pass, criteria: fineProven,
		},
	})
}

func TestMarks(t *testing.T) {
	marked := func(mark string) func(*repo) {
		return then(thirdCriterion, replace(jt.FineSpec, "| AC-3 |", "| AC-3 ("+mark+") |"))
	}
	play(t, []scenario{
		{name: "soft by the author", head: then(fine, marked("soft")), verdict: person, blocking: []string{"ac-coverage criterion-exempted"}},
		{name: "soft on the base", base: then(fineSpec("planned"), marked("soft")), head: fineCode, verdict: pass},
		{
			name: "a soft mark reused for other words", base: then(fineSpec("planned"), marked("soft")),
			head:    then(fineCode, replace(jt.FineSpec, "A child pays nothing", "Nobody pays twice")),
			verdict: person, blocking: []string{"ac-coverage criterion-exempted", "integrity criteria-changed"},
		},
		{
			name: "deprecated on the base", base: then(fineSpec("planned"), marked("deprecated: children now pay")), head: fineCode,
			verdict: pass, criteria: append([]string{"late-fine/AC-3 deprecated"}, fineProven...),
		},
		{name: "manual", head: then(fine, marked("manual")), verdict: person, blocking: []string{"ac-coverage criterion-manual"}},
		{name: "a spec born deprecated", head: then(fine, fineSpec("deprecated")), verdict: person, blocking: []string{"ac-coverage criterion-exempted"}},
	})
}
