package work

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/judge/evidence"
	"lattice/webhook"
)

// catchUpJob compares a repository with what is stored, and queues the work that this calls for.
type catchUpJob struct {
	Repository int64 `json:"repository"`
	// Thorough reads the branches even if GitHub tells of no push.
	Thorough bool `json:"thorough,omitempty"`
	at       time.Time
}

func (catchUpJob) Kind() string { return "catch_up" }
func (j catchUpJob) InsertOpts() river.InsertOpts {
	options := periodic{}.InsertOpts()
	options.ScheduledAt = j.at
	return options
}

// comparison is a repository as it is stored, and as GitHub listed it afterwards.
type comparison struct {
	repository store.Repository
	last       store.Survey
	pulls      map[int]store.Pull
	runs       []store.CurrentRun
	live       hub.Survey
}

func (w *Workers) catchUp(ctx context.Context, job *river.Job[catchUpJob]) error {
	c, err := w.recall(ctx, job.Args.Repository)
	if err != nil || c.repository.ID == 0 || !job.Args.Thorough && c.last.At.After(job.CreatedAt) {
		return err
	}
	github, asked := w.GitHub.Repo(c.repository.Repository), time.Now()
	if github.Scarce() {
		return nil
	}
	if err := w.survey(ctx, github, &c, asked, job.Args.Thorough); hub.Gone(err) {
		return nil
	} else if err != nil {
		return err
	}
	jobs, err := c.missed()
	if err != nil {
		return err
	}
	answers, err := json.Marshal(c.live)
	if err != nil {
		return err
	}
	unpublished, err := w.Store.Unpublished(ctx, github.ID)
	if err != nil {
		return err
	}
	for _, subject := range unpublished {
		jobs = append(jobs, publishJob{target{github.Repository, subject.Number}, subject.Head})
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		// Reading a pull request again replaces a cancelled run.
		for _, run := range c.runs {
			if !run.Abandoned {
				continue
			}
			if err := tx.CancelRun(ctx, run.ID); err != nil {
				return err
			}
			jobs = append(jobs, refreshJob{target{github.Repository, run.Number}})
		}
		return errors.Join(tx.Enqueue(ctx, jobs...), tx.SaveSurvey(ctx, github.ID, answers, asked, c.stirred()))
	})
}

func (w *Workers) recall(ctx context.Context, repository int64) (c comparison, err error) {
	if c.repository, err = w.Store.Repository(ctx, repository); err != nil {
		return c, err
	}
	if c.last, err = w.Store.Survey(ctx, repository); err != nil {
		return c, err
	}
	if c.runs, err = w.Store.CurrentRuns(ctx, repository); err != nil {
		return c, err
	}
	open, err := w.Store.OpenPulls(ctx, repository)
	c.pulls = map[int]store.Pull{}
	for _, pull := range open {
		c.pulls[pull.Number] = pull
	}
	return c, err
}

// survey lists the repository, and follows its merge queues.
func (w *Workers) survey(ctx context.Context, github *hub.Repo, c *comparison, asked time.Time, thorough bool) error {
	var last hub.Survey
	err := json.Unmarshal(c.last.Answers, &last)
	if err != nil {
		return err
	}
	since := c.last.At.Add(-listingLag)
	if thorough {
		since = time.Time{}
	}
	if c.live, err = github.Survey(ctx, last, since, c.awake); err != nil {
		return err
	}
	queues, err := w.Store.UsesQueue(ctx, github.ID)
	// Only a pull request that has a check can have an entry that needs one.
	checked := len(c.runs) > 0 || slices.ContainsFunc(c.live.Pulls(), func(p hub.OpenPull) bool { return c.live.Bases[p.BaseRef].Value.Manifest != "" })
	if err != nil || !queues && (!checked || !c.live.PushedSince(since)) {
		return err
	}
	if c.live.Queue, err = github.Queue(ctx, last.Queue); err != nil {
		return bestEffort(ctx, "to list the merge queue", err)
	}
	return w.followQueue(ctx, github, c.live.Queue.Value, asked)
}

// stirred is when an open pull request last changed.
func (c comparison) stirred() (at time.Time) {
	for _, live := range c.live.Pulls() {
		at = latest(at, live.Updated)
	}
	return at
}

// awake is false for a pull request that has lain still since before Lattice came, which is left alone.
func (c comparison) awake(live hub.OpenPull) bool {
	_, known := c.pulls[live.Number]
	return known || !live.Updated.Before(c.repository.FirstSeen.Truncate(time.Second))
}

// missed returns the jobs that events would have brought.
func (c comparison) missed() (jobs []river.JobArgs, _ error) {
	repository, listed := c.repository.Repository, map[int]bool{}
	since := latest(c.last.At.Add(-listingLag), c.last.CommandsAfter, time.Now().Add(-lookBack))
	for _, live := range c.live.Pulls() {
		listed[live.Number] = true
		if !c.awake(live) {
			continue
		}
		on, pull, rules := target{repository, live.Number}, c.pulls[live.Number], c.live.Bases[live.BaseRef].Value.Manifest
		wanted, err := digest(inputs{live.Head, live.BaseRef, rules, live.Directives})
		if err != nil {
			return nil, err
		}
		judged := rules != "" || pull.Inputs != ""
		if pull.Head != live.Head || pull.BaseRef != live.BaseRef || pull.Draft != live.Draft || judged && pull.Inputs != wanted {
			jobs = append(jobs, refreshJob{on})
		}
		if judged && live.Updated.After(since) {
			jobs = append(jobs, unheardJob{on, since})
		}
	}
	for number := range c.pulls {
		if !listed[number] {
			jobs = append(jobs, refreshJob{target{repository, number}})
		}
	}
	for branch, base := range c.live.Bases {
		if base.Value.Manifest != "" && slices.ContainsFunc(c.runs, func(run store.CurrentRun) bool {
			return run.BaseRef == branch && run.RulesAt != base.Value.Tip && (run.State == store.Judged || run.RulesAt != "")
		}) {
			jobs = append(jobs, rulesJob{repository, branch})
		}
	}
	return jobs, nil
}

// unheardJob obeys the comments and reviews of a pull request that no event has told of.
type unheardJob struct {
	target
	Since time.Time `json:"since"`
}

func (unheardJob) Kind() string                 { return "unheard" }
func (unheardJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Priority: background} }

func (w *Workers) obeyUnheard(ctx context.Context, job *river.Job[unheardJob]) error {
	on := job.Args.target
	findings, err := decidedFindings(ctx, w.Store.Queries, on.Repository.ID, on.Number)
	if err != nil {
		return err
	}
	pull, err := w.Store.Pull(ctx, on.Repository.ID, on.Number)
	if err != nil {
		return err
	}
	// Otherwise an approving review would change nothing.
	blocked := pull.Escalation != nil || slices.ContainsFunc(findings, func(f evidence.Finding) bool { return f.Effect() != evidence.StatusWarn })
	requests, err := w.GitHub.Repo(on.Repository).Requests(ctx, on.Number, job.Args.Since, blocked)
	if err != nil {
		return err
	}
	for _, request := range requests {
		event := webhook.Event{Repository: on.Repository, Request: request}
		// GitHub's times cannot show an edit in the second of the writing.
		heard, err := w.remembers(ctx, requestKey(event, on.Number), editKey(on.Repository, request.Comment))
		if err == nil && !heard {
			err = w.obey(ctx, on, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
