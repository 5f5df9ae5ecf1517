package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/app/history/historytest"
)

func TestLogsFitOnPostgres(t *testing.T) { postgrestest.Repeat(t, TestOldestLogsGoUntilTheRestFit) }

func TestOldestLogsGoUntilTheRestFit(t *testing.T) {
	ctx, h := t.Context(), historytest.Open(t)
	require.NoError(t, h.Save(ctx, run(1, 1, "a"), run(2, 2, "b"), run(3, 3, "c")))
	pruned := func() (gone []bool) {
		for _, id := range []string{"1-1", "2-2", "3-3"} {
			gone = append(gone, must(h.Run(ctx, inShop.Repositories, id)).LogsPruned)
		}
		return gone
	}
	all := must(h.FitLogs(ctx, 1<<40, nil))
	assert.Equal(t, all, must(h.FitLogs(ctx, all, nil)))
	assert.Equal(t, []bool{false, false, false}, pruned())
	assert.Less(t, must(h.FitLogs(ctx, all-1, nil)), all)
	assert.Equal(t, []bool{true, false, false}, pruned())
	assert.Positive(t, must(h.FitLogs(ctx, 0, []history.Pull{{Repository: shop.ID, Number: 2}})))
	assert.Equal(t, []bool{true, false, true}, pruned())
}
