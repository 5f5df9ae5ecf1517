package author_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/author"
	"lattice/judge/evidence"
	"lattice/judge/judgetest"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

func next(t *testing.T, desk *author.Desk, claim bool) string {
	t.Helper()
	answer, err := desk.Next(t.Context(), author.NextRequest{Claim: claim, TTL: time.Hour})
	require.NoError(t, err)
	if answer.Task == nil {
		return answer.Status
	}
	return answer.ID
}

func TestClaimsAcrossWorktrees(t *testing.T) {
	t.Parallel()
	r, first := planned(t, "execution_mode: plan", "execution_mode: tdd")
	r.Commit("Plan")
	other := filepath.Join(t.TempDir(), "other")
	r.Git("worktree", "add", "-q", other)
	second, third := open(t, other, ""), open(t, other, "third")

	assert.Equal(t, "RED-1", next(t, first, true))
	assert.Equal(t, "RED-2", next(t, second, true), "T1 waits for its red task")
	assert.Equal(t, "RED-2", next(t, second, false))
	assert.Equal(t, author.Waiting, next(t, third, true))
	assert.Contains(t, complete(t, third, author.Refused, "RED-1").Message, "is claimed by")

	released, err := third.Release(t.Context(), author.ClaimRequest{Task: "red-2"})
	require.NoError(t, err)
	assert.Equal(t, author.Refused, released.Status)
	_, err = second.Release(t.Context(), author.ClaimRequest{Task: "RED-2"})
	require.NoError(t, err)
	assert.Equal(t, "RED-2", next(t, third, false))

	third.Now = func() time.Time { return time.Now().Add(2 * time.Hour) }
	assert.Equal(t, "RED-1", next(t, third, true), "the claim has expired")
}

func TestCodeComesBeforeTheNextRedTest(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	r.Write(finePlan, "- [x] RED-1: AC-1\n- [ ] RED-2: AC-2\n- [ ] T1: AC-1\n- [ ] T2: AC-2\n")
	assert.Equal(t, "T1", next(t, desk, false))
}

func TestATaskIsNamedWithoutDoubt(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	r.Replace(finePlan, "T2:", "T1:")
	for id, cause := range map[string]string{"T1": "are both T1", "T7": `has no task "T7"`} {
		_, err := desk.Claim(t.Context(), author.ClaimRequest{Task: id})
		assert.ErrorContains(t, err, cause)
	}
}

func TestGuideFindsTheSpec(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	r.Append(judgetest.Manifest, "specs: { dir: docs/features }\n")
	r.Write("docs/features/holds/spec.md", judgetest.Spec("drafted", "A hold lasts a week"))
	r.Write("docs/features/old/spec.md", judgetest.Spec("verified", "A card is free"))
	r.Branch()
	assert.Equal(t, "lattice plan new holds", guide(t, open(t, r.Dir, ""), "").Command)

	r.Write("docs/features/cards/spec.md", judgetest.Spec("clarifying", "A card lasts a year"))
	desk := open(t, filepath.Join(r.Dir, "docs"), "")
	assert.Equal(t, []string{"cards", "holds"}, guide(t, desk, "").Candidates)
	for _, name := range []string{"cards", "features/cards", "docs/features/cards/spec.md", "features/cards/plan.md", filepath.Join(r.Dir, "docs/features/cards")} {
		assert.Equal(t, "lattice spec status cards drafted", guide(t, desk, name).Command, name)
	}
	assert.Contains(t, guide(t, desk, "card").Action, `did you mean "cards"`)
	assert.Equal(t, "holds", guide(t, open(t, filepath.Join(r.Dir, "docs/features/holds"), ""), "").SpecID)
	r.Git("checkout", "-qb", "feature/cards")
	assert.Equal(t, "cards", guide(t, open(t, r.Dir, ""), "").SpecID)
}

func TestStatusesMoveInOrder(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	move := func(request author.StatusRequest) author.Moved {
		moved, err := desk.Move(t.Context(), request)
		require.NoError(t, err)
		return moved
	}
	before := r.Read(judgetest.FineSpec)
	for _, request := range []author.StatusRequest{{To: spec.Drafted}, {To: spec.Verified}, {To: spec.Verified, Force: true}, {To: spec.Planned, From: spec.Drafted}} {
		assert.Equal(t, author.Refused, move(request).Status, request)
	}
	assert.Equal(t, before, r.Read(judgetest.FineSpec))

	r.Replace(judgetest.FineSpec, "status: planned", "status: verified")
	assert.Equal(t, "lattice spec status late-fine planned --force", guide(t, desk, fine).Command)
	move(author.StatusRequest{Spec: fine, To: spec.Planned, Force: true})
	move(author.StatusRequest{To: spec.Planned})
	history, err := desk.History(fine, 0)
	require.NoError(t, err)
	require.Len(t, history.Transitions, 2)
	assert.Equal(t, []string{"noop", "revert"}, []string{history.Transitions[0].Type, history.Transitions[1].Type})
	state, err := desk.State(fine)
	require.NoError(t, err)
	assert.Empty(t, state.Problems)
}

func TestNewPlanPassesItsLint(t *testing.T) {
	t.Parallel()
	_, desk := planned(t, "Each late day adds twenty cents", "A List<T> of {late days} is *summed*: TBD stays, unlike AC-2", "The fine stops at five euros", "罚款上限：五欧元")
	linted, err := desk.LintPlan("")
	require.NoError(t, err)
	assert.Empty(t, linted.Problems)
}

func TestBriefHasTheRulesOfItsTask(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	r.Write("lattice/context/knowledge/fines.md", "---\napplies_to: [src/fine.js]\n---\n# Fines\n\nCount in cents.\n")
	r.Write("lattice/context/knowledge/deploy.md", "# Deployment\n\nRestart servers singly.\n")
	r.Replace(finePlan, "its code and its tests", "`src/fine.js`")
	brief, err := desk.Brief(t.Context(), author.BriefRequest{Task: "T1"})
	require.NoError(t, err)
	assert.Equal(t, []string{"lattice/context/knowledge/fines.md"}, brief.Rules)
	assert.Regexp(t, `(?s)Members know what to expect.*AC-1: Each late day.*Count in cents`, r.Read(brief.File))
	assert.Equal(t, "lattice task complete late-fine T1", guide(t, desk, "").Command)
}

func TestReviewIsOfThePackagedWork(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	summarize := func(risk evidence.Opinion) author.Status {
		result, err := desk.Summarize(t.Context(), author.SummaryRequest{Task: "T1", Axes: evidence.Axes{SpecCompliance: "pass", CodeQuality: "pass", TestCoverage: "pass", Risk: risk}})
		require.NoError(t, err)
		return result.Status
	}
	_, err := desk.Package(t.Context(), author.PackageRequest{Task: "T1"})
	require.NoError(t, err)
	r.Commit("Plan")
	assert.Equal(t, author.Completed, summarize("fail"), "a commit changes no work")
	assert.Contains(t, complete(t, desk, author.Refused, "T1").Message, "The review of T1 failed")
	r.AddFineCode()
	assert.Equal(t, author.Refused, summarize("pass"), "the package is stale")
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	t.Parallel()
	r, desk := planned(t)
	outside := t.TempDir()
	r.Remove(".lattice")
	require.NoError(t, os.Symlink(outside, filepath.Join(r.Dir, ".lattice")))
	_, err := desk.Brief(t.Context(), author.BriefRequest{Task: "T1"})
	require.Error(t, err)
	assert.NoDirExists(t, filepath.Join(outside, "sdd"))
}

// BenchmarkGuide finds the one open spec among 200, as the command does from its start.
func BenchmarkGuide(b *testing.B) {
	r, _ := planned(b)
	for i := range 200 {
		r.Write(fmt.Sprintf("lattice/specs/old-%d/spec.md", i), judgetest.Spec("verified", "It holds"))
	}
	for b.Loop() {
		desk, err := author.Open(b.Context(), r.Dir, nil, os.Getenv)
		require.NoError(b, err)
		g, err := desk.Guide(author.GuideRequest{})
		require.NoError(b, err)
		require.Equal(b, author.Implementation, g.Stage)
	}
}

func TestAHeadingTaskComesAfterItsParts(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	const dir = ".kiro/specs/late-fine/"
	r.Write(dir+"requirements.md", "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a book is late THEN the system SHALL fine\n2. WHEN it is lost THEN the system SHALL stop\n")
	const tasks = "- [ ] 1. Fines\n  - [ ] 1.1 Grow\n    - _Requirements: 1.1_\n  - [ ]* 1.2 Stop\n    - _Requirements: 1.2_\n"
	r.Write(dir+"tasks.md", tasks)
	desk := open(t, r.Dir, "")
	assert.Equal(t, "1.1", next(t, desk, false))
	assert.Contains(t, complete(t, desk, author.Refused, "1").Message, "parts that are open: 1.1.")

	s, err := spec.Parse(dir+"requirements.md", []byte(r.Read(dir+"requirements.md")))
	require.NoError(t, err)
	for _, id := range []string{"1", "1.1"} {
		ticked, err := plan.Tick([]byte(tasks), id)
		require.NoError(t, err)
		assert.Equal(t, []string{"1.1"}, slices.Collect(maps.Keys(plan.Parse(ticked).Claimed(s))), id)
	}
	assert.Equal(t, []string{"1.1", "1"}, plan.Parse([]byte(tasks)).WithWholes([]string{"1.1"}))
}

func TestGuideFromAStage(t *testing.T) {
	t.Parallel()
	_, desk := planned(t)
	g, err := desk.Guide(author.GuideRequest{From: "implement", Mode: "TDD"})
	require.NoError(t, err)
	assert.Equal(t, []string{"from_override", "lattice task next late-fine", "tdd"}, []string{g.Reason, g.Command, g.Mode})
	g, err = desk.Guide(author.GuideRequest{Spec: "holds", Mode: "tdd"})
	require.NoError(t, err)
	assert.Equal(t, "lattice spec new holds --mode tdd", g.Command)
	for _, request := range []author.GuideRequest{{From: "later"}, {Mode: "fast"}} {
		_, err := desk.Guide(request)
		assert.ErrorContains(t, err, "there is no")
	}
}
