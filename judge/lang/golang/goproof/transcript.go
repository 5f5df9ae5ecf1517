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
	// results has the test's own: RUN, PASS, FAIL and SKIP. verdicts has the executable's.
	results, verdicts map[string]bool
	troubles          map[string]bool
	// opening is the start of all else that was printed.
	opening strings.Builder
}

func newTranscript(name string) *transcript {
	return &transcript{name: name, results: map[string]bool{}, verdicts: map[string]bool{}, troubles: map[string]bool{}}
}

// read keeps a bounded amount, however much is printed.
func (t *transcript) read(output io.Reader) {
	const mostKept = 2 << 10
	lines := bufio.NewReaderSize(output, 16<<10)
	for {
		line, err := lines.ReadSlice('\n')
		printed := line
		if at := bytes.LastIndex(line, []byte(frame)); at >= 0 {
			printed = line[:at]
			t.note(strings.TrimSpace(string(line[at+len(frame):])))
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
	switch line {
	case "PASS", "FAIL":
		t.verdicts[line] = true
	case "=== RUN   " + t.name:
		t.results["RUN"] = true
	}
	for _, result := range []string{"PASS", "FAIL", "SKIP"} {
		if strings.HasPrefix(line, "--- "+result+": "+t.name+" (") {
			t.results[result] = true
		}
	}
}

// trial needs the executable's verdict too, which a panic or an exit never reaches.
// A test that prints such failures itself cannot pass with a control either.
func (t *transcript) trial(ended exit, usual map[string]bool) lang.Trial {
	ending := lang.Crashed
	switch failed := t.results["FAIL"]; {
	case ended.timedOut:
		ending = lang.TimedOut
	case failed && t.verdicts["FAIL"] && ended.code >= 0 && !t.troubled(usual):
		ending = lang.Asserted
	case failed:
	case t.results["PASS"] && !t.verdicts["FAIL"] && ended.code == 0:
		return lang.Trial{Ending: lang.Survived}
	case t.results["SKIP"] || !t.results["RUN"]:
		ending = lang.Absent
	}
	return lang.Trial{Ending: ending, Detail: lang.Concise(t.opening.String())}
}

func (t *transcript) troubled(usual map[string]bool) bool {
	for sign := range t.troubles {
		if !usual[sign] {
			return true
		}
	}
	return false
}
