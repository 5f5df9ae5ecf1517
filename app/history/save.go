package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// Save stores runs, all or none. Of each it takes the Repository, Source,
// Report, Envelope and any Logs. A run that is there already is brought up to
// date, and gains a revision if its verdict reads differently.
func (h *History) Save(ctx context.Context, runs ...Run) error {
	return h.write(ctx, func(w *writer) error {
		for _, run := range runs {
			if err := w.save(ctx, run); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *writer) save(ctx context.Context, run Run) (err error) {
	if len(run.Envelope) > 0 && run.Source != FromService {
		return errors.New("only the service's runs are signed")
	}
	if run.Record, err = json.Marshal(run.Report); err != nil {
		return err
	}
	if err := w.name(ctx, run.Repository); err != nil {
		return err
	}
	known, err := readRun(ctx, w, []int64{run.Repository.ID}, run.Report.RunID)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if known.Source != run.Source {
		// What an import said under this id is no part of the run's past.
		known = Run{}
	} else if bytes.Equal(known.Record, run.Record) && bytes.Equal(known.Envelope, run.Envelope) {
		return nil
	}
	run.Revisions = revised(known.Revisions, &run.Report)
	return w.put(ctx, run)
}

func revised(revisions []Revision, report *evidence.Report) []Revision {
	next := Revision{At: report.EndedAt, Verdict: report.Verdict, Headline: report.Headline, Escalated: report.Escalation != nil, Blocks: blocksOf(report)}
	if len(revisions) > 0 {
		if last := revisions[len(revisions)-1]; last.Verdict == next.Verdict && last.Headline == next.Headline {
			return revisions
		}
		next.At = time.Now().UTC()
	}
	return append(revisions, next)
}

// Summary is the run as a list shows it.
func (r *Run) Summary() Summary {
	report := &r.Report
	return Summary{
		ID: report.RunID, Repository: r.Repository, Source: r.Source, EndedAt: report.EndedAt, DurationMS: report.Pipeline.DurationMS,
		PullRequest: report.Origin.PullRequest, Branch: report.Origin.Branch, Author: report.Origin.Author, Agent: report.Agent,
		Head: report.HeadSHA, Verdict: report.Verdict, Headline: report.Headline, Partial: report.Partial,
		Revised: len(r.Revisions) > 1, Spec: report.SpecFile, Coverage: report.Metrics.Coverage,
	}
}

// put writes a run as it is, in place of any of its id.
func (w *writer) put(ctx context.Context, run Run) error {
	s, facts, change := run.Summary(), run.facts(), database.Key(changeOf(&run.Report))
	repository, ended := run.Repository.ID, s.EndedAt.UnixMicro()
	s.Repository = Repository{}
	if err := w.remove(ctx, repository, s.ID); err != nil {
		return err
	}
	w.changes[changeKey{repository, change}], w.days[dayKey{dayOf(s.EndedAt), repository}] = true, true
	err := w.exec(ctx, `
		INSERT INTO history_runs (id, repository, ended_at, change, head_sha, author, agent, verdict, summary, facts)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		s.ID, repository, ended, change, s.Head, s.Author, s.Agent, s.Verdict, database.JSON(&s), database.JSON(&facts))
	if err != nil {
		return err
	}
	err = w.exec(ctx, `INSERT INTO history_records (run, repository, source, revisions, claim, record, envelope) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		s.ID, repository, run.Source, database.JSON(&run.Revisions), database.JSON(&run.claim), string(run.Record), string(run.Envelope))
	if err != nil {
		return err
	}
	var specs []string
	for _, criterion := range run.Report.Criteria {
		specs = append(specs, database.Key(criterion.Spec))
	}
	for _, spec := range slices.Compact(slices.Sorted(slices.Values(specs))) {
		err := w.exec(ctx, `INSERT INTO history_specs (run, repository, spec, ended_at, author, agent) VALUES ($1, $2, $3, $4, $5, $6)`,
			s.ID, repository, spec, ended, s.Author, s.Agent)
		if err != nil {
			return err
		}
	}
	return SaveLogs(ctx, w, repository, s.ID, s.EndedAt, run.Logs)
}

// remove takes a run away, if it is there, and leaves its logs and outcomes.
func (w *writer) remove(ctx context.Context, repository int64, id string) error {
	if found, err := w.touch(ctx, repository, id); err != nil || !found {
		return err
	}
	return errors.Join(
		w.exec(ctx, `DELETE FROM history_runs WHERE id = $1 AND repository = $2`, id, repository),
		w.exec(ctx, `DELETE FROM history_records WHERE run = $1 AND repository = $2`, id, repository),
		w.exec(ctx, `DELETE FROM history_specs WHERE run = $1 AND repository = $2`, id, repository),
	)
}

func (w *writer) name(ctx context.Context, repository Repository) error {
	return w.exec(ctx, `
		INSERT INTO history_repositories (id, name) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET name = $2 WHERE history_repositories.name <> $2`, repository.ID, repository.Name)
}
