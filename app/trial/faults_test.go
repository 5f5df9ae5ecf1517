package trial

import (
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

const (
	failingCalls        = 0.1
	repeatedDeliveries  = 0.2
	longestDelay        = 2 * time.Second
	longestDowntime     = 2 * time.Second
	pushesBetweenKills  = 12
	settlingPastBacklog = time.Minute
)

func TestFaultRun(t *testing.T) {
	t.Parallel()
	faultRun(newSite(t, onSQLite).start(), 6)
}

func BenchmarkFaults(b *testing.B) {
	for _, shape := range []layout{onSQLite, clustered} {
		b.Run(shape.name, func(b *testing.B) {
			late := faultRun(newSite(b, shape).start(), *pullCount)
			assert.Less(b, late, settlingPastBacklog)
			b.ReportMetric(late.Seconds(), "s-past-backlog")
		})
	}
}

// storm is the part of a fault run in which things go wrong.
type storm struct {
	*site
	random   *rand.Rand
	sending  sync.WaitGroup
	kills    int
	repeated int
}

// faultRun returns how much longer than its backlog the service took to settle
// after the last restart.
func faultRun(s *site, count int) time.Duration {
	// A calm start shows how long a verdict takes here, and so what a backlog is worth.
	calm, began := s.openChanges(count, max(2, count/10)), time.Now()
	require.True(s, eventually(func() bool { return len(audit(calm.changes)) == 0 }), "with no faults: %q", audit(calm.changes))
	pace := (calm.took + time.Since(began)) / time.Duration(len(calm.changes))

	st := &storm{site: s, random: rand.New(rand.NewPCG(*seed, 0))}
	mend := s.gh.Flake(*seed, failingCalls)
	changes, pushes := st.script(count)
	st.play(pushes, pace)
	changes = append(changes, calm.changes...)

	restarted, backlog := time.Now(), len(audit(changes))
	eventually(func() bool { return len(audit(changes)) == 0 })
	settled := time.Since(restarted)
	// A job of many calls could otherwise back off for longer than the trial waits.
	mend()
	// A job that is still to run could spoil what is right.
	assert.True(s, eventually(func() bool { return s.Failed() || !s.busy() }), "the queue never emptied")
	assert.Empty(s, audit(changes))
	for _, n := range s.nodes {
		// Only its next start can clear a dead process's folder.
		if n.process == nil {
			n.start()
		}
	}
	s.idle()
	for _, n := range s.nodes {
		assert.Empty(s, n.workspaces())
		for _, line := range parseLog(n.log()) {
			assert.NotEmpty(s, line.Level, line.Message)
		}
	}
	assert.Empty(s, audit(changes))

	attempts, requests := s.gh.Attempts(), s.gh.Requests()
	lost := countOf(attempts, func(a standin.Attempt) bool { return a.Status/100 != 2 })
	failed := countOf(requests, func(r standin.Request) bool { return r.Injected })
	assert.NotContains(s, []int{st.kills, st.repeated, lost, failed}, 0, "a kind of fault never came about")
	s.Logf("seed %d: %d pull requests, %d pushes, %d kills; %d deliveries, of which %d repeated and %d failed; %d requests, of which %d failed",
		*seed, count, len(pushes), st.kills, len(attempts), st.repeated, lost, len(requests), failed)
	s.Logf("settled %.1f s after the last restart, with a backlog of %d at %.2f s each", settled.Seconds(), backlog, pace.Seconds())
	return settled - time.Duration(backlog)*pace
}

// batch is changes that were opened together.
type batch struct {
	changes []*change
	took    time.Duration
}

func (s *site) openChanges(firstID, count int) (opened batch) {
	began := time.Now()
	for id := range count {
		c := s.newChange(firstID + id)
		c.advance()
		opened.changes = append(opened.changes, c)
	}
	opened.took = time.Since(began)
	return opened
}

// script orders the pushes. Some follow their pull request's last at once, and
// others after its verdict.
func (st *storm) script(count int) (changes, pushes []*change) {
	for id := range count {
		changes = append(changes, st.newChange(id))
	}
	for some := range slices.Chunk(changes, 8) {
		var turns []*change
		for _, c := range some {
			turns = append(turns, slices.Repeat([]*change{c}, 1+st.random.IntN(3))...)
		}
		st.random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		pushes = append(pushes, turns...)
	}
	return changes, pushes
}

// play pushes about as fast as the service judges, and ends with a restart.
func (st *storm) play(pushes []*change, pace time.Duration) {
	victims := slices.Clone(st.nodes)
	down := map[*node]time.Time{}
	kill := func(n *node) {
		if n.process != nil {
			n.signal(syscall.SIGKILL)
			st.kills++
		}
		down[n] = time.Now().Add(st.upTo(longestDowntime))
	}
	pushes, final := pushes[:len(pushes)-1], pushes[len(pushes)-1]
	for i, c := range pushes {
		st.send(st.gh.Hold(c.advance))
		time.Sleep(st.upTo(2 * pace))
		if victim := victims[st.random.IntN(len(victims))]; st.random.IntN(pushesBetweenKills) == 0 || i == len(pushes)/3 {
			kill(victim)
		}
		if last := victims[len(victims)-1]; last.role == workerOnly && i >= len(pushes)*2/3 {
			// This one stays dead, and dies in the middle of a run if it has one.
			if len(last.workspaces()) > 0 || i == len(pushes)-1 {
				kill(last)
				delete(down, last)
				victims = victims[:len(victims)-1]
			}
		}
		for n, until := range down {
			if time.Now().After(until) {
				n.start()
				delete(down, n)
			}
		}
	}
	kill(victims[0])
	st.send(st.gh.Hold(final.advance))
	st.sending.Wait()
	for n := range down {
		n.start()
	}
}

// send delays each delivery by a time of its own, which reorders them.
func (st *storm) send(deliveries []standin.Delivery) {
	for _, delivery := range deliveries {
		delays := []time.Duration{st.upTo(longestDelay)}
		if st.random.Float64() < repeatedDeliveries {
			delays = append(delays, st.upTo(longestDelay))
			st.repeated++
		}
		for _, delay := range delays {
			st.sending.Go(func() {
				time.Sleep(delay)
				st.gh.Deliver(delivery)
			})
		}
	}
}

func (st *storm) upTo(longest time.Duration) time.Duration {
	return time.Duration(st.random.Float64() * float64(longest))
}

func countOf[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}
