package author

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// knowledgePrompt stands in a command for the author's own words.
const knowledgePrompt = "DECISION"

const invalidReview = "invalid_review"

// reviewFault says why review.md cannot stand behind verified, as far as the files show.
func (w *work) reviewFault() (reason, message string) {
	switch {
	case w.Review == nil:
		return "missing_review_evidence", "The work has no review."
	case w.Review.Verdict == plan.Fail:
		return "failed_review", "The review failed. Mend what " + w.beside(plan.ReviewFile) + " found, then have the work reviewed again."
	case len(w.reviewProblems) > 0:
		return invalidReview, w.reviewProblems[0].Message
	case w.Review.Work == "":
		return invalidReview, "The review does not say which work it saw."
	case w.memory.failed(wholeBranch, w.Review.Work):
		return "failed_review", failedReviewStands
	default:
		return "", ""
	}
}

func (d *Desk) checkReview(ctx context.Context, m *move) (_ *Outcome, err error) {
	if m.To != spec.Verified {
		return nil, nil
	}
	again := m.reviewCommand("package", wholeBranch)
	if _, message := m.reviewFault(); message != "" {
		return refuse(message, again), nil
	}
	if m.digest, err = d.digest(ctx, m.work); err != nil {
		return nil, err
	} else if m.digest != m.Review.Work {
		return refuse("The review is stale: the work has changed since.", again), nil
	}
	if stands, err := d.failedBefore(ctx, m.work, wholeBranch, m.digest); err != nil {
		return nil, err
	} else if stands {
		return refuse(failedReviewStands, again), nil
	}
	if plan.IsBlank(m.knowledge()) {
		return refuse("Decide whether any rule needs updating. In place of "+knowledgePrompt+`, say what later work should know, or "No rule update is needed".`, m.again()), nil
	}
	return nil, nil
}

// knowledge adds the request's decisions to those that verify.md already has.
func (m *move) knowledge() string {
	var text string
	if m.Verification != nil {
		text = m.Verification.Knowledge
	}
	for _, decision := range m.Knowledge {
		if item := "- " + escape(decision); !plan.IsBlank(decision) && decision != knowledgePrompt && !slices.Contains(strings.Split(text, "\n"), item) {
			text += "\n" + item
		}
	}
	return strings.TrimSpace(text)
}

// verification writes verify.md from the record. Before the run, that is only a draft for the judge to see.
func (d *Desk) verification(m *move) []byte {
	report := m.report
	run := plan.Verified{RunID: report.RunID, Verdict: string(report.Verdict), Work: m.digest}
	var p page
	p.frontMatter(append(header("verification", m.ID).fields(),
		"created_at", d.now().Format(time.RFC3339), "run_id", run.RunID, "verdict", run.Verdict, "accepted_by", m.acceptedBy(),
		"base_sha", report.BaseSHA, "work_digest", run.Work, "seal", run.Seal(m.work.Spec))...)
	p.block("# Verification of " + escape(m.ID))
	p.section("", escape(report.Headline))
	p.block("The review, by " + escape(m.Review.Reviewer) + ", says " + string(m.Review.Verdict) + ". Lattice rewrites this file from each run, and keeps only its last section.")

	var criteria, steps [][]string
	for _, row := range report.Criteria {
		if row.File == m.Path {
			criteria = append(criteria, []string{row.ID, string(row.State), proofOf(row)})
		}
	}
	for _, step := range report.Steps {
		exit := ""
		if step.Command != "" && step.Checked {
			exit = strconv.Itoa(step.ExitCode)
		}
		steps = append(steps, []string{step.Name, string(step.Status), step.Command, exit, step.Note})
	}
	var open []string
	for _, finding := range report.Findings {
		open = append(open, string(finding.Severity)+": "+finding.Message)
	}
	p.table("Results", []string{"Criterion", "State", "Evidence"}, criteria)
	p.table("Steps", []string{"Step", "Status", "Command", "Exit code", "Note"}, steps)
	p.list("Findings", open)
	p.section(plan.KnowledgeSection[0], m.knowledge())
	return p.bytes()
}

// acceptedBy is empty unless the run left something to accept.
func (m *move) acceptedBy() string {
	if m.report.RunID == "" || weigh(m.report, m.work, m.Criteria, Judging{}).Status == Completed {
		return ""
	}
	return oneLine(m.AcceptedBy)
}

func proofOf(row evidence.Criterion) string {
	var parts []string
	for _, e := range row.Evidence {
		parts = append(parts, e.Test+" "+e.Text)
	}
	if parts == nil {
		for _, test := range row.Tests {
			parts = append(parts, test.Name+" "+test.Outcome)
		}
	}
	return strings.Join(parts, "; ")
}

// writeVerification keeps a copy of a verify.md that someone wrote by hand.
func (d *Desk) writeVerification(m *move, outcome *Outcome) error {
	if m.Review.Verdict == plan.CannotVerify {
		outcome.Warnings = append(outcome.Warnings, "The reviewer could not verify all of it. Say so in the pull request.")
	}
	file := m.beside(plan.VerificationFile)
	if old, err := d.read(file); err != nil {
		return err
	} else if old != nil && plan.ReadVerified(old).RunID == "" {
		kept := path.Join(evidenceRoot(m.ID, wholeBranch), "verify-replaced.md")
		if err := d.write(kept, old); err != nil {
			return err
		}
		outcome.Warnings = append(outcome.Warnings, "The verify.md that was there is now "+kept+".")
	}
	return d.write(file, d.verification(m))
}
