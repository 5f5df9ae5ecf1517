package work

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hmarr/codeowners"
	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/workspace"
)

const (
	escalatedLabel = "lattice:escalated"
	maxReviewers   = 10
)

// reviewerName matches a login or an organisation/team.
var reviewerName = regexp.MustCompile(`^[\w-]+(/[\w.-]+)?$`)

// setEscalation raises an escalation or, with nil, lifts it. The caller holds the pull request's lock.
func setEscalation(ctx context.Context, tx *store.Tx, on target, pull *store.Pull, escalation *evidence.Escalation) error {
	jobs := []river.JobArgs{publishJob{on, pull.Head}}
	if (escalation == nil) != (pull.Escalation == nil) {
		jobs = append(jobs, escalationJob{on})
	}
	var err error
	if escalation == nil {
		err = lift(ctx, tx, *pull)
	} else {
		// No run of it may have ended yet.
		err = tx.Mark(ctx, *pull, lineage{}.marks(*pull))
	}
	pull.Escalation = escalation
	return errors.Join(err, tx.SavePull(ctx, *pull), tx.Enqueue(ctx, jobs...))
}

// announceEscalation makes the label agree with the store and the heirs with
// the pull request, and asks the owners of an escalated one for a review.
func (w *Workers) announceEscalation(ctx context.Context, job *river.Job[escalationJob]) error {
	on, github := job.Args.target, w.GitHub.Repo(job.Args.Repository)
	pull, err := w.label(ctx, github, on)
	if err != nil {
		return err
	}
	if err := w.releaseHeirs(ctx, on); err != nil || pull.Escalation == nil || settledByMerge(pull) {
		return err
	}
	if err := w.spread(ctx, on, pull); err != nil {
		return err
	}
	shown, err := w.Store.Run(ctx, pull.Run)
	if err == nil && shown.Report == nil {
		shown, err = w.Store.ShownRun(ctx, pull, time.Now())
	}
	if err != nil {
		return err
	}
	var owners []string
	if shown.Report != nil {
		for _, spec := range shown.Report.Specs {
			owners = append(owners, strings.FieldsFunc(spec.Owner, func(r rune) bool { return r == ',' || r == '，' })...)
		}
	}
	if asked, err := ask(ctx, github, pull, owners); err != nil || asked {
		return err
	}
	err = w.withCommits(ctx, on.Repository, pull.CloneURL, judge.Input{BaseRef: pull.BaseRef, Head: pull.Head}, func(input judge.Input) error {
		if owners, err = codeOwners(ctx, input); err != nil {
			return err
		}
		_, err = ask(ctx, github, pull, owners)
		return err
	})
	if err != nil && job.Attempt >= fetchAttempts {
		return river.JobCancel(err)
	}
	return err
}

func (w *Workers) label(ctx context.Context, github *hub.Repo, on target) (store.Pull, error) {
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return store.Pull{}, err
	}
	defer unlock()
	pull, err := w.Store.Pull(ctx, github.ID, on.Number)
	if err != nil {
		return pull, err
	}
	return pull, bestEffort(ctx, "the label", github.SetLabel(ctx, on.Number, escalatedLabel, pull.Escalation != nil))
}

// ask requests reviews one at a time, since one name that GitHub refuses can
// void a whole request. It reports whether anyone was asked.
func ask(ctx context.Context, github *hub.Repo, pull store.Pull, owners []string) (asked bool, _ error) {
	var names []string
	for _, owner := range owners {
		name := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(owner), "@"))
		if len(names) < maxReviewers && reviewerName.MatchString(name) && !strings.EqualFold(name, pull.Author) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return false, nil
	}
	live, err := github.Pull(ctx, pull.Number)
	if err != nil {
		return false, err
	}
	for _, name := range names {
		err := github.RequestReview(ctx, live, name)
		asked = asked || err == nil
		if err := bestEffort(ctx, "to ask "+name+" for a review", err); err != nil {
			return asked, err
		}
	}
	return asked, nil
}

// codeOwners returns who owns the changed files, according to the base.
func codeOwners(ctx context.Context, input judge.Input) ([]string, error) {
	base, err := input.Repo.Tree(ctx, input.Base)
	if err != nil {
		return nil, err
	}
	rules, err := ownershipRules(base)
	if err != nil || len(rules) == 0 {
		return nil, err
	}
	mergeBase, err := input.Repo.MergeBase(ctx, input.Base, input.Head)
	if err != nil {
		return nil, err
	}
	files, err := input.Repo.Diff(ctx, mergeBase, input.Head)
	var owners []string
	for _, file := range files {
		for _, path := range slices.Compact([]string{file.OldPath, file.Path}) {
			if rule, err := rules.Match(path); err == nil && rule != nil {
				for _, owner := range rule.Owners {
					owners = append(owners, owner.Value)
				}
			}
		}
	}
	return owners, err
}

func ownershipRules(base *workspace.Tree) (codeowners.Ruleset, error) {
	places := []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
	i := slices.IndexFunc(places, func(path string) bool { return base.ID(path) != "" })
	if i < 0 {
		return nil, nil
	}
	content, err := base.Read(places[i])
	var rules codeowners.Ruleset
	// GitHub skips an invalid line, where the library would refuse the file.
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if rule, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, rule...)
		}
	}
	return rules, err
}
