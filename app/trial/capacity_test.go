package trial

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

// BenchmarkCapacity measures what a verdict costs, apart from the repository's own
// build and tests. The processor time leaves out that of Postgres.
func BenchmarkCapacity(b *testing.B) {
	for _, shape := range []layout{onSQLite, onPostgres} {
		b.Run(shape.name, func(b *testing.B) {
			s := newSite(b, shape).start()
			// A repository's first run also makes its mirror and warms its cache.
			s.openChanges(*pullCount, len(s.repos))
			before, verdicts := s.costs(), 0
			for id := range max(1, *pullCount/3) {
				c := s.newChange(id)
				for range 2 {
					c.advance()
					require.True(b, eventually(func() bool { return len(audit([]*change{c})) == 0 }))
					verdicts++
				}
			}
			for unit, total := range s.costs() {
				b.ReportMetric((total-before[unit])/float64(verdicts), unit+"/verdict")
			}
		})
	}
}

// costs are the totals so far, by unit.
func (s *site) costs() map[string]float64 {
	s.idle()
	used, requests := s.nodes[0].usage(), s.gh.Requests()
	all := `SELECT SUM(pgsize) FROM dbstat`
	queue := all + ` WHERE name IN (SELECT name FROM sqlite_schema WHERE tbl_name LIKE 'river_%')`
	if s.postgres {
		all = `SELECT CAST(SUM(pg_total_relation_size(relid)) AS BIGINT) FROM pg_stat_user_tables`
		queue = all + ` WHERE relname LIKE 'river_%'`
	}
	return map[string]float64{
		"service-cpu-ms": float64(used.own.Milliseconds()),
		"child-cpu-ms":   float64(used.children.Milliseconds()),
		"calls":          float64(countOf(requests, func(r standin.Request) bool { return !r.Git })),
		"writes":         float64(countOf(requests, func(r standin.Request) bool { return !r.Git && r.Method != http.MethodGet })),
		"kept-kB":        float64(s.count(all)-s.count(queue)) / 1e3,
		"queue-kB":       float64(s.count(queue)) / 1e3,
		"mirror-kB":      float64(s.diskUse(filepath.Join(s.nodes[0].data, "mirrors"))) / 1e3,
	}
}

func (s *site) diskUse(folder string) (bytes int64) {
	require.NoError(s, filepath.Walk(folder, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil {
			bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return nil
	}))
	return bytes
}
