package store

import (
	"context"

	"lattice/judge/evidence"
)

// Shared is something that another pull request changes too.
type Shared struct {
	Number int
	Head   string
	evidence.Subject
}

// SaveSubjects replaces what a pull request is known to change.
func (t *Tx) SaveSubjects(ctx context.Context, pull Pull, subjects []evidence.Subject) error {
	if err := t.exec(ctx, `DELETE FROM subjects WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number); err != nil {
		return err
	}
	for _, s := range subjects {
		err := t.exec(ctx, `INSERT INTO subjects (repository, number, base_ref, kind, name) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			pull.Repository, pull.Number, pull.BaseRef, string(s.Kind), s.Name)
		if err != nil {
			return err
		}
	}
	return nil
}

// Shared lists what a pull request has in common with the other open ones into its base, newest first.
func (q Queries) Shared(ctx context.Context, pull Pull) ([]Shared, error) {
	return list(ctx, q, func(s *Shared) []any { return []any{&s.Number, &s.Head, &s.Kind, &s.Name} }, `
		SELECT theirs.number, pulls.head_sha, theirs.kind, theirs.name FROM subjects ours
		JOIN subjects theirs ON theirs.repository = ours.repository AND theirs.kind = ours.kind AND theirs.name = ours.name
			AND theirs.base_ref = ours.base_ref AND theirs.number <> ours.number
		JOIN pulls ON pulls.repository = theirs.repository AND pulls.number = theirs.number AND pulls.open
		WHERE ours.repository = $1 AND ours.number = $2 ORDER BY theirs.number DESC, theirs.kind, theirs.name`, pull.Repository, pull.Number)
}
