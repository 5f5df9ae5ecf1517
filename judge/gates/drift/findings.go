package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/promise"
	"lattice/judge/evidence"
)

const (
	// maxHints bounds the searches for a nearest match, each of which reads all the code's facts.
	maxHints = 50
	// maxListed bounds the lines of a finding that gathers several things.
	maxListed = 20
)

var rules = map[contract.Kind]string{contract.Routes: routeDrift, contract.Tables: tableDrift, contract.ErrorCodes: codeDrift, contract.Seeds: seedDrift}

func located(term contract.Term) string {
	return fmt.Sprintf("%s (%s)", term, evidence.Place(term.Place))
}

// failure stands on the code's line when there is one to correct, and else on the spec's.
func (q *inquiry) failure(v verdict) evidence.Finding {
	subject := fmt.Sprintf("The %s %s of %s", v.term.Part, v.term.Name(), v.set.Spec.ID)
	finding := evidence.Finding{
		Rule: rules[v.term.Kind()], Severity: evidence.Failure, Place: evidence.Place(v.term.Place), Subject: v.term.ID(),
		Message: subject + " is not in the code", Expected: located(v.term), Seen: "nothing like it",
		Next: "Make the code match the spec. A change to what was agreed goes in a spec, for a maintainer to approve.",
	}
	found := v.Found
	if v.State == compare.Differs {
		finding.Message, finding.Place = subject+" differs in the code", evidence.Place(found.Place)
		if v.term.Gone {
			finding.Message = subject + " is dropped, and still in the code"
		}
	} else if q.tally[broken] <= maxHints {
		if nearest, ok := q.head().Nearest(v.term, q.isUnpromised); ok {
			found, q.offered[nearest.ID()] = nearest, true
		}
	}
	switch {
	case found.Part == v.term.Part:
		finding.Seen = "found " + located(found)
	case found.Part != "":
		finding.Seen = "not in " + located(found)
	case q.tally[broken] > maxHints:
		finding.Seen = ""
	}
	if v.State == compare.Missing && v.before.State == compare.Kept {
		finding.Message = subject + " is gone from the code"
		finding.Seen = strings.TrimPrefix(finding.Seen+"; the base has it at "+evidence.Place(v.before.Found.Place).String(), "; ")
	}
	finding.Content = v.term.String() + "\n" + found.String()
	return finding
}

// questions asks once for all of a spec's promises that one gap hides.
func (q *inquiry) questions(set *promise.Set, doubts []verdict) []evidence.Finding {
	var gaps []contract.Gap
	hidden := map[contract.Gap][]contract.Term{}
	for _, v := range doubts {
		if v.Gap.Kind == "" {
			v.Gap = contract.Gap{Kind: v.term.Kind(), Reason: "no " + string(v.term.Part) + " like it was found, so the code may use a framework or form that Lattice does not read"}
		}
		if hidden[v.Gap] == nil {
			gaps = append(gaps, v.Gap)
		}
		hidden[v.Gap] = append(hidden[v.Gap], v.term)
	}
	var findings []evidence.Finding
	for _, gap := range gaps {
		terms := hidden[gap]
		what := fmt.Sprintf("The %s %s", terms[0].Part, terms[0].Name())
		if len(terms) > 1 {
			what = english.Plural(len(terms), "contract", "")
		}
		findings = append(findings, evidence.Finding{
			Rule: unverified, Severity: evidence.NeedsHuman, Place: evidence.Place(cmp.Or(gap.Place, terms[0].Place)),
			Subject: set.Spec.ID + " " + string(gap.Kind), Message: what + " of " + set.Spec.ID + " cannot be checked",
			Expected: list(terms, located), Seen: gap.Reason, Content: spelled(terms) + q.change.Content(q.change.Production()),
			Next: "Write it so that it can be read without running it, or a maintainer compares the code with the spec and approves.",
		})
	}
	return findings
}

// unreadableParts asks a person when the spec is owed, and else tells only the change that wrote them.
func (q *inquiry) unreadableParts(set *promise.Set) []evidence.Finding {
	if q.duties[set] < inPart && set.Former == set {
		return nil
	}
	var findings []evidence.Finding
	for _, gap := range set.Gaps {
		findings = append(findings, q.unreadableGap(set.Spec.ID, gap, q.duties[set]))
	}
	return findings
}

func (q *inquiry) unreadableGap(specID string, gap contract.Gap, owed duty) evidence.Finding {
	severity := evidence.Advice
	if owed >= inPart {
		severity = evidence.NeedsHuman
	}
	return evidence.Finding{
		Rule: unreadable, Severity: severity, Place: evidence.Place(gap.Place), Subject: string(gap.Kind) + " " + gap.Prefix,
		Message: fmt.Sprintf("What %s says of its %s cannot be read", specID, gap.Kind), Seen: gap.Reason,
		Content: q.change.Head.ID(gap.File) + q.change.Content(q.change.Production()),
		Next:    "Correct it, or a maintainer compares it with the code and approves.",
	}
}

func oldDrift(set *promise.Set, old []verdict) []evidence.Finding {
	if len(old) == 0 {
		return nil
	}
	return []evidence.Finding{{
		Rule: baseDrift, Severity: evidence.Advice, Place: evidence.Place(old[0].term.Place), Subject: set.Spec.ID,
		Message:  fmt.Sprintf("The base already breaks %s of %s", english.Plural(len(old), "contract", ""), set.Spec.ID),
		Expected: list(old, func(v verdict) string { return located(v.term) }),
		Seen: list(old, func(v verdict) string {
			if v.State == compare.Differs {
				return "found " + located(v.Found)
			}
			return v.term.Name() + ": not found"
		}),
		Content: list(old, func(v verdict) string { return v.term.String() }),
		Next:    "This change is not the cause. Correct the code or the spec in another.",
	}}
}

func list[T any](items []T, show func(T) string) string {
	var lines []string
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, show(item))
	}
	if rest := len(items) - maxListed; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(lines, "\n")
}

// spelled is all the terms, without their places and in any order.
func spelled(terms []contract.Term) string {
	var lines []string
	for _, term := range terms {
		lines = append(lines, term.String())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
