package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lingeringService turns itself into a daemon, which holds a lock as lingering does.
const lingeringService = `exec 9>lock; flock 9; (setsid sleep 60 &); echo ready`

// startReady starts a service, and waits for its first output.
func startReady(t *testing.T, session Session, script string) *Service {
	t.Helper()
	spoke := make(chan string, 1)
	service, err := session.Start(t.Context(), Command{Script: script, Output: writerFunc(func(data []byte) (int, error) {
		select {
		case spoke <- string(data):
		default:
		}
		return len(data), nil
	})})
	require.NoError(t, err)
	require.Equal(t, "ready\n", <-spoke)
	return service
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func TestServicesOutliveCommandsAndEndWithTheSession(t *testing.T) {
	forBoth(t, func(t *testing.T, box Sandbox) {
		workspace := newWorkspace(t)
		session := open(t, box, workspace)
		daemon := startReady(t, session, "mkdir daemon; cd daemon;"+lingeringService)
		foreground := startReady(t, session, `mkdir front; cd front; exec 9>lock; flock 9; trap 'touch stopped; exit' TERM; echo ready; sleep 60 & wait`)
		lives := func(name string) bool { return anyLingers(t, filepath.Join(workspace.Checkout, name)) }

		assert.Equal(t, "ready\n", succeed(t, session, lingering))
		assert.Equal(t, []bool{false, true, true}, []bool{lives(""), lives("daemon"), lives("front")})
		eventually(t, func() bool { code, exited := daemon.Exited(); return exited && code == 0 })
		_, exited := foreground.Exited()
		assert.False(t, exited)

		foreground.Stop()
		assert.FileExists(t, filepath.Join(workspace.Checkout, "front/stopped"), "it was asked first")
		assert.Equal(t, []bool{true, false}, []bool{foreground.Lost(), daemon.Lost()})
		assert.Equal(t, []bool{true, false}, []bool{lives("daemon"), lives("front")})

		var log strings.Builder
		broken, err := session.Start(t.Context(), Command{Script: "echo no $WHAT; exit 3", Env: []string{"WHAT=room"}, Output: &log})
		require.NoError(t, err)
		eventually(t, func() bool { code, _ := broken.Exited(); return code == 3 })

		require.NoError(t, session.Close())
		assert.Equal(t, "no room\n", log.String())
		assert.False(t, lives("daemon"))
	})
}

func TestServicesCountTowardsTheLimits(t *testing.T) {
	workspace := newWorkspace(t)
	session := open(t, newIsolated(t, Config{Limits: Limits{Memory: 128 * mebibyte, Processes: 50, Output: 1024}}, Dirs{}), workspace)

	service := startReady(t, session, "for i in {1..25}; do sleep 60 & done; echo ready")
	exit, _ := run(t, session, Command{Script: "for i in {1..30}; do sleep 20 & done; wait"})
	assert.Equal(t, "process limit of 50", exit.Exceeded)
	assert.True(t, service.Lost())

	for script, want := range map[string]string{play("private"): "memory limit of 128 MiB", "yes | head -c 1M": "output limit of 1.0 KiB"} {
		eventually(t, startReady(t, session, "echo ready; sleep 0.1;"+script).Lost)
		exit, _ = run(t, session, Command{Script: "touch ran"})
		assert.Equal(t, Exit{Code: killed, Exceeded: want}, exit, "between commands too")
	}
	_, err := os.Stat(filepath.Join(workspace.Checkout, "ran"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	succeed(t, session, "true")
}
