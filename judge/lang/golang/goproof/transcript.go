package goproof

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"lattice/judge/lang"
)

// frame starts each line that package testing itself writes under -test.v=test2json.
const frame = "\x16"

// troubles are printed when a failure is a crash that something recovered from:
// a suite, an HTTP server, the test itself or the race detector.
var troubles = []string{
	"runtime error: ", "interface conversion: ", "assignment to entry in nil map", " [running]:", "test panicked", "Test Panicked",
	"panic serving", "panic recovered", "race detected during execution",
}

// transcript is what matters in the output of one run.
type transcript struct {
	name string
	// results are the test's own, and verdicts the executable's: PASS, FAIL or SKIP.
	results, verdicts []string
	started           bool
	troubles          map[string]bool
	// opening is the start of all else that was printed.
	opening strings.Builder
}

func newTranscript(name string) *transcript {
	return &transcript{name: name, troubles: map[string]bool{}}
}

// read keeps a bounded amount, however much is printed.
func (t *transcript) read(output io.Reader) {
	const mostKept = 2 << 10
	lines := bufio.NewReaderSize(output, 16<<10)
	for {
		line, err := lines.ReadSlice('\n')
		printed, framed, isFramed := bytes.Cut(line, []byte(frame))
		if isFramed {
			t.note(strings.TrimSpace(string(framed)))
		}
		for _, sign := range troubles {
			if bytes.Contains(printed, []byte(sign)) {
				t.troubles[sign] = true
			}
		}
		t.opening.Write(printed[:min(len(printed), mostKept-t.opening.Len())])
		if err != nil && len(line) < lines.Size() {
			return
		}
	}
}

func (t *transcript) note(line string) {
	const enough = 2
	if (line == "PASS" || line == "FAIL") && len(t.verdicts) < enough {
		t.verdicts = append(t.verdicts, line)
	}
	t.started = t.started || line == "=== RUN   "+t.name
	if rest, isResult := strings.CutPrefix(line, "--- "); isResult && len(t.results) < enough {
		if result, test, _ := strings.Cut(rest, ": "); strings.HasPrefix(test, t.name+" (") {
			t.results = append(t.results, result)
		}
	}
}

// trial believes only a run that reports the test once and comes to its own
// end. A test that prints such lines itself doubles them whenever it passes.
func (t *transcript) trial(ended exit, usual map[string]bool) lang.Trial {
	end := func(ending lang.Ending, detail string) lang.Trial {
		return lang.Trial{Ending: ending, Detail: lang.Concise(detail)}
	}
	switch printed := t.opening.String(); {
	case ended.timedOut:
		return end(lang.TimedOut, "")
	case len(t.results) > 1 || len(t.verdicts) > 1:
		return end(lang.Crashed, "It prints results of its own.")
	case len(t.results) == 0 && !t.started, len(t.results) == 1 && t.results[0] == "SKIP":
		return end(lang.Absent, printed)
	case len(t.results) == 0 || len(t.verdicts) == 0 || ended.code < 0:
		return end(lang.Crashed, printed)
	case t.results[0] == "PASS" && t.verdicts[0] == "PASS" && ended.code == 0:
		return lang.Trial{Ending: lang.Survived}
	case t.results[0] == "PASS" || t.verdicts[0] == "PASS" || t.troubled(usual):
		return end(lang.Crashed, printed)
	default:
		return end(lang.Asserted, printed)
	}
}

func (t *transcript) troubled(usual map[string]bool) bool {
	for sign := range t.troubles {
		if !usual[sign] {
			return true
		}
	}
	return false
}
