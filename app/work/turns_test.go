package work

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/app/store"
)

func heldRuns(installation int64, login string, count, priority int) []store.Line {
	return slices.Repeat([]store.Line{{Installation: installation, Author: login, Priority: priority, Stage: store.Held, Length: 1}}, count)
}

// started plays a queue, where the run that began first ends first, and returns the authors in the order of starting.
func started(judges, perAuthor int, runs ...[]store.Line) (authors string) {
	jobs, order := slices.Concat(runs...), turns{served: map[author]int{}}
	for i := range jobs {
		jobs[i].First = int64(i)
	}
	var offered, begun []store.Line
	for len(jobs)+len(offered) > 0 {
		for _, offer := range order.next(slices.Concat(jobs, offered, begun), perAuthor) {
			jobs = slices.DeleteFunc(jobs, func(job store.Line) bool { return job.First == offer.First })
			offer.Stage = store.Offered
			offered = append(offered, offer)
		}
		if len(offered) == 0 || len(begun) == judges {
			begun, authors = begun[1:], authors+"."
			continue
		}
		slices.SortStableFunc(offered, func(a, b store.Line) int { return cmp.Compare(a.Priority, b.Priority) })
		offered[0].Stage, authors = store.Begun, authors+offered[0].Author
		begun, offered = append(begun, offered[0]), offered[1:]
	}
	return authors
}

func TestTurns(t *testing.T) {
	assert.Equal(t, "a.x.b.y.a.b", started(1, 2, heldRuns(1, "a", 2, ordinary), heldRuns(1, "b", 2, ordinary), heldRuns(2, "x", 1, ordinary), heldRuns(2, "y", 1, ordinary)),
		"installations take turns")
	assert.Equal(t, "a.b.c.a.b.a.b", started(1, 2, heldRuns(1, "a", 3, ordinary), heldRuns(1, "b", 3, ordinary), heldRuns(1, "c", 1, ordinary)),
		"so do the authors in one")
	assert.Equal(t, "aaa.a.a", started(4, authorShare(4), heldRuns(1, "a", 5, ordinary)), "a judge stays free for others")
	assert.Equal(t, "b.b.a", started(1, 2, heldRuns(1, "a", 1, background), heldRuns(1, "b", 2, ordinary)))

	flood := strings.ReplaceAll(started(2, 2, heldRuns(1, "a", 500, ordinary), heldRuns(1, "b", 2, ordinary), heldRuns(2, "x", 1, ordinary)), ".", "")
	assert.Equal(t, "bxb"+strings.Repeat("a", 500), flood, "a long queue yields, and all of it is judged")
}
