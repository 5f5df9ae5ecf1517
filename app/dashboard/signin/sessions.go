package signin

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"lattice/app/hub"
)

const (
	// sessionLife is as long as GitHub's token for a user lasts.
	sessionLife = 8 * time.Hour
	// sessionsPerUser is where a new sign-in ends the user's oldest.
	sessionsPerUser = 10
)

type session struct {
	user    *hub.User
	expires time.Time
	roles   recent
}

// sessions are found by a digest of their cookie, so that a lookup's timing tells nothing of one.
type sessions struct {
	mu   sync.Mutex
	open map[[sha256.Size]byte]*session
}

func (s *sessions) add(user *hub.User, now time.Time) (cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var own [][sha256.Size]byte
	for key, other := range s.open {
		if !now.Before(other.expires) {
			delete(s.open, key)
		} else if other.user.ID == user.ID {
			own = append(own, key)
		}
	}
	if len(own) >= sessionsPerUser {
		delete(s.open, slices.MinFunc(own, func(a, b [sha256.Size]byte) int { return s.open[a].expires.Compare(s.open[b].expires) }))
	}
	if s.open == nil {
		s.open = map[[sha256.Size]byte]*session{}
	}
	cookie = rand.Text()
	s.open[sha256.Sum256([]byte(cookie))] = &session{user: user, expires: now.Add(sessionLife)}
	return cookie
}

// find returns nil unless the cookie is of a live session.
func (s *sessions) find(cookie string, now time.Time) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.open[sha256.Sum256([]byte(cookie))]; found != nil && now.Before(found.expires) {
		return found
	}
	return nil
}

func (s *sessions) remove(cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, sha256.Sum256([]byte(cookie)))
}
