// Package judge decides on one change. The command line and the service both
// call Run; it knows nothing of GitHub or of the service's store.
package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates"
	"lattice/judge/gates/rules"
	"lattice/judge/knowledge"
	"lattice/judge/lang/catalog"
	"lattice/judge/loop"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

// Input is a change, and where to judge it.
type Input struct {
	RunID string
	Repo  *workspace.Repo
	// Base is the commit at the tip of the branch BaseRef.
	BaseRef, Base string
	Head          string
	// Description is the pull request's, for its Spec: and Criteria: lines.
	Description string
	Agent       string
	Origin      evidence.Origin
	// Entry is set when Head is in a merge queue. The rules are still Base's.
	Entry *change.Entry

	Sandbox sandbox.Sandbox
	// WorkDir is created for the run, and always removed.
	WorkDir  string
	CacheKey string

	// Preview is set when authors judge their own work.
	Preview *Preview
}

// Preview holds what only the command line can ask for.
type Preview struct {
	// Root is the user's working tree, whose installed dependencies are borrowed.
	Root string
	// Final means that the verdict gates a merge, with no App to follow it.
	Final bool
	Selection
	// Spec names one more spec, by id or path.
	Spec string
	// Promised stands for Criteria: lines. See change.Input.
	Promised map[string][]string
	Progress Progress
	// Log receives the output of commands as they run. It may be nil.
	Log io.Writer

	spare workspace.Spare
}

// Progress hears of steps as they start and end, from several goroutines.
type Progress interface {
	Started(step string)
	Finished(evidence.Result)
}

// Helper must be the first call of any program that calls Run, tests included.
// The sandbox and the test recorders start the program again as their helper,
// and in those processes Helper does not return.
func Helper() {
	sandbox.Helper()
	catalog.Helper()
}

// Run judges a change. Whatever goes wrong is in the report.
func Run(ctx context.Context, in Input) evidence.Report {
	report := evidence.Report{
		RunID: in.RunID, StartedAt: time.Now().UTC(), Agent: in.Agent, Origin: in.Origin, KernelVersion: Version(),
		BaseRef: in.BaseRef, BaseSHA: in.Base, HeadSHA: in.Head, Sandboxed: in.Sandbox.Isolated(),
		Retries: evidence.Retries{Max: manifest.DefaultMaxRetries},
	}
	if err := guarded(func() error { return judge(ctx, in, &report, false) }); err != nil {
		report.Error = &evidence.Error{Fault: faultOf(err), Message: err.Error()}
	}
	report.EndedAt = time.Now().UTC()
	report.Decide(evidence.Decisions{})
	return report
}

// Warm runs the base branch's own commands, and keeps what they add to the
// build and module caches. Commands that fail are no error: they still warm.
func Warm(ctx context.Context, in Input) error {
	in.Head = in.Base
	err := guarded(func() error { return judge(ctx, in, new(evidence.Report), true) })
	if errors.Is(err, rules.ErrNoManifest) || errors.Is(err, rules.ErrBaseBroken) {
		return nil
	}
	return err
}

// Governed reports whether a change gets a check: whether the base has a
// manifest, or the change brings one.
func Governed(ctx context.Context, in Input) (bool, error) {
	manifestAt := func(commit string) (string, error) {
		files, err := in.Repo.Files(ctx, commit, manifest.Path)
		return files[manifest.Path], err
	}
	if onBase, err := manifestAt(in.Base); err != nil || onBase != "" {
		return err == nil, err
	}
	inHead, err := manifestAt(in.Head)
	if err != nil || inHead == "" {
		return false, err
	}
	// A branch from before the base dropped its manifest does not bring it back.
	mergeBase, err := in.Repo.MergeBase(ctx, in.Base, in.Head)
	if err != nil {
		return true, nil //nolint:nilerr // Run explains what is wrong with the history.
	}
	inherited, err := manifestAt(mergeBase)
	return inherited != inHead, err
}

func judge(ctx context.Context, in Input, report *evidence.Report, warming bool) error {
	commits, err := readCommits(ctx, in)
	if err != nil {
		return refuseUnreadable(report, err)
	}
	report.MergeBaseSHA = commits.MergeBase.Commit

	choice, err := rules.Choose(commits, gates.Adjustable(), in.Preview != nil && !in.Preview.Final)
	if choice.Manifest == nil {
		if choice.Outcome.Checked {
			record(report, manifest.StepManifest, choice.Outcome)
		}
		return err
	}
	report.Project, report.Language = choice.Manifest.Name, choice.Manifest.Language
	// Rules that the change wrote for itself cannot let its author approve them.
	report.Settings = evidence.Settings{
		PerGateChecks: choice.Manifest.Judge.PerGateChecks,
		SelfApproval:  choice.Manifest.Judge.SelfApproval && choice.Source == commits.Base,
	}
	if choice.Source == commits.Base {
		report.Retries.Max = choice.Manifest.Judge.MaxRetries
	}
	categories, faults, err := loop.LoadCategories(loop.Trees(commits), choice.Manifest)
	if err != nil {
		return err
	}
	choice.Outcome.Findings = append(choice.Outcome.Findings, faults...)
	err = newPipeline(in, commits, choice, warming).run(ctx, report)
	if report.Steps == nil {
		err = refuseUnreadable(report, err)
	}
	categories.Classify(report, choice.Manifest.Steps)
	report.Lessons = knowledge.Cite(commits.Base, choice.Manifest.KnowledgeDir, gates.Adjustable(), report)
	return err
}

// refuseUnreadable fails a change that is itself why the judge cannot start, and returns any other error.
func refuseUnreadable(report *evidence.Report, err error) error {
	if !errors.Is(err, workspace.ErrUnrelated) && !errors.Is(err, workspace.ErrTooLarge) {
		return err
	}
	record(report, manifest.StepManifest, gate.Checked("the commit cannot be judged", evidence.Finding{
		Rule: rules.Unreadable, Severity: evidence.Failure, Message: "This change cannot be judged: " + err.Error(),
		Next: "Start the branch from the base, with the whole history fetched, and keep it within the limits.",
	}))
	return nil
}

// record adds the only step of a run that cannot go further.
func record(report *evidence.Report, step string, outcome gate.Outcome) {
	outcome.Name = step
	evidence.Identify(step, outcome.Findings)
	report.Steps, report.Findings = []evidence.Result{outcome.Result}, outcome.Findings
	loop.Categories{}.Classify(report, nil)
}

func readCommits(ctx context.Context, in Input) (change.Commits, error) {
	var commits change.Commits
	group, ctx := errgroup.WithContext(ctx)
	list := func(commit string, into **workspace.Tree) {
		group.Go(func() (err error) {
			*into, err = in.Repo.Tree(ctx, commit)
			return err
		})
	}
	// On one's own machine, the files are on disk already.
	if in.Preview == nil || in.Preview.Final {
		group.Go(func() error { return in.Repo.CheckSize(ctx, in.Head) })
	}
	list(in.Base, &commits.Base)
	list(in.Head, &commits.Head)
	group.Go(func() error {
		from := in.Base
		if in.Entry != nil {
			from = in.Entry.Start
		}
		mergeBase, err := in.Repo.MergeBase(ctx, from, in.Head)
		if err == nil && mergeBase != in.Base {
			list(mergeBase, &commits.MergeBase)
		}
		return err
	})
	err := group.Wait()
	if commits.MergeBase == nil {
		commits.MergeBase = commits.Base
	}
	return commits, err
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func faultOf(err error) evidence.Fault {
	if _, ok := errors.AsType[usageError](err); ok || errors.Is(err, rules.ErrNoManifest) {
		return evidence.FaultUsage
	}
	if errors.Is(err, rules.ErrBaseBroken) || errors.Is(err, sandbox.ErrImageRefused) {
		return evidence.FaultRules
	}
	return evidence.FaultJudge
}

// guarded keeps input that crashes a parser from taking down other runs.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
