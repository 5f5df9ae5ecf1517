package judge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge"
	"lattice/judge/author"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
)

const (
	finePlan   = "lattice/specs/late-fine/plan.md"
	fineReview = "lattice/specs/late-fine/review.md"
)

func tick(task string) func(*repo) { return replace(finePlan, "[ ] "+task, "[x] "+task) }

var (
	planned = then(fineSpec("planned"), write(finePlan, "## Tasks\n\n- [ ] RED-1: Cap fails\n  - Criteria: AC-2\n"+
		"- [ ] T1: Grow\n  - Criteria: AC-1\n- [ ] T2: Cap\n  - Criteria: AC-2\n"))
	firstPart    = then(fineRules, write(jt.FineTests, fineHeader+`it("AC-1: grows", () => { `+grows.check+" });\n"))
	failedReview = write(fineReview, "---\nverdict: fail\n---\n")
	// reading leaves out the commands, for verdicts that no test could change.
	reading = judge.Selection{Skip: []string{"unit-test"}}
)

func TestTicksMustBeEarned(t *testing.T) {
	missing := []string{"ac-coverage criterion-missing"}
	kiroTasks := write(".kiro/specs/late-fine/tasks.md", "- [ ] 1. Set up\n  - _Requirements: 1.1, 1.2_\n- [ ] 2. Cap\n  - _Requirements: 1.1, 1.2_\n")
	tickKiro := func(task string) func(*repo) {
		return replace(".kiro/specs/late-fine/tasks.md", "[ ] "+task, "[x] "+task)
	}
	play(t, []scenario{
		{
			name: "a part that is done", base: planned, head: then(firstPart, tick("T1")), description: "Criteria: AC-1",
			verdict: pass, criteria: []string{"late-fine/AC-1 proven", "late-fine/AC-2 pending"},
		},
		{
			name: "a tick beyond the Criteria line", base: planned, head: then(firstPart, tick("T1"), tick("T2")), description: "Criteria: AC-1",
			verdict: fail, blocking: missing,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, finding(t, report, "criterion-missing").Seen, "The change ticks T2")
			},
		},
		{
			name: "a tick alone", base: planned, head: tick("T2"), selection: reading,
			verdict: fail, blocking: missing, criteria: []string{"late-fine/AC-1 pending", "late-fine/AC-2 missing"},
		},
		{
			name: "a tick on a hollow test that was merged earlier", head: tick("T1"),
			base:    then(planned, write(jt.FineTests, jt.TestHeader+`it("AC-1: grows", () => { assert.equal(3 * 20, 60); });`)),
			verdict: fail, blocking: []string{"proof proof-hollow"},
		},
		{
			name: "a tick with its criteria struck out", base: planned, head: then(tick("T1"), replace(finePlan, "  - Criteria: AC-1\n", "")), selection: reading,
			verdict: fail, blocking: missing,
		},
		{
			name: "a tick with its criteria swapped", base: planned, head: then(firstPart, tick("T1"), tick("T2"), replace(finePlan, "Cap\n  - Criteria: AC-2", "Cap\n  - Criteria: AC-1")),
			description: "Criteria: AC-1", selection: reading, verdict: fail, blocking: missing,
		},
		{
			name: "a done task that takes on more", base: then(planned, firstPart, tick("T1")), head: replace(finePlan, "Criteria: AC-1", "Criteria: AC-1, AC-2"),
			selection: reading, verdict: fail, blocking: missing,
		},
		{
			name: "a tick for no such criterion, and a red tick with no test", base: planned, selection: reading,
			head:    then(tick("T1"), replace(finePlan, "AC-1", "AC-9"), tick("RED-1"), replace(finePlan, "Grow", "Other")),
			verdict: fail, blocking: []string{"ac-coverage tick-unearned", "ac-coverage tick-unearned", missing[0]},
		},
		{
			name: "a tick in a plan that cannot be read", base: planned, head: then(tick("T1"), add(finePlan, strings.Repeat("\n", 60_000))), selection: reading,
			verdict: fail, blocking: []string{"ac-coverage tick-unearned"},
		},
		{
			name: "a plan over the limit", base: planned, head: add(finePlan, strings.Repeat("x", 33<<20)),
			verdict: fail, blocking: []string{"manifest commit-unreadable"},
		},
		{
			name: "old ticks, renumbered and saved on Windows", base: then(planned, tick("T1")), selection: reading,
			head:    then(replace(finePlan, "T2", "T3"), replace(finePlan, "T1", "T2"), replace(finePlan, "\n", "\r\n")),
			verdict: pass, criteria: []string{},
		},
		{name: "Kiro's first step", base: then(kiro.spec(grows, capped), kiroTasks), head: tickKiro("1."), selection: reading, verdict: pass},
		{
			name: "Kiro's steps, with a criterion struck out", base: then(kiro.spec(grows, capped), kiroTasks), selection: reading,
			head: then(tickKiro("1."), replace(".kiro/specs/late-fine/tasks.md", "1.1, 1.2", "1.1")), verdict: fail, blocking: missing,
		},
		{
			name: "Kiro's last step", base: then(kiro.spec(grows, capped), kiroTasks, tickKiro("1.")), head: tickKiro("2."), selection: reading,
			verdict: fail, blocking: []string{missing[0], missing[0]},
		},
	})
}

func TestVerifiedNeedsNoFailedReview(t *testing.T) {
	verify, unearned := fineSpec("verified"), []string{"ac-coverage status-unearned"}
	commit := func(r *repo) { r.Commit("Review") }
	failThisWork := func(r *repo) {
		desk, err := author.Open(t.Context(), r.Dir, nil, os.Getenv)
		if assert.NoError(t, err) {
			_, err = desk.Summarize(t.Context(), author.SummaryRequest{Spec: "late-fine", Axes: evidence.Axes{SpecCompliance: "pass", CodeQuality: "pass", TestCoverage: "pass", Risk: "fail"}})
			assert.NoError(t, err)
		}
	}
	play(t, []scenario{
		{name: "failed", base: fine, head: then(verify, failedReview), selection: reading, verdict: fail, blocking: unearned},
		{name: "deleted", base: then(fine, failedReview), head: then(verify, remove(fineReview)), selection: reading, verdict: fail, blocking: unearned},
		{name: "edited", base: fine, head: then(verify, write(fineReview, "---\nverdict: pass\nseal: sha256:0\n---\n")), selection: reading, verdict: fail, blocking: unearned},
		{name: "deleted on the branch", base: fine, head: then(failedReview, commit, verify, remove(fineReview)), selection: reading, verdict: fail, blocking: unearned},
		{name: "replaced, over the same work", base: then(fine, commit, failThisWork), head: then(verify, write(fineReview, "Verdict: pass\n")), selection: reading, verdict: fail, blocking: unearned},
		{name: "mended", base: then(fine, commit, failThisWork), head: then(verify, write("NOTES.md", "Cents.\n"), write(fineReview, "Verdict: pass\n")), selection: reading, verdict: pass},
		{name: "passed at last", base: then(fine, failedReview), head: then(verify, write(fineReview, "Verdict: pass\n")), selection: reading, verdict: pass},
	})
}

func TestListedPlanLintsBlock(t *testing.T) {
	lints := steps("{ name: plan-lint }", "{ name: spec-state-lint }", "{ name: task-evidence-lint }")
	r := jt.Library(t)
	then(lints, (*repo).Branch, planned, tick("T1"), fineSpec("verified"))(r)
	report := gatetest.Judge(t, r)
	assert.Subset(t, gatetest.Blocking(report), []string{
		"plan-lint plan-section", "plan-lint task-field", "spec-state-lint state-open-task", "spec-state-lint state-artifact", "task-evidence-lint task-without-evidence",
	})
}
