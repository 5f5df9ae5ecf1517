package store

import (
	"context"
	"strconv"
	"strings"

	"lattice/judge/loop"
)

// Ledger returns a pull request's count of retries, or the zero value.
func (q Queries) Ledger(ctx context.Context, pull Pull) (loop.Ledger, error) {
	fields := func(l *loop.Ledger) []any { return []any{document[loop.Ledger]{l}} }
	return first(list(ctx, q, fields, `SELECT ledger FROM ledgers WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number))
}

// SaveLedger stores a pull request's count of retries.
func (q Queries) SaveLedger(ctx context.Context, pull Pull, ledger loop.Ledger) error {
	return q.exec(ctx, `INSERT INTO ledgers (repository, number, ledger) VALUES ($1, $2, $3) ON CONFLICT (repository, number) DO UPDATE SET ledger = $3`,
		pull.Repository, pull.Number, document[loop.Ledger]{&ledger})
}

// Mark records things by which a pull request's work can be known again.
func (q Queries) Mark(ctx context.Context, pull Pull, marks []string) error {
	for _, mark := range marks {
		if err := q.exec(ctx, `INSERT INTO marks (repository, mark, number) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, pull.Repository, mark, pull.Number); err != nil {
			return err
		}
	}
	return nil
}

// Unmark forgets a pull request's marks.
func (q Queries) Unmark(ctx context.Context, pull Pull) error {
	return q.exec(ctx, `DELETE FROM marks WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number)
}

// Marks lists a pull request's marks.
func (q Queries) Marks(ctx context.Context, pull Pull) ([]string, error) {
	return list(ctx, q, func(mark *string) []any { return []any{mark} }, `SELECT mark FROM marks WHERE repository = $1 AND number = $2`, pull.Repository, pull.Number)
}

// Kin lists the other pull requests that bear one of some marks, but for those that were merged in good standing.
func (q Queries) Kin(ctx context.Context, pull Pull, marks []string) ([]Pull, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	args, places := []any{pull.Repository, pull.Number}, make([]string, len(marks))
	for i, mark := range marks {
		args = append(args, mark)
		places[i] = "$" + strconv.Itoa(len(args))
	}
	return q.pulls(ctx, `number <> $2 AND (NOT merged OR escalation <> 'null') AND number IN (
		SELECT number FROM marks WHERE repository = $1 AND mark IN (`+strings.Join(places, ", ")+`))`, args...)
}

// Lift records that a maintainer has lifted an escalation.
func (q Queries) Lift(ctx context.Context, repository int64, id string) error {
	return q.exec(ctx, `INSERT INTO lifted_escalations (repository, id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, repository, id)
}

// Lifted reports whether an escalation was lifted on any pull request.
func (q Queries) Lifted(ctx context.Context, repository int64, id string) (bool, error) {
	return first(list(ctx, q, func(found *bool) []any { return []any{found} }, `SELECT TRUE FROM lifted_escalations WHERE repository = $1 AND id = $2`, repository, id))
}
