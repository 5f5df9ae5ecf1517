package store

import "context"

// Backlog is the unfinished jobs of one queue that are in one of River's states.
type Backlog struct {
	Queue, State string
	Jobs         int
	// Oldest is the seconds since the first of them was queued.
	Oldest float64
}

// Backlogs leaves out the empty ones. A run that waits for its turn counts as available.
func (s *Store) Backlogs(ctx context.Context) ([]Backlog, error) {
	age := `unixepoch('subsec') - unixepoch(MIN(created_at), 'subsec')`
	if s.db.Postgres() {
		age = `EXTRACT(EPOCH FROM now() - MIN(created_at))`
	}
	return list(ctx, s.Queries, func(b *Backlog) []any { return []any{&b.Queue, &b.State, &b.Jobs, &b.Oldest} }, `
		SELECT queue, REPLACE(CAST(state AS TEXT), 'pending', 'available'), COUNT(*), `+age+` FROM river_job
		WHERE state IN ('pending', 'available', 'running', 'retryable', 'scheduled') GROUP BY 1, 2`)
}
