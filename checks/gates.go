package checks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// perGate returns one run per step. They carry no annotations, which would
// show twice in the diff.
func perGate(r *evidence.Report, context Context) []Run {
	byStep := map[string][]evidence.Finding{}
	for _, finding := range r.Findings {
		byStep[finding.Step] = append(byStep[finding.Step], finding)
	}
	runs := make([]Run, len(r.Steps))
	for i, step := range r.Steps {
		findings, alone := plain.Group(byStep[step.Name]), []evidence.Result{step}
		summary := markdown.Blocks(judged(r, context)+" The `"+Name+"` check holds the verdict.", StepTable(alone))
		runs[i] = Run{
			Name: gateName(step.Name), Conclusion: gateConclusion(step),
			Output: output(gateTitle(step, findings.Blocking), summary, details(r, findings, alone)),
		}
	}
	return runs
}

// gateName keeps apart the steps whose names look alike once cleaned, since the
// last run of a name hides the others.
func gateName(step string) string {
	name := plain.Line(step, plain.NameBytes)
	if name != step {
		name += fmt.Sprintf(" (%.4x)", sha256.Sum256([]byte(step)))
	}
	return Name + " / " + name
}

func gateConclusion(step evidence.Result) string {
	switch tone := plain.Step(step).Tone; {
	case tone == plain.Bad:
		return failure
	case tone == plain.Person:
		return actionRequired
	case step.Unchecked != "":
		return cancelled
	default:
		return success
	}
}

func gateTitle(step evidence.Result, blocking []evidence.Finding) string {
	label := plain.Step(step)
	detail := plain.Note(step)
	if label.Blocks() && len(blocking) > 0 {
		detail = plain.Line(blocking[0].Message, plain.NameBytes)
		if len(blocking) > 1 {
			detail += fmt.Sprintf(" (and %d more)", len(blocking)-1)
		}
	}
	if gateConclusion(step) != success {
		return cmp.Or(detail, label.Word)
	}
	return markdown.Join(": ", strings.ToUpper(label.Word[:1])+label.Word[1:], detail)
}
