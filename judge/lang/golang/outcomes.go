package golang

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

func outcomes(run *lang.Run) ([]lang.Outcome, error) {
	goFiles := map[string][]string{}
	for _, file := range run.Source.Paths() {
		if path.Ext(file) == ".go" {
			goFiles[path.Dir(file)] = append(goFiles[path.Dir(file)], file)
		}
	}
	var found []lang.Outcome
	var tests []testRecord
	err := lang.ReadRecords(run, func(r record) error {
		if r.Test != nil {
			tests = append(tests, *r.Test)
		}
		if r.Package == nil {
			return nil
		}
		if r.Package.Cached {
			return fmt.Errorf("the tests in %q were answered from Go's cache", r.Package.Folder)
		}
		files := goFiles[r.Package.Folder]
		if files == nil && (r.Package.Folder != "" || len(tests) > 0) {
			tests = nil
			return nil
		}
		outcomes, err := newReport(run, r.Package, files).outcomes(tests)
		found, tests = append(found, outcomes...), nil
		return err
	})
	return found, err
}

// report joins one package's records to its declarations.
type report struct {
	*packageRecord
	run *lang.Run
	// declared holds the declarations by their parent and run-time name.
	declared map[slot][]*lang.Test
	// methods holds the tests of suites by name.
	methods map[string][]*lang.Test
	lines   map[string][]string
}

type slot struct {
	parent *lang.Test
	name   string
}

func newReport(run *lang.Run, pkg *packageRecord, files []string) *report {
	r := &report{packageRecord: pkg, run: run, declared: map[slot][]*lang.Test{}, methods: map[string][]*lang.Test{}, lines: map[string][]string{}}
	for _, file := range files {
		if !isTestFile(file) {
			continue
		}
		for _, test := range run.Tests(file) {
			switch {
			case test.Group:
			case test.Parent != nil && test.Parent.Group:
				r.methods[test.Name] = append(r.methods[test.Name], test)
			default:
				key := slot{test.Parent, runtimeName(test.Name)}
				r.declared[key] = append(r.declared[key], test)
			}
		}
	}
	return r
}

func (r *report) outcomes(tests []testRecord) ([]lang.Outcome, error) {
	type node struct {
		result *lang.Result
		depth  int
	}
	var roots []*lang.Result
	nodes := map[string]node{}
	for _, test := range tests {
		// A name may hold slashes of its own, so the parent is the longest test that ran.
		var parent node
		name := test.Name
		for end := len(name); parent.result == nil && end > 0; {
			end = max(0, strings.LastIndexByte(test.Name[:end], '/'))
			if parent = nodes[test.Name[:end]]; parent.result != nil {
				name = test.Name[end+1:]
			}
		}
		if parent.depth >= lang.MaxNesting {
			return nil, lang.ErrTooDeep
		}
		result := &lang.Result{Name: name, Status: test.Status}
		if parent.result == nil {
			result.Test = r.only(r.declared[slot{nil, name}])
			roots = append(roots, result)
		} else {
			result.Test = r.subtest(parent.result.Test, name)
			parent.result.Children = append(parent.result.Children, result)
		}
		if result.Test != nil {
			result.File = result.Test.File
		}
		result.Problem = r.problem(test)
		if test.Name != "" {
			nodes[test.Name] = node{result, parent.depth + 1}
		}
	}
	var found []lang.Outcome
	explained := false
	for _, root := range roots {
		for _, outcome := range root.Outcomes() {
			explained = explained || outcome.Status == lang.Failed
			if outcome.File != "" && outcome.Status != "" {
				found = append(found, outcome)
			}
		}
	}
	if r.Failed && !explained {
		found = append(found, lang.Outcome{File: r.Folder, Status: lang.Broken, Problem: r.breakage()})
	}
	return found, nil
}

// only picks among namesakes the first one that was built.
func (r *report) only(tests []*lang.Test) *lang.Test {
	for _, test := range tests {
		if len(tests) == 1 || slices.Contains(r.Built, test.File) {
			return test
		}
	}
	return nil
}

// repeated is the number that go adds to a subtest whose name is taken.
var repeated = lazy.Regexp(`^(.*)#(\d\d+)$`)

// subtest finds a subtest's own declaration, and else gives the enclosing one.
func (r *report) subtest(parent *lang.Test, name string) *lang.Test {
	if parent == nil {
		return nil
	}
	if tests := r.declared[slot{parent, name}]; tests != nil {
		return tests[0]
	}
	if match := repeated().FindStringSubmatch(name); match != nil {
		if tests := r.declared[slot{parent, match[1]}]; tests != nil {
			number, _ := strconv.Atoi(match[2])
			return tests[number%len(tests)]
		}
	}
	methods := r.methods[name]
	own := slices.DeleteFunc(slices.Clone(methods), func(method *lang.Test) bool {
		return !slices.Contains(parent.Suites, method.Parent.Name)
	})
	if method := r.only(own); method != nil {
		return method
	}
	// The suite may embed the method's type, or come from a constructor.
	if len(methods) == 1 && len(parent.Suites) > 0 {
		return methods[0]
	}
	return parent
}

// runtimeName rewrites a subtest's name as package testing does.
func runtimeName(name string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte('_')
		case !strconv.IsPrint(r):
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
