package golang

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// How much text a record keeps.
const (
	maxOutput = 16 << 10
	maxCrash  = 64 << 10
)

// record is a line of the shim's results: a package's tests, then the package.
type record struct {
	Test    *testRecord    `json:",omitempty"`
	Package *packageRecord `json:",omitempty"`
}

type testRecord struct {
	// Name is go's full name, with slashes.
	Name string
	// Status is empty for a test that another one's crash cut short.
	Status lang.Status
	Output string `json:",omitempty"`
}

type packageRecord struct {
	Folder         string
	Failed, Cached bool
	// Built lists the test files that build constraints let in.
	Built []string
	// BuildOutput has paths that start at the folder Here.
	BuildOutput, Here string
	// Output is what was printed outside any test.
	Output string
	// Crash is the panic or fatal error that ended the process.
	Crash string
}

// packageRun is one package's events, decoded.
type packageRun struct {
	tests          []*testRun
	byName         map[string]*testRun
	outside, crash strings.Builder
	// summary is the last line, where go says ok or FAIL.
	summary string
}

type testRun struct {
	name, heading   string
	status          lang.Status
	running, paused bool
	output          strings.Builder
}

func readPackage(lines [][]byte) *packageRun {
	run := &packageRun{byName: map[string]*testRun{}}
	for _, line := range lines {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if e.Action == "run" && run.byName[e.Test] == nil {
			run.byName[e.Test] = &testRun{name: e.Test}
			run.tests = append(run.tests, run.byName[e.Test])
		}
		if test := run.byName[e.Test]; e.Action == "output" {
			run.print(e, test)
		} else if test != nil {
			test.advance(e.Action)
		}
	}
	return run
}

func (p *packageRun) print(e event, test *testRun) {
	switch {
	case strings.HasPrefix(e.Output, "=== RUN "):
		// The process went on, so an earlier "panic:" was only printed.
		p.crash.Reset()
	case p.crash.Len() > 0 || strings.HasPrefix(e.Output, "panic: ") || strings.HasPrefix(e.Output, "fatal error: "):
		p.crash.WriteString(e.Output)
	}
	switch {
	case test == nil:
		p.outside.WriteString(e.Output)
		p.summary = e.Output
	case strings.HasPrefix(e.Output, "--- FAIL: "):
		test.heading = e.Output
	case !isFrame(e.Output):
		test.output.WriteString(e.Output)
	}
}

// advance keeps the worst of a test's endings, of which -count gives several.
func (t *testRun) advance(action string) {
	switch action {
	case "run", "cont":
		t.running, t.paused = true, false
	case "pause":
		t.paused = true
	case "pass", "skip", "fail":
		order := []lang.Status{lang.Passed, lang.Skipped, lang.Failed}
		ending := slices.Index([]string{"pass", "skip", "fail"}, action)
		t.running, t.status = false, order[max(ending, slices.Index(order, t.status))]
	}
}

// isFrame reports whether a line is go's own note of a test's progress.
func isFrame(line string) bool {
	line = strings.TrimLeft(line, " ")
	return slices.ContainsFunc([]string{"=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "--- PASS: ", "--- SKIP: ", "--- FAIL: "},
		func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

// records blames the tests that were running when the process ended, unless
// another test's panic ended it.
func (p *packageRun) records() []testRecord {
	first, _, _ := strings.Cut(p.crash.String(), "\n")
	culpritKnown := strings.Contains(first, "[recovered")
	var records []testRecord
	for _, test := range p.tests {
		r := testRecord{Name: test.name, Status: test.status}
		if test.running && !test.paused && !culpritKnown {
			r.Status = lang.Failed
		}
		if r.Status != lang.Passed {
			r.Output = shorten(test.output.String())
		}
		records = append(records, r)
	}
	return records
}

// quietOutput is the package's output as go shows it without -v: each failed
// test's heading and then its messages, and no log of the other tests.
func (p *packageRun) quietOutput() string {
	var out strings.Builder
	for _, test := range p.tests {
		if test.status != lang.Failed && (!test.running || test.paused && test.output.Len() == 0) {
			// go holds back a quiet test's log, which is indented, but not what it prints.
			for line := range strings.Lines(test.output.String()) {
				if !strings.HasPrefix(line, "    ") {
					out.WriteString(line)
				}
			}
			continue
		}
		indent := strings.Repeat("    ", strings.Count(test.name, "/"))
		out.WriteString(indent + cmp.Or(test.heading, "--- FAIL: "+test.name+" (did not finish)\n"))
		for line := range strings.Lines(test.output.String()) {
			if strings.HasPrefix(line, "    ") {
				out.WriteString(indent)
			}
			out.WriteString(line)
		}
	}
	return out.String() + p.outside.String()
}

func clip(text string, size int) string {
	return text[:max(0, min(len(text), size))]
}

// shorten keeps the start and the end of a long output.
func shorten(output string) string {
	if len(output) <= maxOutput {
		return output
	}
	return output[:maxOutput/2] + "\n" + output[len(output)-maxOutput/2:]
}
