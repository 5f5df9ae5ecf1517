package teamrules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/rulebook"
	"lattice/judge/rulebook/lint"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

const (
	// maxSpecs bounds the specs whose text is matched. A larger change is a migration.
	maxSpecs = 30
	maxPaths = 2000
	// maxWeak keeps guesses from crowding the list.
	maxWeak    = 3
	maxTouched = 200
)

// Reach is the rules that a change edits, and those of the base that are about it.
type Reach struct {
	// Book is the base's.
	Book *rulebook.Book
	// Matches has the strong ones first.
	Matches []Match
	// Edits are the rules that the change adds, alters or removes.
	Edits []evidence.TouchedRule
}

// Match is a rule that is about a change.
type Match struct {
	rulebook.Choice
	// Spec is the one that it fits best, if the change has any.
	Spec *change.Spec
}

// IsStrong reports whether the match is sure enough to ask something of the author.
func (m Match) IsStrong() bool { return m.Strength == rulebook.Strong }

// Reason is the first evidence for the match.
func (m Match) Reason() string {
	reasons := m.Reasons
	// The first reason may be the rule's mode, or its size.
	if (m.Role == rulebook.AsRequired || m.Omission != "") && len(reasons) > 1 {
		reasons = reasons[1:]
	}
	return cmp.Or(reasons...)
}

// Read reads no file of a repository that has no rules.
func Read(pass *gate.Pass) (*Reach, error) {
	c, layout := pass.Change, rulebook.LayoutOf(pass.Manifest)
	book, err := Load(c.Base, layout)
	if err != nil {
		return nil, err
	}
	r := &Reach{Book: book}
	if r.HasRules() {
		r.match(c)
	}
	return r, r.readEdits(c)
}

// HasRules is false for a base that has only empty pages, as lattice init leaves it.
func (r *Reach) HasRules() bool { return slices.ContainsFunc(r.Book.Entries, lint.StatesRules) }

// Judged returns the specs of a change that are readable, in force and its own.
func Judged(c *change.Change) []*change.Spec {
	return slices.DeleteFunc(slices.Clone(c.Specs), func(s *change.Spec) bool {
		return s.Head == nil || s.Head.Status == spec.Deprecated || s.OnlyDepends()
	})
}

func (r *Reach) match(c *change.Change) {
	specs := Judged(c)
	paths := workPaths(c, r.Book.Layout)
	if len(specs)+len(paths) == 0 {
		return
	}
	best := map[string]Match{}
	ask := func(s *change.Spec, text string) {
		selection := r.Book.Select(rulebook.Request{Text: text, Paths: paths})
		overBudget := slices.DeleteFunc(selection.LeftOut, func(c rulebook.Choice) bool { return c.Omission != rulebook.OverBudget })
		for _, choice := range slices.Concat(selection.Selected, overBudget) {
			m := Match{choice, s}
			if known, seen := best[m.Path]; (m.IsStrong() || m.Strength == rulebook.Weak) && lint.StatesRules(m.Entry) && (!seen || byFit(m, known) < 0) {
				best[m.Path] = m
			}
		}
	}
	for _, s := range specs[:min(len(specs), maxSpecs)] {
		ask(s, rulebook.TextOfSpec(s.Head)+"\n"+said(c.Description))
	}
	if len(specs) == 0 {
		ask(nil, said(c.Description))
	}
	for _, m := range best {
		r.Matches = append(r.Matches, m)
	}
	slices.SortFunc(r.Matches, byFit)
	if weak := slices.IndexFunc(r.Matches, func(m Match) bool { return !m.IsStrong() }); weak >= 0 {
		r.Matches = r.Matches[:min(len(r.Matches), weak+maxWeak)]
	}
}

func byFit(a, b Match) int {
	switch {
	case a.IsStrong() == b.IsStrong():
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Path, b.Path))
	case a.IsStrong():
		return -1
	default:
		return 1
	}
}

// said leaves out of a description what its template says: comments, quotations and boxes to tick.
func said(description string) string {
	document, err := spec.ParseDocument([]byte(description))
	if err != nil {
		return description
	}
	var texts []string
	for _, line := range document.Lines {
		if !line.Quoted && !strings.HasPrefix(line.Text, "[ ]") {
			texts = append(append(texts, line.Text), line.Cells...)
		}
	}
	return strings.Join(texts, "\n")
}

// workPaths are the changed files, production code first, but for rules and the judge's own records.
func workPaths(c *change.Change, layout rulebook.Layout) []string {
	ofSpecs := map[string]bool{}
	for _, s := range c.Specs {
		if ofSpecs[s.Path] = true; spec.OwnsFolder(s.Path) {
			ofSpecs[path.Dir(s.Path)] = true
		}
	}
	var code, others []string
	for _, file := range c.Files {
		names := slices.Compact([]string{file.Path, file.OldPath})
		switch {
		case file.Production:
			code = append(code, names...)
		case !IsEntry(layout, file) && !ofSpecs[file.Path] && !ofSpecs[path.Dir(file.Path)] && !strings.HasPrefix(file.Path, "lattice/state/"):
			others = append(others, names...)
		}
	}
	all := append(code, others...)
	return all[:min(len(all), maxPaths)]
}

func (r *Reach) readEdits(c *change.Change) error {
	edited := Edited(c, r.Book.Layout)
	if len(edited) == 0 {
		return nil
	}
	head, err := Load(c.Head, r.Book.Layout)
	if err != nil {
		return err
	}
	for _, file := range edited {
		before, after := r.Book.Entry(file.OldPath), head.Entry(file.Path)
		if !slices.ContainsFunc([]*rulebook.Entry{before, after}, func(e *rulebook.Entry) bool { return e != nil && lint.StatesRules(e) }) {
			continue
		}
		rule := touched(cmp.Or(before, after), "edited by this change")
		switch rule.Changed = true; {
		case before == nil:
			rule.Added, rule.Reason = true, "added by this change"
		case after == nil:
			rule.Reason = "removed by this change"
		case file.Path != file.OldPath:
			rule.Reason = "moved to " + file.Path + " by this change"
		}
		r.Edits = append(r.Edits, rule)
	}
	return nil
}

func touched(e *rulebook.Entry, reason string) evidence.TouchedRule {
	return evidence.TouchedRule{
		Path: e.Path, Title: plain.Line(e.Page().Title, plain.NameBytes), Required: e.Mode == rulebook.Required, Reason: plain.Line(reason, plain.PathBytes),
	}
}

// Touched lists the edits, the matches and what else the specs cite, each once.
// cited says of each cited rule whether it is dismissed as not applying.
func (r *Reach) Touched(cited map[*rulebook.Entry]bool) []evidence.TouchedRule {
	var rules []evidence.TouchedRule
	listed := map[string]bool{}
	add := func(rule evidence.TouchedRule) {
		if listed[rule.Path] || len(rules) == maxTouched {
			return
		}
		var dismissed bool
		if dismissed, rule.Cited = cited[r.Book.Entry(rule.Path)]; dismissed && !rule.Changed {
			rule.Reason = "the spec says that it does not apply"
		}
		rules, listed[rule.Path] = append(rules, rule), true
	}
	for _, rule := range r.Edits {
		add(rule)
	}
	for _, m := range r.Matches {
		reason := m.Reason()
		if !m.IsStrong() {
			reason = "may apply, as " + reason
		}
		add(touched(m.Entry, reason))
	}
	for _, e := range r.Book.Entries {
		if dismissed, is := cited[e]; is && !dismissed && lint.StatesRules(e) {
			add(touched(e, ""))
		}
	}
	return rules
}
