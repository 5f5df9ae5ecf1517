package app_test

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/attest"
	"lattice/app/database/postgrestest"
	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/app/store"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/webhook"
)

// newCluster starts a process on Postgres that only takes webhooks.
func newCluster(t *testing.T) *world {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.config.DatabaseURL, w.config.Role, w.config.SigningKeyFile = postgrestest.URL(t), app.Web, filepath.Join(t.TempDir(), "signing.key")
	require.NoError(t, attest.CreateKey(w.config.SigningKeyFile))
	w.start()
	return w
}

// worker prepares another process, with a data folder of its own.
func (w *world) worker() *world {
	other := &world{TB: w.TB, ctx: w.ctx, gh: w.gh, repo: w.repo, config: w.config, logs: w.logs, stop: func() {}}
	other.config.Role, other.config.DataDir, other.config.Workers, other.config.TakeoverAfter = app.Worker, w.TempDir(), 1, 3*time.Second
	box, err := app.NewSandbox(w.ctx, other.config)
	require.NoError(w, err)
	other.box = &watchedSandbox{Sandbox: box}
	w.Cleanup(func() { other.stop() })
	return other
}

func (w *world) status(method, path string) int {
	request, err := http.NewRequestWithContext(w.ctx, method, w.url+path, nil)
	require.NoError(w, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(w, err)
	require.NoError(w, response.Body.Close())
	return response.StatusCode
}

// block makes runs wait as they begin, until proceed is called.
func (w *world) block() (proceed func()) {
	open := make(chan struct{})
	w.box.onOpen.Store(new(func(workspace sandbox.Workspace) {
		if !workspace.FillsCache {
			w.box.hanging.Add(1)
			defer w.box.hanging.Add(-1)
			<-open
		}
	}))
	proceed = sync.OnceFunc(func() { close(open) })
	w.Cleanup(proceed)
	return proceed
}

func TestWorkersShareTheRunsAndEachWarmsItsCache(t *testing.T) {
	w := newCluster(t)
	one, other := w.worker(), w.worker()
	one.config.TakeoverAfter, other.config.TakeoverAfter = 0, 0
	proceed := []func(){one.block(), other.block()}
	one.start()
	other.start()
	assert.Equal(t, http.StatusNotFound, one.status(http.MethodPost, webhook.Path))
	assert.Equal(t, http.StatusOK, one.status(http.MethodGet, "/readyz"))
	good, bad := w.open(honest), w.open(broken)
	w.until("each has a run", func() bool { return one.box.hanging.Load() == 1 && other.box.hanging.Load() == 1 })
	proceed[0]()
	w.until("the first has warmed up", func() bool { return w.count(`SELECT COUNT(*) FROM repositories WHERE warm_commit <> ''`) == 1 })
	proceed[1]()
	w.ends(good, "success")
	w.ends(bad, "failure")
	w.verdictComment(good)
	w.say(good, "author", "/lattice rerun")
	assert.Zero(t, w.box.judged.Load())
	w.until("the one that ran later has warmed up", func() bool { return other.box.warmed.Load() == 1 })

	stranger := w.config
	stranger.DataDir, stranger.SigningKeyFile = t.TempDir(), ""
	_, err := app.New(w.ctx, stranger, nil, zerolog.Nop())
	assert.ErrorContains(t, err, "give every process the same key")
}

func TestARunMovesOnlyFromASilentWorker(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "paused": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			w := newCluster(t)
			silent, heir := w.worker(), w.worker()
			doomed, pull := silent.startDoomed(), w.open(honest)
			w.until("the run is under way", func() bool { return len(silent.workspaces()) > 0 })
			heir.start()
			const holder = `SELECT COUNT(*) FROM leases JOIN river_job ON process = attempted_by[1] WHERE kind = 'judge' AND attempt = 1 AND `
			w.until("a whole term has passed", func() bool {
				return w.count(holder+`expires_at > EXTRACT(EPOCH FROM attempted_at + INTERVAL '7 s') * 1000000`) == 1
			})
			assert.Zero(t, heir.box.judged.Load(), "a live worker keeps its run")

			require.NoError(t, doomed.Process.Signal(signal))
			check := w.ends(pull, "success")
			if signal == syscall.SIGSTOP {
				requests := len(w.gh.Requests())
				require.NoError(t, doomed.Process.Signal(syscall.SIGCONT))
				w.until("it has dropped the run, and serves again", func() bool {
					return len(silent.workspaces()) == 0 && w.count(`SELECT SUM(judges) FROM leases`) == 2
				})
				for _, request := range w.gh.Requests()[requests:] {
					assert.NotContains(t, request.Path, "/check-runs/")
				}
			}
			assert.Equal(t, []string{"success"}, w.states(check.HeadSHA))
			w.verdictComment(pull)
		})
	}
}

func TestGitHubIsSparedByEveryProcess(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.config.DatabaseURL = postgrestest.URL(t)
	shared, err := store.Open(w.ctx, w.config.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, shared.Close()) })
	join := func() (*store.Member, *hub.Repo) {
		member, err := shared.Join(w.ctx, store.Process{Judges: 1, Term: time.Hour})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, member.Leave(w.ctx)) })
		github, err := hub.NewApp(w.gh.APIURL, w.gh.AppID, w.gh.PrivateKey)
		require.NoError(t, err)
		github.ShareWith(member)
		return member, github.Repo(webhook.Repository{ID: w.repo.ID, Installation: w.repo.InstallationID, Owner: w.repo.Owner, Name: w.repo.Name})
	}
	member, one := join()
	_, other := join()
	var number int
	w.gh.Hold(func() { number = w.open(honest).Number })

	stale, release := member.Bind(w.ctx)
	defer release()
	_, err = one.Pull(stale, number)
	require.NoError(t, err)
	w.exec(`UPDATE leases SET expires_at = 0`)
	require.Error(t, one.React(stale, 1, "+1"))
	assert.Zero(t, w.sent(http.MethodPost, "/reactions"), "a process that has lost its lease writes nothing")

	w.gh.Inject(standin.Fault{Path: "/pulls/", Times: 1, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"600"}}})
	for _, github := range []*hub.Repo{one, other} {
		_, err := github.Pull(w.ctx, number)
		wait, _ := hub.RateLimited(err)
		assert.Greater(t, wait, 5*time.Minute)
	}
	assert.Equal(t, 2, w.sent(http.MethodGet, "/pulls/"), "the other has not asked")
}

func TestAShutdownDrains(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.config.ShutdownGrace = patience
	proceed := w.block()
	w.start()
	first := w.open(honest)
	w.until("the run has begun", func() bool { return w.box.hanging.Load() == 1 })
	w.quiet()
	var stopping sync.WaitGroup
	stopping.Go(w.stop)
	w.until("it is not ready", func() bool { return w.status(http.MethodGet, "/readyz") == http.StatusServiceUnavailable })
	var second *standin.Pull
	for _, attempt := range w.gh.Deliver(w.gh.Hold(func() { second = w.open(broken) })...) {
		assert.Equal(t, http.StatusOK, attempt.Status)
	}
	proceed()
	stopping.Wait()
	assert.Equal(t, 1, w.runs(), "no job has started")
	assert.Equal(t, 1, w.count(`SELECT COUNT(*) FROM runs WHERE state = 'judged'`))

	w.config.ShutdownGrace = time.Millisecond
	w.start()
	w.ends(first, "success")
	w.ends(second, "failure")
}

func TestABusyInstallationHoldsNoOtherBack(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.config.Workers, w.config.RunsPerAuthor = 2, 1
	w.start()
	var busy []*standin.Pull
	w.hang(1, func() { busy = []*standin.Pull{w.open(honest), w.open(broken), w.open(question)} })
	w.repo = w.gh.CreateRepo("bank/vault", standin.Files{manifest.Path: rules})
	check, err := w.open(honest).WaitCheck(w.ctx, "Lattice")
	require.NoError(t, err)
	assert.Equal(t, "success", check.Conclusion)
	assert.Equal(t, 2, w.count(`SELECT COUNT(*) FROM runs WHERE state = 'queued'`), "one author has one judge")
	for _, pull := range busy {
		assert.NotEmpty(t, pull.View().Checks, "a run that waits says so")
	}

	w.stop()
	w.start()
	w.ends(busy[2], "action_required")
}

func (w *world) workspaces() []os.DirEntry {
	found, _ := os.ReadDir(filepath.Join(w.config.DataDir, "workspaces"))
	return found
}
