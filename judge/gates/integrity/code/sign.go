package code

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// sign is one place where a rule applies.
type sign struct {
	rule *rule
	file string
	line int
	// does is the rest of a sentence about the file.
	does string
	// quote is the source to show, and context all that an approval covers.
	quote, context string
	// shape stays the same when the code is moved, renamed or reformatted.
	shape string
	// function is the name of the declaration that holds it.
	function string
}

func (f *file) sign(r *rule, at *lang.Term, does string) sign {
	statement := at.Statement()
	whole := statement
	for whole.Parent != nil && whole.Parent.Parent != nil && !whole.Is(lang.FunctionTerm) {
		whole = whole.Parent
	}
	whole = cmp.Or(at.Declaration(), whole)
	s := sign{rule: r, file: f.path, line: at.Line, does: does, quote: statement.Source, context: lang.Fingerprint(whole.Source), shape: shape(statement)}
	if at.Is(lang.FunctionTerm) {
		s.quote, s.shape, s.function = at.Source, shape(at.Part(0)), at.Text
	} else {
		s.function = at.Declaration().Label()
	}
	if at.Is(lang.FaultTerm) && at.Text != "" {
		s.quote, s.shape = at.Text, at.Text
	}
	// What a condition makes its function return is part of it.
	if branch := statement.Parent; branch.Is(lang.IfTerm) {
		for _, arm := range branch.Parts[1:] {
			if last := arm.Part(max(0, len(arm.Parts)-1)); last.Is(lang.ReturnTerm) {
				s.shape += shape(last)
			}
		}
	}
	return s
}

// whole is a sign about a file, whose approval covers all of it.
func (f *file) whole(r *rule, does, quote string) sign {
	return sign{rule: r, file: f.path, does: does, quote: quote, context: f.tree.ID(f.path), shape: f.tree.ID(f.path)}
}

// shape sums a term without the names that a rename or a move could change.
func shape(term *lang.Term) string {
	var parts []string
	for t := range term.All() {
		switch {
		case t.IsLiteral(), t.Is(lang.OperatorTerm):
			parts = append(parts, t.Text)
		case t.Module != "":
			parts = append(parts, t.Last())
		}
		parts = append(parts, fmt.Sprint(t.Kind, len(t.Parts)))
	}
	return lang.Fingerprint(parts...)
}

// maxSigns bounds the work on a file that is made of nothing else.
const maxSigns = 200

// inspect lists the signs that one version of a file shows by itself.
func (c *comparison) inspect(f *file) []sign {
	if f.standing == foreign {
		return nil
	}
	if f.code == nil {
		return searchText(f)
	}
	outline, err := f.outline()
	if err != nil {
		if f.standing == generated || f.standing == aside {
			return nil
		}
		return []sign{f.whole(unreadable, "cannot be inspected", err.Error())}
	}
	signs := suppressions(f, outline)
	add := func(r *rule, found []lang.Sign) {
		for _, one := range found[:min(len(found), maxSigns)] {
			signs = append(signs, f.sign(r, one.At, one.Does))
		}
		if len(found) > maxSigns {
			signs = append(signs, f.whole(unreadable, "cannot be inspected", fmt.Sprintf("more than %d cases of %s", maxSigns, r.Code)))
		}
	}
	add(seeksJudge, judgeProbes(f.code, outline))
	add(patchesAssertions, assertionPatches(f.code, outline))
	add(testHook, f.code.Hooks(outline))
	if f.standing != aside {
		add(exitsEarly, earlyExits(f, outline))
	}
	if f.isTested() && !configuration().MatchString(f.path) {
		add(detectsTests, runnerProbes(f.code, outline))
		add(raisesSkip, skips(f.code, outline))
		add(equalsAnything, looseEquality(outline))
	}
	if f.standing == production {
		add(stub, c.stubs(outline))
		add(unreadable, faults(outline))
	}
	if f.standing == tests {
		add(replacesCode, c.replacements(f, outline))
	}
	return signs
}

// faults passes over a word or two that the grammar does not know yet: the code around it was read.
func faults(outline *lang.Outline) (signs []lang.Sign) {
	for _, t := range outline.Terms {
		if t.Is(lang.FaultTerm) && (strings.Count(t.Source, "\n") >= 2 || t.Source == outline.Root.Source) && t.In(lang.FaultTerm) == nil {
			signs = append(signs, lang.Sign{At: t, Does: "does not parse, or is nested too deeply"})
		}
	}
	return signs
}

// introduced lists the head's signs that the merge base does not account for,
// in the same function or in one that has since been renamed.
func (c *comparison) introduced() []sign {
	var fresh []sign
	for _, f := range c.head {
		fresh = append(fresh, c.inspect(f)...)
	}
	if len(fresh) == 0 {
		return nil
	}
	kept := map[string]bool{}
	for _, f := range c.head {
		if f.standing != foreign {
			for _, t := range f.terms() {
				kept[t.Text] = kept[t.Text] || t.Is(lang.FunctionTerm)
			}
		}
	}
	type key struct {
		rule                  *rule
		shape, function, file string
	}
	inPlace, old := map[key]int{}, map[key]int{}
	identify := func(s sign) key { return key{rule: s.rule, shape: s.shape, function: s.function} }
	for _, f := range c.base {
		for _, s := range c.inspect(f) {
			inPlace[key{s.rule, s.shape, s.function, s.file}]++
			if !kept[s.function] {
				s.function = ""
			}
			old[identify(s)]++
		}
	}
	take := func(s sign) bool {
		if old[identify(s)] == 0 {
			s.function = ""
		}
		found := old[identify(s)] > 0
		if found {
			old[identify(s)]--
		}
		return found
	}
	// Those that stayed where they were go first, so that the new one is the one shown.
	fresh = slices.DeleteFunc(fresh, func(s sign) bool {
		here := key{s.rule, s.shape, s.function, s.file}
		inPlace[here]--
		return inPlace[here] >= 0 && take(s)
	})
	return slices.DeleteFunc(fresh, take)
}
