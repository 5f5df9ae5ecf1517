// Package lang is the vocabulary for what the judge knows about a language.
// Each language is a package below it, listed once in package catalog.
package lang

// Source is the files of one commit. Paths use slashes and start at its root.
type Source interface {
	// Paths lists the regular files, sorted.
	Paths() []string
	// ID identifies a file's content. It is empty when there is no such file.
	ID(path string) string
	Read(path string) ([]byte, error)
}

// InOrder returns a source that is quicker at going through some files in about their order.
func InOrder(src Source, paths []string) Source {
	if batched, ok := src.(interface {
		ReadAhead(paths []string) func(string) ([]byte, error)
	}); ok {
		return orderedSource{src, batched.ReadAhead(paths)}
	}
	return src
}

type orderedSource struct {
	Source
	read func(path string) ([]byte, error)
}

func (s orderedSource) Read(path string) ([]byte, error) { return s.read(path) }

// Role is the part that a file plays in a project.
type Role int

// The roles of a file.
const (
	// Other is documentation, data, configuration, and generated or vendored code.
	Other Role = iota
	// Production is hand-written code that is not there for the tests.
	Production
	// TestCode is tests and their helpers.
	TestCode
)

// Test is a test, or a group of tests, as its source declares it.
type Test struct {
	File string
	Line int
	// Name is empty when it is computed at run time.
	Name string
	// Parent is the enclosing test, class or describe block.
	Parent *Test
	// Group is true for a class or describe block, which checks nothing itself.
	Group bool
	// Comment is the prose written on the declaration, without comment marks.
	Comment string
	// Cases are the string literals that may name subtests at run time, such
	// as those in the rows of a table.
	Cases []Case
	// Suites names the groups, declared elsewhere, that the test runs.
	Suites []string
	// Fingerprint changes with the test's code, but not with its name, place,
	// comments or formatting.
	Fingerprint string
}

// Case is a string literal that may name a subtest.
type Case struct {
	Name string
	Line int
}

// Status is what a runner said of a test.
type Status string

// The statuses of a test.
const (
	Passed         Status = "passed"
	Failed         Status = "failed"
	Skipped        Status = "skipped"
	ExpectedToFail Status = "expected to fail"
	// Broken is a package or file whose tests could not be built or loaded, or
	// that failed outside any test.
	Broken Status = "broken"
)

// Outcome is a runner's report on one test. A test with subtests is reported
// through them, and by itself only when it failed and none of them did.
type Outcome struct {
	// File is the file of the commit that holds the test. It may be a folder
	// or empty when Status is Broken.
	File string
	// Names are the run-time names, outermost first.
	Names []string
	// Test is the innermost declaration, or nil when the source hides it.
	Test   *Test
	Status Status
	// Problem says where and why the test failed or was skipped.
	Problem Diagnostic
	// FromReport means that only a report file tells of the test, so that it
	// cannot be run by itself. File is then empty when nothing shows where it is.
	FromReport bool
}

// Reported is a test as the JUnit format names it.
type Reported struct {
	Suite, Class, Name string
	// Display is the name for people, where that differs.
	Display string
	// File is as printed, and mostly empty.
	File string
	// Origin is the report's own path in the checkout, or that of its build file.
	Origin         string
	Status         Status
	Message, Trace string
}

// Diagnostic is a tool's message about a line of the commit.
type Diagnostic struct {
	File    string
	Line    int
	Message string
}

// Setup is a default command that fetches one ecosystem's dependencies.
type Setup struct {
	Script string
	// Installs is the folder of the checkout that the script fills, such as
	// node_modules. It is empty when the script fills only a cache.
	Installs string
	// Bin is a folder of the checkout that later commands need on their PATH.
	Bin string
	// Ambient means that on a user's own machine the script is not needed: the
	// tools fetch on demand, or use an environment outside the repository.
	Ambient bool
}
