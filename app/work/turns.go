package work

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"lattice/app/store"
)

// longQueue is how many runs an author can have waiting before they yield to everyone else's.
const longQueue = 50

type author struct {
	installation int64
	login        string
}

func authorOf(line store.Line) author { return author{line.Installation, line.Author} }

// lane has at most one run on offer. River takes offers of one priority in order
// of time, so installations take turns however many runs each has waiting.
type lane struct {
	installation int64
	priority     int
}

// turns decides which of the held runs are offered to the judges.
type turns struct {
	// served orders the waiting authors by their last turn.
	served map[author]int
	clock  int
}

// next returns the lines whose first job is to be offered, at the priority that it is to have.
func (t *turns) next(lines []store.Line, perAuthor int) (offers []store.Line) {
	taken, active, waiting := map[lane]bool{}, map[author]int{}, map[author]int{}
	var held []store.Line
	for _, line := range lines {
		switch {
		case line.Stage == store.Held:
			held = append(held, line)
			waiting[authorOf(line)] += line.Length
		case line.Priority != merging:
			active[authorOf(line)] += line.Length
			if line.Stage == store.Offered {
				taken[lane{line.Installation, line.Priority}] = true
			}
		}
	}
	maps.DeleteFunc(t.served, func(a author, _ int) bool { return waiting[a] == 0 })
	priority := func(line store.Line) int {
		if waiting[authorOf(line)] > longQueue {
			return background
		}
		return line.Priority
	}
	slices.SortFunc(held, func(a, b store.Line) int {
		first, second := authorOf(a), authorOf(b)
		return cmp.Or(priority(a)-priority(b), active[first]-active[second], t.served[first]-t.served[second], a.Priority-b.Priority, cmp.Compare(a.First, b.First))
	})
	for _, line := range held {
		line.Priority = priority(line)
		if by, in := authorOf(line), (lane{line.Installation, line.Priority}); !taken[in] && active[by] < perAuthor {
			t.clock++
			taken[in], t.served[by] = true, t.clock
			active[by]++
			offers = append(offers, line)
		}
	}
	return offers
}

// authorShare leaves a quarter of the judges to others, where there are more than two.
func authorShare(judges int) int { return max(2, judges*3/4) }

// giveTurns offers runs until ctx ends. The timer covers what a dead process left undone.
func (w *Workers) giveTurns(ctx context.Context) {
	order := turns{served: map[author]int{}}
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		began := time.Now()
		if err := w.offer(ctx, &order); err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("could not start the waiting runs")
		}
		// However long the queue, reading it takes a small part of the time.
		time.Sleep(min(4*time.Since(began), time.Second))
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-w.Store.TurnDue():
		}
	}
}

func (w *Workers) offer(ctx context.Context, order *turns) error {
	// Mostly there is nothing to offer, and that is found without a lock.
	trial := turns{served: map[author]int{}}
	if offers, err := w.plan(ctx, &trial); err != nil || len(offers) == 0 {
		return err
	}
	ctx, unlock, err := w.locks.lock(ctx, lockKey{commit: "turns"})
	if err != nil {
		return err
	}
	defer unlock()
	offers, err := w.plan(ctx, order)
	if err != nil {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		for _, line := range offers {
			if err := tx.Offer(ctx, line.First, line.Priority); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *Workers) plan(ctx context.Context, order *turns) ([]store.Line, error) {
	lines, err := w.Store.Lines(ctx, queueJudge)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	judges, err := w.Store.Judges(ctx)
	return order.next(lines, cmp.Or(w.RunsPerAuthor, authorShare(judges))), err
}
