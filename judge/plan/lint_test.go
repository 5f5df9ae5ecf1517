package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	"lattice/judge/plan"
)

func codes(problems []plan.Problem) string {
	var all []string
	for _, p := range plan.Blocking(problems) {
		all = append(all, p.Code)
	}
	return strings.Join(all, " ")
}

func TestLint(t *testing.T) {
	const red = "- [ ] RED-1: Night is cheap\n  - Criteria: AC-2\n  - Expected failure: 10, not 12\n  - Test file: test_fare.py\n  - Verification: pytest\n  - Done when: it fails\n"
	for _, c := range []struct{ mode, old, new, want string }{
		{"plan", "the charge", "a List<T> from GET /fares/{id} and /v2/<id>, as {id, name}, if a < b and c > d", ""},
		{"plan", "the charge", "drop the `TODO` and `{some words}` in TODO.md <!-- TBD -->", ""},
		{"plan", "the charge", "{What it covers}", plan.Placeholder},
		{"plan", "the charge", "{scope}", plan.Placeholder},
		{"plan", "the charge", "add <the feature name> here", plan.Placeholder},
		{"plan", "the charge", "the charge, TBD.", plan.Placeholder},
		{"plan", "  - Scope: the charge\n", "", plan.MissingField},
		{"plan", "Mode: plan", "Mode: fast", plan.MissingField},
		{"plan", "## Source", "## Origin", plan.MissingSection},
		{"plan", "T2: Add", "T1: Add", plan.BadID},
		{"plan", "T2: Add", "T3: Add", plan.BadID},
		{"plan", "- [ ] T2", "- [ ] tidy up\n- [ ] T2", plan.BadID},
		{"plan", " (AC-2)", "", plan.Unplanned + " " + plan.NoCriterion},
		{"plan", "(AC-2)", "(AC-2, AC-7)", plan.UnknownCriterion},
		{"plan", "## Tasks", "## Tasks\n\n````", plan.Unreadable},
		{"plan", farePlan, "# Plan", plan.NoTasks},
		{"tdd", "", "", plan.RedOrder},
		{"tdd", "- [ ] T2", red + "- [ ] T2", ""},
		{"tdd", "  - Done when: the test passes\n", "  - Done when: the test passes\n" + red, plan.RedOrder},
	} {
		s := readSpec(t, "specs/fares/spec.md", strings.Replace(fareSpec, "mode: plan", "mode: "+c.mode, 1))
		assert.Equal(t, c.want, codes(plan.Lint(plan.Parse([]byte(strings.Replace(farePlan, c.old, c.new, 1))), s)), c.new)
	}
}

func TestTodoMayBeTheSubject(t *testing.T) {
	s := readSpec(t, "specs/fares/spec.md", strings.Replace(fareSpec, "a child rides", "a todo is added", 1))
	lint := func(scope string) string {
		return codes(plan.Lint(plan.Parse([]byte(strings.Replace(farePlan, "the charge", scope, 1))), s))
	}
	assert.Empty(t, lint("the TODO list"))
	assert.Equal(t, plan.Placeholder, lint("TODO"))
}

func TestLintState(t *testing.T) {
	open, done := plan.Parse([]byte(farePlan)), plan.Parse([]byte(strings.Replace(farePlan, "[ ] T2", "[x] T2", 1)))
	verified := plan.ReadVerified([]byte("All passed."))
	for _, c := range []struct {
		old, new string
		files    plan.Artifacts
		want     string
	}{
		{"planned", "planned", plan.Artifacts{Plan: open}, ""},
		{"planned", "planned", plan.Artifacts{}, plan.MissingArtifact},
		{"planned", "drafted", plan.Artifacts{Verification: verified}, ""},
		{"planned", "finished", plan.Artifacts{}, plan.BadStatus},
		{"planned", "implemented", plan.Artifacts{Plan: open}, plan.OpenTasks},
		{"planned", "verified", plan.Artifacts{Plan: done}, plan.MissingArtifact},
		{"planned", "verified", plan.Artifacts{Plan: done, Verification: verified}, ""},
		{"planned", "verified", plan.Artifacts{Plan: done, Verification: verified, Review: &plan.Review{Verdict: plan.Fail}}, plan.FailedReview},
		{"author", "{owner}", plan.Artifacts{Plan: open}, plan.BadField},
		{"author", "Author <author@example.com>", plan.Artifacts{Plan: open}, ""},
		{"inferred", "maybe", plan.Artifacts{Plan: open}, plan.BadField},
		{"2026-03-01T09:00:00Z", "yesterday", plan.Artifacts{Plan: open}, plan.BadField},
	} {
		s := readSpec(t, "specs/fares/spec.md", strings.Replace(fareSpec, c.old, c.new, 1))
		assert.Equal(t, c.want, codes(plan.LintState(s, c.files)), c.new)
	}
}

func TestReadReview(t *testing.T) {
	failed := plan.Review{Verdict: plan.Fail, Axes: evidence.Axes{Risk: plan.Fail}, Work: "w"}
	sealed := "---\nverdict: fail\nrisk: fail\nwork_digest: w\nseal: " + failed.Seal() + "\n---\n"
	for _, c := range []struct {
		text    string
		verdict plan.Verdict
		problem string
	}{
		{sealed, plan.Fail, ""},
		{strings.ReplaceAll(sealed, "fail", "pass"), plan.Pass, plan.EditedReview},
		{"---\nverdict: pass\nrisk: fail\n---\n", plan.Fail, ""},
		{"---\nverdict: \"cannot-verify\"\n---\n", plan.CannotVerify, ""},
		{"# 评审\n\n- **结论**：不通过\n", plan.Fail, ""},
		{"Looks fine.", "", plan.NoVerdict},
	} {
		review, problems := plan.ReadReview([]byte(c.text))
		assert.Equal(t, c.verdict, review.Verdict, c.text)
		assert.Equal(t, c.problem, codes(problems), c.text)
	}
}
