package lang

import (
	"math/rand/v2"
	"time"
)

// Proof is what a language gives the proof gate.
type Proof struct {
	// Mutate rewrites a production file so that it holds all its mutants, each
	// chosen at run time by the id that register gave it, and behaves as before
	// when none is. An id of 0 means that the mutant is not wanted.
	Mutate func(file *File, register func(Mutant) (id int)) ([]byte, error)
	// Reachable narrows production files to those that the tests could run. It
	// may be nil.
	Reachable func(files Files, testFiles, production []string) []string
	// Fixtures lists what a production file declares and no mutant can change,
	// such as constants and types.
	Fixtures func(file *File) []Declaration
	// Uses lists the identifiers in a test.
	Uses func(file *File, test *Test) []string
}

// Declaration is a name, and the lines that define it.
type Declaration struct {
	Name          string
	Line, EndLine int
}

// Mutation is a way to break code. Its text completes "fails when file:line ...".
type Mutation string

// The mutations.
const (
	OtherValue    Mutation = "returns another value"
	Negate        Mutation = "is negated"
	SkipThrow     Mutation = "does not throw"
	DropStatement Mutation = "is dropped"
	MoveBoundary  Mutation = "has its boundary moved"
	EmptyBody     Mutation = "has its body emptied"
	// OtherConstant changes a value that is set outside any function.
	OtherConstant Mutation = "has another value"
)

// Mutant is one break in one place.
type Mutant struct {
	// ID is random and positive, so that a test learns nothing from it.
	ID   int
	File string
	// Line and EndLine span what is broken: the condition, the statement, or
	// the signature of an emptied function.
	Line, EndLine int
	Mutation      Mutation
	// Incidental marks logging, metrics and the like, which no test need notice.
	Incidental bool
}

// RandomMutantID returns a number of nine digits, which every language holds exactly.
func RandomMutantID() int { return 100_000_000 + rand.IntN(900_000_000) }

// While there is an Experiment, a runner's folder holds it and its results.
const (
	ExperimentFile     = "experiment.json"
	ObservationsFolder = "observations"
)

// Experiment asks runners to try tests against mutants, instead of running the
// tests that their command names.
type Experiment struct {
	Targets []Target
	Mutants []Mutant
	// Sources are the rewritten files, by path.
	Sources  map[string][]byte `json:"-"`
	Deadline time.Time
	// Survey also looks for the mutants that no target notices.
	Survey bool
}

// Target is one test that passed, as a runner reported it.
type Target struct {
	// ID is its place among all the targets of the run.
	ID    int
	File  string
	Names []string
	// Line is that of its innermost declaration, or 0.
	Line int
	// Goals are the criteria that it could prove. One target is enough for each.
	Goals []string
}

// Ending is how one run of one test ended.
type Ending string

// The endings of a trial.
const (
	// Survived means that the test ran and passed.
	Survived Ending = "passed"
	// Asserted means that one of the test's assertions failed.
	Asserted Ending = "failed an assertion"
	// Crashed is any other failure: a panic, an unexpected exception, an early exit.
	Crashed  Ending = "crashed"
	TimedOut Ending = "timed out"
	// Absent means that the test could not be built or loaded, or was skipped.
	Absent Ending = "did not run"
)

// Trial is one run of one test.
type Trial struct {
	Ending Ending
	// Detail is a short reason for an ending other than Survived.
	Detail string
	// Reached and Spawned are set only by a run that observes. They give the
	// mutants whose places ran, and whether the test may have started a process.
	Reached []int
	Spawned bool
}

// Conclusion is what an experiment showed of one target.
type Conclusion string

// The conclusions. A target that was not needed, or whose first run failed, has none.
const (
	// Caught means that an assertion fails with a mutant, and only with it.
	Caught Conclusion = "caught"
	// Missed means that every mutant which it reaches was tried in vain.
	Missed    Conclusion = "missed"
	OutOfTime Conclusion = "out of time"
	// Unsteady means that the same run both passed and failed.
	Unsteady Conclusion = "unsteady"
	// ControlFailed means that it fails with a mutant that changes nothing.
	ControlFailed Conclusion = "control failed"
)

// Observation is one record of an experiment's results.
type Observation struct {
	// Target is the target's id. It is negative in the record of a survey.
	Target int
	// First is the run without a mutant.
	First      Trial
	Conclusion Conclusion
	// Mutant is the one that was caught.
	Mutant int
	// Survivors counts the mutants with which the test passed.
	Survivors int
	// Trials counts the runs with a mutant or a control, which took Spent.
	Trials int
	Spent  time.Duration
	// Unnoticed are the mutants that some target reaches, and all pass with.
	Unnoticed []int
}
