package signin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"lattice/app/hub"
)

// recheckAfter is how long a change of access on GitHub can go unnoticed.
const recheckAfter = 5 * time.Minute

// Visitor is a person who is signed in.
type Visitor struct {
	Login string
	// Repositories are the ids of those that they may read. Unlike a name, an
	// id never passes to another repository.
	Repositories []int64
}

// Visitor returns who sent a request, or ErrSignedOut. When GitHub cannot
// confirm their access in time, that is an error: an old answer is never used.
func (d *Door) Visitor(r *http.Request) (Visitor, error) {
	cookie, now := d.cookie(r, sessionCookie), d.now()
	session := d.sessions.find(cookie, now)
	if session == nil {
		return Visitor{}, ErrSignedOut
	}
	roles, err := session.roles.get(r.Context(), now, session.user.Repositories)
	if hub.Unauthorised(err) {
		d.sessions.remove(cookie)
		return Visitor{}, ErrSignedOut
	} else if err != nil {
		return Visitor{Login: session.user.Login}, fmt.Errorf("list the repositories of %s: %w", session.user.Login, err)
	}
	// All visitors share this list, so that they cannot spend the judge's rate limit.
	public, err := d.public.get(context.WithoutCancel(r.Context()), now, d.publicRepositories)
	readable := slices.Concat(roles, public)
	slices.Sort(readable)
	return Visitor{Login: session.user.Login, Repositories: slices.Compact(readable)}, err
}

// publicRepositories takes a failure for none, which keeps the dashboard working for those with a role.
func (d *Door) publicRepositories(ctx context.Context) ([]int64, error) {
	ids, err := d.github.PublicRepositories(ctx)
	if err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("could not list the public repositories")
	}
	return ids, nil
}

// recent is GitHub's last list of repositories.
type recent struct {
	mu      sync.Mutex
	ids     []int64
	expires time.Time
}

func (r *recent) get(ctx context.Context, now time.Time, ask func(context.Context) ([]int64, error)) ([]int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !now.Before(r.expires) {
		ids, err := ask(ctx)
		if err != nil {
			return nil, err
		}
		r.ids, r.expires = ids, now.Add(recheckAfter)
	}
	return r.ids, nil
}
