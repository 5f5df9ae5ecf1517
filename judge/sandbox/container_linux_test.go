package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// containerTests run inside TestContainers.
var containerTests = []func(*testing.T){
	aContainerShowsItsImageAndNothingOfTheHost, aRepositoryRunsWhereItAsksOrNowhere, theDefaultImageStandsInForBubblewrap,
	anImageNeedsNoCLibraryAndHasItsOwnCaches,
}

func aContainerShowsItsImageAndNothingOfTheHost(t *testing.T) {
	t.Setenv("LATTICE_WEBHOOK_SECRET", "classified")
	t.Setenv("https_proxy", "classified")
	session := isolated(t, Config{Env: map[string]string{"EXTRA": "x y"}})
	assert.Equal(t, "yes x y /usr/bin:/bin\n", succeed(t, session, `echo $FROM_IMAGE "$EXTRA" $PATH`))
	assert.NotContains(t, succeed(t, session, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; true"), "classified")
	assert.Len(t, strings.Fields(succeed(t, session, "echo /proc/[0-9]*")), 2, "only the helper and bash show")
	fail(t, session, "test -e "+os.Getenv("HOME")+" -o -e /usr/bin/podman -o -e "+doorInside+"/"+doorName)
	succeed(t, session, "kill -KILL 1; kill -STOP 1; exec 3<>/dev/ptmx")
}

func aRepositoryRunsWhereItAsksOrNowhere(t *testing.T) {
	box := newWithImages(t, Config{}, Dirs{})
	succeed(t, open(t, box, newWorkspace(t)), "test -e /usr/bin/podman")

	importImage(t, "localhost/test/shell-less:1", rootOf(t, "cat"))
	for image, want := range map[string]string{
		"localhost/other/tiny:1":      "does not allow localhost/other/tiny:1",
		"--privileged":                "not the name of an image",
		"localhost/test/absent:1":     "Whoever runs Lattice pulls it",
		"localhost/test/shell-less:1": "needs /bin/sh, and bash",
	} {
		_, err := inImage{box, image}.Open(t.Context(), newWorkspace(t))
		require.ErrorContains(t, err, want)
		assert.Equal(t, !strings.HasPrefix(image, "localhost/test/"), errors.Is(err, ErrImageRefused), image)
	}
	_, err := inImage{newWithImages(t, Config{}, Dirs{Cache: filepath.Join(t.TempDir(), "a,b")}), tinyImage}.Open(t.Context(), newWorkspace(t))
	assert.ErrorContains(t, err, "colon, comma")
	succeed(t, open(t, inImage{NewLocal(t.Context(), t.TempDir()), tinyImage}, newWorkspace(t)), `[ "$FROM_IMAGE" ]`)
}

func theDefaultImageStandsInForBubblewrap(t *testing.T) {
	folder := t.TempDir()
	writeFiles(t, folder, map[string]string{"bwrap": "#!/bin/sh\nexit 1"})
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	succeed(t, open(t, newWithImages(t, Config{Images: Images{Default: tinyImage}}, Dirs{}), newWorkspace(t)), `[ "$FROM_IMAGE" ]`)

	_, err := New(t.Context(), Config{Images: Images{Engine: "podman"}}, Dirs{Cache: t.TempDir()})
	assert.ErrorContains(t, err, "bwrap does not run")
}

func anImageNeedsNoCLibraryAndHasItsOwnCaches(t *testing.T) {
	const foreign = "localhost/test/foreign:1"
	root, cache := t.TempDir(), t.TempDir()
	bash, err := os.ReadFile(lookPath(t, "bash-static"))
	require.NoError(t, err)
	writeFiles(t, root, map[string]string{"bin/bash": string(bash), "bin/sh": string(bash), "lib/libc.so.6": "not the host's"})
	importImage(t, foreign, root, "ENV LD_LIBRARY_PATH=/lib", "VOLUME /data", "VOLUME /tmp", "USER 4242", `ENTRYPOINT ["/absent"]`)
	box := newWithImages(t, Config{Limits: Limits{Disk: mebibyte}}, Dirs{Cache: cache})
	inCache(t, inImage{box, tinyImage}, "one", true, "echo >tiny")
	inCache(t, box, "one", true, "echo >host")

	session := openCache(t, inImage{box, foreign}, "one", false)
	assert.Equal(t, "*\n", succeed(t, session, "cd $XDG_CACHE_HOME; echo *"))
	assert.Contains(t, fail(t, session, session.View().Self+" "+superviseInJail+" bash"), "only the sandbox may start")
	exit, _ := run(t, session, Command{Script: "for i in {1..300}; do : >/data/$i; done"})
	assert.Equal(t, "disk limit of 1.0 MiB", exit.Exceeded, "an image's volume counts")

	assert.Len(t, ListCaches(cache), 1)
	require.NoError(t, RemoveCache(cache, CacheID("one")))
	assert.Empty(t, ListCaches(cache))
}

func postgresServesInAContainer(t *testing.T) {
	const image = "localhost/test/postgres:1"
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	require.NotEmpty(t, found, "`make test` installs Postgres")
	bin := filepath.Dir(found[0])
	installation := filepath.Dir(bin)
	root := rootOf(t, "bash", "sh", bin+"/postgres", bin+"/initdb", bin+"/pg_ctl", bin+"/psql",
		installation+"/lib/plpgsql.so", installation+"/lib/dict_snowball.so", "/usr/share/postgresql/"+filepath.Base(installation))
	importImage(t, image, root, "ENV PATH=/usr/bin:"+bin)
	session := open(t, inImage{newWithImages(t, Config{}, Dirs{}), image}, newWorkspace(t))

	startReady(t, session, `{ initdb --no-sync --no-locale /tmp/db && pg_ctl -D /tmp/db -o '-k /tmp' start; } &>log && echo ready || echo "$(<log)"`)
	succeed(t, session, `psql -h localhost postgres -c 'create table t as select 42'`)
	assert.Equal(t, "42\n", succeed(t, session, `psql -h localhost postgres -Atc 'table t'`))
}

func TestAnImageIsRefusedByDefault(t *testing.T) {
	box, err := New(t.Context(), Config{}, Dirs{Cache: t.TempDir()})
	require.NoError(t, err)
	_, err = inImage{box, tinyImage}.Open(t.Context(), newWorkspace(t))
	assert.ErrorIs(t, err, ErrImageRefused)
}

// A script stands in for Docker's client, so this shows what Docker is told, not what it does.
func TestDockerIsToldToHoldTheLimits(t *testing.T) {
	folder := t.TempDir()
	writeFiles(t, folder, map[string]string{"docker": `#!/bin/sh
		case $1 in
		info) echo '{"MemoryLimit": true, "PidsLimit": true, "SecurityOptions": ["name=seccomp,profile=builtin"]}' ;;
		image) echo '[{"Id": "sha256:c0ffee", "Architecture": "` + runtime.GOARCH + `"}]' ;;
		run) printf '%s\n' "$@" >&2; exit 125 ;;
		esac`})
	config := Config{Limits: Limits{Memory: 256 * mebibyte, Processes: 50}, Images: Images{Engine: filepath.Join(folder, "docker")}}
	box, err := newContainers(t.Context(), config, Dirs{Cache: t.TempDir()})
	require.NoError(t, err)
	_, err = inImage{box, "golang"}.Open(t.Context(), newWorkspace(t))
	for _, want := range []string{"--network=none", "--memory\n402653184", "--pids-limit\n306", "volume-opt=type=overlay", "\nc0ffee\n"} {
		require.ErrorContains(t, err, want)
	}
	assert.Equal(t, os.Geteuid() == 0, slices.Contains(strings.Fields(err.Error()), "seccomp=unconfined"))
}
