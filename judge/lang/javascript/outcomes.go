package javascript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// record is a line of the reporter's results. A test follows its subtests.
type record struct {
	Name    string
	Nesting int
	// File and Line are the place of the declaring call, in the code that ran.
	File  string
	Line  int
	Group bool
	// Whole is true when the record is about a file, whose Stderr it then has.
	Whole          bool
	Stderr         string
	Status         lang.Status
	Message, Stack string
	// Cause is node's kind of failure.
	Cause string

	children []*record
}

func outcomes(run *lang.Run) ([]lang.Outcome, error) {
	var found []lang.Outcome
	// waiting holds, by nesting, the records whose parent is still to come.
	var waiting [lang.MaxNesting + 1][]*record
	err := lang.ReadRecords(run, func(r record) error {
		if r.Nesting < 0 || r.Nesting >= lang.MaxNesting {
			return lang.ErrTooDeep
		}
		r.children = waiting[r.Nesting+1]
		clear(waiting[r.Nesting+1:])
		switch {
		case r.Nesting > 0:
			waiting[r.Nesting] = append(waiting[r.Nesting], &r)
		case !r.Whole:
			found = append(found, convert(run, &r, nil).Outcomes()...)
		case r.Status == lang.Failed:
			found = append(found, broken(run, &r))
		}
		return nil
	})
	return slices.DeleteFunc(found, func(outcome lang.Outcome) bool { return outcome.File == "" }), err
}

func broken(run *lang.Run, r *record) lang.Outcome {
	outcome := lang.Outcome{File: sourceOf(run, r.File), Status: lang.Broken}
	outcome.Problem.Message = cmp.Or(r.Stderr, r.Message)
	if errs := uncaught(strings.Split(r.Stderr, "\n"), run.Files); len(errs) > 0 {
		outcome.Problem = errs[len(errs)-1]
	}
	return outcome
}

func convert(run *lang.Run, r *record, parent *lang.Result) *lang.Result {
	result := &lang.Result{Name: r.Name, File: run.Files.File(r.File), Group: r.Group, Status: r.Status, Problem: problemOf(run.Files, r.Message, r.Stack)}
	var enclosing *lang.Test
	if parent != nil {
		enclosing = parent.Test
		// The parent knows why, as when its hook threw.
		if r.Cause == "cancelledByParent" && parent.Problem.File != "" {
			result.Problem = parent.Problem
		}
	}
	own := declaration(run, r, result.File, enclosing)
	if result.Test = cmp.Or(own, enclosing); result.Test != nil {
		result.File = result.Test.File
	}
	for _, child := range r.children {
		result.Children = append(result.Children, convert(run, child, result))
	}
	if r.Group && r.Status == lang.Skipped && len(r.children) == 0 && own != nil {
		result.Status, result.Children = lang.Passed, lang.SkippedBelow(own, run.Tests(own.File), result.Problem)
	}
	return result
}

// problemOf places a message at the innermost frame in the commit.
func problemOf(files *lang.Locator, message, stack string) lang.Diagnostic {
	for line := range strings.SplitSeq(stack, "\n") {
		if match := stackFrame().FindStringSubmatch(line); match != nil {
			if problem := files.At(match[1], match[2], message); problem.File != "" {
				return problem
			}
		}
	}
	return lang.Diagnostic{Message: message}
}

// declaration goes by line where the file ran as it is written, and else by a
// name that only one declaration has.
func declaration(run *lang.Run, r *record, file string, enclosing *lang.Test) *lang.Test {
	sources := []string{file}
	if file == "" {
		sources = sourcesOf(run, r.File)
	} else {
		for _, name := range []string{r.Name, ""} {
			tests := run.Named(file, name)
			if i, found := slices.BinarySearchFunc(tests, r.Line, func(test *lang.Test, line int) int { return test.Line - line }); found {
				// A transpiler may have put every call on one line.
				for _, test := range tests[i:] {
					if test.Line == r.Line && test.Parent == enclosing {
						return test
					}
				}
				if name != "" || r.Line > 1 {
					return tests[i]
				}
			}
		}
	}
	for _, name := range []string{r.Name, ""} {
		var fitting []*lang.Test
		for _, source := range sources {
			for _, test := range run.Named(source, name) {
				if test.Parent == enclosing && test.Group == r.Group && (name != "" || file == "") {
					fitting = append(fitting, test)
				}
			}
		}
		if len(fitting) == 1 {
			return fitting[0]
		}
		if len(fitting) > 1 {
			break
		}
	}
	return nil
}

// sourceOf gives the file of the commit that ran, as it is or compiled, or "".
func sourceOf(run *lang.Run, ran string) string {
	file := run.Files.File(ran)
	if file == "" {
		if sources := sourcesOf(run, ran); len(sources) == 1 {
			return sources[0]
		}
	}
	return file
}

// sourcesOf lists the files that an uncommitted file of the checkout may be
// compiled from: those of its stem whose folders end most like its own.
func sourcesOf(run *lang.Run, compiled string) []string {
	compiled = run.Files.Relative(compiled)
	if compiled == "" || lang.Foreign(compiled) {
		return nil
	}
	var best []string
	most := 0
	for _, extension := range extensions {
		for _, file := range run.Files.Named(stem(compiled) + extension) {
			shared := 0
			for a, b := path.Dir(file), path.Dir(compiled); a != "." && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
				shared++
			}
			if shared > most {
				best, most = nil, shared
			}
			if shared == most {
				best = append(best, file)
			}
		}
	}
	return best
}
