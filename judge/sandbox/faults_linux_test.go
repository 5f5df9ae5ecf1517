package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every program here is bounded, and ends by itself if its limit fails.
func TestARunawayEndsItsOwnRunAndNoOther(t *testing.T) {
	box := newIsolated(t, Config{Limits: Limits{Memory: 128 * mebibyte, Processes: 50, Disk: 16 * mebibyte, Output: mebibyte}}, Dirs{})
	const memory, disk = "memory limit of 128 MiB", "disk limit of 16 MiB"
	neighbour := newWorkspace(t)
	honest, ended := open(t, box, neighbour), make(chan string, 1)
	go func() {
		var output strings.Builder
		exit, err := honest.Run(t.Context(), Command{Output: &output, Script: `set -e
			until [ -e stop ]; do head -c 100K /dev/zero | cat >/tmp/work; sleep 0.1; done; echo passed`})
		assert.NoError(t, err)
		assert.Equal(t, Exit{}, exit)
		ended <- output.String()
	}()

	for name, c := range map[string]struct{ script, want string }{
		"a fork bomb of 255":    {`f() { if (($1)); then f $(($1 - 1)) & f $(($1 - 1)) & wait; else exec sleep 20; fi; }; f 7`, "process limit of 50"},
		"private memory":        {play("private"), memory},
		"shared memory":         {play("shared"), memory},
		"memory in semaphores":  {play("semaphores"), memory},
		"files in /dev/shm":     {"for i in {1..40}; do head -c 5M /dev/zero >/dev/shm/$i; done; sleep 20", disk},
		"bytes":                 {"head -c 200M /dev/zero >a", disk},
		"inodes":                {"for i in {1..8000}; do : >$i; done; sleep 20", disk},
		"a log that has no end": {"yes | head -c 200M; sleep 20", "output limit of 1.0 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			exit, _ := run(t, open(t, box, newWorkspace(t)), Command{Script: c.script})
			assert.Equal(t, Exit{Code: killed, Exceeded: c.want}, exit)
		})
	}
	assert.Empty(t, ended, "the honest run was there throughout")
	writeFiles(t, neighbour.Checkout, map[string]string{"stop": ""})
	assert.Equal(t, "passed\n", <-ended)
}

func TestTheKernelHoldsLimitsAboveTheWatchdogs(t *testing.T) {
	session := isolated(t, Config{Limits: Limits{Processes: 50, Disk: 16 * mebibyte}})
	assert.Equal(t, "306 17408 0 0\n", succeed(t, session, `echo $(ulimit -Hu) $(ulimit -Hf) $(ulimit -He) $(ulimit -Hr)`))
}

// An ordinary folder stands in for the cgroup, so this shows what is written and read, not what the kernel does.
func TestADelegatedCgroupIsSetAndRead(t *testing.T) {
	_, err := NewBubblewrap(t.Context(), Config{Cgroup: t.TempDir()}, Dirs{Cache: t.TempDir()})
	require.ErrorContains(t, err, "is not a cgroup v2 folder")

	limits := Limits{Memory: 256 * mebibyte, Processes: 50}
	group, err := newCgroup(t.TempDir(), limits)
	require.NoError(t, err)
	defer group.remove()
	for file, want := range map[string]int{"memory.max": 384 * mebibyte, "memory.swap.max": 0, "memory.oom.group": 1, "pids.max": 306} {
		value, err := os.ReadFile(filepath.Join(group.folder.Name(), file))
		require.NoError(t, err)
		assert.Equal(t, strconv.Itoa(want), string(value), file)
	}
	writeFiles(t, group.folder.Name(), map[string]string{"memory.events": "max 9\noom 0\noom_kill 0\n", "pids.events": "max 0\n"})
	assert.Empty(t, group.check(limits), "a full page cache is no fault")
	writeFiles(t, group.folder.Name(), map[string]string{"pids.events": "max 3\n"})
	assert.EqualValues(t, "process limit of 50", group.check(limits))
	writeFiles(t, group.folder.Name(), map[string]string{"memory.events": "max 9\noom 1\noom_kill 2\n"})
	assert.EqualValues(t, "memory limit of 256 MiB", group.check(limits))
}
