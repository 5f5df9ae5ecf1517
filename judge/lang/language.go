package lang

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"lattice/judge/memo"
)

// Language is everything that the judge knows about one language.
type Language struct {
	// Names are the values of a manifest's project.language that mean it.
	Names      []string
	Extensions []string
	// MarksProject reports whether a file shows that there is code to build.
	MarksProject func(path string) bool
	// DeclaresTests reports, by path alone, whether a runner may find tests in a file.
	DeclaresTests func(path string) bool
	// IsTestCode reports whether a file's name makes it a test or a test's helper.
	IsTestCode func(path string) bool
	// Parse gives what can still be made out of a file with syntax errors. A slow parser keeps its work in the store.
	Parse func(path string, content []byte, store memo.Store) (Syntax, error)
	// Tests lists a file's declarations, parents first.
	Tests  func(file *File) ([]*Test, error)
	Setups func(src Source) []Setup
	// Diagnostics finds the messages that the language's tools print in forms
	// of their own, with paths as printed.
	Diagnostics func(lines []string, files *Locator) []Diagnostic
	Runners     []Runner
	// Placer, when set, knows how reports name the language's tests. What it
	// returns gives an Outcome with no File for a test that is not the language's.
	Placer func(run *Run) func(Reported) Outcome
	// Proof, Suite and Code are all set or all nil. Without them, Units is set.
	Proof *Proof
	Suite *Suite
	Code  *Code
	Units func(file *File) []Unit
	// Facts may be nil.
	Facts Extractor
}

// File is a parsed source file. All gates share it, and none may change it.
type File struct {
	Path string
	// Content has no byte order mark, and its lines end in a line feed alone.
	Content []byte
	Syntax  Syntax
}

// Syntax is a syntax tree, of a type that its language knows.
type Syntax interface {
	HasErrors() bool
}

// Files is a commit whose source files are parsed on demand, each once.
type Files interface {
	Source
	// Parse returns nil for a file in no known language.
	Parse(path string) (*File, error)
	Tests(path string) ([]*Test, error)
}

// ParseAll parses on every processor the files that are about to be asked for, which is when any error is told.
func ParseAll(files Files, paths []string) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range paths {
		group.Go(func() error {
			// A parser's panic is repeated for that caller too, in a goroutine that can report it.
			defer func() { _ = recover() }()
			_, err := files.Parse(path)
			return err
		})
	}
	_ = group.Wait()
}

// Runner gets the outcomes of one test runner from an unchanged command.
type Runner struct {
	// Name is the runner's folder in a Run.
	Name string
	// Prepare installs the runner's hooks before the command starts.
	Prepare func(run *Run) error
	// Outcomes reads what the hooks left behind.
	Outcomes func(run *Run) ([]Outcome, error)
	// Shim, when set, is the part of the hooks that runs in the judge's own
	// executable. It returns the exit code.
	Shim func(args []string) int
}

// MaxNesting is how deep tests may be declared inside one another.
const MaxNesting = 64

// ErrTooDeep refuses a file or a report that nests tests past MaxNesting.
var ErrTooDeep = fmt.Errorf("tests are nested more than %d deep", MaxNesting)

// Depth counts a test and those that enclose it. It is 0 for nil.
func (t *Test) Depth() int {
	depth := 0
	for ; t != nil; t = t.Parent {
		depth++
	}
	return depth
}

// Fingerprint sums tokens, or other fingerprints.
func Fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
