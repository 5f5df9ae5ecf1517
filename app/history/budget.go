package history

import (
	"context"
	"time"

	"lattice/app/database"
)

// FitLogs prunes the oldest logs that take more than room, and returns the bytes
// that stay. It spares the same logs as Prune.
func (h *History) FitLogs(ctx context.Context, room int64, open []Pull) (int64, error) {
	size, err := h.logBytes(ctx)
	if err != nil || size <= room {
		return size, err
	}
	surplus, err := database.Column[int64](ctx, h.db, `
		SELECT ended_at FROM (
			SELECT ended_at, SUM(LENGTH(content)) OVER (ORDER BY ended_at DESC) AS with_newer FROM history_logs WHERE content IS NOT NULL
		) AS sums WHERE with_newer > $1 ORDER BY ended_at DESC LIMIT 1`, room)
	if err != nil || len(surplus) == 0 {
		return size, err
	}
	dayAfter := time.UnixMicro(surplus[0]+1).UTC().AddDate(0, 0, 1)
	if _, err := h.Prune(ctx, Retention{Runs: Forever, Logs: 1}, dayAfter, open); err != nil {
		return size, err
	}
	return h.logBytes(ctx)
}

func (h *History) logBytes(ctx context.Context) (int64, error) {
	sums, err := database.Column[int64](ctx, h.db, `SELECT COALESCE(SUM(LENGTH(content)), 0) FROM history_logs`)
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}
