package sandbox

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func newBubblewrap(t testing.TB, config Config, dirs Dirs) *Bubblewrap {
	t.Helper()
	if dirs.Cache == "" {
		dirs.Cache = t.TempDir()
	}
	box, err := NewBubblewrap(context.Background(), config, dirs)
	require.NoError(t, err, "`make test` installs what the sandbox needs")
	return box
}

// newIsolated is bubblewrap, or a container in the process that TestContainers starts.
func newIsolated(t testing.TB, config Config, dirs Dirs) Sandbox {
	t.Helper()
	if inContainerTests() {
		return inImage{newWithImages(t, config, dirs), tinyImage}
	}
	return newBubblewrap(t, config, dirs)
}

func isolated(t testing.TB, config Config) Session {
	t.Helper()
	return open(t, newIsolated(t, config, Dirs{}), newWorkspace(t))
}

func writeFiles(t testing.TB, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
	}
}

func forBoth(t *testing.T, test func(t *testing.T, box Sandbox)) {
	if !inContainerTests() {
		t.Run("host", func(t *testing.T) { test(t, Host{}) })
	}
	t.Run("isolated", func(t *testing.T) { test(t, newIsolated(t, Config{}, Dirs{})) })
}

// lingering leaves children of every kind behind. They hold the output, and a
// lock that is free only once all have ended.
const lingering = `exec 9>lock; flock 9
sleep 60 &
(setsid bash -c 'trap "" TERM HUP; sleep 60 & touch detached; sleep 60' &)
until [ -e detached ]; do sleep 0.01; done; echo ready
`

func anyLingers(t *testing.T, checkout string) bool {
	lock, err := lockFolder(filepath.Join(checkout, "lock"), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return true
	}
	require.NoError(t, err)
	lock.release()
	return false
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestCommandsRunAsTheContractSays(t *testing.T) {
	forBoth(t, func(t *testing.T, box Sandbox) {
		workspace := newWorkspace(t)
		session := open(t, box, workspace)
		view := session.View()

		exit, output := run(t, session, Command{Script: `echo $A $HOME; echo err >&2; cat; pwd; exit 3`, Env: []string{"A=\xff", "HOME=/h"}})
		assert.Equal(t, Exit{Code: 3}, exit)
		assert.Equal(t, "\xff /h\nerr\n"+view.Checkout+"\n", output)

		exit, _ = run(t, session, Command{Script: `kill -TERM $$`})
		assert.Equal(t, Exit{Code: 143}, exit)
		exit, output = run(t, session, Command{Script: "a\x00b"})
		assert.Equal(t, Exit{Code: 126}, exit)
		assert.Contains(t, output, "cannot start bash")

		writeFiles(t, workspace.Scratch, map[string]string{"in": "carried"})
		succeed(t, session, "test -x "+view.Self+" && cp "+view.Scratch+"/in out")
		carried, err := os.ReadFile(filepath.Join(workspace.Checkout, "out"))
		require.NoError(t, err)
		assert.Equal(t, "carried", string(carried))

		assert.Equal(t, "y\n", succeed(t, session, `yes | head -1`), "SIGPIPE has its default effect")

		require.NoError(t, session.Close())
		_, err = session.Run(t.Context(), Command{Script: "true"})
		assert.ErrorIs(t, err, errClosed)
	})
}

func TestNothingOutlivesItsCommand(t *testing.T) {
	forBoth(t, func(t *testing.T, box Sandbox) {
		workspace := newWorkspace(t)
		session := open(t, box, workspace)

		assert.Equal(t, "ready\n", succeed(t, session, lingering))
		assert.False(t, anyLingers(t, workspace.Checkout), "after a normal end")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := session.Run(ctx, Command{Script: "rm detached;" + lingering + "sleep 60", Output: writerFunc(func(data []byte) (int, error) {
			assert.True(t, anyLingers(t, workspace.Checkout))
			cancel()
			return len(data), nil
		})})
		assert.ErrorIs(t, err, context.Canceled)
		assert.False(t, anyLingers(t, workspace.Checkout), "after a cancellation")

		exit, _ := run(t, session, Command{Script: "rm detached;" + lingering + "sleep 60", Timeout: 300 * time.Millisecond})
		assert.Equal(t, Exit{Code: 137, Exceeded: "time limit of 300ms"}, exit)
		assert.False(t, anyLingers(t, workspace.Checkout), "after a time-out")

		assert.Equal(t, "alive\n", succeed(t, session, "kill -TERM $PPID; kill -INT $PPID; sleep 0.05; echo alive"))
	})
}

func TestASlowReaderGetsAllTheOutput(t *testing.T) {
	received := 0
	_, err := open(t, Host{}, newWorkspace(t)).Run(t.Context(), Command{
		Script: "echo; head -c 60000 /dev/zero",
		Output: writerFunc(func(data []byte) (int, error) {
			time.Sleep(3 * outputGrace)
			received += len(data)
			return len(data), nil
		}),
	})
	require.NoError(t, err)
	assert.Equal(t, 60001, received)
}

func TestLostOutputIsAFault(t *testing.T) {
	forBoth(t, func(t *testing.T, box Sandbox) {
		full := errors.New("full")
		_, err := open(t, box, newWorkspace(t)).Run(t.Context(), Command{
			Script: "head -c 1M /dev/zero",
			Output: writerFunc(func([]byte) (int, error) { return 0, full }),
		})
		assert.ErrorIs(t, err, full)
	})
}

func TestNothingOutlivesAKilledJudge(t *testing.T) {
	const role = "SANDBOX_TEST_JUDGE"
	if folder := os.Getenv(role); folder != "" {
		var box Sandbox = Host{}
		if strings.HasSuffix(folder, "isolated") {
			box = newIsolated(t, Config{}, Dirs{Cache: filepath.Join(folder, "cache")})
		}
		checkout := filepath.Join(folder, "checkout")
		session := open(t, box, Workspace{Checkout: checkout, Scratch: checkout})
		startReady(t, session, "mkdir service; cd service;"+lingeringService)
		_, err := session.Run(t.Context(), Command{Script: lingering + "sleep 60", Output: os.Stdout})
		require.NoError(t, err)
		return
	}

	for _, kind := range []string{"host", "isolated"} {
		folder := filepath.Join(t.TempDir(), kind)
		checkout, cache := filepath.Join(folder, "checkout"), filepath.Join(folder, "cache")
		require.NoError(t, makeFolders(checkout))
		judge := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestNothingOutlivesAKilledJudge$")
		judge.Env = append(os.Environ(), role+"="+folder)
		output, err := judge.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, judge.Start())
		line, _ := bufio.NewReader(output).ReadString('\n')
		require.Equal(t, "ready\n", line)
		require.True(t, anyLingers(t, checkout))

		require.NoError(t, judge.Process.Kill())
		require.Error(t, judge.Wait())
		require.Eventually(t, func() bool {
			return !anyLingers(t, checkout) && !anyLingers(t, filepath.Join(checkout, "service"))
		}, 30*time.Second, 10*time.Millisecond, kind)

		if kind == "isolated" {
			requireNoContainers(t)
			require.NotEmpty(t, children(filepath.Join(cache, "sessions")))
			newIsolated(t, Config{}, Dirs{Cache: cache})
			assert.Empty(t, children(filepath.Join(cache, "sessions")), "the next start clears what the crash left")
		}
	}
}

func BenchmarkCommand(b *testing.B) {
	jailed := isolated(b, Config{})
	for _, c := range []struct {
		name       string
		session    Session
		registries bool
	}{{"host", open(b, Host{}, newWorkspace(b)), false}, {"bubblewrap", jailed, false}, {"bubblewrap with proxy", jailed, true}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				exit, _ := run(b, c.session, Command{Script: "true", Registries: c.registries})
				require.Zero(b, exit.Code)
			}
		})
	}
}

func BenchmarkSession(b *testing.B) {
	box, workspace := newBubblewrap(b, Config{}, Dirs{}), newWorkspace(b)
	for b.Loop() {
		require.NoError(b, open(b, box, workspace).Close())
	}
}
