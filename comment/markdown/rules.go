package markdown

import (
	"cmp"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Rules lists the team's rules that a change touches, in at most about budget bytes.
func (l Links) Rules(rules []evidence.TouchedRule, budget int) string {
	const openRules = 5
	list := List[evidence.TouchedRule]{Items: rules, Render: l.rule, Separator: "\n", Singular: "rule"}.Within(budget)
	if len(rules) > openRules {
		return Folded("Rules that this change touches ("+plain.Count(len(rules), "rule", "")+")", list)
	}
	return Section("Rules that this change touches", list)
}

// rule links to the base, whose wording binds the change.
func (l Links) rule(rule evidence.TouchedRule) string {
	if !rule.Added {
		l.SHA = l.baseSHA
	}
	file := l.To(cmp.Or(Code(rule.Path, plain.PathBytes), "unnamed"), evidence.Place{File: rule.Path})
	title := cmp.Or(Text(rule.Title, plain.NameBytes), "Untitled")
	return "- " + Join(": ", title+" ("+file+")", Text(plain.RuleNote(rule), plain.SentenceBytes))
}
