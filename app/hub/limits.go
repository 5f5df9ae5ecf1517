package hub

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-github/v62/github"
	"golang.org/x/time/rate"
)

const (
	// unnamedWait is what GitHub asks for when a limit names no time. It doubles while the limit lasts.
	unnamedWait  = time.Minute
	maxDoublings = 4
	// longestPause is the longest that a request waits for its turn. Past it, its job does.
	longestPause = 5 * time.Second
	// reserve is the share of the hourly limit that is kept for verdicts.
	reserve = 0.5
)

// gate holds back all of an installation's requests once one of them has met a
// rate limit. go-github knows only some of the ways in which GitHub says so.
type gate struct {
	next http.RoundTripper
	// paced spaces out writes so that they meet no secondary limit.
	paced   atomic.Bool
	company company

	mu    sync.Mutex
	until time.Time
	// strikes counts the limits in a row that named no time.
	strikes int
	// scarceUntil is the end of an hour whose requests are down to the reserve.
	scarceUntil   time.Time
	writes, posts *pace
}

// pace is a rate, with a line for the requests that it turns away.
type pace struct {
	*rate.Limiter
	lineEnds time.Time
}

// place returns when a request should come back. Each gets a time of its own,
// since its job reads before it writes, and a fifth of the rate is left to newcomers.
func (p *pace) place(earliest time.Time) time.Time {
	if p.lineEnds = p.lineEnds.Add(time.Duration(1.25 * float64(time.Second) / float64(p.Limit()))); p.lineEnds.Before(earliest) {
		p.lineEnds = earliest
	}
	return p.lineEnds
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	pause, err := g.admit(request)
	if err == nil && pause > 0 {
		err = sleep(request.Context(), pause)
	}
	if err == nil {
		err = g.company.confirm(request)
	}
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if err := g.observe(response); err != nil {
		_ = response.Body.Close()
		return nil, g.company.tell(request.Context(), err)
	}
	return response, nil
}

// admit returns how long a request must pause before it is sent.
func (g *gate) admit(request *http.Request) (pause time.Duration, _ error) {
	cost, err := g.company.cost(request.Context())
	if err != nil {
		return 0, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if now.Before(g.until) {
		return 0, limitError{g.until}
	}
	var turns []*rate.Reservation
	var slowest *pace
	for _, limiter := range g.limitersOf(request) {
		turn := limiter.ReserveN(now, min(cost, limiter.Burst()))
		if turns = append(turns, turn); turn.DelayFrom(now) > pause {
			slowest, pause = limiter, turn.DelayFrom(now)
		}
	}
	if pause <= longestPause {
		return pause, nil
	}
	for _, turn := range turns {
		turn.CancelAt(now)
	}
	return 0, limitError{slowest.place(now.Add(pause))}
}

// limitersOf keeps writes to 80 in any minute, and new comments and the like to
// 500 in any hour. Checks are spared the second, which is not known to count them.
func (g *gate) limitersOf(request *http.Request) []*pace {
	if !g.paced.Load() || request.Method == http.MethodGet || !strings.Contains(request.URL.Path, "/repos/") {
		return nil
	}
	if g.writes == nil {
		g.writes, g.posts = &pace{Limiter: rate.NewLimiter(1, 20)}, &pace{Limiter: rate.NewLimiter(rate.Every(time.Hour/440), 60)}
	}
	if request.Method != http.MethodPost || strings.HasSuffix(request.URL.Path, "/check-runs") {
		return []*pace{g.writes}
	}
	return []*pace{g.writes, g.posts}
}

// observe returns an error if the response is a rate limit.
func (g *gate) observe(response *http.Response) error {
	retryAfter, named := number(response, "Retry-After")
	remaining, counted := number(response, "X-RateLimit-Remaining")
	reset, resets := untilReset(response)
	refused := response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusTooManyRequests
	spent := counted && remaining == 0 && resets
	limited := refused && (named || spent || isSecondary(response))

	g.mu.Lock()
	defer g.mu.Unlock()
	if limit, _ := number(response, "X-RateLimit-Limit"); counted && float64(remaining) < reserve*float64(limit) {
		g.scarceUntil = time.Now().Add(reset)
	}
	wait := reset
	switch {
	case !limited:
		g.strikes = 0
		return nil
	case named:
		wait = time.Duration(retryAfter) * time.Second
	case !spent:
		wait = unnamedWait << min(g.strikes, maxDoublings)
		// Requests that were under way together are one strike.
		if time.Now().Before(g.until) {
			return limitError{g.until}
		}
		g.strikes++
	}
	if !spent {
		g.paced.Store(true)
	}
	if until := time.Now().Add(max(wait, time.Second)); until.After(g.until) {
		g.until = until
	}
	return limitError{g.until}
}

func isSecondary(response *http.Response) bool {
	if response.StatusCode == http.StatusTooManyRequests {
		return true
	}
	// CheckResponse leaves a copy in place of the body that it reads.
	defer response.Body.Close()
	message := strings.ToLower(github.CheckResponse(response).Error())
	return strings.Contains(message, "secondary rate limit") || strings.Contains(message, "abuse detection")
}

// untilReset goes by GitHub's clock, not the host's.
func untilReset(response *http.Response) (time.Duration, bool) {
	reset, found := number(response, "X-RateLimit-Reset")
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return time.Unix(reset, 0).Sub(now), found
}

func number(response *http.Response, header string) (int64, bool) {
	value, err := strconv.ParseInt(response.Header.Get(header), 10, 64)
	return value, err == nil
}

// Scarce reports whether so little of the hour's limit is left that only verdicts should spend it.
func (r *Repo) Scarce() bool {
	g := r.installed.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Now().Before(g.scarceUntil)
}
