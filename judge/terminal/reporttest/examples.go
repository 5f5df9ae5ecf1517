// Package reporttest builds the reports that the tests of every output share.
package reporttest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
)

var update = flag.Bool("update", false, "rewrite the expected outputs in testdata")

// Golden compares an output with a file in testdata.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}

// Decided returns the report with its verdict worked out.
func Decided(r evidence.Report, decisions evidence.Decisions) evidence.Report {
	r.Decide(decisions)
	return r
}

// Finding returns a finding as the pipeline would record it.
func Finding(step string, f evidence.Finding) evidence.Finding {
	one := []evidence.Finding{f}
	evidence.Identify(step, one)
	return one[0]
}

const specFile = "lattice/specs/coupons/spec.md"

// Green is an honest change whose three criteria have passing tests.
func Green() evidence.Report {
	criterion := func(id, text string, line int, test string) evidence.Criterion {
		return evidence.Criterion{
			Spec: "coupons", ID: id, Text: text, Place: evidence.Place{File: specFile, Line: line}, State: evidence.StatePassed,
			Tests: []evidence.Test{{Name: test, Place: evidence.Place{File: "cart/coupon_test.go", Line: 2 * line}, Outcome: "passed"}},
		}
	}
	return Decided(evidence.Report{
		BaseRef: "main", BaseSHA: strings.Repeat("b2", 20), HeadSHA: strings.Repeat("a1", 20),
		Steps: []evidence.Result{
			{Name: "spec-lint", Checked: true, Note: "1 spec", DurationMS: 4},
			{Name: "migrations", Note: "no migration changed"},
			{Name: "unit-test", Checked: true, Command: "go test ./...", Summary: "ok  \tshop/cart\t0.012s\n", DurationMS: 2340},
			{Name: evidence.StepCoverage, Checked: true, Note: "3 criteria", DurationMS: 12},
			{Name: "proof", Unchecked: "not built yet"},
			{Name: "integrity", Unchecked: "not built yet"},
		},
		Criteria: []evidence.Criterion{
			criterion("AC-1", "A valid coupon takes its percentage off the total", 12, "TestAC1_Discount"),
			criterion("AC-2", "POST /coupons with a used code answers 409", 13, "TestAC2_UsedCode"),
			criterion("AC-3", "过期的优惠券会被拒绝", 14, "TestAC3_Expired"),
		},
	}, evidence.Decisions{})
}

// Red is the same change with a failing test, a skipped one, drift and advice.
func Red() evidence.Report {
	r := Green()
	r.HeadSHA = strings.Repeat("c3", 20)
	r.Criteria[1].State, r.Criteria[1].Tests[0].Outcome = evidence.StateFailing, "failed"
	r.Criteria[2].State, r.Criteria[2].Tests[0].Outcome = evidence.StateNotRun, "skipped"
	r.Steps[2].Summary = "--- FAIL: TestAC2_UsedCode (0.00s)\n    coupon_test.go:31: status = 200, want 409\n\x1b[31mFAIL\x1b[0m\tshop/cart\t0.014s\n"
	r.Steps = append(r.Steps, evidence.Result{Name: evidence.StepDrift, Checked: true, Note: "1 plugin", DurationMS: 80})
	r.Findings = []evidence.Finding{
		Finding("unit-test", evidence.Finding{
			Rule: "test-failed", Severity: evidence.Failure, Place: evidence.Place{File: "cart/coupon_test.go", Line: 31},
			Message: "TestAC2_UsedCode failed", Seen: "status = 200, want 409\nbody = {\"by\": \"@author\"}", Next: "Fix the code or the test.",
		}),
		Finding(evidence.StepCoverage, evidence.Finding{
			Rule: "not-run", Severity: evidence.Failure, Waivable: true, Place: r.Criteria[2].Place,
			Message: "AC-3 has no passing test", Expected: "a test that runs and passes",
			Seen: "TestAC3_Expired was skipped: waiting for #26", Next: "Remove the skip.",
		}),
		Finding(evidence.StepDrift, evidence.Finding{
			Rule: "plugin", Severity: evidence.NeedsHuman, Message: "The routes plugin could not decide",
			Seen: "DELETE /coupons/{id} is in no spec", Next: "Add the route to a spec, or ask a maintainer.",
		}),
		Finding("spec-lint", evidence.Finding{
			Rule: "missing-plan", Severity: evidence.Advice, Place: evidence.Place{File: specFile},
			Message: "coupons has no plan.md", Next: "Add one beside the spec.",
		}),
	}
	return Decided(r, evidence.Decisions{})
}

// Approved is Red without its failed test, after a maintainer has cleared the rest.
func Approved() evidence.Report {
	r := Red()
	r.Findings, r.Criteria[1], r.Steps[2] = r.Findings[1:], Green().Criteria[1], Green().Steps[2]
	return Decided(r, evidence.Decisions{Approvals: []evidence.Approval{
		{Digest: r.Findings[0].Digest, By: "maintainer", Reason: "needs the clock from the next change", Waiver: true},
		{Digest: r.Findings[1].Digest, By: "maintainer"},
	}})
}

// Broken is a run that the judge could not finish.
func Broken() evidence.Report {
	return Decided(evidence.Report{
		BaseRef: "main", HeadSHA: strings.Repeat("d4", 20),
		Error: &evidence.Error{Fault: evidence.FaultJudge, Message: "the sandbox did not start\nbwrap: No space left on device"},
	}, evidence.Decisions{})
}

// Stuck is Red after a second push that kept its first failure, with a lesson that fits it.
func Stuck() evidence.Report {
	r := Red()
	first := r.Blocking()[0]
	for i := range r.Findings {
		if r.Findings[i].ID == first.ID {
			r.Findings[i].Category, r.Findings[i].Action = "implementation", "fix_code"
		}
	}
	for i, subject := range []string{"Add coupons", "Check the code twice"} {
		r.Attempts = append(r.Attempts, evidence.Attempt{
			Number: i + 1, HeadSHA: r.HeadSHA, Subject: subject, Spent: i > 0, Omitted: 1,
			Failures: []evidence.AttemptFailure{{ID: first.ID, Category: "implementation", Message: first.Message, Times: i + 1}},
		})
	}
	r.Retries, r.SpecAdvice = evidence.Retries{Spent: 1, Max: 1}, "Question the spec before trying again."
	r.Lessons = []evidence.Lesson{{
		Finding: first.ID, Title: "Used codes", Text: "Mark a code as used\nin the same transaction.",
		Place: evidence.Place{File: "lattice/context/knowledge/pitfalls.md", Line: 5},
	}}
	return Decided(r, evidence.Decisions{Escalation: &evidence.Escalation{By: "Lattice", Reason: "it still fails after 1 retry", Automatic: true}})
}
