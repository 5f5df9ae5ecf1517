package metrics

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// GitHub measures the calls that go through a transport.
func (m *Metrics) GitHub(next http.RoundTripper) http.RoundTripper { return transport{m, next} }

type transport struct {
	*Metrics
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	status := 0
	if err == nil {
		status = response.StatusCode
		t.limits.note(response.Header)
	}
	t.calls.WithLabelValues(kindOf(request.URL.EscapedPath()), request.Method, strconv.Itoa(status)).Inc()
	return response, err
}

// kindOf is not misled by an owner, repository or file that is named like a route.
func kindOf(path string) string {
	_, inRepository, found := strings.Cut(path, "/repos/")
	if !found {
		if strings.HasSuffix(path, "/access_tokens") || strings.HasSuffix(path, "/installation/token") {
			return "tokens"
		}
		return "other"
	}
	const ownerAndName = 2
	route := strings.Split(inRepository, "/")
	route = route[min(ownerAndName, len(route)):]
	switch {
	case len(route) == 0:
		return "other"
	case route[0] == "contents", route[0] == "pulls":
		return route[0]
	case slices.Contains(route, "check-runs"):
		return "checks"
	case route[0] == "issues" && slices.Contains(route, "comments"):
		return "comments"
	}
	return "other"
}

// rateLimits holds the fewest requests left in each window, by when it ends. That
// gives the worst installation's with no label for each.
type rateLimits struct {
	mu   sync.Mutex
	left map[int64]int
}

func (r *rateLimits) note(header http.Header) {
	left, err := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	reset, _ := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.left == nil {
		r.left = map[int64]int{}
	}
	if known, found := r.left[reset]; !found || left < known {
		r.left[reset] = left
	}
	r.dropEnded()
}

func (r *rateLimits) dropEnded() {
	now := time.Now().Unix()
	maps.DeleteFunc(r.left, func(reset int64, _ int) bool { return reset <= now })
}

func (r *rateLimits) lowest() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dropEnded(); len(r.left) == 0 {
		return math.NaN()
	}
	return float64(slices.Min(slices.Collect(maps.Values(r.left))))
}
