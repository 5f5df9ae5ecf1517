package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/spec"
)

// The codes of LintState's problems. Their lines are the spec's.
const (
	BadStatus       = "state-status"
	BadField        = "state-field"
	MissingArtifact = "state-artifact"
	OpenTasks       = "state-open-task"
	FailedReview    = "state-failed-review"
	StatusBehind    = "state-behind"
)

// Stages lists the statuses in the order of the work.
func Stages() []spec.Status {
	return []spec.Status{spec.Clarifying, spec.Drafted, spec.Planned, spec.Implemented, spec.Verified}
}

// Reached reports whether a status is a stage, or one after it.
func Reached(status, stage spec.Status) bool {
	return slices.Index(Stages(), status) >= slices.Index(Stages(), stage)
}

// Artifacts are the files beside a spec. Each is nil when there is none.
type Artifacts struct {
	Plan         *Plan
	Review       *Review
	Verification *Verified
}

// LintState checks that a spec's front matter is whole, and that its files
// bear out its status. Only Lattice's own dialect has such front matter.
func LintState(s *spec.Spec, files Artifacts) []Problem {
	l := &linter{spec: s}
	isOwn := s.Dialect == spec.Lattice
	switch {
	case s.Status == spec.Deprecated:
	case slices.Contains(Stages(), s.Status):
		if isOwn {
			l.checkFrontMatter()
		}
		l.checkArtifacts(files, isOwn)
	case isOwn:
		l.block(BadStatus, s.StatusLine, fmt.Sprintf("The status is %q, which is none of clarifying, drafted, planned, implemented, verified and deprecated.", s.Status), "Set it with `lattice spec status "+s.ID+" drafted`.")
	}
	return l.problems
}

func (l *linter) checkFrontMatter() {
	isTime := func(value string) bool {
		return slices.ContainsFunc([]string{time.RFC3339, time.DateOnly}, func(layout string) bool {
			_, err := time.Parse(layout, value)
			return err == nil
		})
	}
	for _, field := range []struct {
		key     string
		choices []string
	}{
		{"id", nil}, {"owner", nil}, {"created_at", nil}, {"updated_at", nil},
		{"execution_mode", []string{PlanMode, TDDMode}},
		{"mode_source", []string{"model-selected", "project-default", "user-override"}},
		{"approval", []string{"explicit", "inferred", "skipped-with-reason"}},
	} {
		written := l.spec.Fields[field.key]
		value, _, _ := strings.Cut(written.Text, " #")
		value = strings.TrimSpace(spec.Fold(value))
		switch {
		case field.choices != nil && l.spec.Status == spec.Clarifying:
		case field.key == "owner" && (value == "" || blank().MatchString(value)):
			l.block(BadField, written.Line, "The front matter does not give `owner`.", "Name the person or team who answers for the spec.")
		case value == "" || blank().MatchString(value):
			l.block(BadField, written.Line, "The front matter does not give `"+field.key+"`.", "Add it, or let `lattice spec status "+l.spec.ID+" "+string(l.spec.Status)+"` fill it in.")
		case field.choices != nil && !slices.Contains(field.choices, strings.ToLower(value)):
			l.block(BadField, written.Line, fmt.Sprintf("`%s` is %q.", field.key, value), "Choose one of: "+strings.Join(field.choices, ", ")+".")
		case strings.HasSuffix(field.key, "_at") && !isTime(value):
			l.block(BadField, written.Line, fmt.Sprintf("`%s` is %q, which is no time.", field.key, value), "Write it as 2026-01-31T09:00:00Z.")
		}
	}
}

func (l *linter) checkArtifacts(files Artifacts, isOwn bool) {
	s := l.spec
	is := "The spec is " + string(s.Status)
	if files.Plan == nil && isOwn && Reached(s.Status, spec.Planned) {
		l.block(MissingArtifact, s.StatusLine, is+", and has no plan.md.", "Write one: `lattice plan new "+s.ID+"`.")
	}
	if files.Plan != nil && s.Status.Built() {
		if fault := files.Plan.Err; fault != nil {
			l.block(MissingArtifact, s.StatusLine, is+", and its plan cannot be read: "+fault.Error()+".", "Repair the plan.")
		} else if open := files.Plan.Open(); len(open) > 0 {
			l.block(OpenTasks, s.StatusLine, fmt.Sprintf("%s, and %s is still open (%d in all).", is, open[0].ID, len(open)), "Finish the tasks with `lattice task complete`, or set the status back to planned.")
		}
	}
	switch {
	case s.Status != spec.Verified:
		if files.Verification != nil {
			l.advise(StatusBehind, s.StatusLine, is+", and already has a verify.md.", "Run `lattice guide` for the next step.")
		}
	case files.Review != nil && files.Review.Verdict == Fail:
		l.block(FailedReview, s.StatusLine, is+", and its review failed.", "Mend what the review found, and have the work reviewed again.")
	case files.Verification == nil && isOwn:
		l.block(MissingArtifact, s.StatusLine, is+", and has no verify.md.", "Let `lattice spec status "+s.ID+" verified` write it.")
	}
}
