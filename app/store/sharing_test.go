package store_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"lattice/app/database/postgrestest"
	"lattice/app/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func opened(t *testing.T, address string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func joined(t *testing.T, s *store.Store, process store.Process) *store.Member {
	t.Helper()
	member, err := s.Join(t.Context(), process)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, member.Leave(context.Background())) })
	return member
}

func TestOnPostgres(t *testing.T) {
	postgrestest.Repeat(t, TestStoresThatOpenAtOnceTakeTurnsToWrite, TestDeliveriesThatComeTogetherAreEachStoredOnce)
}

func TestStoresThatOpenAtOnceTakeTurnsToWrite(t *testing.T) {
	const stores, rounds = 4, 10
	ctx, address := t.Context(), postgrestest.Address(t)
	increase := func(tx *store.Tx) error {
		pull, err := tx.Pull(ctx, 1, 1)
		if err != nil {
			return err
		}
		return tx.SavePull(ctx, store.Pull{Repository: 1, Number: 1, Comment: pull.Comment + 1})
	}
	var all errgroup.Group
	for range stores {
		all.Go(func() error {
			s, err := store.Open(ctx, address)
			if err != nil {
				return err
			}
			defer s.Close()
			var writers errgroup.Group
			for range rounds {
				writers.Go(func() error { return s.Update(ctx, increase) })
			}
			return writers.Wait()
		})
	}
	require.NoError(t, all.Wait())
	assert.EqualValues(t, stores*rounds, must(opened(t, address).Pull(ctx, 1, 1)).Comment)
}

type noteJob struct {
	Text     string `json:"text"`
	priority int
}

func (noteJob) Kind() string                   { return "note" }
func (j noteJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Priority: j.priority} }

func TestDeliveriesThatComeTogetherAreEachStoredOnce(t *testing.T) {
	const distinct, invalidPriority = 150, 9
	ctx, s := t.Context(), opened(t, postgrestest.Address(t))
	queue := must(s.NewQueue(&river.Config{}))
	var senders errgroup.Group
	for i := range 2 * distinct {
		senders.Go(func() error { return s.Receive(ctx, fmt.Sprint(i/2), noteJob{Text: "\x00 \\u0000"}) })
		if i == distinct {
			assert.Error(t, s.Receive(ctx, "refused", noteJob{priority: invalidPriority}))
		}
	}
	require.NoError(t, senders.Wait())
	jobs := must(queue.JobList(ctx, river.NewJobListParams().First(1000))).Jobs
	require.Len(t, jobs, distinct)
	assert.JSONEq(t, `{"text": "\ufffd \\u0000"}`, string(jobs[0].EncodedArgs))
}

func TestALockOutlastsItsConnectionButNotItsLease(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), postgrestest.URL(t)
	one, other := opened(t, url), opened(t, url)
	holder, rival := joined(t, one, store.Process{Term: time.Hour}), joined(t, other, store.Process{Term: time.Hour})
	held, release := holder.Bind(ctx)
	defer release()
	wanted, release := rival.Bind(ctx)
	defer release()

	// More locks than any pool has connections.
	var unlock func()
	for i := range 50 {
		unlock = must(holder.Lock(held, fmt.Sprint(i)))
	}
	unlock()
	must(rival.Lock(wanted, "49"))()

	execute(t, url, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	require.Eventually(t, func() bool {
		brief, cancel := context.WithTimeout(wanted, 50*time.Millisecond)
		defer cancel()
		_, err := rival.Lock(brief, "0")
		return assert.Error(t, err) && brief.Err() != nil && holder.Confirm(held) == nil && one.SavePull(held, store.Pull{Repository: 1, Number: 1}) == nil
	}, time.Minute, 10*time.Millisecond)

	// As if it had hung for an hour, and not yet noticed.
	execute(t, url, `DELETE FROM leases WHERE process = '`+holder.ID+`'`)
	must(rival.Lock(wanted, "0"))()
	require.ErrorIs(t, one.SavePull(held, store.Pull{Repository: 1, Number: 2}), store.ErrLapsed)
	assert.Zero(t, must(other.Pull(ctx, 1, 2)))
	<-held.Done()
	assert.ErrorIs(t, context.Cause(held), store.ErrLapsed)
}

func TestAllProcessesSignWithOneKey(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), opened(t, postgrestest.URL(t))
	join := func(key string, named bool) (*store.Member, error) {
		return s.Join(ctx, store.Process{SigningKey: key, KeyNamed: named, Term: time.Hour})
	}
	first, second := must(join("old", false)), must(join("old", true))
	_, err := join("new", true)
	require.ErrorContains(t, err, "other processes sign with another key")
	require.NoError(t, first.Leave(ctx))
	require.NoError(t, second.Leave(ctx))

	_, err = join("made by accident", false)
	require.ErrorContains(t, err, "give every process the same key")
	require.NoError(t, must(join("new", true)).Leave(ctx))
}

// BenchmarkReceive stores deliveries from many senders at once.
func BenchmarkReceive(b *testing.B) {
	s := must(store.Open(b.Context(), postgrestest.Address(b)))
	defer s.Close()
	must(s.NewQueue(&river.Config{}))
	b.SetParallelism(8)
	b.ResetTimer()
	b.RunParallel(func(senders *testing.PB) {
		for senders.Next() {
			assert.NoError(b, s.Receive(b.Context(), rand.Text(), noteJob{Text: rand.Text()}))
		}
	})
}
