package sandbox

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const mebibyte = 1 << 20

func python(program string) string {
	return "python3 - <<'END'\nimport ctypes, mmap, os, threading, time\nM = 1 << 20\n" + program + "\nEND"
}

// Every program here is bounded, and ends by itself if its limit fails.
func TestEachLimitStopsACommandAndIsNamed(t *testing.T) {
	box := newBubblewrap(t, Config{Limits: Limits{Memory: 64 * mebibyte, Processes: 20, Disk: 8 * mebibyte, Output: 1024}}, Dirs{})
	const memory, processes, disk = "memory limit of 64 MiB", "process limit of 20", "disk limit of 8.0 MiB"
	const fill = "head -c 5M /dev/zero >"
	for name, c := range map[string]struct{ script, want string }{
		"memory":                   {python("x = b'x' * 100 * M; time.sleep(20)"), memory},
		"memory of many":           {python("os.fork(); os.fork(); x = b'x' * 25 * M; time.sleep(20)"), memory},
		"shared memory":            {python("m = mmap.mmap(-1, 100 * M)\nfor i in range(100): m.write(b'x' * M)\ntime.sleep(20)"), memory},
		"memory files":             {python("for i in range(20): os.write(os.memfd_create('m'), b'x' * 5 * M)\ntime.sleep(20)"), memory},
		"detached System V memory": {python("c = ctypes.CDLL(None); c.shmat.restype = ctypes.c_void_p\nfor i in range(20):\n p = ctypes.c_void_p(c.shmat(c.shmget(0, 5 * M, 0o600), None, 0)); ctypes.memset(p, 1, 5 * M); c.shmdt(p)\ntime.sleep(20)"), memory},
		"memory of a later thread": {python("def f(): time.sleep(0.2); x = b'x' * 100 * M; time.sleep(20); os._exit(0)\nthreading.Thread(target=f).start(); ctypes.CDLL(None).pthread_exit(None)"), memory},
		"pages shared by forks":    {python("x = b'x' * 25 * M; os.fork(); os.fork(); time.sleep(0.5)"), ""},

		"processes":      {"for i in {1..30}; do sleep 20 & done; wait", processes},
		"threads":        {python("for i in range(30): threading.Thread(target=time.sleep, args=[20]).start()"), processes},
		"few processes":  {"for i in {1..10}; do sleep 0.2 & done; wait", ""},
		"one after next": {"for i in {1..50}; do (true &); sleep 0.002; done", ""},

		"one file":             {"head -c 20M /dev/zero >a", disk},
		"checkout and scratch": {fill + "a;" + fill + "/lattice/scratch/a", disk},
		"tmp and shm":          {fill + "/tmp/a;" + fill + "/dev/shm/a; sleep 20", disk},
		"home and cache":       {fill + "~/a;" + fill + "$GOCACHE/a", disk},
		"deleted files":        {"exec 3>a 4>b; rm a b;" + fill + "&3;" + fill + "&4; sleep 20", disk},
		"unreadable folder":    {"mkdir -m 300 d; for i in {1..20}; do " + fill + "d/$i; sleep 0.05; done", disk},
		"in a large tree":      {"touch {1..1000}; sleep 0.15; for i in {1..10}; do " + fill + "$i; done; sleep 20", disk},
		"empty files":          {"touch {1..3000}; sleep 20", disk},
		"deep folders":         {"mkdir -p $(printf 'd/%.0s' {1..600})", "folder depth limit of 512"},
		"hard links":           {fill + "a; ln a b; ln a c", ""},

		"output":           {"head -c 1M /dev/zero; sleep 20", "output limit of 1.0 KiB"},
		"one byte too far": {"head -c 1025 /dev/zero", "output limit of 1.0 KiB"},
		"output that fits": {"head -c 1024 /dev/zero", ""},
	} {
		t.Run(name, func(t *testing.T) {
			exit, output := run(t, open(t, box, newWorkspace(t)), Command{Script: c.script})
			assert.Equal(t, c.want, exit.Exceeded, output)
			assert.Equal(t, c.want != "", exit.Code != 0, output)
			assert.LessOrEqual(t, len(output), 1024)
		})
	}
}

func TestFilesLastAfterALimitIsPassed(t *testing.T) {
	session := isolated(t, Config{Limits: Limits{Output: 100}})
	exit, _ := run(t, session, Command{Script: "echo kept | tee a /tmp/a ~/a $GOCACHE/a; head -c 1K /dev/zero; sleep 20"})
	assert.Equal(t, "output limit of 100 B", exit.Exceeded)
	assert.Equal(t, "kept\nkept\nkept\nkept\n", succeed(t, session, "cat a /tmp/a ~/a $GOCACHE/a"))
}

func TestTheOperatorsTimeLimitCapsTheCommands(t *testing.T) {
	box := newBubblewrap(t, Config{}, Dirs{})
	box.limits.Time = 50 * time.Millisecond // Set late, so that the probe has time on a busy machine.
	session := open(t, box, newWorkspace(t))
	for _, timeout := range []time.Duration{0, time.Hour} {
		exit, _ := run(t, session, Command{Script: "sleep 20", Timeout: timeout})
		assert.Equal(t, Exit{Code: 137, Exceeded: "time limit of 50ms"}, exit)
	}
}
