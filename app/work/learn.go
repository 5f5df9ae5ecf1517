package work

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/comment"
	"lattice/comment/markdown"
	"lattice/judge/gates"
	"lattice/judge/knowledge"
	"lattice/judge/manifest"
)

// learnDraft returns the draft of a pull request's escalation, which the first
// run to be published under it fills.
func (w *Workers) learnDraft(ctx context.Context, pull store.Pull, run store.Run) (string, error) {
	if pull.Escalation == nil {
		return "", nil
	}
	kept, err := w.Store.LearnDraft(ctx, pull)
	if err != nil || kept.Markdown != "" && kept.EscalatedAt.UnixMicro() == pull.Escalation.At.UnixMicro() {
		return kept.Markdown, err
	}
	kept = store.LearnDraft{Markdown: knowledge.FromReport(*run.Report).Markdown(), EscalatedAt: pull.Escalation.At}
	return kept.Markdown, w.Store.SaveLearnDraft(ctx, run.ID, kept)
}

// learnJob proposes a lesson that a maintainer gave on a pull request.
type learnJob struct {
	target
	Lesson  string    `json:"lesson"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Comment int64     `json:"comment"`
}

func (learnJob) Kind() string { return "learn" }

// learn works on a closed pull request too: a lesson is often clear only afterwards.
func (o *order) learn(ctx context.Context, lesson string) error {
	switch {
	case o.Bot:
		return refusal("A bot cannot add a lesson. Ask a person with write access.")
	case !o.canWrite:
		return refusal("Only someone with write access can add a lesson.")
	}
	return o.tx.Enqueue(ctx, learnJob{target: o.on, Lesson: lesson, By: o.Sender, At: o.At, Comment: o.Comment})
}

func (w *Workers) learn(ctx context.Context, job *river.Job[learnJob]) error {
	given := job.Args
	// The name is the same whenever this lesson is given here, so it is proposed once.
	name := fmt.Sprintf("pull-%d-%.4x", given.Number, sha256.Sum256([]byte(given.Lesson)))
	ctx, unlock, err := w.locks.lock(ctx, lockKey{repository: given.Repository.ID, number: given.Number, commit: name})
	if err != nil {
		return err
	}
	defer unlock()
	pull, err := w.Store.Pull(ctx, given.Repository.ID, given.Number)
	if err != nil {
		return err
	}
	draft, err := w.evidenceOn(ctx, pull)
	if err != nil {
		return err
	}
	draft.RunID, draft.Origin = name, pull.URL()
	if err := draft.Teach(given.Lesson); err != nil {
		return river.JobCancel(err)
	}
	answer, err := w.propose(ctx, given, pull.BaseRef, draft)
	if err != nil {
		return err
	}
	return w.enqueue(ctx, replyJob{target: given.target, Key: fmt.Sprint(name, "-", given.Comment), Text: "To " + comment.Text(given.By) + ": " + answer})
}

// evidenceOn returns what a lesson on a pull request is taken to be about: its
// escalation, or else the last run that was blocked.
func (w *Workers) evidenceOn(ctx context.Context, pull store.Pull) (knowledge.Draft, error) {
	kept, err := w.Store.LearnDraft(ctx, pull)
	if err != nil {
		return knowledge.Draft{}, err
	}
	if draft, err := knowledge.ParseDraft([]byte(kept.Markdown)); err == nil && len(draft.Triggers) > 0 {
		return draft, nil
	}
	report, err := w.Store.BlockedReport(ctx, pull)
	if err != nil || report == nil {
		return knowledge.Draft{}, err
	}
	return knowledge.FromReport(*report), nil
}

func knowledgeFolder(manifestFile []byte) (dir string, usable bool) {
	rules, err := manifest.Parse(manifestFile, gates.Adjustable())
	if err != nil {
		return "", false
	}
	return rules.KnowledgeDir, knowledge.CheckFolder(rules.KnowledgeDir) == nil
}

// propose returns the answer to the lesson's giver.
func (w *Workers) propose(ctx context.Context, given learnJob, base string, draft knowledge.Draft) (string, error) {
	github, promotion := w.GitHub.Repo(given.Repository), knowledge.Promotion{By: given.By, At: given.At}
	byHand := func(why string) string {
		return markdown.Blocks(
			"Lattice opened no pull request, since "+why+". This is the entry:", markdown.Fence("markdown", strings.TrimSpace(draft.Entry(promotion))),
			"To add it, run this in a clone, and commit the result:", markdown.Fence("sh", draft.Commands(given.Lesson, given.By)),
		)
	}
	content, err := github.Manifest(ctx, base)
	if err != nil && !hub.Refused(err) {
		return "", err
	}
	folder, usable := knowledgeFolder(content)
	if !usable {
		return byHand("the base branch has no usable `" + manifest.Path + "`"), nil
	}
	opened, err := github.Propose(ctx, hub.Proposal{
		Base: base, Branch: "lattice/learn-" + draft.RunID,
		File: path.Join(folder, "lessons", draft.RunID+".md"), Content: draft.Page(promotion),
		// The lesson stays out of both, where GitHub would act on words such as "fixes #1".
		Title: fmt.Sprintf("Add a lesson from #%d", given.Number),
		Body: fmt.Sprintf("%s gave this lesson on #%d. Once it is merged, a failure that fits one of its **Cited when** lines, or that it names, cites it. Edit those lines to widen or narrow that.",
			comment.Text(given.By), given.Number),
	})
	switch {
	case errors.Is(err, hub.ErrReadOnly):
		return byHand("it has no write access to contents"), nil
	case hub.Refused(err):
		zerolog.Ctx(ctx).Warn().Err(err).Msg("GitHub refused a lesson")
		return byHand("GitHub refused the branch or the pull request"), nil
	case err != nil:
		return "", err
	case opened.GetState() != "open":
		return fmt.Sprintf("This lesson was proposed before, in #%d.", opened.GetNumber()), nil
	}
	return fmt.Sprintf("#%d adds this lesson to the knowledge folder. Merge it to have it cited.", opened.GetNumber()), nil
}
