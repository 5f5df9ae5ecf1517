package app

import (
	"cmp"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"
	"gopkg.in/yaml.v3"

	"lattice/app/disk"
	"lattice/app/metrics"
	"lattice/app/work"
	"lattice/judge"
	"lattice/judge/sandbox"
)

// defaultDiskBudget leaves room beside the sandbox's default limit on caches.
const defaultDiskBudget = 40 * humanize.GiByte

// Operations are the settings for looking after the service.
type Operations struct {
	// MetricsListen is the address of /metrics. Without it there is none.
	MetricsListen string `yaml:"metrics_listen,omitempty"`
	// DiskBudget is for one worker's mirrors and caches, and the stored logs.
	DiskBudget sandbox.Size `yaml:"disk_budget,omitempty"`
	// OldWebhookSecret is accepted too, while the secret is being changed.
	OldWebhookSecret string `yaml:"old_webhook_secret,omitempty"`
}

func (o *Operations) readEnvironment(getenv func(string) string) error {
	o.MetricsListen = cmp.Or(strings.TrimSpace(getenv("LATTICE_METRICS_LISTEN")), o.MetricsListen)
	o.OldWebhookSecret = cmp.Or(strings.TrimSpace(getenv("LATTICE_OLD_WEBHOOK_SECRET")), o.OldWebhookSecret)
	if text := strings.TrimSpace(getenv("LATTICE_DISK_BUDGET")); text != "" && o.DiskBudget.UnmarshalYAML(&yaml.Node{Value: text}) != nil {
		return fmt.Errorf("LATTICE_DISK_BUDGET is %q, not a size such as 40GiB", text)
	}
	// A number without its unit would have all logs deleted.
	if o.DiskBudget != 0 && o.DiskBudget < 100*humanize.MByte {
		return fmt.Errorf("LATTICE_DISK_BUDGET (disk_budget) is %s, and must be at least 100 MB", o.DiskBudget)
	}
	return nil
}

// Secrets are those that no log may hold.
func (c Config) Secrets() []string {
	values := []string{c.WebhookSecret, c.OldWebhookSecret, c.ClientSecret, os.Getenv("PGPASSWORD")}
	if address, err := url.Parse(c.DatabaseURL); err == nil {
		password, _ := address.User.Password()
		values = append(values, password, address.Query().Get("password"))
	}
	return values
}

func (c Config) upkeep() work.Upkeep {
	folders := disk.New(filepath.Join(c.DataDir, "mirrors"), filepath.Join(c.DataDir, "cache"))
	return work.NewUpkeep(folders, int64(cmp.Or(c.DiskBudget, defaultDiskBudget)), metrics.New(judge.Version()))
}

// serverLog takes what net/http would print by itself, such as a handler's panic.
func (s *Service) serverLog() *stdlog.Logger {
	return stdlog.New(s.log.With().Str(zerolog.LevelFieldName, zerolog.LevelErrorValue).Logger(), "", 0)
}

// serveMetrics goes on until the service closes, so that a drain can be watched.
func (s *Service) serveMetrics() error {
	if s.config.MetricsListen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", s.config.MetricsListen)
	if err != nil {
		return fmt.Errorf("LATTICE_METRICS_LISTEN (metrics_listen): %w", err)
	}
	s.workers.WatchQueues()
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.workers.Metrics.Handler())
	s.metrics.Handler, s.metrics.ErrorLog = mux, s.serverLog()
	s.metrics.ReadTimeout, s.metrics.WriteTimeout = requestTimeout, requestTimeout
	go func() { _ = s.metrics.Serve(listener) }()
	s.log.Info().Stringer("listen", listener.Addr()).Msg("serving metrics")
	return nil
}
