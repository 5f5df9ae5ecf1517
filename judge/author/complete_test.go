package author_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/author"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/spec"
)

func TestRedTestOfALaterTask(t *testing.T) {
	t.Parallel()
	r, desk := planned(t, "execution_mode: plan", "execution_mode: tdd")
	r.Write(judgetest.FineCode, "export function fine() {\n  return 0;\n}\n")
	r.Write(judgetest.FineTests, fineTest+dailyTest+capTest)
	complete(t, desk, author.Completed, "RED-1", "RED-2")

	r.Write(judgetest.FineCode, dailyCode)
	complete(t, desk, author.Refused, "T1")
	assert.Equal(t, "lattice task complete late-fine T1 T2", guide(t, desk, "").Command)

	r.AddFineCode()
	complete(t, desk, author.Completed, "T1", "T2")
	assert.Regexp(t, `(?s)"status": "pass".*"red".*"exit_code": 1.*"green".*"exit_code": 0`, r.Read(".lattice/sdd/late-fine/T2/tdd-evidence.json"))
}

func TestRedBoxTickedOverATestThatNeverFailed(t *testing.T) {
	t.Parallel()
	r, desk := planned(t, "execution_mode: plan", "execution_mode: tdd")
	r.Replace(judgetest.LoanCode, "return 21;", "return 3 * 7;")
	r.Write(judgetest.FineTests, judgetest.TestHeader+"import { days } from \"../src/loan.js\";\nit(\"AC-1: a map\", () => {\n  assert.equal(days(\"map\"), 21);\n});\n")
	assert.Contains(t, complete(t, desk, author.Refused, "RED-1").Message, "AC-1 is not red")
	r.Replace(finePlan, "[ ] RED-1", "[x] RED-1")
	assert.Contains(t, complete(t, desk, author.Refused, "T1").Message, "never seen to fail")
}

func TestRedTaskDoesNotExcuseATickedOne(t *testing.T) {
	t.Parallel()
	r, desk := planned(t, "execution_mode: plan", "execution_mode: tdd")
	r.Replace(finePlan, "[ ] RED-1", "[x] RED-1")
	r.Replace(finePlan, "[ ] T1", "[x] T1")
	r.Write(judgetest.FineCode, dailyCode)
	r.Write(judgetest.FineTests, fineTest+capTest)
	assert.Contains(t, complete(t, desk, author.Refused, "RED-2").Message, "T1 is ticked, yet")
}

func TestWorkThatIsOnTheDefaultBranchAlready(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	r.Git("checkout", "-q", "main")
	r.Write(judgetest.FineCode, dailyCode)
	r.Write(judgetest.FineTests, fineTest+dailyTest)
	r.Commit("Fine by the day")
	complete(t, desk, author.Refused, "T2")
	complete(t, desk, author.Completed, "T1")
	packaged, err := desk.Package(t.Context(), author.PackageRequest{})
	require.NoError(t, err)
	assert.Contains(t, packaged.Text, "+  return late * 20;")
}

func TestLaterWorkHoldsNoTaskUp(t *testing.T) {
	t.Parallel()
	r, desk := planned(t, "## Design Decisions", "## Interface\n\n| Method | Path |\n|---|---|\n| GET | /fines/{id} |\n\n## Design Decisions")
	r.Write("lattice/specs/renewal/spec.md", judgetest.Spec("planned", "A loan is renewed once"))
	_, err := desk.NewPlan("renewal")
	require.NoError(t, err)
	r.Write(judgetest.FineCode, dailyCode)
	r.Write(judgetest.FineTests, fineTest+strings.Replace(dailyTest, "AC-1", "late-fine AC-1", 1))
	complete(t, desk, author.Completed, "T1")
}

func TestManualCriterionWaitsForAPerson(t *testing.T) {
	t.Parallel()
	r, desk := planned(t, "five euros | |", "five euros | manual |")
	r.Write(judgetest.FineCode, dailyCode)
	r.Write(judgetest.FineTests, fineTest+dailyTest)
	assert.Equal(t, 2, complete(t, desk, author.NeedsReview, "T2").ExitCode())
	assert.Equal(t, []author.TaskState{author.Pending, author.InReview}, states(t, desk))
	complete(t, desk, author.Completed, "T1")
	assert.Equal(t, "needs_person", guide(t, desk, "").Reason)

	accepted := author.Judging{AcceptedBy: "maintainer"}
	result, err := desk.Complete(t.Context(), author.CompleteRequest{Tasks: []string{"T2"}, Judging: accepted})
	require.NoError(t, err)
	require.Equal(t, author.Completed, result.Status)
	passes := evidence.Axes{SpecCompliance: "pass", CodeQuality: "pass", TestCoverage: "cannot-verify", Risk: "pass"}
	_, err = desk.Summarize(t.Context(), author.SummaryRequest{Axes: passes})
	require.NoError(t, err)
	undecided, err := desk.Move(t.Context(), author.StatusRequest{To: spec.Verified, Force: true, Knowledge: []string{"TBD", "待确认。"}, Judging: accepted})
	require.NoError(t, err)
	require.Contains(t, undecided.Message, "Decide whether")
	moved, err := desk.Move(t.Context(), author.StatusRequest{To: spec.Verified, Force: true, Knowledge: []string{"No rule update is needed"}, Judging: accepted})
	require.NoError(t, err)
	require.Equal(t, author.Completed, moved.Status, moved.Message)
	assert.Contains(t, r.Read("lattice/specs/late-fine/verify.md"), "verdict: needs_human\naccepted_by: maintainer\n")
	assert.Contains(t, guide(t, desk, "").Action, "needs a maintainer's approval")
	assert.Equal(t, []string{"ac-coverage criterion-manual"}, gatetest.Blocking(gatetest.Judge(t, r)))
}

func TestConcurrentCompletesLoseNoTick(t *testing.T) {
	t.Parallel()
	r, _ := planned(t)
	r.AddFineCode()
	var judged, done sync.WaitGroup
	judged.Add(2)
	for _, id := range []string{"T1", "T2"} {
		desk := open(t, r.Dir, id)
		run := desk.Judge
		// Both have read the plan before either ticks.
		desk.Judge = func(ctx context.Context, local judge.Local) (evidence.Report, error) {
			defer judged.Wait()
			defer judged.Done()
			return run(ctx, local)
		}
		done.Go(func() {
			result, err := desk.Complete(t.Context(), author.CompleteRequest{Spec: fine, Tasks: []string{id}})
			assert.NoError(t, err)
			assert.Empty(t, result.Warnings)
		})
	}
	done.Wait()
	assert.Equal(t, []author.TaskState{author.Done, author.Done}, states(t, open(t, r.Dir, "")))
}

func TestOnlyAFullPassOfTheCriteriaTicks(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	before := r.Read(finePlan)
	rows := func(state evidence.State) []evidence.Criterion {
		return []evidence.Criterion{{ID: "AC-1", Place: evidence.Place{File: judgetest.FineSpec}, State: state}}
	}
	for name, c := range map[string]struct {
		report   evidence.Report
		accepted string
		want     author.Status
	}{
		"nothing was judged":   {evidence.Report{Verdict: evidence.VerdictPass}, "", author.NeedsReview},
		"coverage only warns":  {evidence.Report{Verdict: evidence.VerdictPass, Criteria: rows(evidence.StateMissing)}, "maintainer", author.Refused},
		"a partial run":        {evidence.Report{Verdict: evidence.VerdictPass, Criteria: rows(evidence.StatePassed), Steps: []evidence.Result{{Name: "proof", Unchecked: "left out"}}}, "", author.NeedsReview},
		"an accepted failure":  {evidence.Report{Verdict: evidence.VerdictFail, Criteria: rows(evidence.StateProven)}, "maintainer", author.Refused},
		"an edit in the while": {evidence.Report{Verdict: evidence.VerdictPass, Criteria: rows(evidence.StateProven)}, "", author.Refused},
	} {
		desk.Judge = func(context.Context, judge.Local) (evidence.Report, error) {
			r.Append(judgetest.FineSpec, "\nMore.\n")
			return c.report, nil
		}
		result, err := desk.Complete(t.Context(), author.CompleteRequest{Tasks: []string{"T1"}, Judging: author.Judging{AcceptedBy: c.accepted}})
		require.NoError(t, err)
		assert.Equal(t, c.want, result.Status, name)
		assert.Equal(t, name == "an edit in the while", strings.Contains(result.Message, "was edited"), name)
		assert.Equal(t, before, r.Read(finePlan), name)
	}
}

func TestKiroTask(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	r.Write(".kiro/specs/late-fine/requirements.md", "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a book is late THEN the system SHALL charge 20 a day\n2. WHEN it is very late THEN the system SHALL charge 500\n")
	r.Write(".kiro/specs/late-fine/tasks.md", "- [ ] 1. Charge\n  - _Requirements: 1.1_\n- [ ] 2. Cap\n  - _Requirements: 1.2_\n")
	r.Branch()
	r.Write(judgetest.FineCode, dailyCode)
	r.Write(judgetest.FineTests, fineTest+strings.Replace(dailyTest, "AC-1", "Requirement 1.1", 1))
	desk := open(t, r.Dir, "")
	complete(t, desk, author.Completed, "1")
	assert.Equal(t, "lattice task brief late-fine 2", guide(t, desk, "").Command)
}
