package drift

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/contract"
	"lattice/judge/evidence"
)

// isUnpromised reports whether no spec, not even a draft, mentions a term of the code.
func (q *inquiry) isUnpromised(term contract.Term) bool {
	if q.promised == nil {
		q.promised = map[string]bool{}
		for _, set := range q.sets {
			for _, promise := range slices.Concat(set.Promises(), q.doubted[set]) {
				// The code's version may be spelled otherwise: for any method, or under a constant's name.
				if !promise.Gone {
					q.promised[promise.ID()], q.promised[q.head().Check(promise).Found.ID()] = true, true
				}
			}
		}
	}
	return !q.promised[term.ID()]
}

// additions gathers, by file, what the change adds and no spec mentions.
func (q *inquiry) additions() []evidence.Finding {
	var findings []evidence.Finding
	for _, part := range []contract.Part{contract.OfRoute, contract.OfColumn, contract.OfErrorCode} {
		var files []string
		added := map[string][]contract.Term{}
		for _, term := range q.head().Terms(part) {
			if !q.changed[term.File] || !q.isUnpromised(term) || q.offered[term.ID()] || q.base().Check(term).State.Present() {
				continue
			}
			if added[term.File] == nil {
				files = append(files, term.File)
			}
			added[term.File] = append(added[term.File], term)
		}
		for _, file := range files {
			terms := added[file]
			what := fmt.Sprintf("the new %s %s", part, terms[0].Name())
			if len(terms) > 1 {
				what = english.Plural(len(terms), "new "+string(part), "")
			}
			findings = append(findings, evidence.Finding{
				Rule: unspecified, Severity: evidence.Advice, Place: evidence.Place(terms[0].Place), Subject: string(part),
				Message: "No spec mentions " + what, Seen: list(terms, located), Content: spelled(terms), Next: "Describe it in a spec, or leave it out of this change.",
			})
		}
	}
	return findings
}
