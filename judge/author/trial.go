package author

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Judging says how the judge is to run.
type Judging struct {
	// Base is a branch or commit. It defaults to the default branch.
	Base string `json:"base,omitempty"`
	// AcceptedBy names a person who accepts what the judge leaves to one. It
	// lifts no failure, and the App still asks for an approval of its own.
	AcceptedBy string `json:"accepted_by,omitempty"`
}

// try judges the working tree as it would be with some files rewritten, so that
// a refusal has nothing to undo. Owed is nil for all the spec's criteria.
func (d *Desk) try(ctx context.Context, w *work, how Judging, files map[string][]byte, owed []string) (evidence.Report, error) {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return evidence.Report{}, err
	}
	defer repo.Close()
	promised := d.underWay(w)
	if owed != nil {
		promised[w.Path] = owed
	}
	report, err := d.Judge(ctx, judge.Local{Repo: repo, Base: how.Base, Amend: files, Preview: judge.Preview{Spec: w.Path, Promised: promised}})
	if err == nil && report.Error != nil {
		err = errors.New("the judge could not run: " + report.Error.Message)
	}
	return report, errors.Join(err, ctx.Err())
}

// underWay has what the other specs with open tasks claim so far, by path. Their remaining work is not this one's.
func (d *Desk) underWay(w *work) map[string][]string {
	promised := map[string][]string{}
	for _, file := range d.listSpecs() {
		if finished, _ := d.peek(file); finished || file == w.Path {
			continue
		}
		if other, err := d.loadFile(file); err == nil && other.Plan != nil && len(other.Plan.Open()) > 0 {
			promised[file] = slices.Sorted(maps.Keys(other.Plan.Claimed(other.Spec)))
		}
	}
	return promised
}

func rowOf(report evidence.Report, w *work, id string) (evidence.Criterion, bool) {
	i := slices.IndexFunc(report.Criteria, func(row evidence.Criterion) bool { return row.File == w.Path && row.ID == id })
	if i < 0 {
		return evidence.Criterion{}, false
	}
	return report.Criteria[i], true
}

func judged(report evidence.Report, status Status, message string) Outcome {
	return Outcome{Status: status, Message: message, RunID: report.RunID, Verdict: report.Verdict, Findings: report.Blocking()}
}

// weigh asks for more than the verdict, which can be a pass where a manifest lets criteria go unjudged.
func weigh(report evidence.Report, w *work, criteria []spec.Criterion, how Judging) Outcome {
	if report.Verdict == evidence.VerdictFail {
		return judged(report, Refused, sentence(report.Headline))
	}
	var doubts []string
	if report.Verdict != evidence.VerdictPass {
		doubts = append(doubts, sentence(report.Headline))
	}
	for _, c := range criteria {
		row, found := rowOf(report, w, c.ID)
		switch unmet := []evidence.State{evidence.StateMissing, evidence.StateNotRun, evidence.StateFailing, evidence.StateHollow, evidence.StatePending}; {
		case c.Soft, c.Deprecated, report.Verdict != evidence.VerdictPass:
		case !found:
			doubts = append(doubts, "No step of the manifest judged "+c.ID+".")
		case slices.Contains(unmet, row.State):
			return judged(report, Refused, c.ID+" is not proven: its state is "+string(row.State)+".")
		case row.State == evidence.StateUnproven, row.State == evidence.StateCopied:
			doubts = append(doubts, c.ID+" is "+string(row.State)+".")
		}
	}
	for _, step := range report.Unchecked() {
		doubts = append(doubts, step.Name+" was not checked in full: "+step.Unchecked+".")
	}
	if len(doubts) > 0 {
		return leaveToPerson(report, strings.Join(doubts, " "), how)
	}
	return judged(report, Completed, sentence(report.Headline))
}

func leaveToPerson(report evidence.Report, doubt string, how Judging) Outcome {
	if oneLine(how.AcceptedBy) == "" {
		return judged(report, NeedsReview, doubt)
	}
	outcome := judged(report, Completed, doubt)
	outcome.Warnings = []string{"Accepted in the name of " + oneLine(how.AcceptedBy) + ". That is no approval: the pull request still needs a maintainer's."}
	return outcome
}

func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
