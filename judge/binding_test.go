package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	jt "lattice/judge/judgetest"
)

func TestWhichTestCoversACriterion(t *testing.T) {
	const second = `it("AC-2: is capped"`
	missingOne := []string{"ac-coverage criterion-missing"}
	missingBoth := slices.Repeat(missingOne, 2)
	notRun := []string{"ac-coverage criterion-not-run"}
	renewalSpec := write("lattice/specs/renewal/spec.md", jt.Spec("planned", "A loan is renewed once", "A reserved item is not renewed"))
	withFine := func(edits ...func(*repo)) func(*repo) { return then(fine, then(edits...)) }

	play(t, []scenario{
		{name: "by a comment", head: withFine(replace(jt.FineTests, second, "// Checks the cap (AC-2).\n"+`it("is capped"`)), verdict: pass},
		{name: "not by a reminder", head: withFine(replace(jt.FineTests, second, "// TODO: AC-2\n"+`it("is capped"`)), verdict: fail, blocking: missingOne},
		{
			name:    "not by a passing mention",
			head:    withFine(replace(jt.FineTests, second, `it("is capped"`), replace(jt.FineTests, `it("AC-1`, "// Stays below the cap of AC-2.\n"+`it("AC-1`)),
			verdict: fail, blocking: missingOne,
		},
		{
			name:    "by the spec naming it",
			head:    withFine(replace(jt.FineTests, second, `it("is capped"`), replace(jt.FineSpec, "five euros | |", "five euros | `is capped` |")),
			verdict: pass, criteria: fineProven,
		},
		{
			name: "by a name made at run time", head: withFine(replace(jt.FineTests, second, "it(`AC-${1 + 1}: is capped`")),
			verdict: pass, criteria: fineProven,
		},
		{name: "not when skipped", head: withFine(replace(jt.FineTests, second, `it.skip("AC-2: is capped"`)), verdict: fail, blocking: notRun},
		{name: "not when never reached", head: withFine(replace(jt.FineTests, second, "if (false) "+second)), verdict: fail, blocking: notRun},
		{
			name: "not when commented out", head: withFine(replace(jt.FineTests, second, "/*\n"+second), add(jt.FineTests, "*/\n")),
			verdict: fail, blocking: missingOne,
		},
		{
			name: "a person decides under a runner that Lattice cannot read", base: replace(jt.Manifest, "node --test", "env -i PATH=$PATH node --test"), head: fine,
			verdict: person, blocking: slices.Repeat([]string{"ac-coverage criterion-unproven"}, 2),
		},
		{
			name: "but not when the change took the runner away", base: then(replace(jt.Manifest, "node --test", "make test"), write("Makefile", "test:\n\tnode --test\n")),
			head: withFine(replace("Makefile", "node --test", "true")), verdict: fail, blocking: slices.Concat(notRun, notRun, []string{"integrity command-weakened"}),
		},
		{name: "not by an empty group", head: withFine(replace(jt.FineTests, second, `describe("AC-2: is capped"`)), verdict: fail, blocking: notRun},
		{
			name: "not by another spec's test", head: withFine(remove(jt.FineTests)), verdict: fail, blocking: missingBoth,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, report.Blocking()[0].Seen, jt.LoanTests)
			},
		},
		{
			name: "not by another spec's test, moved", head: withFine(func(r *repo) { r.Git("mv", "--force", jt.LoanTests, jt.FineTests) }),
			verdict: fail, blocking: missingBoth,
		},
		{
			name: "not by another spec's test, renamed", head: withFine(remove(jt.FineTests), replace(jt.LoanTests, "is lent for", "is fined after")),
			verdict: fail, blocking: missingBoth,
		},
		{
			name: "not by a test qualified for another spec", head: withFine(replace(jt.FineTests, "AC-2:", "loan-period/AC-2:")),
			verdict: fail, blocking: missingOne,
		},
		{
			name: "a choice between open specs", base: then(fineSpec("planned"), renewalSpec), head: fineCode,
			verdict: fail, blocking: []string{"ac-coverage test-ambiguous", "ac-coverage test-ambiguous"},
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, report.Blocking()[0].Next, "late-fine/AC-1: grows by the day")
			},
		},
		{
			name: "the choice made by qualifying", base: then(fineSpec("planned"), renewalSpec),
			head: then(fineCode, replace(jt.FineTests, `"AC-`, `"late-fine/AC-`)), verdict: pass, criteria: fineProven,
		},
		{
			name: "the choice made by naming", base: then(fineSpec("planned"), renewalSpec), head: fineCode,
			description: "Spec: late-fine", verdict: pass, criteria: fineProven,
		},
		{
			name: "an older spec edited alongside", head: withFine(add(jt.LoanSpec, "\nReviewed.\n")),
			verdict: pass, criteria: slices.Concat(fineProven, loanHeld),
		},
		{
			name: "a spec's folder renamed", head: func(r *repo) { r.Git("mv", "lattice/specs/loan-period", "lattice/specs/lending") },
			verdict: pass, criteria: []string{"lending/AC-1 held", "lending/AC-2 held"},
		},
		{
			name: "an old test reworded and edited beside an open spec", base: then(commit("Start"), fineSpec("planned")),
			head:    then(replace(jt.LoanTests, "a week", "seven days"), replace(jt.LoanTests, "7);\n", "7);\n  assert.ok(days(\"film\") < 8);\n")),
			verdict: pass, criteria: []string{},
		},
	})
}

func TestOldTestsKeepTheirSpec(t *testing.T) {
	// These names and files give no hint, so only history can tell.
	anonymous := then(replace(jt.FineTests, "grows by the day", "one"), replace(jt.FineTests, "is capped", "two"),
		func(r *repo) {
			r.Write("test/more.test.js", r.Read(jt.FineTests))
			r.Remove(jt.FineTests)
		})
	thirdTestIn := func(file string) func(*repo) {
		return func(r *repo) { r.Write(file, r.Read(file)+`it("AC-3: three", () => {});`) }
	}
	oneFile := func(r *repo) {
		fines := strings.NewReplacer(jt.TestHeader, "", "is capped", "stops at five euros").Replace(r.Read(jt.FineTests))
		r.Write("test/all.test.js", r.Read(jt.LoanTests)+fines)
		r.Remove(jt.FineTests)
		r.Remove(jt.LoanTests)
	}
	play(t, []scenario{
		{
			name: "landed with their spec", base: then(commit("Start"), fine, anonymous), head: touchFineCode,
			description: "Spec: late-fine", verdict: pass, criteria: fineHeld,
		},
		{
			name: "landed after their spec", base: then(commit("Start"), fineSpec("implemented"), commit("Agree"), fineCode, anonymous),
			head: touchFineCode, description: "Spec: late-fine", verdict: pass, criteria: fineHeld,
		},
		{
			name: "landed all at once, and worded like their spec", base: fine, head: touchFineCode,
			description: "Spec: late-fine", verdict: pass, criteria: fineHeld,
		},
		{
			name: "landed all at once, beside a test that only their spec can own", head: touchFineCode,
			base:        then(fine, anonymous, thirdCriterion, thirdTestIn("test/more.test.js")),
			description: "Spec: late-fine", verdict: pass, criteria: append(slices.Clone(fineHeld), "late-fine/AC-3 held"),
		},
		{
			name: "landed all at once, in one file for both specs", base: then(fine, oneFile), head: touchFineCode,
			description: "Spec: late-fine\nSpec: loan-period", verdict: pass, criteria: slices.Concat(fineHeld, loanHeld),
		},
		{
			name: "the verified spec's only tests, beside one that only the other can own", head: touchFineCode,
			base:        then(fine, remove(jt.FineTests), thirdCriterion, thirdTestIn(jt.LoanTests)),
			description: "Spec: late-fine", verdict: fail, blocking: []string{"ac-coverage criterion-missing", "ac-coverage criterion-missing"},
		},
		{
			name: "landed all at once, and only the verified spec has tests", base: then(fine, remove(jt.FineTests)), head: touchFineCode,
			description: "Spec: late-fine", verdict: fail, blocking: []string{"ac-coverage criterion-missing", "ac-coverage criterion-missing"},
		},
		{
			name: "older than the spec that would borrow them",
			base: then(replace(jt.LoanSpec, "verified", "implemented"), commit("Start"), fineSpec("verified")), head: editDocs,
			description: "Spec: late-fine", verdict: fail, blocking: []string{"ac-coverage criterion-missing", "ac-coverage criterion-missing"},
		},
	})
}
