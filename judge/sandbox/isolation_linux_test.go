package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func fail(t *testing.T, session Session, script string) string {
	t.Helper()
	exit, output := run(t, session, Command{Script: script})
	assert.NotZero(t, exit.Code, "%s\n%s", script, output)
	return output
}

func TestSecretsAreOutOfSight(t *testing.T) {
	t.Setenv("LATTICE_WEBHOOK_SECRET", "classified")
	shown, elsewhere := t.TempDir(), t.TempDir()
	writeFiles(t, shown, map[string]string{"tool": "public", "etc/key.pem": "classified", "etc/notes": "public", "data/lattice.db": "classified"})
	writeFiles(t, elsewhere, map[string]string{"other-workspace": "classified"})
	require.NoError(t, os.Symlink(filepath.Join(shown, "etc/key.pem"), filepath.Join(elsewhere, "key")))
	require.NoError(t, os.Symlink("data/lattice.db", filepath.Join(shown, "shortcut")))
	box := newBubblewrap(t, Config{Toolchains: []string{shown}}, Dirs{
		Cache:  filepath.Join(shown, "cache"),
		Hidden: []string{filepath.Join(elsewhere, "key"), filepath.Join(shown, "data"), filepath.Join(shown, "etc/later.yaml")},
	})
	session := open(t, box, newWorkspace(t))
	writeFiles(t, shown, map[string]string{"etc/later.yaml": "classified", "etc/key.new": "classified"})
	require.NoError(t, os.Rename(filepath.Join(shown, "etc/key.new"), filepath.Join(shown, "etc/key.pem")))

	assert.Equal(t, "./etc\n./etc/notes\n./shortcut\n./tool\npublic", succeed(t, session, "cd "+shown+"; find . -mindepth 1 | sort; cat tool"))
	fail(t, session, "cat "+shown+"/shortcut")
	fail(t, session, "test -e "+elsewhere)
	assert.NotContains(t, succeed(t, session, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; true"), "classified")
	assert.Len(t, strings.Fields(succeed(t, session, "echo /proc/[0-9]*")), 2, "only the helper and bash show")
}

func TestTheJudgesOpenFilesStayOutside(t *testing.T) {
	inheritable, err := unix.Open(t.TempDir(), unix.O_RDONLY, 0)
	require.NoError(t, err)
	defer unix.Close(inheritable)
	far, err := unix.FcntlInt(uintptr(inheritable), unix.F_DUPFD, 100)
	require.NoError(t, err)
	defer unix.Close(far)

	assert.Equal(t, "0 1 2 3\n", succeed(t, isolated(t, Config{}), `cd /proc/$$/fd; echo *`), "3 is the listing's own")
}

func TestOnlyTheSessionsOwnFoldersAreWritable(t *testing.T) {
	shown := t.TempDir()
	session := isolated(t, Config{Toolchains: []string{shown}})

	writable := succeed(t, session, `awk '{ mode[$2] = $4; kind[$2] = $3 } END { for (m in mode) if (mode[m] ~ /^rw/ && kind[m] != "devtmpfs" && m !~ "^/dev/(pts|null|zero|full|u?random|tty)$") print m }' /proc/mounts | sort`)
	if inContainerTests() {
		assert.Contains(t, fail(t, session, "touch /planted /dev/planted"), "Read-only")
		writable = strings.Replace(writable, "/proc\n", "", 1)
	} else {
		assert.Contains(t, fail(t, session, "touch "+shown+"/planted"), "Read-only")
	}
	assert.Equal(t, []string{
		"/dev/shm", "/lattice/cache/common", "/lattice/cache/go-build", "/lattice/cache/go-mod",
		"/lattice/checkout", "/lattice/home", "/lattice/scratch", "/tmp", "/var/tmp",
	}, strings.Fields(writable))
	// A command may own a device only where it cannot change its mode.
	succeed(t, session, `[ ! -O /dev/null ] || grep -q ' /dev/null [a-z]* ro,' /proc/mounts`)
}

func TestCommandsHaveNoPrivileges(t *testing.T) {
	session := isolated(t, Config{})
	assert.Equal(t, "CapEff: 0000000000000000 NoNewPrivs: 1 Seccomp: 2\n", succeed(t, session, `grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status | xargs`))
	assert.Contains(t, fail(t, session, "unshare --user true"), "not permitted")
	assert.Equal(t, "1000 lattice 1000\n", succeed(t, session, `echo $(id -u) $(id -un) $(</proc/self/oom_score_adj)`))
	succeed(t, session, `(($(nice) >= 10))`)
	fail(t, session, "readlink /proc/1/fd/0")
	assert.Contains(t, fail(t, session, "fallocate -l 1M file"), "not supported")
}

func TestCommandsSeeAnOrdinaryMachine(t *testing.T) {
	workspace := newWorkspace(t)
	require.NoError(t, exec.Command("git", "init", "-q", workspace.Checkout).Run())
	writeFiles(t, workspace.Checkout, map[string]string{
		"Makefile":     "hello: hello.c\n\t@gcc -o hello hello.c && ./hello\n",
		"hello.c":      "#include <stdio.h>\nint main(void) { puts(\"from c\"); }\n",
		"package.json": `{"scripts": {"test": "node -p 'os.userInfo().username'"}}`,
		"test_it.py":   "import multiprocessing, os, socket\ndef test_it():\n    multiprocessing.Lock(); os.openpty()\n    socket.create_connection(('localhost', (s := socket.create_server(('localhost', 0))).getsockname()[1]))\n",
	})
	session := open(t, newBubblewrap(t, Config{Env: map[string]string{"EXTRA": "x y"}}, Dirs{}), workspace)

	for script, want := range map[string]string{
		`echo $(id -un) $(id -u) $CI "$EXTRA"`:        "lattice 1000 true x y",
		`touch ~/a /tmp/a && echo ok >/dev/stdout`:    "ok",
		`git add Makefile && git status --short -uno`: "A  Makefile",
		`make`:        "from c",
		`npm -s test`: "lattice",
		`python3 -c 'import ssl, sqlite3; print(6 * 7)'`: "42",
		`pytest -q`: "1 passed",
	} {
		assert.Contains(t, succeed(t, session, script), want)
	}
}

func TestGoTestRunsOnTheSeededCache(t *testing.T) {
	workspace := newWorkspace(t)
	writeFiles(t, workspace.Checkout, map[string]string{
		"go.mod":      "module sample\n\ngo 1.22\n",
		"sum_test.go": "package sample\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) { t.Log(1 + 1) }\n",
	})
	seeds := HostCaches(t.Context())
	require.Contains(t, seeds, goBuildCache)
	session := open(t, newBubblewrap(t, Config{CacheSeeds: seeds}, Dirs{}), workspace)

	assert.Contains(t, succeed(t, session, "go test -v -vet=off"), "--- PASS: TestSum")
	assert.Contains(t, fail(t, session, "go mod download example.com/absent@v1.0.0"), "GOPROXY=off")
}

func TestAToolchainInAHomeShowsNothingElseOfIt(t *testing.T) {
	home := t.TempDir()
	writeFiles(t, home, map[string]string{
		".ssh/id": "classified", ".local/share/keyring": "classified", "bin/private": "classified", "lib/private": "classified",
		".manager/token": "classified", ".manager/22/etc/npmrc": "classified",
		"bin/make":               "#!/bin/sh\necho own make\n",
		".local/bin/gcc":         "#!/bin/sh\necho own gcc\n",
		".manager/shims/node":    "#!/bin/sh\necho " + home + "/.manager/22/bin/node\n",
		".manager/shims/pytest":  "#!/bin/sh\nexit 127\n",
		".manager/22/bin/node":   "#!/bin/sh\ncat \"${0%/*}/../lib/answer\"\n",
		".manager/22/lib/answer": "own node\n",
	})
	t.Setenv("HOME", home)
	t.Setenv("PATH", fmt.Sprintf("%[1]s/bin:%[1]s/.local/bin:%[1]s/.manager/shims:/usr/bin:/bin:%s", home, filepath.Dir(lookPath(t, "bwrap"))))
	session := isolated(t, Config{})

	assert.Equal(t, "own make\nown gcc\nown node\n/usr/bin/pytest\n", succeed(t, session, "make; gcc; node; command -v pytest"))
	assert.Empty(t, fail(t, session, "grep -rl classified "+home))

	_, err := NewBubblewrap(t.Context(), Config{Toolchains: []string{home}}, Dirs{Cache: t.TempDir()})
	assert.ErrorContains(t, err, "would show a home folder")
}

func TestACommandCannotRedirectAToolchainsMount(t *testing.T) {
	parent, err := os.MkdirTemp("/var/tmp", "")
	require.NoError(t, err)
	defer os.RemoveAll(parent)
	writeFiles(t, parent, map[string]string{"tools/file": "tool"})
	session := isolated(t, Config{Toolchains: []string{filepath.Join(parent, "tools")}})
	assert.Contains(t, fail(t, session, "mv "+parent+" /var/tmp/moved"), "busy")
}

func TestAVirtualEnvironmentOnPathWorks(t *testing.T) {
	venv := filepath.Join(t.TempDir(), "venv")
	require.NoError(t, exec.Command(lookPath(t, "python3"), "-m", "venv", "--without-pip", venv).Run())
	t.Setenv("PATH", venv+"/bin:"+os.Getenv("PATH"))
	assert.Equal(t, venv+"\n", succeed(t, isolated(t, Config{}), "python3 -c 'import sys; print(sys.prefix)'"))
}

func lookPath(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	require.NoError(t, err, "`make test` installs it")
	return path
}

func TestFoldersThatACommandLockedCanBeRemoved(t *testing.T) {
	workspace := newWorkspace(t)
	session := open(t, newIsolated(t, Config{}, Dirs{}), workspace)
	succeed(t, session, `for d in /lattice/scratch /tmp $GOMODCACHE .; do mkdir -p $d/a/b; chmod 0 $d/a/b $d/a $d; done`)
	require.NoError(t, session.Close())

	assert.NoError(t, os.RemoveAll(workspace.Checkout))
	assert.NoError(t, os.RemoveAll(workspace.Scratch))
}

func TestStartSaysWhatIsMissing(t *testing.T) {
	for want, bwrap := range map[string]string{
		"too old to mount overlays": "echo usage: --bind",
		"max_user_namespaces":       `[ "$1" = --help ] && echo --overlay-src && exit; echo "bwrap: No permissions to create new namespace" >&2; exit 1`,
		"set-user-ID":               `[ "$1" = --help ] && echo --overlay-src && exit; echo "bwrap: The --overlay option is not permitted in setuid mode" >&2; exit 1`,
		"local file system":         `[ "$1" = --help ] && echo --overlay-src && exit; echo "bwrap: Can't make overlay mount" >&2; exit 1`,
	} {
		folder := t.TempDir()
		writeFiles(t, folder, map[string]string{"bwrap": "#!/bin/sh\n" + bwrap})
		t.Setenv("PATH", folder)
		_, err := NewBubblewrap(t.Context(), Config{}, Dirs{Cache: t.TempDir()})
		assert.ErrorContains(t, err, want)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := NewBubblewrap(t.Context(), Config{}, Dirs{Cache: t.TempDir()})
	assert.ErrorContains(t, err, "bwrap is not on PATH: install bubblewrap")
}
