package python

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// record is a line of the results of pytest or unittest. Its paths are absolute.
type record struct {
	File string
	// Names are the classes and the function, and Cases the ids below it.
	Names, Cases []string
	// Declared is where the runner found the function, or its first decorator.
	Declared place
	Status   lang.Status
	Message  string
	// Frames has the innermost last.
	Frames []place
}

type place struct {
	File string
	Line int
}

// The statuses of a record that are not outcomes.
const (
	started lang.Status = "started"
	notRun  lang.Status = "not run"
)

func outcomes(run *lang.Run) ([]lang.Outcome, error) {
	var found []lang.Outcome
	unfinished := map[string]record{}
	err := lang.ReadRecords(run, func(r record) error {
		key := strings.Join(slices.Concat([]string{r.File}, r.Names, r.Cases), "\x00")
		if r.Status == started {
			unfinished[key] = r
			return nil
		}
		delete(unfinished, key)
		found = append(found, convert(run, r)...)
		return nil
	})
	for _, r := range unfinished {
		r.Status, r.Message = lang.Failed, "the runner ended while this test was running"
		found = append(found, convert(run, r)...)
	}
	return found, err
}

func convert(run *lang.Run, r record) []lang.Outcome {
	file := run.Files.File(r.File)
	problem := lang.Diagnostic{Message: r.Message}
	for _, frame := range r.Frames {
		if file := run.Files.File(frame.File); file != "" {
			problem.File, problem.Line = file, frame.Line
		}
	}
	if r.Status == lang.Broken {
		if raised := diagnostics(strings.Split(r.Message, "\n"), run.Files); len(raised) > 0 {
			problem = raised[0]
		}
		// pytest blames the folder for a conftest.py that does not load.
		if file = cmp.Or(file, problem.File); file != "" {
			return []lang.Outcome{{File: file, Status: lang.Broken, Problem: problem}}
		}
	}
	switch {
	case file == "" || r.Status == notRun:
		return nil
	case len(r.Names) == 0:
		var skipped []lang.Outcome
		for _, result := range lang.SkippedBelow(nil, run.Tests(file), problem) {
			skipped = append(skipped, result.Outcomes()...)
		}
		return skipped
	}
	return []lang.Outcome{{
		File: file, Names: slices.Concat(r.Names, r.Cases), Test: declaration(run, file, r), Status: r.Status, Problem: problem,
	}}
}

// declaration looks under the test's own names, and then, for a test that is
// inherited or imported, where pytest says that its function is.
func declaration(run *lang.Run, file string, r record) *lang.Test {
	name, home := r.Names[len(r.Names)-1], run.Files.File(r.Declared.File)
	tests := slices.DeleteFunc(slices.Clone(run.Named(file, name)), func(test *lang.Test) bool {
		for _, name := range slices.Backward(r.Names) {
			if test == nil || test.Name != name {
				return true
			}
			test = test.Parent
		}
		return test != nil
	})
	if len(tests) == 0 && home != "" {
		tests = run.Named(home, name)
	}
	for i, test := range tests {
		// Of functions with one name, the last one is the one that stays defined.
		if test.File == home && test.Line >= r.Declared.Line || i == len(tests)-1 {
			return test
		}
	}
	return nil
}
