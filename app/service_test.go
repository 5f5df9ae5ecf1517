package app_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"lattice/app"
	"lattice/app/standin"
	"lattice/judge/manifest"
	"lattice/webhook"
)

func TestRegistrationSubscribesToWhatIsHandled(t *testing.T) {
	assert.ElementsMatch(t, webhook.Events(), readRegistration(t).Events)
}

func TestStartUp(t *testing.T) {
	w := newWorld(t)
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusOK, webhook.Path: http.StatusMethodNotAllowed} {
		response, err := http.Get(w.url + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode, path)
	}
	for want, change := range map[string]func(*app.Config){
		"in use by another": func(*app.Config) {},
		"webhook secret":    func(c *app.Config) { c.WebhookSecret = "" },
		"private key":       func(c *app.Config) { c.PrivateKeyFile = "../app.yml" },
	} {
		config := w.config
		change(&config)
		_, err := app.New(w.ctx, config, w.box, zerolog.Nop())
		assert.ErrorContains(t, err, want)
	}
}

func TestRepeatedDeliveryDoesNothingUntilItIsForgotten(t *testing.T) {
	w := newWorld(t)
	pull := w.open(honest)
	w.ends(pull, "success")
	rerun := w.gh.Hold(func() { pull.Comment("author", "/lattice rerun") })
	w.gh.Deliver(rerun...)
	w.ends(pull, "success")

	w.stop()
	w.start()
	assert.Equal(t, http.StatusOK, w.gh.Deliver(rerun...)[0].Status)
	w.ends(pull, "success")
	assert.Equal(t, 2, w.runs())
	assert.Equal(t, 1, w.sent(http.MethodPost, "/reactions"))

	w.stop()
	const nineDays = "777600000000"
	remembered := w.count(`SELECT COUNT(*) FROM deliveries`)
	w.count(`UPDATE deliveries SET received_at = received_at - ` + nineDays + ` WHERE id = '` + rerun[0].GUID + `' RETURNING 1`)
	w.start()
	w.until("the old delivery is forgotten", func() bool { return w.count(`SELECT COUNT(*) FROM deliveries`) == remembered-1 })
}

func TestDeliveryAndJobCommitTogether(t *testing.T) {
	w := newWorld(t)
	w.idle()
	var pull *standin.Pull
	opened := w.gh.Hold(func() { pull = w.open(honest) })
	w.exec(`ALTER TABLE river_job RENAME TO unwritable`)
	attempts := w.gh.Deliver(opened...)
	assert.Equal(t, http.StatusInternalServerError, attempts[len(attempts)-1].Status)
	assert.Zero(t, w.count(`SELECT COUNT(*) FROM deliveries`))

	w.exec(`ALTER TABLE unwritable RENAME TO river_job`)
	w.gh.Deliver(opened...)
	w.ends(pull, "success")
}

func TestRunResumesAfterShutdown(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(honest) })
	w.stop()
	assert.Zero(t, w.box.hanging.Load())
	assert.Zero(t, w.count(`SELECT attempt FROM river_job WHERE kind = 'judge'`), "a shutdown spends no attempt")

	w.start()
	check := w.ends(pull, "success")
	assert.Equal(t, []string{"success"}, w.states(check.HeadSHA))
}

const doomedConfig = "LATTICE_TEST_DOOMED_CONFIG"

// serveUntilKilled is a service in a process of its own, whose runs all hang.
func serveUntilKilled(file string) {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	config, err := app.LoadConfig(file, func(string) string { return "" })
	must(err)
	box, err := app.NewSandbox(ctx, config)
	must(err)
	watched := &watchedSandbox{Sandbox: box}
	watched.hang.Store(true)
	service, err := app.New(ctx, config, watched, zerolog.Nop())
	must(err)
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	must(err)
	must(service.Serve(ctx, listener))
}

func (w *world) startDoomed() *exec.Cmd {
	t := w.TB
	killed := w.config
	killed.TakeoverAfter = 3 * time.Second
	settings, err := yaml.Marshal(killed)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "lattice.yaml")
	require.NoError(t, os.WriteFile(file, settings, 0o600))
	listener := w.listen()
	defer listener.Close()
	socket, err := listener.File()
	require.NoError(t, err)
	defer socket.Close()
	self, err := os.Executable()
	require.NoError(t, err)
	doomed := exec.CommandContext(w.ctx, self)
	doomed.Env = append(os.Environ(), doomedConfig+"="+file, "TMPDIR="+t.TempDir())
	doomed.ExtraFiles, doomed.Stderr = []*os.File{socket}, os.Stderr
	require.NoError(t, doomed.Start())
	t.Cleanup(func() {
		_ = doomed.Process.Kill()
		_ = doomed.Wait()
	})
	return doomed
}

func TestRunResumesAfterKill(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	doomed, pull := w.startDoomed(), w.open(honest)
	w.until("the run is under way", func() bool { return len(w.workspaces()) > 0 && len(pull.View().Checks) > 0 })
	require.NoError(t, doomed.Process.Kill())
	require.Error(t, doomed.Wait())

	w.start()
	check := w.ends(pull, "success")
	assert.Equal(t, []string{"success"}, w.states(check.HeadSHA))
	assert.Empty(t, w.workspaces())
}

func TestRunThatKeepsEndingTheProcessIsConcluded(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(honest) })
	w.stop()
	w.count(`UPDATE river_job SET attempt = 8, state = 'running' WHERE kind = 'judge' RETURNING 1`)
	w.start()
	assert.Contains(t, w.ends(pull, "failure").Title, "interrupted 8 times")
}

func TestEventsMissedWhileDownAreCaughtUp(t *testing.T) {
	w := newWorld(t)
	pushed := w.open(broken)
	w.ends(pushed, "failure")
	var closed, opened *standin.Pull
	w.hang(1, func() { closed = w.open(honest) })
	w.stop()
	w.gh.Hold(func() {
		pushed.Push("Repair", standin.Files{"broken": standin.Removed})
		closed.Close("author")
		opened = w.open(honest)
	})

	w.start()
	w.until("the missed pull request is seen", func() bool { return len(opened.View().Checks) > 0 })
	w.ends(opened, "success")
	w.ends(pushed, "success")
	assert.Zero(t, w.count(`SELECT COUNT(*) FROM pulls WHERE open AND number = 2`))
}
