package judge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	jt "lattice/judge/judgetest"
)

func TestWhatProofMakesOfATest(t *testing.T) {
	const capped = "assert.equal(fine(90), 500);"
	hollow := replace(jt.FineTests, capped, "fine(90);")
	testsOldCode := then(replace(jt.FineTests, capped, `assert.equal(days("map"), 21);`), add(jt.FineTests, `import { days } from "../src/loan.js";`))
	second := func(state string) []string { return []string{"late-fine/AC-1 proven", "late-fine/AC-2 " + state} }

	play(t, []scenario{
		{
			name: "proven, with the edge that no test checks as advice", head: then(fine, replace(jt.FineCode, "  return late", "  globalThis.fined = true;\n  return late")), verdict: pass,
			check: func(t *testing.T, report evidence.Report) {
				assert.Equal(t, "fails when fine.js:3 returns another value", report.Criteria[1].Evidence[0].Text)
				assert.Equal(t, evidence.Advice, finding(t, report, "proof-unnoticed").Severity)
			},
		},
		{name: "hollow", head: then(fine, hollow), verdict: fail, blocking: []string{"proof proof-hollow"}, criteria: second("hollow")},
		{name: "hollow beside a real one", head: then(fine, add(jt.FineTests, `it("AC-2: runs", () => { fine(91); });`)), verdict: pass, criteria: fineProven},
		{name: "guards old code", head: then(fine, testsOldCode), verdict: person, blocking: []string{"proof proof-old-code"}, criteria: second("guards_old_code")},
		{
			name:    "guards old code, and is red on the base for a missing file",
			head:    then(fine, testsOldCode, replace(jt.FineTests, `import { fine } from "../src/fine.js";`, `const { fine } = await import("../src/fine.js").catch(() => ({}));`), replace(jt.FineTests, "21);", "21);\n  assert.ok(fine);")),
			verdict: person, blocking: []string{"proof proof-old-code"},
		},
		{
			name: "guards old code, as the base agreed", base: then(commit("Start"), fineSpec("planned"), replace(jt.FineSpec, "AC-2 |", "AC-2 (regression) |")),
			head: then(fineCode, testsOldCode), verdict: pass, criteria: second("guards_old_code"),
		},
		{
			name: "guards old code, and no code changed", base: then(fineCode, remove(jt.FineTests)), head: fine,
			verdict: pass, criteria: []string{"late-fine/AC-1 guards_old_code", "late-fine/AC-2 guards_old_code"},
		},
		{
			name: "a delivered criterion's test gains an assertion", head: then(fine, replace(jt.LoanTests, "7);\n", "7);\n  assert.equal(days(\"map\"), 21);\n")),
			description: "Spec: loan-period", verdict: pass,
		},
		{
			name: "copied", head: then(fine, replace(jt.FineTests, capped, "assert.equal(fine(3), 60);")),
			verdict: person, blocking: []string{"proof proof-copied"}, criteria: second("copied"),
		},
		{
			name: "one test for two criteria", head: then(fine, replace(jt.FineTests, "AC-1:", "AC-1, AC-2:"), replace(jt.FineTests, `"AC-2: is`, `"is`)),
			verdict: pass, criteria: fineProven,
		},
		{
			name: "a hollow test that was merged before its spec was built", base: then(commit("Start"), fine, fineSpec("planned"), hollow), head: touchFineCode,
			description: "Spec: late-fine", verdict: fail, blocking: []string{"proof proof-hollow"},
		},
		{
			name: "out of time", base: add(jt.Manifest, "judge: { proof_budget: 1ms }\n"), head: fine,
			verdict: person, blocking: []string{"proof proof-unproven", "proof proof-unproven"},
		},
		{
			name: "no ac-coverage step", base: steps("{ name: unit-test, run: node --test }"), head: then(fine, thirdCriterion),
			verdict: fail, blocking: []string{"proof criterion-missing"},
		},
	})
}
