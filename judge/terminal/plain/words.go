package plain

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
)

// The bytes shown of one untrusted string.
const (
	NameBytes     = 120
	PathBytes     = 300
	SentenceBytes = 400
)

// Tone is how a label should look.
type Tone int

// The tones. The zero value is Bad, so that nothing unknown looks like a pass.
const (
	Bad Tone = iota
	Person
	Caution
	Quiet
	Good
)

// Label is our word for a status, state or severity.
type Label struct {
	Word string
	Tone Tone
}

// Blocks reports whether the label is of something that stands in the way of a pass.
func (l Label) Blocks() bool { return l.Tone == Bad || l.Tone == Person }

// Verdict is the report's headline, led by the verdict where the headline does
// not state it. Its word is untrusted.
func Verdict(r *evidence.Report) Label {
	headline := Line(r.Headline, SentenceBytes)
	switch r.Verdict {
	case evidence.VerdictPass:
		return Label{cmp.Or(headline, "Passed"), Good}
	case evidence.VerdictNeedsHuman:
		return Label{cmp.Or(headline, "A person must decide"), Person}
	case evidence.VerdictError:
		return Label{cmp.Or(headline, "Lattice could not finish"), Bad}
	case evidence.VerdictFail:
		return Label{"Failed: " + cmp.Or(headline, "see the findings"), Bad}
	default:
		return Label{"Lattice recorded no verdict", Bad}
	}
}

// Step tells a step that left work unchecked from one that had none to do.
func Step(step evidence.Result) Label {
	switch {
	case step.Status == evidence.StatusFail:
		return Label{"failed", Bad}
	case step.Status == evidence.StatusNeedsHuman:
		return Label{"needs a person", Person}
	case step.Unchecked != "":
		return Label{"not checked", Quiet}
	case step.Status == evidence.StatusSkip:
		return Label{"nothing to do", Quiet}
	case step.Status == evidence.StatusWarn:
		return Label{"passed with notes", Caution}
	case step.Status == evidence.StatusPass:
		return Label{"passed", Good}
	default:
		return Label{"no result", Bad}
	}
}

// Note is what a step says of itself: above all, why it left work unchecked.
func Note(step evidence.Result) string {
	return Line(cmp.Or(step.Unchecked, step.Note), SentenceBytes)
}

// Duration is how long a step took, or nothing if it took no time.
func Duration(step evidence.Result) string {
	took := time.Duration(step.DurationMS) * time.Millisecond
	if took <= 0 {
		return ""
	}
	if took > time.Second {
		took = took.Round(time.Second / 10)
	}
	return took.String()
}

var states = map[evidence.State]Label{
	evidence.StatePassed:        {"passed", Good},
	evidence.StateProven:        {"proven", Good},
	evidence.StateHollow:        {"hollow", Bad},
	evidence.StateGuardsOldCode: {"guards old code", Person},
	evidence.StateCopied:        {"copied", Person},
	evidence.StateHeld:          {"held", Good},
	evidence.StateMissing:       {"missing", Bad},
	evidence.StateNotRun:        {"not run", Bad},
	evidence.StateFailing:       {"failing", Bad},
	evidence.StateUnproven:      {"unproven", Person},
	evidence.StateManual:        {"manual", Person},
	evidence.StatePending:       {"pending", Quiet},
	evidence.StateDeprecated:    {"deprecated", Quiet},
}

// State labels a criterion.
func State(criterion evidence.Criterion) Label {
	label, known := states[criterion.State]
	if !known {
		label.Word = cmp.Or(Line(string(criterion.State), NameBytes), "unknown")
	}
	if criterion.State == evidence.StateGuardsOldCode && criterion.Regression {
		label.Tone = Good
	}
	if criterion.Soft {
		label.Word += " (soft)"
		if label.Blocks() {
			label.Tone = Caution
		}
	}
	return label
}

// Finding labels what a finding does to the verdict.
func Finding(finding evidence.Finding) Label {
	switch effect := finding.Effect(); {
	case effect == evidence.StatusFail:
		return Label{"fix", Bad}
	case effect == evidence.StatusNeedsHuman:
		return Label{"needs a person", Person}
	case finding.Approval == nil:
		return Label{"advice", Caution}
	case finding.Approval.Waiver:
		return Label{"waived", Caution}
	default:
		return Label{"approved", Caution}
	}
}

// Place is file:line, and keeps the line however long the file's name is.
func Place(place evidence.Place) string {
	if place.File == "" {
		return ""
	}
	return evidence.Place{File: Line(place.File, PathBytes), Line: place.Line}.String()
}

// Fault says who can repair an error.
func Fault(fault evidence.Fault) string {
	switch fault {
	case evidence.FaultRules:
		return "The fault is in the base branch's rules, not in this change. A maintainer must repair them."
	case evidence.FaultUsage:
		return "The fault is in how Lattice was started, not in this change."
	default:
		return "The fault is with Lattice or its host, not with this change."
	}
}

// Commit abbreviates a commit's id.
func Commit(sha string) string {
	const short = 7
	return Line(head(sha, short), NameBytes)
}

// Count is "1 finding" or "1,200 findings". An empty plural is the regular one.
func Count(n int, singular, plural string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, singular, plural)
}

// LeftOut says how many things did not fit.
func LeftOut(n int, singular, plural string) string {
	return fmt.Sprintf("%s left out.", Count(n, "more "+singular, "more "+cmp.Or(plural, singular+"s")))
}

// Quote is the start of what a finding expected or saw.
func Quote(text string) Excerpt {
	const maxLines, maxBytes = 15, 1200
	return Head(text, maxLines, maxBytes)
}

// Cause is as much of an error's message as a person will read.
func Cause(err *evidence.Error) Excerpt {
	const maxLines, maxBytes = 20, 1500
	return Head(err.Message, maxLines, maxBytes)
}
