package proof

import (
	"context"
	"maps"
	"slices"
	"time"

	"lattice/judge/gate"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

// grace lets a runner report what it has before the sandbox ends it.
const grace = 15 * time.Second

// breakCode tries claims against mutants of the changed lines, or of all the others.
func (l *lab) breakCode(ctx context.Context, r round, claims []*claim) error {
	if len(claims) == 0 {
		return nil
	}
	c := l.pass.Change
	files := slices.Sorted(maps.Keys(l.changed))
	if r == unchangedCode {
		files = c.Head.Paths()
	}
	var testFiles []string
	for _, claim := range claims {
		for _, t := range claim.targets {
			testFiles = append(testFiles, t.File)
		}
	}
	experiment := catalog.Instrument(c.Parser, c.Head, testFiles, files, func(m lang.Mutant) bool {
		return l.isChanged(m.File, m.Line, m.EndLine) == (r == changedCode)
	})
	if r == changedCode && len(experiment.Mutants) == 0 {
		return nil
	}
	l.mutants[r] = map[int]lang.Mutant{}
	for _, mutant := range experiment.Mutants {
		l.mutants[r][mutant.ID] = mutant
	}
	batches := batchesOf(claims)
	// Where several commands share the tests, none of them can say what no test notices.
	experiment.Survey = r == changedCode && len(batches) == 1
	for _, batch := range batches {
		job, err := l.pass.JobOf(l.pass.Shell, batch.origin)
		if err != nil {
			return err
		}
		experiment.Targets = batch.targets
		if err := l.conduct(ctx, r, l.pass.Shell, job, experiment); err != nil {
			return err
		}
	}
	return nil
}

// runOnBase runs the claims' tests, as the head has them, on the base's code.
func (l *lab) runOnBase(ctx context.Context, claims []*claim) error {
	c := l.pass.Change
	if len(c.Files) == 0 {
		return nil
	}
	var tests []string
	for _, file := range c.Files {
		for _, path := range slices.Compact([]string{file.OldPath, file.Path}) {
			if catalog.ServesTests(path) {
				tests = append(tests, path)
			}
		}
	}
	for _, batch := range batchesOf(claims) {
		if time.Now().After(l.deadline) {
			break
		}
		err := l.pass.OnBase(ctx, batch.origin, tests, func(base gate.Shell, job gate.Job) error {
			return l.conduct(ctx, baseCode, base, job, lang.Experiment{Targets: batch.targets})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// batch is the targets that one job runs.
type batch struct {
	origin  gate.Origin
	targets []lang.Target
}

func batchesOf(claims []*claim) []*batch {
	var order []*target
	goals := map[*target][]string{}
	for _, c := range claims {
		for _, t := range keep(c.targets, func(t *target) bool { return catalog.Proves(t.Outcome) }) {
			if goals[t] == nil {
				order = append(order, t)
			}
			goals[t] = append(goals[t], c.Spec.Path+"#"+c.ID)
		}
	}
	var batches []*batch
	for _, t := range order {
		i := slices.IndexFunc(batches, func(b *batch) bool { return b.origin == t.Origin })
		if i < 0 {
			i, batches = len(batches), append(batches, &batch{origin: t.Origin})
		}
		wanted := lang.Target{ID: t.id, File: t.File, Names: t.Names, Goals: goals[t]}
		if t.Test != nil {
			wanted.Line = t.Test.Line
		}
		batches[i].targets = append(batches[i].targets, wanted)
	}
	return batches
}

// conduct runs the repository's own command with its runners turned to the
// experiment, so that tests get the flags, variables and services they always do.
func (l *lab) conduct(ctx context.Context, r round, shell gate.Shell, job gate.Job, experiment lang.Experiment) error {
	if time.Now().After(l.deadline) {
		return nil
	}
	experiment.Deadline = l.deadline
	job.Experiment, job.Timeout = &experiment, time.Until(l.deadline)+grace
	execution, err := shell.Run(ctx, job)
	if err != nil {
		return err
	}
	surveys := 0
	for _, seen := range execution.Observations {
		l.trials, l.spent = l.trials+seen.Trials, l.spent+seen.Spent
		if seen.Target < 0 {
			surveys++
			for _, id := range seen.Unnoticed {
				if mutant, ok := l.mutants[r][id]; ok {
					l.unnoticed = append(l.unnoticed, mutant)
				}
			}
		} else if seen.Target < len(l.targets) {
			// A command may start the runner more than once, and a catch in any start counts.
			if old := l.targets[seen.Target].seen[r]; old == nil || old.First.Ending == lang.Absent || seen.Conclusion == lang.Caught {
				l.targets[seen.Target].seen[r] = &seen
			}
		}
	}
	if surveys > 1 {
		l.unnoticed = nil
	}
	if r != baseCode && !slices.ContainsFunc(execution.Observations, func(o lang.Observation) bool { return o.First.Ending == lang.Survived }) {
		l.log = execution.Tail(40)
	}
	return nil
}
