package dashboard_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lattice/app/history"
	"lattice/app/history/historytest"
)

// BenchmarkPages loads each page over HTTP, signed in as a reader of all of
// 100,000 runs, over two years and 200 repositories.
func BenchmarkPages(b *testing.B) {
	w := newWorld(b)
	repositories := []history.Repository{w.till}
	for len(repositories) < 200 {
		repositories = append(repositories, w.private(fmt.Sprint("shop/service-", len(repositories)), "reader"))
	}
	require.NoError(b, historytest.Fill(b.Context(), w.history, historytest.Plan{Seed: 1, Runs: 100_000, Repositories: repositories, End: time.Now(), Days: 730}))
	noisy := story(w.till)[0]
	noisy.Logs = nil
	for _, step := range noisy.Report.Steps {
		const line, mostKept = "\x1b[32m--- PASS\x1b[0m: TestAC1_Discount (0.00s)\n", 3 << 19
		noisy.Logs = append(noisy.Logs, history.Log{Step: step.Name, Text: strings.Repeat(line, mostKept/len(line))})
	}
	w.save(noisy)
	reader := w.signIn("reader")

	paths := []string{
		"runs/run-50000", "runs/run-50000/record.json", "runs/red", "runs/red/log-1.txt",
		"runs?verdict=error", fmt.Sprintf("runs?after=%d.0.run", time.Now().AddDate(-1, 0, 0).UnixMicro()),
	}
	for _, section := range []string{"", "runs", "specs"} {
		for _, query := range []string{"", "?days=90", fmt.Sprint("?repository=", repositories[199].ID), "?author=author-7", "?agent=agent-a", "?author=nobody"} {
			paths = append(paths, section+query)
		}
	}
	for _, path := range paths {
		b.Run(cmp.Or(path, "trends"), func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				reader.page("/" + path)
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		})
	}
}
