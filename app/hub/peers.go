package hub

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Peers are the processes that act as one App, and so share its rate limits.
type Peers interface {
	// Confirm fails if the work of a context has passed to another process.
	Confirm(ctx context.Context) error
	// Limit returns until when an installation must wait, and how many processes spend its requests.
	Limit(ctx context.Context, installation int64) (until time.Time, spenders int, err error)
	// Hold tells the others until when an installation must wait.
	Hold(ctx context.Context, installation int64, until time.Time) error
}

// ShareWith must be called before the first request.
func (a *App) ShareWith(peers Peers) { a.peers = peers }

// company is the peers of one installation's gate. Its zero value is that of a process on its own.
type company struct {
	peers        Peers
	installation int64
}

// cost is how many turns a request takes, so that all processes together keep the pace of one.
func (c company) cost(ctx context.Context) (int, error) {
	if c.peers == nil {
		return 1, nil
	}
	until, spenders, err := c.peers.Limit(ctx, c.installation)
	if err == nil && time.Now().Before(until) {
		return 0, limitError{until}
	}
	return max(1, spenders), err
}

// confirm is the last step before a write, since GitHub cannot tell a stale one.
func (c company) confirm(request *http.Request) error {
	if c.peers == nil || request.Method == http.MethodGet {
		return nil
	}
	return c.peers.Confirm(request.Context())
}

// tell passes on a limit that GitHub has named.
func (c company) tell(ctx context.Context, refusal error) error {
	limit, limited := errors.AsType[limitError](refusal)
	if c.peers == nil || !limited {
		return refusal
	}
	return errors.Join(refusal, c.peers.Hold(ctx, c.installation, limit.until))
}
