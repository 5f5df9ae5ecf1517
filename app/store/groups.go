package store

import (
	"context"
	"database/sql/driver"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/database"
	"lattice/app/history"
	"lattice/judge/evidence"
)

// Group is an entry of a merge queue, with its latest run.
type Group struct {
	Repository    int64
	Head, BaseRef string
	// Start is the commit that the entry builds on, if an event has told it.
	Start string
	// Number is 0 when the pull request is not known.
	Number int
	// PullHead is the pull request's head when the entry was judged.
	PullHead           string
	QueuedAt, Deadline time.Time
	// Live means that it is still in the queue. EndedAt is when it left.
	Live    bool
	EndedAt time.Time

	Run     string
	State   RunState
	RulesAt string
	// Report is set once the run is Judged. It holds no decisions of people.
	Report *evidence.Report
	// Ahead has the pull requests that were ahead of it in the queue, once its run has begun.
	Ahead []int
	// job judges it, and alarm ends it at the deadline.
	job, alarm int64
}

const groupColumns = `repository, head_sha, base_ref, start_sha, number, pull_head, queued_at, deadline, live, ended_at, run, state, job, alarm, rules_at, report, ahead`

func (g *Group) fields() []any {
	return []any{
		&g.Repository, &g.Head, &g.BaseRef, &g.Start, &g.Number, &g.PullHead, moment{&g.QueuedAt}, moment{&g.Deadline}, &g.Live, moment{&g.EndedAt},
		&g.Run, &g.State, &g.job, &g.alarm, &g.RulesAt, document[*evidence.Report]{&g.Report}, document[[]int]{&g.Ahead},
	}
}

func (m moment) Value() (driver.Value, error) { return m.value.UnixMicro(), nil }

func (q Queries) groups(ctx context.Context, rest string, args ...any) ([]Group, error) {
	return list(ctx, q, (*Group).fields, `SELECT `+groupColumns+` FROM merge_groups WHERE repository = $1 AND `+rest, args...)
}

// Group returns the entry whose head is a commit, or the zero value.
func (q Queries) Group(ctx context.Context, repository int64, head string) (Group, error) {
	return first(q.groups(ctx, `head_sha = $2`, repository, head))
}

// StandingGroup is Group for the entry that a commit's check speaks of. One that
// has left its queue yields the commit to any pull request.
func (q Queries) StandingGroup(ctx context.Context, repository int64, head string) (Group, error) {
	return first(q.groups(ctx, `head_sha = $2 AND (live OR NOT EXISTS (SELECT 1 FROM pulls WHERE repository = $1 AND head_sha = $2))`, repository, head))
}

// LiveGroupsOf lists a pull request's entries. It has several when the end of one was not heard.
func (q Queries) LiveGroupsOf(ctx context.Context, repository int64, number int) ([]Group, error) {
	return q.groups(ctx, `live AND number = $2 ORDER BY queued_at DESC`, repository, number)
}

// LiveGroups lists the entries of a repository's queues.
func (q Queries) LiveGroups(ctx context.Context, repository int64) ([]Group, error) {
	return q.groups(ctx, `live ORDER BY queued_at`, repository)
}

// GroupsSince adds to LiveGroups those that have ended since a time.
func (q Queries) GroupsSince(ctx context.Context, repository int64, since time.Time) ([]Group, error) {
	return q.groups(ctx, `(live OR ended_at >= $2)`, repository, since.UnixMicro())
}

// LastGroup returns a pull request's latest entry that had a run, or the zero value.
func (q Queries) LastGroup(ctx context.Context, pull Pull) (Group, error) {
	return first(q.groups(ctx, `number = $2 AND run <> '' ORDER BY live DESC, queued_at DESC LIMIT 1`, pull.Repository, pull.Number))
}

// UsesQueue reports whether any entry of a repository is remembered.
func (q Queries) UsesQueue(ctx context.Context, repository int64) (bool, error) {
	return first(database.Column[bool](ctx, q.conn, `SELECT TRUE FROM merge_groups WHERE repository = $1 LIMIT 1`, repository))
}

// SaveGroup stores an entry.
func (q Queries) SaveGroup(ctx context.Context, group Group) error {
	return q.exec(ctx, `
		INSERT INTO merge_groups (`+groupColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
		ON CONFLICT (repository, head_sha) DO UPDATE SET base_ref = $3, start_sha = $4, number = $5, pull_head = $6, queued_at = $7,
			deadline = $8, live = $9, ended_at = $10, run = $11, state = $12, job = $13, alarm = $14, rules_at = $15, report = $16, ahead = $17`,
		group.fields()...)
}

// StartGroup stores an entry with the two jobs of its new run.
func (t *Tx) StartGroup(ctx context.Context, group Group, job, alarm river.JobArgs) error {
	if err := t.StopGroup(ctx, group, 0); err != nil {
		return err
	}
	for id, args := range map[*int64]river.JobArgs{&group.job: job, &group.alarm: alarm} {
		queued, err := t.queue.InsertTx(ctx, t.tx, args, nil)
		if err != nil {
			return err
		}
		*id = queued.Job.ID
	}
	return t.SaveGroup(ctx, group)
}

// StopGroup cancels the jobs of an entry's run, but for the one that is asking.
func (t *Tx) StopGroup(ctx context.Context, group Group, asking int64) error {
	for _, id := range []int64{group.job, group.alarm} {
		if id == 0 || id == asking {
			continue
		}
		if err := t.cancelJob(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// SaveGroupLogs keeps the logs of an entry's report, whose JSON leaves them out.
func (q Queries) SaveGroupLogs(ctx context.Context, group Group) error {
	return history.SaveLogs(ctx, q.conn, group.Repository, group.Run, group.Report.EndedAt, history.LogsOf(*group.Report))
}

// ForgetGroups drops the entries that left their queues before a time.
func (q Queries) ForgetGroups(ctx context.Context, before time.Time) error {
	return q.exec(ctx, `DELETE FROM merge_groups WHERE NOT live AND ended_at < $1`, before.UnixMicro())
}
