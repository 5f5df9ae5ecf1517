package standin

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRequestBytes = 25 << 20

// Request is one call to the REST API or to git.
type Request struct {
	Method string
	// Path is as sent, and relative to APIURL unless Git is set.
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte
	Git    bool
	// Token is the installation token or JWT that came with the request.
	Token string
	// Status is what the caller was answered.
	Status int
	// Injected is set when a Fault gave the answer.
	Injected bool
}

// Fault disturbs the REST and git requests that it matches.
type Fault struct {
	// Method is any method when empty.
	Method string
	// Path matches the requests whose path contains it, as "/check-runs" or
	// "/git-upload-pack".
	Path string
	// Times is how many requests are disturbed. Zero means until it is removed.
	Times int
	// Before runs ahead of the request, which waits for it. It may take steps.
	Before func()
	// Status replaces the answer, along with Header and Message. Zero leaves it.
	Status  int
	Header  http.Header
	Message string
	// AfterEffect carries out the request and loses only its answer.
	AfterEffect bool

	// chance, if set, picks the requests to disturb, and sets AfterEffect.
	chance func(Request) (disturbed, afterEffect bool)
}

// Flake answers a share of the REST requests with a 502. Half of those are
// carried out all the same. It returns a function that ends this.
func (s *Server) Flake(seed uint64, share float64) (remove func()) {
	random := rand.New(rand.NewPCG(seed, 0))
	return s.Inject(Fault{Status: http.StatusBadGateway, chance: func(request Request) (bool, bool) {
		draw := random.Float64()
		return !request.Git && draw < share, draw < share/2
	}})
}

// Inject adds a fault, and returns a function that removes it. Of several
// faults that match a request, the oldest applies.
func (s *Server) Inject(fault Fault) (remove func()) {
	s.change(func() { s.faults = append(s.faults, &fault) })
	return func() { s.change(func() { s.removeFault(&fault) }) }
}

// Requests lists the calls answered so far, oldest first.
func (s *Server) Requests() []Request {
	return read(s, func() []Request { return slices.Clone(s.requests) })
}

func (s *Server) removeFault(fault *Fault) {
	s.faults = slices.DeleteFunc(s.faults, func(f *Fault) bool { return f == fault })
}

func (s *Server) takeFault(request Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, fault := range s.faults {
		if cmp.Or(fault.Method, request.Method) == request.Method && strings.Contains(request.Path, fault.Path) {
			if fault.chance != nil {
				var disturbed bool
				if disturbed, fault.AfterEffect = fault.chance(request); !disturbed {
					continue
				}
			}
			if fault.Times--; fault.Times == 0 {
				s.removeFault(fault)
			}
			return *fault
		}
	}
	return Fault{}
}

func (s *Server) handler() http.Handler {
	page := s.page()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !read(s, s.admit) {
			http.Error(w, "closing", http.StatusServiceUnavailable)
			return
		}
		defer s.background.Done()
		if path, ok := strings.CutPrefix(r.URL.EscapedPath(), apiRoot+"/"); ok {
			s.intercept(w, r, Request{Path: "/" + path}, s.serveAPI)
		} else if gitRoute.MatchString(r.URL.Path) {
			s.intercept(w, r, Request{Path: r.URL.EscapedPath(), Git: true}, s.serveGit)
		} else {
			page.ServeHTTP(w, r)
		}
	})
}

// admit makes Close wait for a request, unless Close has already begun.
func (s *Server) admit() bool {
	if s.lifetime.Err() != nil {
		return false
	}
	s.background.Add(1)
	return true
}

// intercept logs a request and applies faults to it.
func (s *Server) intercept(w http.ResponseWriter, r *http.Request, request Request, serve http.HandlerFunc) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	request.Method, request.Query, request.Header, request.Body = r.Method, r.URL.Query(), r.Header.Clone(), body
	request.Token = credential(r)
	// The log is written ahead of the answer, so a caller always finds its own request.
	w = &statusWatcher{ResponseWriter: w, notify: func(status int) {
		request.Status = status
		s.change(func() { s.requests = append(s.requests, request) })
	}}
	if err != nil {
		refuse(http.StatusRequestEntityTooLarge, err.Error()).write(w)
		return
	}
	// Git sends large requests in chunks, which CGI cannot carry.
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil

	fault := s.takeFault(request)
	if fault.Before != nil {
		fault.Before()
	}
	if fault.Status == 0 {
		serve(w, r)
		return
	}
	if fault.AfterEffect {
		serve(lostResponse{}, r)
	}
	request.Injected = true
	maps.Copy(w.Header(), fault.Header)
	refuse(fault.Status, cmp.Or(fault.Message, http.StatusText(fault.Status))).write(w)
}

// statusWatcher serves handlers that always call WriteHeader.
type statusWatcher struct {
	http.ResponseWriter
	notify func(status int)
}

func (w *statusWatcher) WriteHeader(status int) {
	w.notify(status)
	w.ResponseWriter.WriteHeader(status)
}

type lostResponse struct{}

func (lostResponse) Header() http.Header         { return http.Header{} }
func (lostResponse) Write(p []byte) (int, error) { return len(p), nil }
func (lostResponse) WriteHeader(int)             {}
