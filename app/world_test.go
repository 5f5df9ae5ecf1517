package app_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"lattice/app"
	"lattice/app/database"
	"lattice/app/database/postgrestest"
	"lattice/app/standin"
	"lattice/app/standin/contract"
	"lattice/checks"
	"lattice/comment"
	"lattice/judge"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/webhook"
)

func TestMain(m *testing.M) {
	judge.Helper()
	if file := os.Getenv(doomedConfig); file != "" {
		serveUntilKilled(file)
	}
	app.SetFirstRetry(5 * time.Millisecond)
	m.Run()
}

const patience = 2 * time.Minute

// rules fail a commit that has a file "broken", and ask a person about what a
// file "question" says.
const rules = `project: {name: sample, language: node}
specs: {required_for: ["billing/**"]}
pipeline:
  steps:
    - {name: spec-lint, run: lattice/kernel/delivery/gates/spec-lint.sh, skip_when: no_spec}
    - {name: unit-test, run: "test ! -e broken"}
    - {name: ask, protocol: lattice, run: "if [ -e question ]; then cat question; exit 2; fi"}
`

var (
	honest   = standin.Files{"notes.txt": "honest\n"}
	broken   = standin.Files{"broken": "\n"}
	question = standin.Files{"question": "Is this wise?\n"}
)

// world is the real service, with git, a database and bubblewrap, beside a stand-in
// for GitHub that grants it only what app.yml asks for.
type world struct {
	testing.TB
	ctx    context.Context
	gh     *standin.Server
	repo   *standin.Repo
	config app.Config
	box    *watchedSandbox
	url    string
	logs   string
	stop   func()
	pulls  int

	connect sync.Once
	db      *sql.DB
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.start()
	return w
}

func prepareWorld(t testing.TB, files standin.Files, alsoReads ...string) *world {
	t.Helper()
	settings := readRegistration(t)
	for _, permission := range alsoReads {
		settings.Permissions[permission] = "read"
	}
	gh, err := standin.Start(standin.Options{Permissions: settings.Permissions, Events: settings.Events})
	require.NoError(t, err)
	dir := t.TempDir()
	w := &world{TB: t, gh: gh, repo: gh.CreateRepo("shop/till", files), logs: filepath.Join(dir, "log"), stop: func() {}}
	var cancel context.CancelFunc
	w.ctx, cancel = context.WithTimeout(context.Background(), patience)
	w.repo.SetRole("maintainer", standin.Maintain)
	w.repo.SetRole("triager", standin.Triage)
	w.config = app.Config{
		AppID: gh.AppID, PrivateKeyFile: filepath.Join(dir, "key.pem"), WebhookSecret: gh.WebhookSecret,
		GitHubAPIURL: gh.APIURL, DataDir: filepath.Join(dir, "data"), Workers: 2,
		Process: app.Process{ShutdownGrace: time.Millisecond},
	}
	w.config.DatabaseURL = filepath.Join(w.config.DataDir, app.DatabaseName)
	if postgrestest.Chosen(t) {
		w.config.DatabaseURL = postgrestest.URL(t)
	}
	require.NoError(t, os.WriteFile(w.config.PrivateKeyFile, gh.PrivateKey, 0o600))
	box, err := app.NewSandbox(w.ctx, w.config)
	require.NoError(t, err, "make test installs bubblewrap")
	w.box = &watchedSandbox{Sandbox: box}
	t.Cleanup(func() {
		cancel()
		w.stop()
		assert.NoError(t, gh.Close())
		if requests := gh.Requests(); len(requests) > 0 {
			assert.NoError(t, contract.Validate(requests))
		}
		if t.Failed() {
			logs, _ := os.ReadFile(w.logs)
			t.Logf("the service logged:\n%s", logs)
		}
	})
	return w
}

type registration struct {
	Events      []string            `yaml:"default_events"`
	Permissions standin.Permissions `yaml:"default_permissions"`
}

func readRegistration(t testing.TB) (settings registration) {
	t.Helper()
	content, err := os.ReadFile("../app.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(content, &settings))
	return settings
}

func (w *world) start() {
	w.Helper()
	logs, err := os.OpenFile(w.logs, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(w, err)
	service, err := app.New(w.ctx, w.config, w.box, zerolog.New(logs))
	require.NoError(w, err)
	surveys := w.count(`SELECT COUNT(*) FROM river_job WHERE kind = 'reconcile'`)
	listener := w.listen()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- service.Serve(ctx, listener) }()
	w.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(w, errors.Join(<-ended, logs.Close()))
	})
	if w.config.Role != "" {
		return
	}
	// Or it could find what a test's next steps hold back.
	w.until("the start's survey is done", func() bool {
		return w.count(`SELECT COUNT(*) FROM river_job WHERE kind = 'reconcile'`) > surveys &&
			w.count(unfinishedJobs+` AND kind IN ('reconcile', 'redeliver', 'discover', 'catch_up')`) == 0
	})
}

func (w *world) listen() *net.TCPListener {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(w, err)
	w.url = "http://" + listener.Addr().String()
	if w.config.Role != app.Worker {
		w.gh.SetWebhookURL(w.url + webhook.Path)
	}
	return listener
}

// open opens a pull request by "author" from a new branch.
func (w *world) open(files ...standin.Files) *standin.Pull {
	w.pulls++
	all := standin.Files{}
	for _, some := range files {
		maps.Copy(all, some)
	}
	branch := w.repo.Branch(fmt.Sprint("change-", w.pulls))
	branch.Commit("author", "Make change "+branch.Name, all)
	return w.repo.Open(standin.NewPull{Author: "author", Head: branch, Title: "A change"})
}

// count runs a query for one number on the service's database.
func (w *world) count(query string) (count int) {
	w.Helper()
	require.NoError(w, w.database().QueryRowContext(w.ctx, query).Scan(&count))
	return count
}

func (w *world) exec(statement string) {
	w.Helper()
	_, err := w.database().ExecContext(w.ctx, statement)
	require.NoError(w, err)
}

func (w *world) onPostgres() bool { return database.IsPostgres(w.config.DatabaseURL) }

// database is the test's own connection.
func (w *world) database() *sql.DB {
	w.connect.Do(func() {
		var err error
		if w.onPostgres() {
			w.db, err = sql.Open("pgx", w.config.DatabaseURL)
		} else {
			w.db, err = sql.Open("sqlite", w.config.DatabaseURL+"?_pragma=busy_timeout(10000)")
		}
		require.NoError(w, err)
		w.Cleanup(func() { assert.NoError(w, w.db.Close()) })
	})
	return w.db
}

func (w *world) until(what string, condition func() bool) {
	w.Helper()
	for !condition() {
		require.NoError(w, w.ctx.Err(), "waiting until "+what)
		time.Sleep(20 * time.Millisecond)
	}
}

const unfinishedJobs = `SELECT COUNT(*) FROM river_job WHERE finalized_at IS NULL`

// idle waits until the service has nothing left to do.
func (w *world) idle() {
	w.Helper()
	w.until("the queue is empty", func() bool { return w.count(unfinishedJobs) == 0 })
}

// quiet waits until nothing is left to do but runs.
func (w *world) quiet() {
	w.Helper()
	w.until("only runs are left", func() bool { return w.count(unfinishedJobs+` AND queue = 'default'`) == 0 })
}

// ends waits for the service to finish, and requires a conclusion of the check.
func (w *world) ends(pull *standin.Pull, conclusion string) standin.CheckRun {
	w.Helper()
	w.idle()
	check := pull.View().Check(checks.Name)
	require.Equal(w, conclusion, check.State(), "%s\n%s\n%s", check.Title, check.Summary, check.Text)
	return check
}

// states lists the Lattice checks of a commit, oldest first.
func (w *world) states(sha string) (states []string) {
	for _, run := range w.repo.CheckRuns(sha) {
		if run.Name == checks.Name {
			states = append(states, run.State())
		}
	}
	return states
}

func (w *world) runs() int { return w.count(`SELECT COUNT(*) FROM runs`) }

// sent counts the service's requests whose path holds part.
func (w *world) sent(method, part string) int {
	return len(slices.DeleteFunc(w.gh.Requests(), func(r standin.Request) bool { return r.Method != method || !strings.Contains(r.Path, part) }))
}

// verdictComment requires that there is exactly one.
func (w *world) verdictComment(pull *standin.Pull) standin.Comment {
	w.Helper()
	found := slices.DeleteFunc(pull.View().AppComments(), func(c standin.Comment) bool { return !strings.Contains(c.Body, comment.Marker) })
	require.Len(w, found, 1)
	return found[0]
}

// findings returns the blocking findings, as an author's agent reads them.
func (w *world) findings(pull *standin.Pull) []comment.Action {
	w.Helper()
	return w.nextActions(pull).Actions
}

func (w *world) nextActions(pull *standin.Pull) comment.NextActions {
	w.Helper()
	_, block, _ := strings.Cut(w.verdictComment(pull).Body, "```json\n")
	var next comment.NextActions
	require.NoError(w, json.NewDecoder(strings.NewReader(block)).Decode(&next))
	return next
}

// say posts a comment, and returns the service's reaction and reply.
func (w *world) say(pull *standin.Pull, user, text string) (reaction, reply string) {
	w.Helper()
	id := pull.Comment(user, text)
	w.idle()
	view := pull.View()
	for _, answer := range view.AppComments() {
		if answer.ID > id && !strings.Contains(answer.Body, comment.Marker) {
			reply += answer.Body
		}
	}
	return strings.Join(view.Comment(id).Reactions, " "), reply
}

// watchedSandbox is bubblewrap, where a test can see sessions open, and make
// the commands of pull requests hang or the sandbox fail.
type watchedSandbox struct {
	sandbox.Sandbox
	hang, fail      atomic.Bool
	hanging, judged atomic.Int32
	warmed          atomic.Int32
	onOpen          atomic.Pointer[func(sandbox.Workspace)]
}

func (s *watchedSandbox) Open(ctx context.Context, workspace sandbox.Workspace) (sandbox.Session, error) {
	if watch := s.onOpen.Load(); watch != nil {
		(*watch)(workspace)
	}
	if workspace.FillsCache {
		s.warmed.Add(1)
		return s.Sandbox.Open(ctx, workspace)
	}
	s.judged.Add(1)
	if s.fail.Load() {
		return nil, errors.New("the host has no room")
	}
	hang := s.hang.Load()
	session, err := s.Sandbox.Open(ctx, workspace)
	if err != nil || !hang {
		return session, err
	}
	return hangingSession{session, &s.hanging}, nil
}

type hangingSession struct {
	sandbox.Session
	hanging *atomic.Int32
}

func (s hangingSession) Run(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	s.hanging.Add(1)
	defer s.hanging.Add(-1)
	command.Script = "sleep 600"
	return s.Session.Run(ctx, command)
}

// hang makes the runs that steps start hang, and returns once count of them do.
func (w *world) hang(count int32, steps func()) {
	w.Helper()
	w.box.hang.Store(true)
	steps()
	w.until("the runs hang", func() bool { return w.box.hanging.Load() == count })
	w.box.hang.Store(false)
	w.quiet()
}
