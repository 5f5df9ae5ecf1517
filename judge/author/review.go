package author

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/plan"
)

// wholeBranch stands for the task in a review of all a spec's work.
const wholeBranch = "branch"

const packageFile = "review-package.md"

// SummaryRequest is a reviewer's answer.
type SummaryRequest struct {
	Spec string `json:"spec,omitempty"`
	// Task is empty for all the spec's work.
	Task            string                   `json:"task,omitempty"`
	Axes            evidence.Axes            `json:"axes"`
	Findings        []evidence.ReviewFinding `json:"findings,omitempty"`
	EvidenceChecked []string                 `json:"evidence_checked,omitempty"`
}

// ReviewSummary is review-summary.json.
type ReviewSummary struct {
	Header
	TaskID          string                   `json:"task_id"`
	CreatedAt       time.Time                `json:"created_at"`
	Verdict         plan.Verdict             `json:"verdict"`
	Axes            evidence.Axes            `json:"axes"`
	Findings        []evidence.ReviewFinding `json:"findings"`
	EvidenceChecked []string                 `json:"evidence_checked"`
	Source          struct {
		ReviewPackage string `json:"review_package"`
	} `json:"source"`
	Reviewer string `json:"reviewer"`
	Work     string `json:"work_digest"`
}

// Reviewed is the answer to a SummaryRequest. A failed review is Completed too: it was recorded.
type Reviewed struct {
	ReviewSummary
	ReviewFile string `json:"review_file"`
	Outcome
}

// reviewed returns the id under which a review is kept, and the task if it is of one.
func (w *work) reviewed(id string) (string, []plan.Task, error) {
	if id == "" || id == wholeBranch {
		return wholeBranch, nil, nil
	} else if w.Plan == nil {
		return "", nil, fmt.Errorf("there is no %s, and so no task %q", w.planFile, id)
	}
	t, err := w.task(id)
	return t.ID, []plan.Task{t}, err
}

func (w *work) reviewCommand(verb, task string) string {
	if task == wholeBranch {
		return command("review "+verb, w.name)
	}
	return command("review "+verb, w.name, task)
}

func (w *work) summaryCommand(task string) string {
	return w.reviewCommand("summary", task) + " --spec-compliance=V --code-quality=V --test-coverage=V --risk=V"
}

// Summarize records a review, with the digest of the work that it saw. A failed one stands until the work changes.
func (d *Desk) Summarize(ctx context.Context, r SummaryRequest) (Reviewed, error) {
	w, err := d.load(r.Spec)
	if err != nil {
		return Reviewed{}, err
	}
	summary := ReviewSummary{
		Header: header("review-summary", w.ID), CreatedAt: d.now(), Axes: r.Axes, Reviewer: d.Actor,
		Findings: append([]evidence.ReviewFinding{}, r.Findings...), EvidenceChecked: append([]string{}, r.EvidenceChecked...),
	}
	for _, axis := range axesOf(&summary.Axes) {
		given := *axis.verdict
		if *axis.verdict = plan.ReadVerdict(string(given)); *axis.verdict == "" {
			return Reviewed{}, fmt.Errorf("%s must be pass, fail or cannot_verify, not %q", strings.ReplaceAll(axis.key, "_", "-"), given)
		}
	}
	summary.Verdict = plan.Overall(summary.Axes)
	if summary.TaskID, _, err = w.reviewed(r.Task); err != nil {
		return Reviewed{}, err
	}
	if summary.Work, err = d.digest(ctx, w); err != nil {
		return Reviewed{}, err
	}
	if refusal, err := d.mayRecord(ctx, w, &summary); refusal != nil || err != nil {
		return Reviewed{ReviewSummary: summary, Outcome: *cmp.Or(refusal, &Outcome{})}, err
	}

	dir := evidenceRoot(w.ID, summary.TaskID)
	result := Reviewed{ReviewSummary: summary, ReviewFile: path.Join(dir, plan.ReviewFile)}
	if summary.TaskID == wholeBranch {
		result.ReviewFile = w.beside(plan.ReviewFile)
	}
	result.Outcome = Outcome{Status: Completed, Message: "Recorded " + string(summary.Verdict) + " in " + result.ReviewFile + ".", NextCommand: command("guide", w.name)}
	return result, d.locked(ctx, func() error {
		if summary.Verdict == plan.Fail {
			if err := d.remember(w.ID, func(m *memory) { m.FailedReviews = append(m.FailedReviews, failedReview{summary.TaskID, summary.Work}) }); err != nil {
				return err
			}
		}
		if err := writeJSON(d, path.Join(dir, "review-summary.json"), summary); err != nil {
			return err
		}
		return d.write(result.ReviewFile, summary.markdown())
	})
}

func (d *Desk) mayRecord(ctx context.Context, w *work, summary *ReviewSummary) (*Outcome, error) {
	again := w.reviewCommand("package", summary.TaskID)
	if file, packaged := d.packaged(w, summary.TaskID); packaged == summary.Work {
		summary.Source.ReviewPackage = file
	} else if packaged != "" {
		return refuse("The work has changed since its review package was made.", again), nil
	}
	if summary.Verdict == plan.Fail {
		return nil, nil
	}
	stands, err := d.failedBefore(ctx, w, summary.TaskID, summary.Work)
	if stands {
		return refuse(failedReviewStands, again), nil
	}
	return nil, err
}

// packaged returns the file of a review package, and the digest of its work if there is one.
func (d *Desk) packaged(w *work, task string) (file, digest string) {
	file = path.Join(evidenceRoot(w.ID, task), packageFile)
	return file, d.frontMatter(file)["work_digest"].Text
}

const failedReviewStands = "This work has failed a review, and has not changed since. Mend what was found, or answer it in the spec; then have it reviewed again."

type axis struct {
	key     string
	verdict *plan.Verdict
}

func axesOf(a *evidence.Axes) []axis {
	return []axis{{"spec_compliance", &a.SpecCompliance}, {"code_quality", &a.CodeQuality}, {"test_coverage", &a.TestCoverage}, {"risk", &a.Risk}}
}

func (s ReviewSummary) markdown() []byte {
	var p page
	fields := append(header("review", s.SpecID).fields(), "task_id", s.TaskID, "created_at", s.CreatedAt.Format(time.RFC3339), "verdict", string(s.Verdict))
	var rows [][]string
	for _, axis := range axesOf(&s.Axes) {
		fields, rows = append(fields, axis.key, string(*axis.verdict)), append(rows, []string{strings.ReplaceAll(axis.key, "_", " "), string(*axis.verdict)})
	}
	p.frontMatter(append(fields, "reviewer", s.Reviewer, "work_digest", s.Work, "seal", plan.Review{Verdict: s.Verdict, Axes: s.Axes, Work: s.Work}.Seal())...)
	p.block("# Review of " + escape(s.SpecID))
	p.table("", []string{"Axis", "Verdict"}, rows)
	rows = nil
	for _, f := range s.Findings {
		rows = append(rows, []string{f.Severity, f.Reference, f.Issue})
	}
	p.table("Findings", []string{"Severity", "Where", "Issue"}, rows)
	p.list("Evidence checked", s.EvidenceChecked)
	return p.bytes()
}
