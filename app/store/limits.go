package store

import (
	"context"
	"errors"
	"time"
)

// Limit returns until when GitHub has told an installation to wait, and how many processes work jobs.
func (m *Member) Limit(ctx context.Context, installation int64) (until time.Time, workers int, _ error) {
	_, err := list(ctx, m.store.Queries, func(*struct{}) []any { return []any{moment{&until}, &workers} }, `
		SELECT (SELECT held_until FROM rate_limits WHERE installation = $1), (SELECT COUNT(*) FROM leases WHERE judges > 0)`, installation)
	return until, workers, err
}

// Hold has all processes wait with an installation's requests, and forgets the limits that have passed.
func (m *Member) Hold(ctx context.Context, installation int64, until time.Time) error {
	return m.store.Update(ctx, func(tx *Tx) error {
		return errors.Join(
			tx.exec(ctx, `DELETE FROM rate_limits WHERE held_until < $1`, time.Now().UnixMicro()),
			tx.exec(ctx, `
				INSERT INTO rate_limits (installation, held_until) VALUES ($1, $2)
				ON CONFLICT (installation) DO UPDATE SET held_until = $2 WHERE rate_limits.held_until < $2`, installation, until.UnixMicro()))
	})
}
