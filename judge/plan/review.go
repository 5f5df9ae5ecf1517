package plan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/spec"
)

// The codes of ReadReview's problems.
const (
	NoVerdict    = "review-verdict"
	EditedReview = "review-edited"
)

// Verdict is a reviewer's answer.
type Verdict = evidence.Opinion

// The verdicts.
const (
	Pass         = evidence.OpinionPass
	CannotVerify = evidence.OpinionCannotVerify
	Fail         = evidence.OpinionFail
)

// ReadVerdict returns nothing for text that is no verdict.
func ReadVerdict(text string) Verdict {
	text, _, _ = strings.Cut(text, " #")
	switch spec.Words(text) {
	case "pass", "passed", "通过":
		return Pass
	case "cannot verify", "无法验证":
		return CannotVerify
	case "fail", "failed", "不通过", "未通过", "失败":
		return Fail
	default:
		return ""
	}
}

func worst(verdicts ...Verdict) Verdict {
	for _, verdict := range []Verdict{Fail, CannotVerify, Pass} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return ""
}

// Overall is the worst of a review's four answers.
func Overall(a evidence.Axes) Verdict {
	return worst(a.SpecCompliance, a.CodeQuality, a.TestCoverage, a.Risk)
}

// Review is a review.md.
type Review struct {
	// Verdict is the worst of the stated one and the axes, or empty when there is none. Line is where it is stated.
	Verdict Verdict
	Line    int
	Axes    evidence.Axes
	// Work is the digest of the work that was reviewed. A handwritten review has none.
	Work     string
	Reviewer string
}

// Seal is a checksum of a review. Anyone can compute it: it shows an edit, and proves no origin.
func (r Review) Seal() string {
	return seal(r.Work, string(r.Verdict), string(r.Axes.SpecCompliance), string(r.Axes.CodeQuality), string(r.Axes.TestCoverage), string(r.Axes.Risk))
}

func seal(values ...string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(values, "\x00"))))
}

// ReadReview reads the front matter, or else a line such as "Verdict: fail".
func ReadReview(content []byte) (*Review, []Problem) {
	const again = "Record the review with `lattice review summary`."
	note, err := spec.ParseNote(content)
	if fault, ok := errors.AsType[*spec.Error](err); ok {
		return &Review{}, []Problem{{Code: NoVerdict, Line: fault.Line, Message: "The review cannot be read: " + fault.Cause + ".", Next: again}}
	}
	axis := func(key string) Verdict { return ReadVerdict(note.Fields[key].Text) }
	stated := note.Fields["verdict"]
	for _, line := range note.Lines {
		if label, value := cutLabel(line.Text); stated.Text == "" && !line.Quoted && slices.Contains([]string{"verdict", "结论", "评审结论"}, label) {
			stated = spec.Passage{Text: value, Line: line.Line}
		}
	}
	r := &Review{
		Line: stated.Line, Work: note.Fields["work_digest"].Text, Reviewer: note.Fields["reviewer"].Text,
		Axes: evidence.Axes{SpecCompliance: axis("spec_compliance"), CodeQuality: axis("code_quality"), TestCoverage: axis("test_coverage"), Risk: axis("risk")},
	}
	r.Verdict = worst(ReadVerdict(stated.Text), Overall(r.Axes))
	switch sealed := note.Fields["seal"].Text; {
	case r.Verdict == "":
		return r, []Problem{{Code: NoVerdict, Line: r.Line, Message: "The review gives no verdict of pass, fail or cannot_verify.", Next: again}}
	case (sealed != "" || r.Work != "") && sealed != r.Seal():
		return r, []Problem{{Code: EditedReview, Line: r.Line, Message: "The review's verdict was edited after it was recorded.", Next: again}}
	}
	return r, nil
}
