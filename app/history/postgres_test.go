package history_test

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/judge/evidence"
)

func TestOnPostgres(t *testing.T) {
	postgrestest.Repeat(t,
		TestMeasuresDoNotDependOnTheOrderOfArrival, TestAStandingEscalationCountsOnceAndMakesNoAttemptOfAnError,
		TestALaterDecisionShowsAndKeepsThePast, TestQueriesShowOnlyWhatTheFilterSelects, TestPagesHoldEveryRunOnce,
		TestPruningSparesWhatIsStillNeeded, TestSeveralWritersCanStartAHistoryAtOnce, TestAnyTextCanBeStoredAndAskedFor,
		TestExportThenImportLosesNothingAndSignsNothing, TestShellRecordsAreReadOrReported, TestASinkKeepsItsProjectsApart)
}

func TestAnyTextCanBeStoredAndAskedFor(t *testing.T) {
	ctx, h, odd := t.Context(), historytest.Open(t), "a\x00b\xff"
	// Random, since Postgres compresses what it indexes.
	long := odd
	for range 300 {
		long += rand.Text()
	}
	saved := run(1, 1, "a", fails, spec(evidence.StateProven))
	report := &saved.Report
	report.Origin.PullRequest, report.Origin.Branch, report.Agent = 0, long, odd
	report.Criteria[0].Spec, report.Findings[0].Category = long, long
	saved.Logs = []history.Log{{Step: "test", Text: odd}}
	require.NoError(t, h.Save(ctx, saved))

	filter := inShop
	filter.Agent = odd
	specs := must(h.Specs(ctx, filter, history.Page{})).Specs
	require.Len(t, specs, 1)
	assert.Len(t, specs[0].Criteria, 1)
	assert.Equal(t, "a\x00b\uFFFD", must(h.Run(ctx, inShop.Repositories, report.RunID)).Logs[0].Text)
	assert.ErrorIs(t, errorOf(h.Run(ctx, inShop.Repositories, odd)), history.ErrNotFound)
}
