package lang

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// RecordingVar holds the recording's folder. Hooks act only while it names
	// theirs, and each removes it for the tests that it runs, so that a runner
	// which a test starts is left alone.
	RecordingVar = "LATTICE_RECORDING"
	// ShimArg is the first argument of the judge's executable when it is
	// started for a Runner's Shim. The runner's name follows.
	ShimArg = "__lattice_shim"
	// PlanFile tells a runner's hooks what to do. It is in the runner's folder.
	PlanFile = "plan.json"
	// ResultsFolder takes one file of JSON lines for each time that a runner
	// is started. It is in the runner's folder.
	ResultsFolder = "results"
	// ShimFolder comes first on PATH. It is beside the runners' folders.
	ShimFolder = "bin"
)

// Run is one runner's view of one recorded command.
type Run struct {
	// Dir is the recording's folder on the host, and InsideDir as commands see it.
	Dir, InsideDir string
	// Runner is the name of the runner, and of its folder below Dir.
	Runner string
	// Checkout and Self are the checkout and the judge's executable as commands see them.
	Checkout, Self string
	// Env is the command's environment, which Prepare may change.
	Env    map[string]string
	Source Source
	Files  *Locator
	// Tests gives a file's declarations, or none when it cannot be parsed.
	Tests func(file string) []*Test
	// Parse gives a file's syntax, or nil when it cannot be parsed.
	Parse func(file string) *File
	// Place finds a reported test in the commit, whatever its language.
	Place func(Reported) Outcome
	// Wanted holds the language's files whose tests must run fresh and be reported.
	Wanted map[string]bool
	// Only, when set, are the only tests of the language that need to run.
	Only []Outcome
	// Experiment, when set, replaces the run of the tests. It is also in the
	// runner's ExperimentFile, and holds only this language's targets and mutants.
	Experiment *Experiment

	named map[string]map[string][]*Test
}

// Named lists a file's declarations that have a name, in their order.
func (r *Run) Named(file, name string) []*Test {
	if r.named == nil {
		r.named = map[string]map[string][]*Test{}
	}
	if r.named[file] == nil {
		r.named[file] = map[string][]*Test{}
		for _, test := range r.Tests(file) {
			r.named[file][test.Name] = append(r.named[file][test.Name], test)
		}
	}
	return r.named[file][name]
}

// Inside returns a path in the runner's folder as commands see it.
func (r *Run) Inside(name string) string {
	return path.Join(r.InsideDir, r.Runner, name)
}

// Prepend puts a value at the front of a variable that holds a list.
func (r *Run) Prepend(variable, value, separator string) {
	if rest := r.Env[variable]; rest != "" {
		value += separator + rest
	}
	r.Env[variable] = value
}

// Write puts a file in the runner's folder.
func (r *Run) Write(name, content string) error {
	return write(filepath.Join(r.Dir, r.Runner, name), content)
}

// WritePlan stores the runner's PlanFile and makes its ResultsFolder.
func WritePlan[Plan any](r *Run, plan Plan) error {
	return writeJSON(r, PlanFile, plan, ResultsFolder)
}

// WriteExperiment stores the runner's ExperimentFile and makes its ObservationsFolder.
func (r *Run) WriteExperiment() error {
	return writeJSON(r, ExperimentFile, r.Experiment, ObservationsFolder)
}

func writeJSON[Question any](r *Run, file string, question Question, answers string) error {
	content, err := json.Marshal(question)
	if err != nil {
		return err
	}
	results := filepath.Join(r.Dir, r.Runner, answers)
	if err := os.MkdirAll(results, 0o755); err != nil {
		return err
	}
	// Commands may run as another user.
	if err := os.Chmod(results, 0o777); err != nil {
		return err
	}
	return r.Write(file, string(content))
}

// OnStart has the command's own shell run some code first, in a subshell whose
// errors are ignored. It is for what only the command can see.
func (r *Run) OnStart(code string) error {
	restore := "unset BASH_ENV"
	if own := r.Env["BASH_ENV"]; own != "" {
		restore = "BASH_ENV=" + Quote(own) + "; . " + Quote(bashUnescapes.Replace(own))
	}
	r.Env["BASH_ENV"] = bashEscapes.Replace(r.Inside("start.sh"))
	return r.Write("start.sh", "(\n"+code+"\n) 2>/dev/null\n"+restore+"\n")
}

// bashEscapes protects a value of BASH_ENV, which bash expands.
var (
	bashEscapes   = strings.NewReplacer(`\`, `\\`, `$`, `\$`, "`", "\\`")
	bashUnescapes = strings.NewReplacer(`\\`, `\`, `\$`, `$`, "\\`", "`")
)

// Find returns the first folder on PATH in which the host has a program, or "".
func (r *Run) Find(program string) string {
	for _, folder := range filepath.SplitList(r.Env["PATH"]) {
		if _, err := os.Stat(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			return folder
		}
	}
	return ""
}

// Restore makes a program's shim put a value back at the front of a list that
// the command has replaced. It does nothing for a program that is not
// installed, which a shim would make look so.
func (r *Run) Restore(program, variable, value, separator string) error {
	if r.Find(program) == "" {
		return nil
	}
	return r.Intercept(program, fmt.Sprintf(`[[ $%[1]s == *%[2]s* ]] || export %[1]s=%[2]s"${%[1]s:+%[3]s$%[1]s}"`, variable, Quote(value), separator))
}

// Intercept puts a shim for a program first on PATH. While the recording is
// on, the shim runs the shell code with the real program in $real; unless that
// code replaces the process, the real program follows.
func (r *Run) Intercept(program, code string) error {
	shims := path.Join(r.InsideDir, ShimFolder)
	if _, err := os.Stat(filepath.Join(r.Dir, ShimFolder)); err != nil {
		r.Prepend("PATH", shims, ":")
	}
	return write(filepath.Join(r.Dir, ShimFolder, program), fmt.Sprintf(`#!/bin/bash -p
rest=":$PATH:"
rest=${rest##*:%[1]s:}
rest=${rest#:}
real=$(PATH=${rest%%:}; type -P %[2]s) || { echo "%[2]s: command not found" >&2; exit 127; }
if [ "$%[3]s" = %[4]s ]; then
	%[5]s
fi
exec "$real" "$@"
`, Quote(shims), program, RecordingVar, Quote(r.InsideDir), code))
}

func write(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	// A process forked meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(file, []byte(content), 0o755)
}
