// Package app is the service behind `lattice serve`: it wires the webhook, the
// store, the workers and the dashboard together.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"lattice/app/attest"
	"lattice/app/dashboard"
	"lattice/app/database"
	"lattice/app/hub"
	"lattice/app/store"
	"lattice/app/work"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
	"lattice/webhook"
)

// GitHub gives up on a delivery after 10 seconds, and its Enterprise Server after 30.
const requestTimeout = 30 * time.Second

const lockName = "lock"

// balancerDelay is how long a load balancer may take to notice that a process is draining.
const balancerDelay = 5 * time.Second

// firstRetry is the wait after a job's first failure. Tests shorten it.
var firstRetry = 500 * time.Millisecond

// Service is one running Lattice.
type Service struct {
	config   Config
	log      zerolog.Logger
	lock     *flock.Flock
	store    *store.Store
	member   *store.Member
	signer   *attest.Signer
	workers  *work.Workers
	pages    dashboard.Service
	hook     http.Handler
	draining atomic.Bool
	metrics  http.Server
}

// NewSandbox returns a sandbox that cannot see the service's data or secrets,
// or an error when none works on this host.
func NewSandbox(ctx context.Context, config Config) (sandbox.Sandbox, error) {
	config, err := config.resolved()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	hidden := []string{config.DataDir, config.PrivateKeyFile}
	if file := config.DatabaseURL; !database.IsPostgres(file) {
		hidden = append(hidden, file, file+"-wal", file+"-shm")
	}
	for _, file := range []string{config.File, config.SigningKeyFile} {
		if file != "" {
			hidden = append(hidden, file)
		}
	}
	return sandbox.New(ctx, config.Sandbox, sandbox.Dirs{Cache: filepath.Join(config.DataDir, "cache"), Hidden: hidden})
}

// New takes the data folder for this process, and prepares to resume whatever
// the last one left unfinished. Serve releases the folder. The role Web needs no sandbox.
func New(ctx context.Context, config Config, box sandbox.Sandbox, log zerolog.Logger) (*Service, error) {
	config, err := config.resolved()
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(config.PrivateKeyFile)
	if err != nil {
		return nil, fmt.Errorf("private key: %w", err)
	}
	github, err := hub.NewApp(config.GitHubAPIURL, config.AppID, key)
	if err != nil {
		return nil, fmt.Errorf("private key %s: %w", config.PrivateKeyFile, err)
	}
	lock, err := lockFolder(config.DataDir)
	if err != nil {
		return nil, err
	}
	service := &Service{config: config, log: log, lock: lock}
	if err := service.open(ctx, github, box); err != nil {
		return nil, errors.Join(err, service.close())
	}
	return service, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockName))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	if !held {
		return nil, fmt.Errorf("the data folder %s is in use by another lattice serve", dir)
	}
	return lock, nil
}

func (s *Service) open(ctx context.Context, github *hub.App, box sandbox.Sandbox) error {
	workspaces := filepath.Join(s.config.DataDir, "workspaces")
	if err := workspace.RemoveAll(workspaces); err != nil {
		return fmt.Errorf("clear old workspaces: %w", err)
	}
	if err := os.Mkdir(workspaces, 0o700); err != nil {
		return err
	}
	var err error
	if s.store, err = store.Open(ctx, s.config.DatabaseURL); err != nil {
		return fmt.Errorf("database %s: %w", database.Name(s.config.DatabaseURL), err)
	}
	if s.signer, err = s.config.signer(); err != nil {
		return fmt.Errorf("signing key: %w", err)
	}
	if err := s.join(s.log.WithContext(ctx)); err != nil {
		return fmt.Errorf("database %s: %w", database.Name(s.config.DatabaseURL), err)
	}
	if s.member.Shared() {
		github.ShareWith(s.member)
	}
	s.pages = dashboard.Service{
		History: s.store.History, Sessions: s.store, GitHub: github,
		PublicURL: s.config.PublicURL, ClientID: s.config.ClientID, ClientSecret: s.config.ClientSecret,
	}
	upkeep := s.config.upkeep()
	github.Transport = upkeep.Metrics.GitHub(github.Transport)
	s.workers, err = work.New(work.Options{
		Store: s.store, Member: s.member, GitHub: github, Sandbox: box, Log: s.log, Signer: s.signer, Retention: s.config.Retention,
		Upkeep: upkeep, Workspaces: workspaces,
		RunsPerAuthor: s.config.RunsPerAuthor, Grace: s.config.ShutdownGrace, FirstRetry: firstRetry, RunURL: s.pages.RunURL,
	})
	if err != nil || s.config.Role == Worker {
		return err
	}
	s.hook, err = webhook.NewRotatingHandler(s.config.WebhookSecret, s.config.OldWebhookSecret, s.workers)
	return err
}

func (s *Service) join(ctx context.Context) (err error) {
	process := store.Process{SigningKey: string(s.signer.PublicKey()), KeyNamed: s.config.SigningKeyFile != "", Term: s.config.TakeoverAfter}
	if s.config.Role != Web {
		process.Judges = s.config.Workers
	}
	s.member, err = s.store.Join(ctx, process)
	return err
}

func (s *Service) close() error {
	_ = s.metrics.Close()
	var err error
	if s.member != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		err = s.member.Leave(ctx)
	}
	if s.store != nil {
		err = errors.Join(err, s.store.Close())
	}
	return errors.Join(err, s.lock.Unlock())
}

// Serve answers on the listener and works the queue until ctx ends, and then
// drains. It can be called once.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	lasting := s.log.WithContext(context.WithoutCancel(ctx))
	if err := s.serveMetrics(); err != nil {
		return errors.Join(err, listener.Close(), s.close())
	}
	if err := s.workers.Start(lasting); err != nil {
		return errors.Join(err, listener.Close(), s.workers.Stop(lasting), s.close())
	}
	server := &http.Server{
		Handler: s.routes(), ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, ErrorLog: s.serverLog(),
		BaseContext: func(net.Listener) context.Context { return lasting },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	address := strings.TrimSuffix(cmp.Or(s.config.PublicURL, "http://"+listener.Addr().String()), "/")
	s.log.Info().Stringer("listen", listener.Addr()).Str("role", string(s.config.Role)).Str("webhook", address+webhook.Path).Msg("serving")

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, s.drain(lasting, server), s.close())
}

// drain goes on storing deliveries while the jobs end, since GitHub sends none again by itself.
func (s *Service) drain(ctx context.Context, server *http.Server) error {
	s.draining.Store(true)
	s.log.Info().Stringer("grace", s.config.ShutdownGrace).Msg("draining")
	noticed := time.Now().Add(min(balancerDelay, s.config.ShutdownGrace))
	err := s.workers.Stop(ctx)
	if s.member.Shared() && s.config.Role != Worker {
		time.Sleep(time.Until(noticed))
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return errors.Join(err, server.Close())
	}
	return err
}

func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	if s.config.Role != Worker {
		mux.Handle("POST "+webhook.Path, s.workers.Metrics.Deliveries(s.hook))
		s.pages.Mount(mux)
	}
	mux.HandleFunc("GET "+attest.KeyPath, s.signer.ServeKey)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n")
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		if err := s.store.Ready(r.Context()); err != nil {
			s.log.Error().Err(err).Msg("not ready")
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ready\n")
	})
	return mux
}
