package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/lang"
	"lattice/judge/lang/junit"
)

// Recording describes one command whose tests are to be recorded.
type Recording struct {
	// Dir is an empty folder on the host, and InsideDir is the same folder as commands see it.
	Dir, InsideDir string
	// Checkout and Self are the checkout and the judge's executable as commands
	// see them. Checkout has no symbolic links in it, as runners print real paths.
	Checkout, Self string
	// Reports is the checkout on the host, where the command may leave JUnit XML. It may be nil.
	Reports *os.Root
	// Env is the environment that the command will have, as KEY=value.
	Env    []string
	Source lang.Source
	Parser *Parser
	// Wanted lists the files whose tests must run fresh and be reported.
	// Elsewhere only failures are sure to be reported.
	Wanted []string
	// Only, when set, narrows the run to these tests where the runner allows.
	Only []lang.Outcome
	// Experiment, when set, turns the runners from recording to conducting it.
	Experiment *lang.Experiment
}

// Recorder gets per-test outcomes from one unchanged command.
type Recorder struct {
	env     []string
	runners []prepared
	// reports is nil when none are looked for.
	reports *junit.Watch
	placer  *placer
	// reported means that a report added to the outcomes.
	reported bool
}

type prepared struct {
	runner lang.Runner
	run    *lang.Run
}

// Record installs the hooks of every language that has tests in the commit.
func Record(recording Recording) (*Recorder, error) {
	before := map[string]string{}
	for _, entry := range recording.Env {
		key, value, _ := strings.Cut(entry, "=")
		before[key] = value
	}
	env := maps.Clone(before)
	env[lang.RecordingVar] = recording.InsideDir
	recorder := &Recorder{placer: newPlacer(recording)}
	if recording.Reports != nil && recording.Experiment == nil {
		recorder.reports = junit.NewWatch(recording.Reports, recording.Source)
	}
	for _, language := range languages {
		if !slices.ContainsFunc(recording.Source.Paths(), func(file string) bool {
			return languageOf(file) == language && language.DeclaresTests(file)
		}) {
			continue
		}
		for _, runner := range language.Runners {
			run := recording.run(language, runner.Name, env)
			run.Place = recorder.placer.place
			if err := prepare(runner, run); err != nil {
				return nil, fmt.Errorf("prepare to record %s: %w", runner.Name, err)
			}
			recorder.runners = append(recorder.runners, prepared{runner, run})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(env)) {
		if env[key] != before[key] {
			recorder.env = append(recorder.env, key+"="+env[key])
		}
	}
	return recorder, nil
}

func prepare(runner lang.Runner, run *lang.Run) error {
	if run.Experiment != nil {
		if err := run.WriteExperiment(); err != nil {
			return err
		}
	}
	return runner.Prepare(run)
}

func (r Recording) run(language *lang.Language, runner string, env map[string]string) *lang.Run {
	run := &lang.Run{
		Dir: r.Dir, InsideDir: r.InsideDir, Runner: runner, Checkout: r.Checkout, Self: r.Self, Env: env,
		Source: r.Source, Files: lang.NewLocator(r.Source, r.Checkout), Wanted: map[string]bool{},
		Tests: func(file string) []*lang.Test {
			// Whoever wants a file's tests has asked the Parser too, and got the error.
			tests, _ := r.Parser.Tests(r.Source, file)
			return tests
		},
		Parse: func(file string) *lang.File {
			parsed, _ := r.Parser.Parse(r.Source, file)
			return parsed
		},
	}
	if r.Experiment != nil {
		run.Experiment = within(language, *r.Experiment)
	}
	for _, file := range r.Wanted {
		if languageOf(file) == language {
			run.Wanted[file] = true
		}
	}
	for _, outcome := range r.Only {
		// A broken package is named by its folder, which has no language.
		if owner := languageOf(outcome.File); owner == language || owner == nil {
			run.Only = append(run.Only, outcome)
			run.Wanted[outcome.File] = true
		}
	}
	return run
}

// Env lists the variables that the command must be given, as KEY=value.
func (r *Recorder) Env() []string {
	return r.env
}

// Outcomes reports each test once, sorted by place, after the command has
// ended. An error means that the results are unreadable or over a limit.
func (r *Recorder) Outcomes() ([]lang.Outcome, error) {
	var all []lang.Outcome
	for _, p := range r.runners {
		outcomes, err := p.runner.Outcomes(p.run)
		if err == nil && slices.ContainsFunc(outcomes, func(o lang.Outcome) bool { return !slices.Contains(precedence, o.Status) }) {
			err = errors.New("a result has an unknown status")
		}
		if err != nil {
			return nil, fmt.Errorf("read the results of %s: %w", p.runner.Name, err)
		}
		all = append(all, outcomes...)
	}
	reported, err := r.fromReports(all)
	// Where a runner answered, a file that is no sound report may be a test's own data.
	if err != nil && len(all) == 0 {
		return nil, fmt.Errorf("read the JUnit reports: %w", err)
	}
	all, r.reported = append(all, reported...), len(reported) > 0
	slices.SortStableFunc(all, func(a, b lang.Outcome) int {
		return cmp.Or(comparePlaces(a, b), slices.Index(precedence, a.Status)-slices.Index(precedence, b.Status))
	})
	all = slices.CompactFunc(all, func(a, b lang.Outcome) bool { return comparePlaces(a, b) == 0 })
	for i := range all {
		all[i].Problem = finish(all[i])
	}
	return all, nil
}

// Started reports whether the command started any runner that can be recorded,
// or wrote a report. It follows Outcomes.
func (r *Recorder) Started() bool {
	return r.reported || slices.ContainsFunc(r.runners, func(p prepared) bool { return p.run.Started() })
}

// Observations reads the results of the experiment, after the command has ended.
func (r *Recorder) Observations() ([]lang.Observation, error) {
	var all []lang.Observation
	for _, p := range r.runners {
		observations, err := p.run.Observations()
		if err != nil {
			return nil, fmt.Errorf("read the observations of %s: %w", p.runner.Name, err)
		}
		all = append(all, observations...)
	}
	return all, nil
}

// precedence settles a test that ran more than once. A pass outranks a skip,
// because one invocation may skip what another one runs.
var precedence = []lang.Status{lang.Broken, lang.Failed, lang.ExpectedToFail, lang.Passed, lang.Skipped}

func comparePlaces(a, b lang.Outcome) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(line(a), line(b)), slices.Compare(a.Names, b.Names))
}

func line(outcome lang.Outcome) int {
	if outcome.Test == nil {
		return 0
	}
	return outcome.Test.Line
}

// finish shortens a problem, and puts it on the declaration when it has no place.
func finish(outcome lang.Outcome) lang.Diagnostic {
	if outcome.Status == lang.Passed {
		return lang.Diagnostic{}
	}
	problem := outcome.Problem
	problem.Message = lang.Concise(ansi.Strip(problem.Message))
	if problem.File == "" && outcome.Test != nil {
		problem.File, problem.Line = outcome.Test.File, outcome.Test.Line
	}
	return problem
}

// Helper acts as a runner's shim and exits, when this process was started as
// one. It must come first in main, and in the TestMain of tests that record.
func Helper() {
	if len(os.Args) < 3 || os.Args[1] != lang.ShimArg {
		return
	}
	for _, language := range languages {
		for _, runner := range language.Runners {
			if runner.Name == os.Args[2] && runner.Shim != nil {
				os.Exit(runner.Shim(os.Args[3:]))
			}
		}
	}
}
