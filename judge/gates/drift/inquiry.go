package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/promise"
	"lattice/judge/evidence"
	"lattice/judge/gate"
)

// duty is how a spec binds the change.
type duty int

const (
	// none is for a spec that is merged before its code.
	none duty = iota
	// toKeep forbids breaking what holds on the base.
	toKeep
	// inPart is owed under a Criteria: line, so what is not built yet is pending.
	inPart
	inFull
)

type inquiry struct {
	change     *change.Change
	changed    map[string]bool
	sets       []*promise.Set
	base, head func() *compare.Code
	duties     map[*promise.Set]duty
	// binding holds the sets with a duty, which alone can supersede.
	binding []*promise.Set
	// doubted holds what an owed spec may mean to promise.
	doubted map[*promise.Set][]contract.Term
	// judged holds what has been counted, since specs repeat each other.
	judged map[string]bool
	tally  map[standing]int
	// promised and offered hold the ids of the code's terms that a spec mentions, and that a failure shows as its nearest match.
	promised, offered map[string]bool
}

func compareContracts(pass *gate.Pass) (gate.Outcome, error) {
	book, err := pass.Change.Promises()
	if err != nil {
		return gate.Outcome{}, err
	}
	q := &inquiry{
		change: pass.Change, changed: map[string]bool{}, sets: book.Head, duties: map[*promise.Set]duty{},
		judged: map[string]bool{}, tally: map[standing]int{}, offered: map[string]bool{}, doubted: map[*promise.Set][]contract.Term{},
	}
	for _, file := range pass.Change.Files {
		q.changed[file.Path] = true
	}
	q.base, q.head = pass.Change.Provides(promise.Kinds(book.Head))
	for _, set := range q.sets {
		if q.duties[set] = q.dutyOf(set); q.duties[set] != none {
			q.binding = append(q.binding, set)
		}
	}
	// Of two specs with one promise, the one that binds more answers for it.
	slices.SortStableFunc(q.binding, func(a, b *promise.Set) int { return int(q.duties[b] - q.duties[a]) })
	findings := q.checkAsides()
	for _, set := range q.binding {
		findings = append(findings, q.check(set)...)
	}
	for _, set := range q.sets {
		findings = append(findings, q.unreadableParts(set)...)
	}
	findings = append(findings, q.checkInterfaces()...)
	outcome := gate.NotApplicable("no spec binds a route, table, error code, seed row or interface")
	if len(q.tally) > 0 {
		outcome = gate.Checked(q.note())
		findings = append(findings, q.additions()...)
	}
	// These can be waived, unlike the findings of a plugin, which is a command.
	for i := range findings {
		findings[i].Waivable = true
	}
	outcome.Findings = findings
	return outcome, nil
}

func (q *inquiry) dutyOf(set *promise.Set) duty {
	for _, s := range q.change.Owed() {
		if s.Path == set.Spec.Path && s.Promised != nil && !set.Spec.Status.Built() {
			return inPart
		} else if s.Path == set.Spec.Path {
			return inFull
		}
	}
	switch former := set.Former; {
	case set.Spec.Status.Built(), former != nil && former.Spec.Status.Built():
		return toKeep
	// A spec whose code has all landed is implemented, though nobody has said so.
	case former != nil && len(former.Terms()) > 0 && (allHold(former, q.head) || allHold(former, q.base)):
		return toKeep
	// These tools have no status for that, and a stale line must not free the rest of a design.
	case former != nil && (former.Spec.TaskList() != "" || former.Spec.IsCurrent()) && mostHold(former, q.base):
		return toKeep
	default:
		return none
	}
}

func mostHold(set *promise.Set, code func() *compare.Code) bool {
	promises := set.Promises()
	broken := slices.DeleteFunc(slices.Clone(promises), func(term contract.Term) bool { return code().Check(term).State.Holds() })
	return 2*len(broken) < len(promises)
}

func allHold(set *promise.Set, code func() *compare.Code) bool {
	return !slices.ContainsFunc(set.Promises(), func(term contract.Term) bool { return !code().Check(term).State.Holds() })
}

func (q *inquiry) check(set *promise.Set) []evidence.Finding {
	var findings []evidence.Finding
	var old, doubts []verdict
	// A table that is not there is one finding, and not one for each column.
	absentTables := map[string]bool{}
	for _, term := range set.Promises() {
		if term.Kind() == contract.Tables && absentTables[term.Table] || term.Gone && term.Kind() != contract.Tables {
			continue
		}
		v := q.judge(set, term)
		if term.Part == contract.OfTable && !v.State.Holds() && v.standing != unseen {
			absentTables[term.Table] = true
		}
		if v.standing == superseded {
			continue
		}
		key := fmt.Sprint(term.ID(), term.Column.Describe(), term.Code.Value, term.Key, term.Gone, v.standing == pending)
		if q.judged[key] {
			continue
		}
		q.judged[key] = true
		switch q.tally[v.standing]++; v.standing {
		case broken:
			findings = append(findings, q.failure(v))
		case doubtful:
			doubts = append(doubts, v)
		case drifted:
			old = append(old, v)
		}
	}
	return slices.Concat(findings, q.questions(set, doubts), oldDrift(set, old))
}

func (q *inquiry) note() string {
	total := 0
	for _, count := range q.tally {
		total += count
	}
	parts := []string{fmt.Sprintf("%d of %s kept", q.tally[holds], english.Plural(total, "contract", ""))}
	for _, other := range []struct {
		count int
		what  string
	}{{q.tally[pending], "pending"}, {q.tally[drifted], "already broken on the base"}, {q.tally[unseen] + q.tally[doubtful], "not readable in the code"}} {
		if other.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", other.count, other.what))
		}
	}
	return strings.Join(parts, ", ")
}
