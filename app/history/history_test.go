package history_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/judge/evidence"
)

var (
	monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	shop   = history.Repository{ID: 1, Name: "acme/shop"}
	inShop = history.Filter{Repositories: []int64{shop.ID}}
)

type trait func(*evidence.Report, *evidence.Decisions)

func fails(r *evidence.Report, _ *evidence.Decisions) {
	for _, digest := range []string{"one", "two"} {
		r.Findings = append(r.Findings, evidence.Finding{Step: "test", Category: "implementation", Severity: evidence.Failure, Digest: digest, Waivable: true})
	}
}

func waived(_ *evidence.Report, d *evidence.Decisions) {
	d.Approvals = []evidence.Approval{{Digest: "one", Waiver: true}, {Digest: "two", Waiver: true}}
}

func escalated(_ *evidence.Report, d *evidence.Decisions) {
	d.Escalation = &evidence.Escalation{By: "author"}
}
func crashes(r *evidence.Report, _ *evidence.Decisions) { r.Error = &evidence.Error{} }
func partial(r *evidence.Report, _ *evidence.Decisions) { r.Steps[0].Unchecked = "left out" }

func cites(r *evidence.Report, _ *evidence.Decisions) {
	r.Lessons = []evidence.Lesson{{Finding: "one", Title: "Clock"}, {Finding: "two", Title: "Clock"}}
}

func spec(state evidence.State) trait {
	return func(r *evidence.Report, _ *evidence.Decisions) {
		r.Specs, r.Criteria = []evidence.Spec{{ID: "coupons", Path: "spec.md"}}, []evidence.Criterion{{Spec: "coupons", ID: "AC-1", State: state}}
	}
}

// run is called PULL-HOUR, and is by author-PULL.
func run(pull, hour int, commit string, traits ...trait) history.Run {
	report := evidence.Report{
		RunID: fmt.Sprintf("%d-%d", pull, hour), EndedAt: monday.Add(time.Duration(hour) * time.Hour), HeadSHA: commit, Agent: "agent",
		Origin: evidence.Origin{PullRequest: pull, Author: fmt.Sprint("author-", pull)}, Steps: []evidence.Result{{Name: "test", Checked: true}},
	}
	var decisions evidence.Decisions
	for _, trait := range traits {
		trait(&report, &decisions)
	}
	report.Decide(decisions)
	return history.Run{Repository: shop, Source: history.FromService, Report: report, Logs: []history.Log{{Step: "test", Text: "ok"}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMeasuresDoNotDependOnTheOrderOfArrival(t *testing.T) {
	runs := []history.Run{
		run(1, 1, "a", crashes), run(1, 2, "a"), run(1, 3, "b", fails),
		run(2, 1, "c", fails, cites), run(2, 2, "c", fails), run(2, 3, "d", fails), run(2, 50, "e", spec(evidence.StateProven)),
		run(3, 1, "f", fails, escalated), run(3, 2, "g", fails, escalated),
		run(4, 1, "h", partial),
		run(5, 49, "i", fails, waived), run(5, 50, "j", fails, waived),
	}
	for seed := range uint64(3) {
		h := historytest.Open(t)
		for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(runs)) {
			require.NoError(t, h.Save(t.Context(), runs[i], runs[i]))
		}
		defect := history.Event{Type: history.EscapedDefect, Severity: "high"}
		require.NoError(t, h.Link(t.Context(), history.NewOutcome("a", monday, runs[1], defect), history.NewOutcome("b", monday, runs[1], defect)))

		series := must(h.Series(t.Context(), inShop, history.Auto))
		require.Len(t, series.Points, 3)
		assert.Equal(t, history.Measures{Runs: 9, Passed: 1, Changes: 3, FirstPass: 1, WithSpec: 1, Greens: 1, Escalations: 1, EscapedDefects: 1, LessonsCited: 1}, series.Points[0].Measures)
		assert.Zero(t, series.Points[1].Measures)
		assert.Equal(t, history.Measures{Runs: 3, Passed: 3, Changes: 1, FirstPass: 1, Greens: 2, Retries: 2, Waivers: 2}, series.Points[2].Measures)
		assert.Equal(t, map[string]int{"test": 6}, series.Total.BlocksByGate)
		assert.Equal(t, map[string]int{"implementation": 6}, series.Total.BlocksByCategory)
		assert.Equal(t, series.Total.Measures, must(h.Series(t.Context(), inShop, history.Week)).Points[0].Measures)
		assert.Equal(t, 12, must(h.Totals(t.Context(), inShop)).Runs())
	}
}

func TestAStandingEscalationCountsOnceAndMakesNoAttemptOfAnError(t *testing.T) {
	h := historytest.Open(t)
	under := func(id string) trait {
		return func(_ *evidence.Report, d *evidence.Decisions) { d.Escalation = &evidence.Escalation{ID: id} }
	}
	require.NoError(t, h.Save(t.Context(),
		run(1, 1, "a", fails, under("first")), run(1, 2, "a", partial), run(1, 3, "b", crashes, under("first")), run(1, 4, "c"), run(1, 5, "d", fails, under("second")),
	))
	total := must(h.Series(t.Context(), inShop, history.Day)).Total
	assert.Equal(t, []int{2, 1}, []int{total.Escalations, total.Retries})
}

func TestALaterDecisionShowsAndKeepsThePast(t *testing.T) {
	h := historytest.Open(t)
	require.NoError(t, h.Save(t.Context(), run(1, 1, "a", fails), run(1, 1, "a", fails, escalated), run(1, 1, "a", fails, waived)))
	var verdicts []evidence.Verdict
	for _, revision := range must(h.Run(t.Context(), inShop.Repositories, "1-1")).Revisions {
		verdicts = append(verdicts, revision.Verdict)
	}
	assert.Equal(t, []evidence.Verdict{"fail", "needs_human", "pass"}, verdicts)
	total := must(h.Series(t.Context(), inShop, history.Day)).Total
	assert.Equal(t, []int{1, 1, 1, 1}, []int{total.Runs, total.Passed, total.Escalations, total.BlocksByGate["test"]})
}

func TestQueriesShowOnlyWhatTheFilterSelects(t *testing.T) {
	ctx, h := t.Context(), historytest.Open(t)
	first := run(1, 1, "a", spec(evidence.StateHollow))
	require.NoError(t, h.Save(ctx, first, run(2, 30, "b", spec(evidence.StateProven))))
	require.NoError(t, h.Link(ctx, history.NewOutcome("a", monday, first, history.Event{Type: history.Rework, Severity: "low"})))

	for _, none := range []history.Filter{{}, {Repositories: []int64{2}}, {Repositories: inShop.Repositories, Agent: "x' OR ''='"}} {
		assert.Empty(t, must(h.Runs(ctx, history.RunFilter{Filter: none}, history.Page{})).Runs)
		assert.Empty(t, must(h.Specs(ctx, none, history.Page{})).Specs)
		assert.Empty(t, must(h.Series(ctx, none, history.Auto)).Points)
		assert.Empty(t, must(h.Outcomes(ctx, none)))
		assert.Zero(t, must(h.Totals(ctx, none)))
	}
	assert.ErrorIs(t, errorOf(h.Run(ctx, nil, "1-1")), history.ErrNotFound)
	assert.Empty(t, must(h.Choices(ctx, []int64{2})).Authors)
	assert.Equal(t, history.Choices{Repositories: []history.Repository{shop}, Authors: []string{"author-1", "author-2"}, Agents: []string{"agent"}}, must(h.Choices(ctx, inShop.Repositories)))

	assert.Equal(t, evidence.StateProven, must(h.Specs(ctx, inShop, history.Page{})).Specs[0].Criteria[0].State)
	for _, earlier := range []history.Filter{{To: monday.AddDate(0, 0, 1)}, {Author: "author-1"}} {
		earlier.Repositories = inShop.Repositories
		assert.Equal(t, evidence.StateHollow, must(h.Specs(ctx, earlier, history.Page{})).Specs[0].Criteria[0].State)
		assert.Equal(t, 1, must(h.Series(ctx, earlier, history.Auto)).Total.Runs)
	}
}

func TestPagesHoldEveryRunOnce(t *testing.T) {
	h := historytest.Open(t)
	require.NoError(t, h.Save(t.Context(), run(1, 1, "a"), run(2, 1, "a"), run(3, 1, "a"), run(1, 2, "a"), run(4, 0, "a")))
	var ids []string
	for page, more := (history.Page{Size: 2}), true; more; more = page.After != "" {
		list := must(h.Runs(t.Context(), history.RunFilter{Filter: inShop}, page))
		for _, run := range list.Runs {
			ids = append(ids, run.ID)
		}
		page.After = list.Next
	}
	assert.Equal(t, []string{"1-2", "3-1", "2-1", "1-1", "4-0"}, ids)
	assert.ErrorIs(t, errorOf(h.Runs(t.Context(), history.RunFilter{}, history.Page{After: "x"})), history.ErrBadPage)
}

func TestPruningSparesWhatIsStillNeeded(t *testing.T) {
	ctx, h, now := t.Context(), historytest.Open(t), monday.AddDate(0, 0, 100)
	blamed := run(3, 1, "c")
	require.NoError(t, h.Save(ctx, run(1, 1, "a"), run(2, 1, "b"), blamed, run(4, 99*24, "d")))
	require.NoError(t, h.Link(ctx, history.NewOutcome("a", monday, blamed, history.Event{Type: history.Incident, Severity: "low"})))
	open := []history.Pull{{Repository: shop.ID, Number: 2}}

	assert.Empty(t, must(h.Prune(ctx, history.Retention{Logs: history.Forever}, now, open)))
	assert.NotEmpty(t, must(h.Run(ctx, inShop.Repositories, "1-1")).Logs)
	assert.Empty(t, must(h.Prune(ctx, history.Retention{}, now, open)))
	for id, pruned := range map[string]bool{"1-1": true, "2-1": false, "4-2376": false} {
		kept := must(h.Run(ctx, inShop.Repositories, id))
		assert.Equal(t, []bool{pruned, pruned}, []bool{kept.LogsPruned, kept.Logs == nil}, id)
	}
	assert.Equal(t, []history.Key{{Repository: shop.ID, ID: "1-1"}}, must(h.Prune(ctx, history.Retention{Runs: 30}, now, open)))
	assert.Equal(t, 3, must(h.Series(ctx, inShop, history.Auto)).Total.Runs)
}

func TestSeveralWritersCanStartAHistoryAtOnce(t *testing.T) {
	file := postgrestest.Address(t)
	var writers errgroup.Group
	for pull := range 6 {
		writers.Go(func() error {
			h, err := history.Open(t.Context(), file)
			if err != nil {
				return err
			}
			defer h.Close()
			return h.Save(t.Context(), run(pull+1, 1, "a"))
		})
	}
	require.NoError(t, writers.Wait())
	h := must(history.Open(t.Context(), file))
	defer h.Close()
	assert.Equal(t, 6, must(h.Totals(t.Context(), inShop)).Pass)
}

func TestSecretsAreConcealed(t *testing.T) {
	environment := []string{"DEPLOY_TOKEN=hunter2hunter2", "USE_TOKEN=true", "PWD=/home/author", "SSH_AUTH_SOCK=/run/agent"}
	for printed, stored := range map[string]string{
		"got hunter2hunter2, true in /home/author /run/agent":                     "got [secret], true in /home/author /run/agent",
		"ghp_" + fmt.Sprintf("%036d", 1) + " leaked":                              "[secret] leaked",
		"postgres://app:s3cret@db:5432/shop http://host:80/a@b":                   "postgres://app:[secret]@db:5432/shop http://host:80/a@b",
		"Authorization: Bearer abc.def\nnext":                                     "Authorization: Bearer [secret]\nnext",
		`{"authorization":"bearer abc1"} map[Authorization:[Basic dXNlcjpwYXNz]]`: `{"authorization":"bearer [secret]"} map[Authorization:[Basic [secret]]]`,
		"needs Authorization: Bearer token.":                                      "needs Authorization: Bearer token.",
		"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY----- x":          "[secret] x",
	} {
		holding := func(text string) evidence.Report {
			return evidence.Report{
				Steps:    []evidence.Result{{Log: text, Summary: text, Review: &evidence.Review{Findings: []evidence.ReviewFinding{{Issue: text}}}}},
				Findings: []evidence.Finding{{Seen: text}},
				Criteria: []evidence.Criterion{{Tests: []evidence.Test{{Name: text}}, Evidence: []evidence.Evidence{{Text: text}}}},
			}
		}
		report := holding(printed)
		assert.Equal(t, holding(stored), history.Conceal(report, environment))
		assert.Equal(t, holding(stored), history.Conceal(holding(stored), environment))
		assert.Equal(t, holding(printed), report)
	}
}
