// Package standin is a stateful stand-in for GitHub on loopback: real git over
// HTTP, the part of the REST API that a checks App uses, signed webhooks, and a
// web page that shows pull requests as a reviewer sees them.
//
// A story acts as GitHub's users do, and reads what they would see:
//
//	gh, err := standin.Start(standin.Options{})
//	// Start the App with gh.APIURL, gh.AppID, gh.PrivateKey and gh.WebhookSecret.
//	gh.SetWebhookURL(appURL + "/api/github/hook")
//
//	repo := gh.CreateRepo("shop/till", standin.Files{"README.md": "# Till\n"})
//	repo.SetRole("maintainer", standin.Write)
//	branch := repo.Branch("rounding")
//	branch.Commit("author", "Round totals", standin.Files{"round.go": "package till\n"})
//	pull := repo.Open(standin.NewPull{Author: "author", Head: branch, Title: "Round totals"})
//	check, err := pull.WaitCheck(ctx, "Lattice")
//
// Each step returns once the App has answered the webhooks that it caused;
// [Server.Hold] delays, drops or reorders them. What the App itself does is
// echoed to it in the background, as on GitHub. [Server.Inject] makes requests
// fail, and [Server.Requests] and [Server.Tokens] show what the App did.
//
// Steps return no error. The first one that cannot be carried out, such as a
// merge with a conflict, is returned by every later wait and by [Server.Close].
// Steps do not check the user's role: that is the App's job.
//
// Where GitHub's behaviour is not documented, the stand-in takes the reading
// that is harder on the App. All methods are safe for concurrent use.
package standin

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"
)

// BotLogin is the user as whom the App acts.
const BotLogin = appSlug + "[bot]"

const (
	appSlug = "lattice"
	apiRoot = "/api/v3"
)

// Options describes the App's registration. The zero value is usable.
type Options struct {
	// Listen is a loopback address. The default is a free port of 127.0.0.1.
	Listen string
	// Permissions is default_permissions of the App's manifest. The default
	// allows every call that the stand-in knows, except writing contents.
	Permissions Permissions
	// Events is default_events of the App's manifest. The default is all of them.
	Events []string
}

// Server is one running stand-in, with one App that is installed on every repository.
type Server struct {
	// URL is the web page and the root of clone URLs, with no trailing slash.
	URL string
	// APIURL is the root of the REST API, with no trailing slash.
	APIURL string
	AppID  int64
	// PrivateKey is the App's key, in PEM.
	PrivateKey    []byte
	WebhookSecret string
	ClientSecret  string

	permissions Permissions
	events      []string
	publicKey   *rsa.PublicKey
	started     time.Time
	gitPath     string
	dir         string
	web         *http.Server
	hooks       *http.Client
	// background counts requests being served and webhooks being echoed.
	background sync.WaitGroup
	lifetime   context.Context
	stop       context.CancelFunc

	mu          sync.Mutex
	changed     chan struct{}
	err         error
	lastID      int64
	ids         map[string]int64
	repos       []*Repo
	suspended   map[int64]time.Time
	tokens      []*Token
	requests    []Request
	faults      []*Fault
	webhookURL  string
	outbox      []Delivery
	held        *[]Delivery
	attempts    []Attempt
	narration   []string
	callbackURL string
	grants      []*grant

	registration registration
}

// Start serves a new, empty stand-in. It needs git on PATH.
func Start(options Options) (*Server, error) {
	gitPath, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("the stand-in for GitHub needs git: %w", err)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	listener, err := listenOnLoopback(options.Listen)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "lattice-standin-")
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if options.Permissions == nil {
		options.Permissions = Permissions{"checks": "write", "contents": "read", "issues": "write", "members": "read", "merge_queues": "read", "pull_requests": "write"}
	}

	url := "http://" + listener.Addr().String()
	s := &Server{
		URL:           url,
		APIURL:        url + apiRoot,
		AppID:         4242,
		PrivateKey:    pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		WebhookSecret: rand.Text(),
		ClientSecret:  rand.Text(),
		permissions:   options.Permissions.withMetadata(),
		events:        options.Events,
		publicKey:     &key.PublicKey,
		started:       now(),
		gitPath:       gitPath,
		dir:           dir,
		hooks:         &http.Client{Timeout: deliveryTimeout, Transport: &http.Transport{DisableKeepAlives: true}},
		changed:       make(chan struct{}),
		// Ids past 32 bits, as on GitHub, and never equal to a pull request's number.
		lastID:    5_000_000_000,
		ids:       map[string]int64{},
		suspended: map[int64]time.Time{},
	}
	s.lifetime, s.stop = context.WithCancel(context.Background())
	s.web = &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second}
	s.background.Go(func() { _ = s.web.Serve(listener) })
	return s, nil
}

// listenOnLoopback refuses other addresses because the page has no sign-in.
func listenOnLoopback(address string) (net.Listener, error) {
	if address == "" {
		address = "127.0.0.1:0"
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("cannot listen on %q: the page has no sign-in, so use a loopback address such as 127.0.0.1:%d", address, resolved.Port)
	}
	return net.ListenTCP("tcp", resolved)
}

// Close stops the server and removes its files. It returns the first step of
// the story that failed, if any did.
func (s *Server) Close() error {
	s.change(s.stop)
	err := s.web.Close()
	s.background.Wait()
	return errors.Join(read(s, func() error { return s.err }), err, os.RemoveAll(s.dir))
}

// Wait returns once condition holds. It is tested at once, and again after
// every request, delivery and step.
func (s *Server) Wait(ctx context.Context, condition func() bool) error {
	for {
		s.mu.Lock()
		changed, err := s.changed, s.err
		s.mu.Unlock()
		if err != nil || condition() {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.lifetime.Done():
			return errors.New("the stand-in was closed")
		}
	}
}

// change runs f under the lock and wakes those who wait.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

func read[T any](s *Server, f func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

// act does something as a user and delivers the webhooks that it causes.
func (s *Server) act(action func() error) (err error) {
	var deliveries []Delivery
	s.change(func() {
		err = action()
		deliveries, s.outbox = s.outbox, nil
		if s.held != nil {
			*s.held, deliveries = append(*s.held, deliveries...), nil
		}
	})
	s.Deliver(deliveries...)
	return err
}

// step is act for a story, which learns of a failure when it next waits.
func (s *Server) step(name string, action func() error) {
	if err := s.act(action); err != nil {
		s.change(func() {
			if s.err == nil {
				s.err = fmt.Errorf("stand-in: %s: %w", name, err)
			}
		})
	}
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// idOf gives the same id to the same name.
func (s *Server) idOf(name string) int64 {
	if s.ids[name] == 0 {
		s.ids[name] = s.nextID()
	}
	return s.ids[name]
}

// now has GitHub's precision.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
