package signin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/crypto/nacl/secretbox"

	"lattice/app/hub"
	"lattice/app/store"
)

const (
	// sessionLife is as long as GitHub's token for a user lasts.
	sessionLife = 8 * time.Hour
	// sessionsPerUser is where a new sign-in ends the user's oldest.
	sessionsPerUser = 10
)

// Store keeps sessions where every process finds them.
type Store interface {
	AddSession(ctx context.Context, session store.Session, few int, now time.Time) error
	SealedSession(ctx context.Context, id string, now time.Time) ([]byte, error)
	EndSession(ctx context.Context, id string) error
}

// secret is the value of a session's cookie. The store has only a digest of it,
// and the user's token sealed under another, so a copy of the database signs nobody in.
type secret string

func (s secret) id() string { return fmt.Sprintf("%x", sha256.Sum256([]byte("id "+s))) }

func (s secret) key() *[32]byte { return new(sha256.Sum256([]byte("key " + s))) }

// nonce can be fixed, since each key seals once.
var nonce [24]byte

type sessions struct {
	store Store
	mu    sync.Mutex
	// roles is what GitHub last told this process of each session.
	roles map[string]knownRoles
}

type knownRoles struct {
	*recent
	used time.Time
}

func (s *sessions) add(ctx context.Context, user *hub.User, now time.Time) (secret, error) {
	content, err := json.Marshal(user)
	if err != nil {
		return "", err
	}
	cookie := secret(rand.Text())
	session := store.Session{ID: cookie.id(), Account: user.ID, Expires: now.Add(sessionLife), Sealed: secretbox.Seal(nil, content, &nonce, cookie.key())}
	return cookie, s.store.AddSession(ctx, session, sessionsPerUser, now)
}

// find returns ErrSignedOut unless the cookie is of a live session.
func (s *sessions) find(ctx context.Context, cookie secret, now time.Time) (user hub.User, _ error) {
	sealed, err := s.store.SealedSession(ctx, cookie.id(), now)
	if err != nil {
		return user, err
	}
	content, opened := secretbox.Open(nil, sealed, &nonce, cookie.key())
	if !opened {
		return user, ErrSignedOut
	}
	err = json.Unmarshal(content, &user)
	return user, err
}

func (s *sessions) rolesOf(cookie secret, now time.Time) *recent {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, found := s.roles[cookie.id()]
	if !found {
		maps.DeleteFunc(s.roles, func(_ string, other knownRoles) bool { return now.Sub(other.used) > recheckAfter })
		known.recent = &recent{}
	}
	s.roles[cookie.id()] = knownRoles{known.recent, now}
	return known.recent
}

func (s *sessions) remove(ctx context.Context, cookie secret) error {
	if cookie == "" {
		return nil
	}
	return s.store.EndSession(ctx, cookie.id())
}
