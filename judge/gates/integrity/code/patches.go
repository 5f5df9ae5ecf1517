package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	patcher = lazy.Regexp(`(^|\.)(setattr|patch|patch\.(object|multiple)|mock\.(method|module)|(jest|vi)\.(mock|doMock)|sinon\.(stub|replace))$|` +
		`^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|defineProperty))$`)
	// seam names what tests routinely replace everywhere, because it is the outside world.
	seam = lazy.Regexp(`(?i)(^|\.)time[^.]*$|(now|clock|sleep|time|rand|random|uuid|log|logger|logf|exit|stdout|stderr|getenv|hook)(_?(func|fn))?$`)
)

// patch is an assignment or a call that replaces a named thing.
type patch struct {
	at *lang.Term
	// target has the Module that it belongs to, when that is known.
	target, value *lang.Term
}

func patches(outline *lang.Outline) (found []patch) {
	for _, t := range outline.Terms {
		p := patch{at: t}
		switch {
		case t.Is(lang.AssignTerm) && t.Text == "=":
			p.target, p.value = t.Part(0), t.Part(1)
			if p.target.Is(lang.IndexTerm) {
				p.target = p.target.Part(0)
			}
			if module, loaded := strings.CutPrefix(p.target.Label(), "sys.modules."); loaded {
				p.target = &lang.Term{Kind: lang.NameTerm, Text: module, Module: module}
			}
		case t.Is(lang.CallTerm) && t.Matches(patcher()) && t.Part(1).Is(lang.StringTerm):
			module := t.Part(1).Text
			p.target, p.value = &lang.Term{Kind: lang.NameTerm, Text: strings.TrimPrefix(module, "node:"), Module: module}, t.Part(2)
		case t.Is(lang.CallTerm) && t.Matches(patcher()):
			p.target, p.value = t.Part(1), t.Part(2)
			if p.value.Is(lang.StringTerm) {
				p.target, p.value = p.target.Member(p.value.Text), t.Part(3)
			}
		}
		// A literal is a setting, not behaviour.
		if p.target.Is(lang.NameTerm) && !p.value.IsLiteral() {
			found = append(found, p)
		}
	}
	return found
}

func assertionPatches(code *lang.Code, outline *lang.Outline) (signs []lang.Sign) {
	for _, p := range patches(outline) {
		if p.target.Module != "" && p.target.Matches(code.Assertions) {
			signs = append(signs, lang.Sign{At: p.at, Does: "replaces " + p.target.Text})
		}
	}
	return signs
}

func (c *comparison) replacements(f *file, outline *lang.Outline) (signs []lang.Sign) {
	declared := map[string]bool{}
	functions := map[string]bool{}
	for _, t := range outline.Terms {
		if t.Is(lang.AssignTerm) && t.Text == ":=" {
			for name := range t.Part(0).All() {
				declared[name.Text] = true
			}
		}
		functions[t.Text] = functions[t.Text] || t.Is(lang.FunctionTerm)
	}
	isProduction := func(name string) bool { return standingOf(f.tree, name) == production }
	for _, p := range patches(outline) {
		if !f.code.ForAllTests(outline, p.at) || p.target.Matches(seam()) {
			continue
		}
		root, _, _ := strings.Cut(p.target.Text, ".")
		behaves := p.at.Is(lang.CallTerm) || p.value.Is(lang.FunctionTerm) || p.value.Is(lang.NameTerm) && functions[p.value.Text] || p.value.Mentions(double())
		// A Go test shares its package's variables without importing them.
		shared := p.target.Module == "" && !declared[root] && strings.HasSuffix(f.path, "_test.go")
		if behaves && (shared || p.target.Module != "" && slices.ContainsFunc(f.code.Resolve(f.tree, c.locator, f.path, p.target.Module), isProduction)) {
			signs = append(signs, lang.Sign{At: p.at, Does: "replaces " + p.target.Text + " for other tests too"})
		}
	}
	return signs
}

var double = lazy.Regexp(`(?i)mock|fake|stub|^(jest|vi)\.fn$`)
