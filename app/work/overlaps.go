package work

import (
	"context"
	"slices"

	"lattice/app/store"
	"lattice/comment"
	"lattice/judge/evidence"
)

// maxRenoted bounds the comments that one verdict can have rewritten. The rest catch up at their next push.
const maxRenoted = 10

// noteOverlaps stores what a pull request changes, and returns the others that
// change the same. Those whose own note is now out of date are published again.
func (w *Workers) noteOverlaps(ctx context.Context, on target) (overlaps []comment.Overlap, err error) {
	var after []store.Shared
	err = w.Store.Update(ctx, func(tx *store.Tx) error {
		after = nil
		pull, err := tx.Pull(ctx, on.Repository.ID, on.Number)
		if err != nil {
			return err
		}
		run, err := tx.Run(ctx, pull.Run)
		// Until a push is judged, the one before speaks for it.
		if err != nil || run.State.Pending() {
			return err
		}
		var subjects []evidence.Subject
		if pull.Open && run.Report != nil {
			subjects = run.Report.Subjects
		}
		before, err := tx.Shared(ctx, pull)
		if err != nil {
			return err
		}
		if err := tx.SaveSubjects(ctx, pull, subjects); err != nil {
			return err
		}
		if after, err = tx.Shared(ctx, pull); err != nil {
			return err
		}
		for _, other := range outdated(before, after) {
			if err := tx.Enqueue(ctx, publishJob{target{on.Repository, other.Number}, other.Head}); err != nil {
				return err
			}
		}
		return nil
	})
	for _, shared := range after {
		if len(overlaps) == 0 || overlaps[len(overlaps)-1].Number != shared.Number {
			overlaps = append(overlaps, comment.Overlap{Number: shared.Number})
		}
		last := &overlaps[len(overlaps)-1]
		last.Subjects = append(last.Subjects, shared.Subject)
	}
	return overlaps, err
}

// outdated returns one entry for each pull request with which something is newly shared, or no longer.
func outdated(before, after []store.Shared) (others []store.Shared) {
	all, times := slices.Concat(after, before), map[store.Shared]int{}
	for _, shared := range all {
		times[shared]++
	}
	for _, shared := range all {
		if times[shared] == 1 && len(others) < maxRenoted && !slices.ContainsFunc(others, func(s store.Shared) bool { return s.Number == shared.Number }) {
			others = append(others, shared)
		}
	}
	return others
}
