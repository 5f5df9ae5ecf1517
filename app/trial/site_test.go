package trial

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	_ "modernc.org/sqlite"

	"lattice/app/attest"
	"lattice/app/database/postgrestest"
	"lattice/app/standin"
	"lattice/judge/manifest"
	"lattice/webhook"
)

var (
	program    = flag.String("lattice", "", "the program to try, in place of a new build")
	seed       = flag.Uint64("seed", 1, "what the trials draw their stories and faults from")
	pullCount  = flag.Int("pulls", 300, "pull requests in a fault run; the capacity run takes a third")
	deliveries = flag.Int("deliveries", 5000, "deliveries in a burst")
	patience   = flag.Duration("patience", 5*time.Minute, "how long to wait for the service")
	keepLogs   = flag.String("logs", "", "a folder in which to keep the processes' logs")
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "lattice-trial-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	if *program != "" {
		return filepath.Abs(*program)
	}
	path := filepath.Join(scratch, "lattice")
	if said, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "lattice/cmd/lattice").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, said)
	}
	return path, nil
})

// rules fail a commit that has a file "broken".
const rules = `project: {name: sample, language: node}
pipeline:
  steps:
    - {name: unit-test, run: "test ! -e broken"}
`

// layout is a database, and the roles of the processes that share it.
type layout struct {
	name     string
	postgres bool
	roles    []string
}

const (
	webAndWorker = "both"
	workerOnly   = "worker"
)

var (
	onSQLite   = layout{name: "SQLite", roles: []string{webAndWorker}}
	onPostgres = layout{name: "Postgres", postgres: true, roles: []string{webAndWorker}}
	clustered  = layout{name: "Postgres", postgres: true, roles: []string{webAndWorker, webAndWorker, workerOnly}}
)

// site is an installed service: its processes behind a balancer, and GitHub.
type site struct {
	testing.TB
	layout
	gh    *standin.Server
	repos []*standin.Repo
	nodes []*node
	db    *sql.DB
	// database is the setting that names it.
	database string
	// env is the settings that the processes share.
	env []string
}

// newSite starts no process yet.
func newSite(t testing.TB, shape layout) *site {
	t.Helper()
	var app struct {
		Events      []string            `yaml:"default_events"`
		Permissions standin.Permissions `yaml:"default_permissions"`
	}
	content, err := os.ReadFile("../../app.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(content, &app))
	gh, err := standin.Start(standin.Options{Permissions: app.Permissions, Events: app.Events})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gh.Close()) })

	s, dir := &site{TB: t, layout: shape, gh: gh}, t.TempDir()
	for _, name := range []string{"shop/till", "shop/stock", "bank/ledger"} {
		s.repos = append(s.repos, gh.CreateRepo(name, standin.Files{manifest.Path: rules}))
	}
	key := filepath.Join(dir, "app.pem")
	require.NoError(t, os.WriteFile(key, gh.PrivateKey, 0o600))
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "LATTICE_LISTEN=127.0.0.1:0",
		fmt.Sprint("LATTICE_APP_ID=", gh.AppID), "LATTICE_PRIVATE_KEY_FILE=" + key,
		"LATTICE_WEBHOOK_SECRET=" + gh.WebhookSecret, "LATTICE_GITHUB_API_URL=" + gh.APIURL,
	}
	s.openDatabase(dir)
	for i, role := range shape.roles {
		s.nodes = append(s.nodes, newNode(s, role, filepath.Join(dir, fmt.Sprint("process-", i))))
	}
	balancer := httptest.NewServer(http.HandlerFunc(s.balance))
	t.Cleanup(balancer.Close)
	gh.SetWebhookURL(balancer.URL + webhook.Path)
	return s
}

func (s *site) openDatabase(dir string) {
	file := filepath.Join(dir, "lattice.db")
	setting, driver, source := "sqlite:"+file, "sqlite", file+"?_pragma=busy_timeout(10000)"
	if s.postgres {
		_, measuring := s.TB.(*testing.B)
		server, err := postgrestest.Start(postgrestest.Options{Durable: measuring})
		require.NoError(s, err)
		s.Cleanup(func() { assert.NoError(s, server.Close()) })
		source, err = server.NewDatabase(s.Context())
		require.NoError(s, err)
		setting, driver = source, "pgx"
		// Processes that share a database share the signing key too.
		key := filepath.Join(dir, "signing.key")
		require.NoError(s, attest.CreateKey(key))
		s.env = append(s.env, "LATTICE_SIGNING_KEY_FILE="+key)
	}
	var err error
	s.db, err = sql.Open(driver, source)
	require.NoError(s, err)
	s.Cleanup(func() { assert.NoError(s, s.db.Close()) })
	s.database, s.env = setting, append(s.env, "LATTICE_DATABASE_URL="+setting)
}

func (s *site) start() *site {
	for _, n := range s.nodes {
		n.start()
	}
	return s
}

// balance checks no health, so the deliveries that it gives to a dead process fail.
func (s *site) balance(w http.ResponseWriter, r *http.Request) {
	web := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.role == workerOnly })
	address := web[rand.IntN(len(web))].address.Load()
	if address == nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: *address})
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ServeHTTP(w, r)
}

// count runs a query for one number on the service's database.
func (s *site) count(query string) (count int64) {
	s.Helper()
	require.NoError(s, s.db.QueryRow(query).Scan(&count))
	return count
}

// busy leaves out the jobs that were put off on purpose, and not after a failure.
func (s *site) busy() bool {
	return s.count(`SELECT COUNT(*) FROM river_job WHERE finalized_at IS NULL AND (state <> 'scheduled' OR attempt > 0)`) > 0
}

// eventually reports whether condition came to hold in time.
func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(*patience); !condition(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (s *site) idle() {
	s.Helper()
	require.True(s, eventually(func() bool { return !s.busy() }), "the queue never emptied")
}
