package history

import (
	"context"
	"errors"
	"time"

	"lattice/app/database"
)

// writer is a transaction. It notes the changes and days that it touches, and
// counts them again before it commits, so the order of arrival never matters.
type writer struct {
	*database.Tx
	changes map[changeKey]bool
	days    map[dayKey]bool
}

type changeKey struct {
	repository int64
	change     string
}

type dayKey struct{ day, repository int64 }

type person struct{ author, agent string }

func (h *History) write(ctx context.Context, work func(*writer) error) error {
	return h.db.Write(ctx, database.Records, func(tx *database.Tx) error {
		w := &writer{tx, map[changeKey]bool{}, map[dayKey]bool{}}
		if err := work(w); err != nil {
			return err
		}
		return w.count(ctx)
	})
}

func (w *writer) count(ctx context.Context) error {
	for change := range w.changes {
		if err := w.countChange(ctx, change); err != nil {
			return err
		}
	}
	for day := range w.days {
		if err := w.countDay(ctx, day); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) exec(ctx context.Context, query string, args ...any) error {
	_, err := w.ExecContext(ctx, query, args...)
	return err
}

// row is what counting reads of history_runs.
type row struct {
	id, change string
	ended      time.Time
	person
	facts   facts
	share   Measures
	escaped bool
}

const rowColumns = `id, change, ended_at, author, agent, facts, ` + shareColumns

func (r *row) fields() []any {
	return append([]any{&r.id, &r.change, database.Moment{Of: &r.ended}, &r.author, &r.agent, database.JSON(&r.facts)}, r.share.shareFields()...)
}

// touch has a run's change and day counted again, and reports whether the run is there.
func (w *writer) touch(ctx context.Context, repository int64, id string) (bool, error) {
	rows, err := database.List(ctx, w, (*row).fields, `SELECT `+rowColumns+` FROM history_runs WHERE id = $1 AND repository = $2`, id, repository)
	for _, r := range rows {
		w.changes[changeKey{repository, r.change}], w.days[dayKey{dayOf(r.ended), repository}] = true, true
	}
	return len(rows) > 0, err
}

func (w *writer) countChange(ctx context.Context, key changeKey) error {
	rows, err := database.List(ctx, w, func(r *row) []any { return append(r.fields(), &r.escaped) }, `
		SELECT `+rowColumns+`, EXISTS (
			SELECT 1 FROM history_outcomes o WHERE o.run = r.id AND o.repository = r.repository AND o.type IN ('escaped_defect', 'incident')
		) FROM history_runs r WHERE change = $1 AND repository = $2 ORDER BY ended_at, id`, key.change, key.repository)
	if err != nil {
		return err
	}
	all := make([]facts, len(rows))
	for i, r := range rows {
		all[i] = r.facts
	}
	for i, share := range shares(all) {
		if share.EscapedDefects = count(rows[i].escaped); share == rows[i].share {
			continue
		}
		w.days[dayKey{dayOf(rows[i].ended), key.repository}] = true
		err := w.exec(ctx, `UPDATE history_runs SET (`+shareColumns+`) = ($1, $2, $3, $4, $5, $6, $7, $8, $9) WHERE id = $10 AND repository = $11`,
			append(share.shareFields(), rows[i].id, key.repository)...)
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) countDay(ctx context.Context, key dayKey) error {
	rows, err := database.List(ctx, w, (*row).fields, `SELECT `+rowColumns+` FROM history_runs WHERE ended_at >= $1 AND ended_at < $2 AND repository = $3`,
		startOf(key.day).UnixMicro(), startOf(key.day+1).UnixMicro(), key.repository)
	err = errors.Join(err,
		w.exec(ctx, `DELETE FROM history_days WHERE day = $1 AND repository = $2`, key.day, key.repository),
		w.exec(ctx, `DELETE FROM history_figures WHERE day = $1 AND repository = $2`, key.day, key.repository),
		w.exec(ctx, `DELETE FROM history_blocks WHERE day = $1 AND repository = $2`, key.day, key.repository))
	if err != nil {
		return err
	}
	type blocked struct {
		person
		Block
	}
	sums, figures, blocks := map[person]Measures{}, map[person]Figures{}, map[blocked]int{}
	for _, r := range rows {
		r.share.Runs, r.share.Passed = 1, count(r.facts.Passed)
		r.share.add(sums[r.person])
		before := figures[r.person]
		addTo(r.facts.Figures.counts(), before.counts())
		sums[r.person], figures[r.person] = r.share, r.facts.Figures
		for _, block := range r.facts.Blocks {
			blocks[blocked{r.person, block}]++
		}
	}
	for p, sum := range sums {
		err := w.exec(ctx, `
			INSERT INTO history_days (`+measureColumns+`, day, repository, author, agent)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
			append(sum.fields(), key.day, key.repository, p.author, p.agent)...)
		if err != nil {
			return err
		}
		total := figures[p]
		err = w.exec(ctx, `
			INSERT INTO history_figures (`+figureColumns+`, day, repository, author, agent)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`,
			append(fieldsOf(total.counts()), key.day, key.repository, p.author, p.agent)...)
		if err != nil {
			return err
		}
	}
	for b, n := range blocks {
		err := w.exec(ctx, `INSERT INTO history_blocks (day, gate, category, repository, author, agent, blocks) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			key.day, b.Gate, b.Category, key.repository, b.author, b.agent, n)
		if err != nil {
			return err
		}
	}
	return nil
}
