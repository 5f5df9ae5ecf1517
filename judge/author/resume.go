package author

import (
	"cmp"
	"fmt"
	"strings"

	"lattice/judge/plan"
)

// GuideRequest names a spec. From and Mode change the advice, and lift no check.
type GuideRequest struct {
	Spec string
	// From is a stage to advise on, in place of the one that the files show.
	From string
	// Mode is plan, tdd, or auto for the spec's own.
	Mode string
}

// Guide reads a spec's files and runs nothing, so it cannot see that code has changed since a review or a run.
func (d *Desk) Guide(r GuideRequest) (Guidance, error) {
	mode, err := plan.ReadMode(r.Mode)
	if err != nil {
		return Guidance{}, err
	}
	g, w, err := d.guide(r.Spec, mode)
	if err != nil {
		return g, err
	}
	if r.From != "" && w != nil {
		if g.Step, err = w.resumeAt(r.From); err != nil {
			return Guidance{}, err
		}
	}
	if w != nil && mode != "" && mode != g.Mode {
		g.Action += " For " + mode + " mode, first set execution_mode in " + w.Path + "."
	}
	g.Mode = cmp.Or(mode, g.Mode)
	return g, nil
}

func (w *work) resumeAt(stage string) (Step, error) {
	const reason = "from_override"
	switch Stage(strings.ToLower(stage)) {
	case Specification, "spec":
		return Step{Specification, reason, "Edit " + w.Path + ".", command("judge --only spec-lint --spec", w.name)}, nil
	case Planning, "plan":
		return Step{Planning, reason, "Write or revise " + w.planFile + ".", command("plan lint", w.name)}, nil
	case Implementation, "implement":
		return Step{Implementation, reason, "Take the next task.", command("task next", w.name)}, nil
	case Review:
		return Step{Review, reason, "Have the work reviewed.", w.reviewCommand("package", wholeBranch)}, nil
	case Verification, "verify":
		if w.keepsStatus() {
			return w.verifyStep(reason, "Have the judge verify the spec."), nil
		}
		return Step{Verification, reason, "Have the judge verify the spec.", command("judge --spec", w.name)}, nil
	case Finished:
		return Step{Finished, reason, "Check that the files bear this out.", command("guide", w.name)}, nil
	default:
		return Step{}, fmt.Errorf("there is no stage %q: the stages are specification, planning, implementation, review, verification and done", stage)
	}
}
