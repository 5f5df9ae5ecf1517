// Package review asks the repository's read-only reviewer for its opinion. The
// answer can only add findings, so no opinion produces a pass.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

const (
	objects    = "review-objects"
	unanswered = "review-unanswered"
	remark     = "review-remark"
)

// Gate describes the review step, whose outcome comes from Run.
var Gate = gate.Gate{
	Name: evidence.StepReview,
	Doc:  "Asks the command that `judge.reviewer` names for a review, which can never grant a pass.",
	Rules: []gate.Rule{
		{Code: objects, Doc: "The reviewer fails the change on an axis, or cannot verify one."},
		{Code: unanswered, Doc: "The reviewer crashed, ran out of time or gave an unreadable answer, or the change is too large for it."},
		{Code: remark, Doc: "Something that the reviewer noticed."},
	},
	Phase: gate.Last,
}

// Request is a judged change, and where to have it reviewed.
type Request struct {
	Command     manifest.Command
	Repo        *workspace.Repo
	Change      *change.Change
	Description string
	// Report holds what the other steps found.
	Report evidence.Report

	Sandbox sandbox.Sandbox
	// Dir is created and removed. None of the change's commands may still be running.
	Dir      string
	CacheKey string
	Image    string
}

// Run returns an error only when the judge itself failed.
func Run(ctx context.Context, request Request) (gate.Outcome, error) {
	// A failure that can be waived must not spare the change its review.
	if i := slices.IndexFunc(request.Report.Findings, func(f evidence.Finding) bool { return f.Severity == evidence.Failure && !f.Waivable }); i >= 0 {
		return gate.Unchecked("not run because " + request.Report.Findings[i].Step + " failed"), nil
	}
	content := request.Change.Content(request.Change.Files)
	pack, err := request.pack(ctx)
	if errors.Is(err, workspace.ErrTooLarge) {
		return noAnswer(evidence.Result{}, "was not asked", err.Error(), content), nil
	} else if err != nil {
		return gate.Outcome{}, err
	}
	execution, answer, err := request.execute(ctx, pack)
	if err != nil {
		return gate.Outcome{}, err
	}
	result := execution.Result("")
	result.Command = request.Command.Run
	if execution.Code != 0 {
		return noAnswer(result, execution.Ending(), execution.Tail(10), content), nil
	}
	review, fault := readAnswer(answer)
	if fault != nil {
		return noAnswer(result, "gave an unreadable answer", fault.Error(), content), nil
	}
	result.Review, result.Note = review, "the reviewer's verdict is "+string(review.Verdict)
	return gate.Outcome{Result: result, Findings: findings(review, content)}, nil
}

func noAnswer(result evidence.Result, what, seen, content string) gate.Outcome {
	result.Note = "the reviewer " + what
	// A finding may be approved or turned off, and the run is partial even then.
	result.Checked, result.Unchecked = false, result.Note
	return gate.Outcome{Result: result, Findings: []evidence.Finding{{
		Rule: unanswered, Severity: evidence.NeedsHuman, Subject: unanswered, Content: content,
		Message: "The reviewer " + what, Expected: "a review summary on standard output, and exit 0", Seen: seen,
		Next: "Judge again, or a maintainer reviews the change and approves.",
	}}}
}

func findings(review *evidence.Review, content string) []evidence.Finding {
	var all []evidence.Finding
	var doubts, remarks []string
	for _, axis := range axesOf(&review.Axes) {
		if *axis.opinion != evidence.OpinionPass {
			doubts = append(doubts, fmt.Sprintf("%s: %s", axis.name, *axis.opinion))
		}
	}
	for _, f := range review.Findings {
		message, rest, _ := strings.Cut(f.Issue, "\n")
		all = append(all, evidence.Finding{
			Rule: remark, Severity: evidence.Advice, Message: "The reviewer says: " + message,
			Seen: strings.Join(strings.Fields(f.Severity+" "+f.Reference), " ") + strings.TrimSuffix("\n"+rest, "\n"),
		})
		remarks = append(remarks, message)
	}
	if review.Verdict == evidence.OpinionPass {
		return all
	}
	message := "The reviewer objects to this change"
	if review.Verdict == evidence.OpinionCannotVerify {
		message = "The reviewer cannot verify this change"
	}
	// An approval outlives a rewording of the same doubts, and not a new one.
	return slices.Insert(all, 0, evidence.Finding{
		Rule: objects, Severity: evidence.NeedsHuman, Subject: objects, Content: content + string(review.Verdict) + strings.Join(doubts, ","),
		Message: message, Seen: strings.Join(append(doubts, remarks...), "\n"),
		Next: "Answer the reviewer's points with a push, or a maintainer reads them and approves.",
	})
}
