// Package speclint checks that a pull request's specs are complete, and that
// their criteria can be told apart.
package speclint

import (
	"context"
	"errors"
	"fmt"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

// Gate replaces the shell Lattice's spec-lint.sh.
var Gate = gate.Gate{
	Name: "spec-lint",
	Doc:  "Checks each spec of the pull request by the rules of its dialect.",
	Rules: []gate.Rule{
		unreadable, unknownStatus, unfilled, noCriteria, unreadableID, duplicate, numbering, undefinedID,
		emptyCriterion, unexplained, missingSection, moneyRisk, riskCategory, jsonComment, jsonInvalid,
		emptyGroup, unjudged, badDelta, openQuestion, openEnum, nonASCIIEnum, vague, placeholder,
		missingField, misnumbered, sameVersion, unknownModule, sharedID,
	},
	Phase:    gate.Beside,
	Waivable: true,
	Run: func(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
		return lintEach(pass.Change.Specs, func(s *change.Spec) ([]evidence.Finding, error) {
			findings := excuse(s, func(version *spec.Spec) []evidence.Finding { return lint(version, pass.Manifest.Specs) })
			return append(findings, lintYAMLChange(pass.Change, s)...), nil
		})
	},
}

// lintEach runs a check on every spec that can be read and is not retired.
func lintEach(specs []*change.Spec, check func(*change.Spec) ([]evidence.Finding, error)) (gate.Outcome, error) {
	var findings []evidence.Finding
	checked := 0
	for _, s := range specs {
		var found []evidence.Finding
		var err error
		switch {
		case s.Head == nil:
			found = []evidence.Finding{cannotRead(s.Path, s.Err)}
		case s.Head.Status == spec.Deprecated, s.OnlyDepends():
			continue
		default:
			if found, err = check(s); err != nil {
				return gate.Outcome{}, err
			}
		}
		findings = append(findings, shortenTo(maxPerRule, found)...)
		checked++
	}
	switch {
	case len(specs) == 0:
		return gate.NotApplicable("the change has no spec"), nil
	case checked == 0:
		return gate.NotApplicable("the change's specs are all deprecated"), nil
	case checked == 1:
		return gate.Checked("1 spec checked", findings...), nil
	default:
		return gate.Checked(fmt.Sprintf("%d specs checked", checked), findings...), nil
	}
}

var unreadable = gate.Rule{Code: "spec-unreadable", Doc: "The spec is over a limit, is not text or valid YAML, or leaves its front matter, a comment or a code block open."}

func cannotRead(file string, err error) evidence.Finding {
	fault := &spec.Error{Cause: err.Error()}
	errors.As(err, &fault)
	return fail(unreadable, file, fault.Line, text{
		Message:  "The file cannot be read: " + fault.Cause,
		Expected: "Markdown with every block closed, or valid YAML, in UTF-8",
		Seen:     fault.Cause,
		Next:     "Repair the file. Nothing in it is judged until then.",
	})
}
