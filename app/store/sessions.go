package store

import (
	"context"
	"errors"
	"time"

	"lattice/app/database"
)

// Session is a sign-in to the dashboard.
type Session struct {
	ID      string
	Account int64
	Expires time.Time
	Sealed  []byte
}

// AddSession stores a session, keeps its account to the newest few, and drops all that have ended.
func (s *Store) AddSession(ctx context.Context, session Session, few int, now time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		return errors.Join(
			tx.exec(ctx, `
				DELETE FROM sessions WHERE expires_at <= $1 OR (account = $2 AND id NOT IN (
					SELECT id FROM sessions WHERE account = $2 ORDER BY expires_at DESC LIMIT $3))`, now.UnixMicro(), session.Account, few-1),
			tx.exec(ctx, `INSERT INTO sessions (id, account, expires_at, sealed) VALUES ($1, $2, $3, $4)`,
				session.ID, session.Account, session.Expires.UnixMicro(), session.Sealed))
	})
}

// SealedSession returns what a session holds, or nil if it has ended.
func (q Queries) SealedSession(ctx context.Context, id string, now time.Time) ([]byte, error) {
	return first(database.Column[[]byte](ctx, q.conn, `SELECT sealed FROM sessions WHERE id = $1 AND expires_at > $2`, id, now.UnixMicro()))
}

// EndSession removes a session.
func (q Queries) EndSession(ctx context.Context, id string) error {
	return q.exec(ctx, `DELETE FROM sessions WHERE id = $1`, id)
}
