package drift

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/promise"
	"lattice/judge/evidence"
)

// checkAsides tells of what an owed spec is taken only to mention, when the code lacks it.
func (q *inquiry) checkAsides() []evidence.Finding {
	var kinds []contract.Kind
	asides := map[*promise.Set][]promise.Aside{}
	// The specs of one OpenSpec change share their design.
	told := map[contract.Place]bool{}
	for _, set := range q.binding {
		if q.duties[set] < inPart {
			continue
		}
		asides[set] = slices.DeleteFunc(set.Asides(), func(aside promise.Aside) bool { return told[aside.Place] })
		for _, aside := range asides[set] {
			if told[aside.Place] = true; aside.Doubtful {
				q.doubted[set] = append(q.doubted[set], aside.Terms...)
			}
			for _, term := range aside.Terms {
				kinds = append(kinds, term.Kind())
			}
		}
	}
	slices.Sort(kinds)
	base, head := q.change.Provides(slices.Compact(kinds))
	var findings []evidence.Finding
	for _, set := range q.binding {
		for _, aside := range asides[set] {
			if lacking := lackedBy(head(), aside.Terms); len(lacking) > 0 {
				findings = append(findings, q.asideFinding(set, aside, lacking, q.builtFrom(aside, base, head)))
			}
		}
	}
	return findings
}

// lackedBy names a table that is not there once, and not for each column.
func lackedBy(code *compare.Code, terms []contract.Term) []contract.Term {
	var lacking []contract.Term
	absentTables := map[string]bool{}
	for _, term := range terms {
		if !absentTables[term.Table] && !code.Check(term).State.Holds() {
			if lacking = append(lacking, term); term.Part == contract.OfTable {
				absentTables[term.Table] = true
			}
		}
	}
	return lacking
}

// builtFrom finds a term that the change builds though no spec promises it, which shows the heading to be about this code.
func (q *inquiry) builtFrom(aside promise.Aside, base, head func() *compare.Code) string {
	if !aside.MayBeSubject() {
		return ""
	}
	for _, term := range aside.Terms {
		if compare.Starts(term, base, head) && q.isUnpromised(head().Check(term).Found) {
			return string(term.Part) + " " + term.Name()
		}
	}
	return ""
}

func (q *inquiry) asideFinding(set *promise.Set, aside promise.Aside, lacking []contract.Term, built string) evidence.Finding {
	what := fmt.Sprintf("the %s %s", lacking[0].Part, lacking[0].Name())
	if len(lacking) > 1 {
		what = english.Plural(len(lacking), "thing", "")
	}
	finding := evidence.Finding{
		Rule: setAside, Severity: evidence.Advice, Place: evidence.Place(lacking[0].Place), Subject: set.Spec.ID + " " + lacking[0].ID(),
		Message: fmt.Sprintf("The code lacks %s that %s only mentions", what, set.Spec.ID), Expected: list(lacking, located), Content: spelled(lacking),
		Seen: fmt.Sprintf("not binding because of %q (%s)", aside.Cause, evidence.Place(aside.Place)),
		Next: "If it is a contract, move it under a heading such as API or Data model.",
	}
	if q.duties[set] == inFull && (aside.Doubtful || built != "") {
		finding.Rule, finding.Severity = doubtfulAside, evidence.NeedsHuman
		finding.Message = fmt.Sprintf("The code lacks %s that %s may mean to promise", what, set.Spec.ID)
		finding.Seen = fmt.Sprintf("written as a contract, under %q (%s)", aside.Cause, evidence.Place(aside.Place))
		if built != "" {
			finding.Seen += ", and this change builds the " + built + " beside it"
		}
		finding.Next = "Build it, or move it under a heading such as Out of scope, or a maintainer approves."
	}
	return finding
}
