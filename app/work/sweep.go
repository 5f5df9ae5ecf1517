package work

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/store"
)

const (
	sweepInterval = time.Hour
	// deliveryMemory outlasts the 7 days for which GitHub Enterprise Server can deliver again.
	deliveryMemory = 8 * 24 * time.Hour
)

// sweep forgets old deliveries and merge groups, and has the history brought up to date.
func (w *Workers) sweep(ctx context.Context, _ *river.Job[sweepJob]) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		old := time.Now().Add(-deliveryMemory)
		return errors.Join(tx.Enqueue(ctx, archiveJob{}), tx.Forget(ctx, old), tx.ForgetGroups(ctx, old))
	})
}
