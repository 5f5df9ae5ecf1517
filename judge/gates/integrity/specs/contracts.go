package specs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/contract"
	"lattice/judge/contract/promise"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

const contractChanged = "contract-changed"

var contractRule = gate.Rule{Code: contractChanged, Doc: "An agreed route, table, column, error code or seed row is changed, removed or superseded."}

// contracts reports, for each agreed spec, the promises that the change takes back.
func contracts(pass *gate.Pass) ([]evidence.Finding, error) {
	c := pass.Change
	if !slices.ContainsFunc(c.Files, func(file change.File) bool { return mayPromise(c, file.OldPath) || mayPromise(c, file.Path) }) {
		return nil, nil
	}
	book, err := c.Promises()
	if err != nil {
		return nil, err
	}
	var findings []evidence.Finding
	// A spec that is deleted or deprecated is not among these, and has a finding of its own.
	for _, set := range book.Head {
		if set.Former != nil && isAgreed(set.Former.Spec) {
			findings = append(findings, takenBack(book, set)...)
		}
	}
	return findings, nil
}

// mayPromise holds for a spec, and for what could be its companion or an OpenAPI file.
func mayPromise(c *change.Change, file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))) ||
		slices.ContainsFunc(c.Specs, func(s *change.Spec) bool { return s.Path == file }) ||
		slices.ContainsFunc(c.BaseSpecs, func(s *spec.Spec) bool {
			return slices.Contains(append(promise.Companions(s, c.MergeBase), promise.Companions(s, c.Head)...), file)
		})
}

func takenBack(book *promise.Book, set *promise.Set) []evidence.Finding {
	var before, after, what []string
	place := contract.Place{File: set.Spec.Path}
	// Nothing new can come between two specs that the change leaves alone.
	suspects := slices.DeleteFunc(slices.Clone(book.Head), func(other *promise.Set) bool { return set.Former == set && other.Former == other })
	for _, old := range set.Former.Promises() {
		fate, now, at := fateOf(book, suspects, set, old)
		if fate == "" {
			continue
		}
		before, after = append(before, old.String()), append(after, now)
		what = append(what, fmt.Sprintf("%s %s of %s is %s", old.Part, old.Name(), set.Spec.ID, fate))
		if place.Line == 0 && at.Line > 0 {
			place = at
		}
	}
	if len(what) == 0 {
		return nil
	}
	message := "The agreed " + what[0]
	if len(what) > 1 {
		message = fmt.Sprintf("%d agreed contracts of %s are changed", len(what), set.Spec.ID)
	}
	return []evidence.Finding{{
		Rule: contractChanged, Severity: evidence.NeedsHuman, Place: evidence.Place(place), Subject: set.Former.Spec.ID, Message: message,
		Expected: strings.Join(before, "\n"), Seen: strings.Join(after, "\n"), Next: "Keep what was agreed, or a maintainer approves.",
	}}
}

// fateOf returns nothing for a promise that stands as it did.
func fateOf(book *promise.Book, suspects []*promise.Set, set *promise.Set, old contract.Term) (fate, now string, at contract.Place) {
	if old.Gone {
		return "", "", at
	}
	current, mentioned := set.Find(old)
	if !set.Implies(old) {
		// A promise may move to a spec that binds the code no less.
		if !mentioned && slices.ContainsFunc(book.Head, func(other *promise.Set) bool {
			return other.Implies(old) && isAgreed(other.Spec) && (other.Spec.Status.Built() || !set.Former.Spec.Status.Built())
		}) {
			return "", "", at
		}
		if mentioned {
			return "changed", current.String(), current.Place
		}
		return "removed", replacement(set, old), at
	}
	for _, rival := range set.Rivals(current, suspects) {
		if !slices.ContainsFunc(set.Former.Rivals(old, book.Base), func(k promise.Rival) bool {
			return k.Set == rival.Set.Former && k.Term.String() == rival.Term.String() && (k.Later || !rival.Later)
		}) {
			return "superseded", rival.Term.String() + ", in " + rival.Set.Spec.ID, rival.Term.Place
		}
	}
	return "", "", at
}

// replacement shows a new term that stands on the line of a removed one.
func replacement(set *promise.Set, old contract.Term) string {
	for _, term := range set.Promises() {
		if term.Part == old.Part && term.Line == old.Line && !set.Former.Implies(term) {
			return term.String()
		}
	}
	return old.Name() + ": removed"
}
