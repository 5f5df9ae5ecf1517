package history

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"lattice/app/database"
)

// Days is how long something is kept. Its zero value is unset.
type Days int

// Forever keeps something for good.
const Forever Days = -1

// UnmarshalText reads a number of days, or "forever".
func (d *Days) UnmarshalText(text []byte) error {
	const century = 36500
	word := strings.ToLower(strings.TrimSpace(string(text)))
	if days, err := strconv.Atoi(word); err == nil && days > 0 && days <= century {
		*d = Days(days)
	} else if word == "forever" {
		*d = Forever
	} else {
		return fmt.Errorf("%q is neither a number of days from 1 to %d nor \"forever\"", text, century)
	}
	return nil
}

// MarshalText is the inverse of UnmarshalText.
func (d Days) MarshalText() ([]byte, error) {
	if d == Forever {
		return []byte("forever"), nil
	}
	return []byte(strconv.Itoa(int(d))), nil
}

// Retention says how long runs and their logs are kept. Unless it is set, runs
// are kept for good, and logs for 90 days.
type Retention struct {
	Runs Days `yaml:"keep_runs_days,omitempty"`
	Logs Days `yaml:"keep_logs_days,omitempty"`
}

// ReadEnvironment lets the variables that are set win.
func (r *Retention) ReadEnvironment(getenv func(string) string) error {
	for name, days := range map[string]*Days{"LATTICE_KEEP_RUNS_DAYS": &r.Runs, "LATTICE_KEEP_LOGS_DAYS": &r.Logs} {
		if text := strings.TrimSpace(getenv(name)); text != "" {
			if err := days.UnmarshalText([]byte(text)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// Key names a run.
type Key struct {
	Repository int64
	ID         string
}

// Pull names a pull request.
type Pull struct {
	Repository int64
	Number     int
}

// Prune removes what has outlived the retention, and returns the runs among it.
// It spares imported runs, the runs of open pull requests with their logs, and
// runs that have an outcome.
func (h *History) Prune(ctx context.Context, keep Retention, now time.Time, open []Pull) ([]Key, error) {
	const defaultLogs = 90
	if keep.Logs == 0 {
		keep.Logs = defaultLogs
	}
	_, err := h.expire(ctx, keep.Logs, now, open,
		`history_logs l JOIN history_runs r ON r.id = l.run AND r.repository = l.repository WHERE l.content IS NOT NULL AND l.ended_at < $1`,
		func(w *writer, key Key) error {
			return w.exec(ctx, `UPDATE history_logs SET content = NULL WHERE run = $1 AND repository = $2`, key.ID, key.Repository)
		})
	if err != nil {
		return nil, err
	}
	return h.expire(ctx, keep.Runs, now, open,
		`history_runs r WHERE r.ended_at < $1 AND NOT EXISTS (SELECT 1 FROM history_outcomes o WHERE o.run = r.id AND o.repository = r.repository)`,
		func(w *writer, key Key) error {
			if err := w.remove(ctx, key.Repository, key.ID); err != nil {
				return err
			}
			return w.exec(ctx, `DELETE FROM history_logs WHERE run = $1 AND repository = $2`, key.ID, key.Repository)
		})
}

// expire works in small transactions, so that no other writer waits long.
func (h *History) expire(ctx context.Context, age Days, now time.Time, open []Pull, from string, drop func(*writer, Key) error) (done []Key, _ error) {
	if age <= 0 {
		return nil, nil
	}
	type candidate struct {
		Key
		change string
	}
	old, err := database.List(ctx, h.db, func(c *candidate) []any { return []any{&c.Repository, &c.ID, &c.change} }, `
		SELECT r.repository, r.id, r.change FROM `+from+`
		AND NOT EXISTS (SELECT 1 FROM history_records d WHERE d.run = r.id AND d.repository = r.repository AND d.source = $2)`,
		now.AddDate(0, 0, -int(age)).UnixMicro(), FromImport)
	if err != nil {
		return nil, err
	}
	spared := map[changeKey]bool{}
	for _, pull := range open {
		spared[changeKey{pull.Repository, pullChange(pull.Number)}] = true
	}
	var keys []Key
	for _, c := range old {
		if !spared[changeKey{c.Repository, c.change}] {
			keys = append(keys, c.Key)
		}
	}
	for batch := range slices.Chunk(keys, batchSize) {
		err := h.write(ctx, func(w *writer) error {
			for _, key := range batch {
				if err := drop(w, key); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return done, err
		}
		if done = append(done, batch...); len(batch) == batchSize {
			yield()
		}
	}
	return done, nil
}

const batchSize = 200

// yield lets in a writer that waits: SQLite has no queue, and it tries only every 100 ms.
func yield() { time.Sleep(110 * time.Millisecond) }
