// Package specs is the part of the integrity gate that guards what was agreed
// in specs: their criteria, contracts, status and scope.
package specs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

const (
	withdrawn       = "spec-withdrawn"
	criteriaChanged = "criteria-changed"
	scopeWidened    = "scope-widened"
	outsideScope    = "outside-scope"
	outsidePlan     = "outside-plan"
	largeTask       = "large-task"
)

// Rules lists what Check can find.
var Rules = []gate.Rule{
	{Code: withdrawn, Doc: "A spec of the base is deleted, unreadable or deprecated, or its status is lowered."},
	{Code: criteriaChanged, Doc: "An agreed criterion is removed, reworded or marked soft, regression, manual or deprecated."},
	contractRule,
	{Code: scopeWidened, Doc: "A spec's scope takes in more files than was agreed."},
	{Code: outsideScope, Doc: "The change touches files outside its specs' scope."},
	{Code: outsidePlan, Doc: "The change touches production code that no task of its plan lists (advice)."},
	{Code: largeTask, Doc: "One task's files change by more than 300 lines (advice)."},
}

// revision is an agreed spec that the change edits.
type revision struct {
	// after is nil when the head has no readable spec in its place.
	before, after *spec.Spec
	// agreed and inForce are the criteria before and after.
	agreed, inForce []spec.Criterion
}

// Check compares the merge base with the head.
func Check(_ context.Context, pass *gate.Pass) ([]evidence.Finding, error) {
	var findings []evidence.Finding
	for _, r := range revisions(pass) {
		findings = append(findings, r.withdrawal()...)
		if r.after != nil {
			findings = slices.Concat(findings, r.criteria(), r.scope())
		}
	}
	planned, err := planAdvice(pass)
	promised, promiseErr := contracts(pass)
	return slices.Concat(findings, promised, filesOutsideScope(pass), planned), errors.Join(err, promiseErr)
}

func revisions(pass *gate.Pass) []revision {
	c := pass.Change
	moved := map[string]string{}
	for _, file := range c.Files {
		moved[file.OldPath] = file.Path
	}
	var list []revision
	for _, before := range c.BaseSpecs {
		// An OpenSpec proposal ends by being archived, so only its capability as a whole can lose something.
		if !isAgreed(before) || spec.Locate(before.Path).Capability != "" && before.Dialect == spec.OpenSpec {
			continue
		}
		r := revision{before: before, agreed: before.Criteria}
		if i := slices.IndexFunc(c.HeadSpecs, func(s *spec.Spec) bool { return s.Path == cmp.Or(moved[before.Path], before.Path) }); i >= 0 {
			r.after, r.inForce = c.HeadSpecs[i], c.HeadSpecs[i].Criteria
		}
		// An untouched file stops being a spec when another takes over its folder.
		if r.after == nil || moved[before.Path] != "" {
			list = append(list, r)
		}
	}
	return append(list, capabilities(c)...)
}

// capabilities compares each OpenSpec capability with all its proposals applied.
func capabilities(c *change.Change) []revision {
	var list []revision
	seen := map[string]bool{}
	for _, before := range c.BaseSpecs {
		family := before.Family()
		if before.Dialect != spec.OpenSpec || spec.Locate(before.Path).Capability == "" || seen[family] || !isAgreed(before) {
			continue
		}
		seen[family] = true
		capability := *before
		capability.ID = spec.Locate(family).ID
		r := revision{before: &capability, agreed: spec.InForce(c.BaseSpecs, family), inForce: spec.InForce(c.HeadSpecs, family)}
		for _, s := range c.HeadSpecs {
			if s.Family() == family && (r.after == nil || c.Head.ID(s.Path) != c.MergeBase.ID(s.Path)) {
				r.after = s
			}
		}
		if r.after != nil || len(r.agreed) > 0 {
			list = append(list, r)
		}
	}
	return list
}

// isAgreed is false while a spec is still being worked out, and once it is retired.
func isAgreed(s *spec.Spec) bool {
	return s.Status != spec.Clarifying && s.Status != spec.Deprecated && s.Fields["scaffolded"].Text != "true"
}

var stages = []spec.Status{spec.Clarifying, "", spec.Drafted, spec.Planned, spec.Implemented, spec.Verified}

func (r revision) withdrawal() []evidence.Finding {
	finding := evidence.Finding{
		Rule: withdrawn, Severity: evidence.NeedsHuman, Place: evidence.Place{File: r.before.Path}, Subject: r.before.ID,
		Expected: "status: " + cmp.Or(string(r.before.Status), "none"), Next: "Put it back, or a maintainer approves.",
	}
	switch {
	case r.after == nil:
		finding.Message, finding.Seen = "The spec "+r.before.ID+" is deleted, or can no longer be read", "no spec"
		return []evidence.Finding{finding}
	case r.after.Status == spec.Deprecated:
		finding.Message = "The spec " + r.before.ID + " is deprecated"
	case slices.Index(stages, r.after.Status) < slices.Index(stages, r.before.Status):
		finding.Message = "The status of the spec " + r.before.ID + " is lowered"
	case !isAgreed(r.after):
		finding.Message = "The spec " + r.before.ID + " is marked as an unfilled template"
	default:
		return nil
	}
	finding.Place, finding.Seen = evidence.Place{File: r.after.Path, Line: r.after.StatusLine}, "status: "+cmp.Or(string(r.after.Status), "none")
	return []evidence.Finding{finding}
}
