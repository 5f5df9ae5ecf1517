package drift

import (
	"slices"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/promise"
)

// standing is what becomes of one promise.
type standing int

const (
	holds standing = iota
	superseded
	pending
	// drifted was broken before the change, and unseen could not be read before it either.
	drifted
	unseen
	broken
	doubtful
)

// verdict is a promise, and what the head makes of it.
type verdict struct {
	set  *promise.Set
	term contract.Term
	compare.Result
	standing standing
	// before is the base's result. It is not set for a promise that the head keeps.
	before compare.Result
}

func (q *inquiry) judge(set *promise.Set, term contract.Term) verdict {
	v := verdict{set: set, term: term, Result: q.head().Check(term)}
	if v.State == compare.Kept {
		if v.Result = q.unlessMoved(term, q.unlessRenumbered(term, v.Result)); v.State == compare.Kept {
			return v
		}
	}
	rivals := set.Rivals(term, q.binding)
	if slices.ContainsFunc(rivals, func(r promise.Rival) bool { return r.Later }) {
		v.standing = superseded
		return v
	}
	v.before = q.base().Check(term)
	switch {
	case v.State == compare.Unstated && v.before.State == compare.Kept && v.Gap.Reason != "":
		v.State = compare.Unknown
	// A model need not state a key, but one that did has lost it.
	case v.State == compare.Unstated && v.before.State == compare.Kept:
		v.State = compare.Missing
	case v.State == compare.Unstated:
		return v
	case v.before.State.Holds():
	// When nothing says which of two specs is the later, the base's code has chosen.
	case slices.ContainsFunc(rivals, func(r promise.Rival) bool { return q.head().Check(r.Term).State.Holds() }):
		v.standing = superseded
		return v
	case v.State == compare.Missing && q.head().Blind(term):
		v.State = compare.Unknown
	}
	if v.standing = q.standingOf(v); v.standing == broken && term.Route.Planned && v.State == compare.Missing && !v.before.State.Holds() {
		return asPlanned(v)
	}
	return v
}

// asPlanned decides on a planned route that is not built. The mark may mean now
// or later, so only one that the base has accepted in a built spec excuses it.
func asPlanned(v verdict) verdict {
	if agreed, ok := v.set.Former.Find(v.term); ok && agreed.Route.Planned && v.set.Former.Spec.Status.Built() {
		v.standing = pending
		return v
	}
	v.standing, v.Gap = doubtful, contract.Gap{Kind: contract.Routes, Reason: "not in the code, and marked as planned, which may mean for this change or for a later one"}
	return v
}

// unlessRenumbered notices that the constant which had a promised number now
// has another, although some other constant has the number.
func (q *inquiry) unlessRenumbered(term contract.Term, kept compare.Result) compare.Result {
	if term.Part != contract.OfErrorCode || term.Code.Name != "" || !q.changed[kept.Found.File] {
		return kept
	}
	if had := q.base().Check(term).Found.Code; had.Name != "" && !had.Incidental {
		term.Code.Name = had.Name
		return q.head().Check(term)
	}
	return kept
}

// unlessMoved holds a route whose spec leaves out the prefix to the one that it has on the base.
func (q *inquiry) unlessMoved(term contract.Term, kept compare.Result) compare.Result {
	if !term.Route.Relative || kept.Found.ID() == term.ID() {
		return kept
	}
	if had := q.base().Check(term); had.State == compare.Kept {
		if had.Found.Route.Method = term.Route.Method; q.head().Check(had.Found).State == compare.Missing {
			kept.State = compare.Differs
		}
	}
	return kept
}

// standingOf decides on a promise that the head does not show to hold.
func (q *inquiry) standingOf(v verdict) standing {
	duty := q.duties[v.set]
	// An OpenAPI file can gain a route while the spec that names it stays as it is.
	addedWithCode := duty == toKeep && v.set.Spec.Status.Built() && !v.set.Former.Implies(v.term) && len(q.change.Production()) > 0
	builtWrongly := duty == inPart && v.State == compare.Differs && v.Found.String() != v.before.Found.String()
	answerable := duty == inFull || v.before.State.Holds() || addedWithCode || builtWrongly
	switch {
	case answerable && v.State == compare.Unknown:
		return doubtful
	case answerable:
		return broken
	case duty == inPart || !v.set.Spec.Status.Built():
		return pending
	case v.State == compare.Unknown:
		return unseen
	default:
		return drifted
	}
}
