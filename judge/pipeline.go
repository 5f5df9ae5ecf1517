package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates"
	"lattice/judge/gates/rules"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/projects"
	"lattice/judge/shell"
)

// pipeline runs the steps of one manifest on one change.
type pipeline struct {
	in      Input
	preview Preview
	commits change.Commits
	rules   rules.Choice
	warming bool

	change *change.Change
	plan   projects.Plan
	shell  *shell.Shell
	// outcomes has one entry for each step of the manifest.
	outcomes []gate.Outcome
	// ahead holds the reading part of a later gate, by the index of its step.
	ahead map[int]func() (gate.Outcome, error)
}

func newPipeline(in Input, commits change.Commits, choice rules.Choice, warming bool) *pipeline {
	p := &pipeline{in: in, commits: commits, rules: choice, warming: warming}
	if in.Preview != nil {
		p.preview = *in.Preview
	}
	return p
}

func (p *pipeline) run(ctx context.Context, report *evidence.Report) (err error) {
	settleLint := p.implyLint()
	if err := p.preview.check(p.rules.Manifest.Steps); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.closeShell()) }()
	if err := p.prepare(ctx); err != nil {
		return err
	}
	settleLint()
	for _, step := range p.rules.Manifest.Steps {
		outcome := gate.Unchecked("the run ended before it")
		outcome.Name = step.Name
		p.outcomes = append(p.outcomes, outcome)
	}

	var beside errgroup.Group
	p.startAhead(&beside)
	// Only the App knows of other pull requests to compare these with.
	if p.in.Preview == nil && !p.warming {
		beside.Go(func() error {
			// They inform, so a reader that fails must not cost the change its verdict.
			_ = guarded(func() (err error) {
				report.Subjects, err = p.change.Subjects()
				return err
			})
			return nil
		})
	}
	p.each(gate.Beside, func(i int) bool {
		beside.Go(func() error { return p.step(ctx, i, nil, gate.Earlier{}) })
		return true
	})
	err = errors.Join(p.runCommands(ctx), beside.Wait())
	p.each(gate.Last, func(i int) bool {
		// Nothing of the change may still be there when the reviewer starts.
		if err = errors.Join(err, p.closeShell()); err == nil && !p.warming {
			err = p.step(ctx, i, nil, gate.Earlier{})
		}
		return true
	})
	p.fill(report)
	return err
}

func (p *pipeline) closeShell() error {
	open := p.shell
	if p.shell = nil; open == nil {
		return nil
	}
	return open.Close()
}

// startAhead leaves any error for the step itself to report.
func (p *pipeline) startAhead(beside *errgroup.Group) {
	p.ahead = map[int]func() (gate.Outcome, error){}
	for i, step := range p.rules.Manifest.Steps {
		g := gates.For(step)
		if g.Ahead == nil || p.warming {
			continue
		}
		ahead := sync.OnceValues(func() (outcome gate.Outcome, err error) {
			err = guarded(func() (err error) {
				outcome, err = g.Ahead(&gate.Pass{Step: step, Manifest: p.rules.Manifest, Change: p.change})
				return err
			})
			return outcome, err
		})
		p.ahead[i] = ahead
		if _, skipped := p.skip(step, g, gate.Earlier{}); !skipped {
			beside.Go(func() error {
				_, _ = ahead()
				return nil
			})
		}
	}
}

// prepare reads the change while its checkout is being made.
func (p *pipeline) prepare(ctx context.Context) error {
	parser := catalog.NewParser()
	parser.Store = p.in.Repo.Memo
	var checkout errgroup.Group
	if p.needsShell() {
		options := shell.Options{
			Repo: p.in.Repo, Tree: p.commits.Head, MergeBase: p.commits.MergeBase, BaseRef: p.in.BaseRef,
			Scripts: p.rules.Source, Manifest: p.rules.Manifest, Parser: parser,
			Sandbox: p.in.Sandbox, Dir: p.in.WorkDir, CacheKey: p.in.CacheKey, FillsCache: p.warming, Log: p.preview.Log,
		}
		if !p.in.Sandbox.Isolated() {
			options.Installed, options.Spare = p.preview.Root, p.preview.spare
		}
		checkout.Go(func() (err error) {
			p.shell, err = shell.Open(ctx, options)
			return err
		})
	}
	err := guarded(func() (err error) {
		p.change, err = change.Read(ctx, change.Input{
			Commits: p.commits, Repo: p.in.Repo, Parser: parser,
			Rules: p.rules.Manifest.Specs, Description: p.in.Description, Spec: p.preview.Spec, Promised: p.preview.Promised, Entry: p.in.Entry,
		})
		return err
	})
	if err = errors.Join(err, checkout.Wait()); err != nil {
		return err
	}
	if slices.ContainsFunc(p.change.Unknown, func(r change.Reference) bool { return r.Source == change.InFlag }) {
		return usageError{fmt.Errorf("--spec %s is neither a file of this repository nor a spec in %s", p.preview.Spec, p.rules.Manifest.Specs.Dir)}
	}
	if p.shell != nil {
		p.shell.Wanted = p.change.WantedTests()
		for _, s := range p.change.Specs {
			p.shell.Specs = append(p.shell.Specs, s.Path)
		}
	}
	p.plan = projects.NewPlan(p.rules.Manifest, p.change, p.in.Repo.Memo)
	p.rules.Manifest = p.plan.Rules
	return nil
}

// each visits the steps of one phase in order, until visit returns false.
func (p *pipeline) each(phase gate.Phase, visit func(i int) bool) {
	for i, step := range p.rules.Manifest.Steps {
		if gates.For(step).Phase == phase && !visit(i) {
			return
		}
	}
}

func (p *pipeline) runCommands(ctx context.Context) (err error) {
	lanes := &lanes{states: map[string]gate.Earlier{}}
	var shell gate.Shell
	if p.shell != nil {
		shell = p.shell
	}
	p.each(gate.InOrder, func(i int) bool {
		step := p.rules.Manifest.Steps[i]
		fault := p.step(ctx, i, shell, lanes.joined(step.Project))
		err = errors.Join(err, fault)
		lanes.add(step.Project, p.outcomes[i], fault != nil, step.RunsTests() && p.outcomes[i].Unchecked != "" && p.preview.leavesOut(step, p.rules.Manifest) != "")
		return fault == nil || step.Project != "" && ctx.Err() == nil
	})
	p.each(gate.Afterwards, func(i int) bool {
		if err == nil && !p.warming {
			err = p.step(ctx, i, shell, lanes.joined(p.answering()...))
		}
		return true
	})
	return err
}

func (p *pipeline) step(ctx context.Context, i int, commands gate.Shell, earlier gate.Earlier) error {
	transcript := shell.Transcribe(commands)
	if commands != nil {
		commands = transcript
	}
	step, started := p.rules.Manifest.Steps[i], time.Now()
	g := gates.For(step)
	if step.Builtin == evidence.StepReview {
		g.Run = p.review
	}
	outcome, skipped := p.skip(step, g, earlier)
	var err error
	if !skipped {
		if p.preview.Progress != nil {
			p.preview.Progress.Started(step.Name)
		}
		err = guarded(func() (err error) {
			outcome, err = g.Run(ctx, &gate.Pass{Step: step, Manifest: p.rules.Manifest, Change: p.change, Shell: commands, Earlier: earlier, Ahead: p.ahead[i]})
			return err
		})
	}
	if err != nil {
		outcome.Unchecked, outcome.Note = "the judge failed", "the judge failed"
		err = fmt.Errorf("%s: %w", step.Name, err)
	}
	if reason := p.plan.Affected[step.Project]; reason != "" && step.Builtin == manifest.StepSetup && !skipped {
		outcome.Note += "; affected: " + reason
	}
	if outcome.Command == "" {
		outcome.Command = step.Run
	}
	outcome.Name, outcome.DurationMS, outcome.Log = step.Name, time.Since(started).Milliseconds(), transcript.Log()
	outcome.Findings = weigh(outcome.Findings, p.rules.Manifest.Judge, step, g)
	evidence.Identify(step.Name, outcome.Findings)
	outcome.Status = outcome.StatusGiven(outcome.Findings)
	p.outcomes[i] = outcome
	if p.preview.Progress != nil {
		p.preview.Progress.Finished(outcome.Result)
	}
	return err
}

func (p *pipeline) fill(report *evidence.Report) {
	for i, outcome := range p.outcomes {
		report.Steps = append(report.Steps, outcome.Result)
		report.Findings = append(report.Findings, outcome.Findings...)
		report.Rules = append(report.Rules, outcome.Rules...)
		// Proof restates the criteria with what it has learnt of them.
		if len(outcome.Criteria) > 0 && (report.Criteria == nil || p.rules.Manifest.Steps[i].Builtin == evidence.StepProof) {
			report.Criteria = outcome.Criteria
		}
	}
	for _, s := range p.change.Specs {
		entry := evidence.Spec{ID: s.ID, Path: s.Path, Hash: s.Hash, Owed: s.Owed}
		if s.Head != nil {
			entry.Status, entry.Owner = string(s.Head.Status), s.Head.Owner
		}
		// The base says who answers for a spec, so an author cannot pick their reviewer.
		if s.Tip != nil {
			entry.Owner = s.Tip.Owner
		}
		report.Specs = append(report.Specs, entry)
	}
}

// weigh applies the manifest's levels. The narrowest setting wins: the rule's,
// then the step's, then the gate's.
func weigh(findings []evidence.Finding, rules manifest.Judge, step manifest.Step, g gate.Gate) []evidence.Finding {
	var kept []evidence.Finding
	for _, finding := range findings {
		finding.Waivable = finding.Waivable || g.Waivable
		switch ofRule := rules.Levels[finding.Rule]; {
		case ofRule == manifest.Off:
			continue
		case ofRule == manifest.Block && finding.Severity == evidence.Advice:
			finding.Severity = evidence.Failure
		case ofRule == manifest.Warn, ofRule == "" && rules.LevelOf(step) == manifest.Warn:
			finding.Severity = evidence.Advice
		}
		kept = append(kept, finding)
	}
	return kept
}
