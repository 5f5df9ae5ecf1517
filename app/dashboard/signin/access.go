package signin

import (
	"context"
	"errors"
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
	cookie, now := d.session(r), d.now()
	user, err := d.sessions.find(r.Context(), cookie, now)
	if err != nil {
		return Visitor{}, err
	}
	roles, err := d.sessions.rolesOf(cookie, now).get(r.Context(), now, func(ctx context.Context) ([]int64, error) {
		return d.flow.Repositories(ctx, user)
	})
	if hub.Unauthorised(err) {
		return Visitor{}, errors.Join(ErrSignedOut, d.sessions.remove(r.Context(), cookie))
	} else if err != nil {
		return Visitor{Login: user.Login}, fmt.Errorf("list the repositories of %s: %w", user.Login, err)
	}
	// All visitors share this list, so that they cannot spend the judge's rate limit.
	public, err := d.public.get(context.WithoutCancel(r.Context()), now, d.publicRepositories)
	readable := slices.Concat(roles, public)
	slices.Sort(readable)
	return Visitor{Login: user.Login, Repositories: slices.Compact(readable)}, err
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
