package terminal_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/terminal"
	"lattice/judge/terminal/plain"
	"lattice/judge/terminal/reporttest"
)

func show(r evidence.Report, options terminal.Options) string {
	var out strings.Builder
	printer := terminal.New(&out, options)
	for _, step := range r.Steps {
		printer.Started(step.Name)
		printer.Finished(step)
	}
	printer.Report(r)
	return out.String()
}

func TestExamples(t *testing.T) {
	for name, r := range map[string]evidence.Report{
		"green": reporttest.Green(), "red": reporttest.Red(), "approved": reporttest.Approved(), "broken": reporttest.Broken(), "stuck": reporttest.Stuck(),
	} {
		t.Run(name, func(t *testing.T) {
			text, colored := show(r, terminal.Options{}), show(r, terminal.Options{Color: true})
			reporttest.Golden(t, name+".txt", text)
			assert.NotEqual(t, text, colored)
			assert.Equal(t, strings.Fields(text), strings.Fields(ansi.Strip(colored)))
		})
	}
}

func TestHostileTextCannotDriveTheTerminal(t *testing.T) {
	liveLine := regexp.MustCompile("\r\x1b\\[K|\x1b\\[\\?7[lh]")
	hostile := reporttest.NewHostile(7)
	for range 300 {
		r := hostile.Report()
		text := show(r, terminal.Options{})
		for _, out := range []string{text, liveLine.ReplaceAllString(show(r, terminal.Options{Live: true}), "")} {
			require.True(t, utf8.ValidString(out))
			require.False(t, strings.ContainsFunc(out, func(r rune) bool {
				return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
			}), "%q", out)
		}
		require.True(t, strings.HasSuffix(text, " "+plain.Verdict(&r).Word+"\n"), text)
	}
}

func TestTheLiveLineNamesWhatIsRunningAndGoesAway(t *testing.T) {
	var out strings.Builder
	onScreen := func() string { return ansi.Strip(out.String()[strings.LastIndex(out.String(), "\r")+1:]) }
	printer := terminal.New(&out, terminal.Options{Live: true})
	printer.Started("build")
	printer.Started("spec-lint")
	assert.Equal(t, "… running build, spec-lint", onScreen())
	printer.Finished(evidence.Result{Name: "spec-lint", Status: evidence.StatusPass})
	assert.Equal(t, "✓ spec-lint        passed\n… running build", onScreen())
	printer.Report(reporttest.Broken())
	assert.NotContains(t, onScreen(), "running")
}

func TestConcurrentStepsGetWholeLines(t *testing.T) {
	var out strings.Builder
	printer := terminal.New(&out, terminal.Options{})
	var steps sync.WaitGroup
	for i := range 50 {
		steps.Go(func() {
			printer.Started(fmt.Sprint("step-", i))
			printer.Finished(evidence.Result{Name: fmt.Sprint("step-", i), Status: evidence.StatusPass})
		})
	}
	steps.Wait()
	assert.Regexp(t, `^(✓ step-\d+ +passed\n){50}$`, out.String())
}

func TestAHugeReportIsCutAndCounted(t *testing.T) {
	text := show(reporttest.Huge("word"), terminal.Options{})
	assert.Less(t, len(text), 50_000)
	for _, want := range []string{"900 more criteria left out.", "9,950 more findings left out.", "│ the last line\n  104,857,"} {
		assert.Contains(t, text, want)
	}
}

func TestDetect(t *testing.T) {
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	defer tty.Close()
	file, err := os.Create(t.TempDir() + "/out")
	require.NoError(t, err)
	defer file.Close()
	detect := func(f *os.File, env map[string]string) terminal.Options {
		return terminal.Detect(f, func(name string) string { return env[name] })
	}
	assert.Equal(t, terminal.Options{Color: true, Live: true}, detect(tty, nil))
	assert.Equal(t, terminal.Options{Live: true}, detect(tty, map[string]string{"NO_COLOR": "1"}))
	assert.Equal(t, terminal.Options{}, detect(tty, map[string]string{"TERM": "dumb"}))
	assert.Equal(t, terminal.Options{}, detect(file, nil))
}

func BenchmarkHuge(b *testing.B) {
	r := reporttest.Huge("some ordinary words")
	for b.Loop() {
		terminal.New(io.Discard, terminal.Options{}).Report(r)
	}
}
