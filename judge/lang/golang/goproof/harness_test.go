package goproof

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

func TestEndings(t *testing.T) {
	const run, pass, fail = "\x16=== RUN   T/a\n", "\x16--- PASS: T/a (0.00s)\n", "\x16--- FAIL: T/a (0.00s)\n"
	for name, c := range map[string]struct {
		output string
		ended  exit
		want   lang.Ending
	}{
		"pass":                {run + pass + "\x16PASS\n", exit{}, lang.Survived},
		"assertion":           {run + fail + "\x16FAIL\n", exit{code: 1}, lang.Asserted},
		"after a long line":   {run + strings.Repeat("x", 100_000) + fail + "\x16FAIL\n", exit{code: 1}, lang.Asserted},
		"panic":               {run + fail + "panic: no\n", exit{code: 2}, lang.Crashed},
		"exit":                {run, exit{code: 1}, lang.Crashed},
		"exit with success":   {run, exit{}, lang.Crashed},
		"race":                {run + "race detected during execution of test\n" + fail + "\x16FAIL\n", exit{code: 1}, lang.Crashed},
		"parent fails":        {run + pass + "\x16--- FAIL: T (0.00s)\n\x16FAIL\n", exit{code: 1}, lang.Crashed},
		"leak check fails":    {run + pass + "\x16PASS\n", exit{code: 1}, lang.Crashed},
		"words with no frame": {run + "--- FAIL: T/a (0.00s)\nFAIL\n", exit{code: 1}, lang.Crashed},
		"fails, then hangs":   {run + fail, exit{code: -1, timedOut: true}, lang.TimedOut},
		"skip":                {run + "\x16--- SKIP: T/a (0.00s)\n\x16PASS\n", exit{}, lang.Absent},
		"only a namesake":     {"\x16=== RUN   T/ab\n\x16--- FAIL: T/ab (0.00s)\n\x16FAIL\n", exit{code: 1}, lang.Absent},
	} {
		output := newTranscript("T/a")
		output.read(strings.NewReader(c.output))
		trial := output.trial(c.ended, nil)
		assert.Equal(t, c.want, trial.Ending, name)
		assert.Less(t, len(trial.Detail), 4<<10, name)
	}
}

func runScript(t *testing.T, p process, script string) (exit, string) {
	var printed []byte
	p.args = []string{"bash", "-c", script}
	ended, err := p.run(func(output io.Reader) { printed, _ = io.ReadAll(output) })
	require.NoError(t, err)
	return ended, strings.TrimSpace(string(printed))
}

func TestProcessIsEndedWithAllThatItLeft(t *testing.T) {
	ended, printed := runScript(t, process{timeout: time.Minute}, "sleep 600 & echo $!; exit 3")
	assert.Equal(t, 3, ended.code)
	assert.True(t, ended.spawned)
	pid, err := strconv.Atoi(printed)
	require.NoError(t, err)
	assert.Eventually(t, func() bool {
		command, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
		return len(command) == 0
	}, time.Minute, 10*time.Millisecond)
}

func TestProcessIsSeenToStartAnother(t *testing.T) {
	for script, want := range map[string]bool{"echo": false, "sleep 0; echo": true} {
		ended, _ := runScript(t, process{timeout: time.Minute}, script)
		assert.Equal(t, want, ended.spawned, script)
	}
}

func TestProcessIsBounded(t *testing.T) {
	ended, _ := runScript(t, process{timeout: 50 * time.Millisecond}, "sleep 600")
	assert.True(t, ended.timedOut)

	ended, _ = runScript(t, process{timeout: time.Minute, memory: 20 << 20}, `printf -v text %30000000s; sleep 600; echo`)
	assert.False(t, ended.timedOut)
	assert.Negative(t, ended.code)
}

func TestOnlyTheRefusedSiteIsTakenOut(t *testing.T) {
	rewritten, _ := mutated(t, "package a\nfunc f() {\n\tuse(T{1})\n}")
	whole := rewritten.render("probe", nil)
	line := strings.Split(string(whole.source), "\n")[2]
	refused := whole.blame(3, strings.Index(line, "Parts")+1)
	require.Len(t, refused, 1)
	rest := string(rewritten.render("probe", map[int]bool{refused[0]: true}).source)
	assert.Contains(t, rest, ") { use(T{1}) }")
}
