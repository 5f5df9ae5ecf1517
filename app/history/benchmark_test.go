package history_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lattice/app/history"
	"lattice/app/history/historytest"
	"lattice/app/history/reports"
)

// BenchmarkQueries asks each question of 100,000 runs, over two years and 200 repositories.
func BenchmarkQueries(b *testing.B) {
	ctx, h, repositories := b.Context(), historytest.Open(b), historytest.Repositories(200)
	end := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	require.NoError(b, historytest.Fill(ctx, h, historytest.Plan{Seed: 1, Runs: 100_000, Repositories: repositories, End: end, Days: 730}))
	all := history.IDs(repositories)
	measure := func(name string, query func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, query())
			}
		})
	}
	measure("run", func() error { return errorOf(h.Run(ctx, all, "run-50000")) })
	measure("choices", func() error { return errorOf(h.Choices(ctx, all)) })
	measure("pull request", func() error {
		return errorOf(h.Runs(ctx, history.RunFilter{Filter: history.Filter{Repositories: all}, PullRequest: 77}, history.Page{}))
	})
	for name, filter := range map[string]history.Filter{
		"everything":     {Repositories: all},
		"90 days":        {Repositories: all, From: end.AddDate(0, 0, -90)},
		"one repository": {Repositories: all[199:]},
		"one author":     {Repositories: all, Author: "author-7"},
		"one agent":      {Repositories: all, Agent: "agent-a"},
		"no match":       {Repositories: all, Author: "nobody"},
	} {
		measure("runs/"+name, func() error { return errorOf(h.Runs(ctx, history.RunFilter{Filter: filter}, history.Page{})) })
		measure("series/"+name, func() error { return errorOf(h.Series(ctx, filter, history.Auto)) })
		scope := reports.Scope{History: h, Filter: filter, Limit: 20}
		measure("eval history/"+name, func() error { return errorOf(reports.NewHistory(ctx, scope)) })
		measure("eval query/"+name, func() error { return errorOf(reports.NewQuery(ctx, scope, "runs", reports.Terms{Status: "fail"})) })
		measure("specs/"+name, func() error { return errorOf(h.Specs(ctx, filter, history.Page{})) })
		measure("outcomes/"+name, func() error { return errorOf(h.Outcomes(ctx, filter)) })
	}
	run, err := h.Run(ctx, all, "run-99999")
	require.NoError(b, err)
	saved := 0
	measure("save", func() error {
		saved++
		run.Report.RunID, run.Report.Origin.PullRequest = fmt.Sprint("new-", saved), 1_000_000+saved
		return h.Save(ctx, run)
	})
}

func errorOf[T any](_ T, err error) error { return err }
