package compare

import "lattice/judge/contract"

// Conflict reports whether no code could keep two promises that have one ID.
func Conflict(a, b contract.Term) bool {
	switch {
	case a.Gone || b.Gone:
		return a.Gone != b.Gone
	case a.Part == contract.OfColumn:
		return b.Column.Type != "" && typesDiffer(a.Column, b.Column, true) || columnsDiffer(contract.Column{Nullable: a.Column.Nullable}, b.Column, true)
	case a.Part == contract.OfPrimaryKey:
		return contract.KeyID(a.Key) != contract.KeyID(b.Key)
	default:
		return a.Code.Value != "" && b.Code.Value != "" && a.Code.Value != b.Code.Value
	}
}

// Implies reports whether a promise demands all that another with its ID does.
func Implies(promise, other contract.Term) bool {
	now, before := promise.Column, other.Column
	kind, _ := typeOf(before)
	unsaid := before.Type != "" && now.Type == "" || kind.sized && before.Length > 0 && now.Length == 0 ||
		before.Nullable != nil && !*before.Nullable && now.Nullable == nil || other.Code.Value != "" && promise.Code.Value == ""
	return !unsaid && !Conflict(promise, other)
}
