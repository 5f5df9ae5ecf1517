package knowledge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

const (
	maxCited        = 3
	maxFailures     = 50
	unknownCategory = "unknown"
	// enoughTerms is how many words a lesson without triggers must share with a failure.
	enoughTerms = 3
)

// fit is how surely a lesson is about a failure.
type fit int

const (
	unrelated fit = iota
	sharesWords
	namesIt
	triggered
)

// failure is a blocking finding, prepared for comparison.
type failure struct {
	evidence.Finding
	message, output phrase
	// told is what the finding itself says, and routine what any failure of its step would.
	told, routine phrase
	terms         terms
}

func failuresOf(r *evidence.Report) []*failure {
	const bytes = 4 << 10
	var failures []*failure
	var steps []string
	blocking := r.Blocking()
	for _, finding := range blocking[:min(maxFailures, len(blocking))] {
		seen := plain.Tail(finding.Seen, bytes, bytes).Text
		f := &failure{Finding: finding, message: phraseOf(finding.Message), output: phraseOf(seen)}
		f.told = f.message + f.output
		if i := slices.IndexFunc(r.Steps, func(s evidence.Result) bool { return s.Name == finding.Step }); i >= 0 {
			f.routine = phraseOf(finding.Step + " " + r.Steps[i].Command)
			// A step's output counts once, for its first finding.
			if !slices.Contains(steps, finding.Step) {
				steps, f.output = append(steps, finding.Step), f.output+phraseOf(plain.Tail(r.Steps[i].Summary, 2*bytes, 2*bytes).Text)
			}
		}
		f.terms = (f.told + phraseOf(plain.Line(finding.Expected, bytes))).terms().without(f.routine.terms())
		failures = append(failures, f)
	}
	return failures
}

// Cite returns the lessons in the base's folder dir that the run's failures
// match, the surest first. It reads nothing for a run without a failure, and
// passes over what it cannot read: a lesson never changes a verdict. ruleNames
// lists the gates and rules that a lesson may speak of.
func Cite(base Files, dir string, ruleNames []string, r *evidence.Report) []evidence.Lesson {
	failures := failuresOf(r)
	if len(failures) == 0 {
		return nil
	}
	type match struct {
		evidence.Lesson
		fit fit
	}
	var matches []match
	lessons, _ := readLessons(base, dir, r.StartedAt)
	// Of equal matches, the one that was added last comes first.
	for _, lesson := range slices.Backward(lessons) {
		if lesson.Expired {
			continue
		}
		c, best := cluesOf(lesson, base, ruleNames), match{}
		for _, f := range failures {
			if fit := c.fit(f); fit > best.fit {
				best = match{lesson.citedFor(f.ID), fit}
			}
		}
		if best.fit != unrelated {
			matches = append(matches, best)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.fit, a.fit) })
	var cited []evidence.Lesson
	for _, m := range matches {
		repeat := slices.ContainsFunc(cited, func(l evidence.Lesson) bool { return l.Text == m.Text })
		if len(cited) < maxCited && !repeat {
			cited = append(cited, m.Lesson)
		}
	}
	return cited
}

func (l Lesson) citedFor(finding string) evidence.Lesson {
	title := l.Name
	if l.promoted {
		title = "Learnt from " + l.Name
	}
	return evidence.Lesson{Finding: finding, Title: plain.Line(title, maxValue), Text: plain.Head(l.Text, MaxLesson, 4*MaxLesson).Text, Place: l.Place}
}

// clues is what a lesson says of the failures that it is about.
type clues struct {
	category string
	triggers []Trigger
	// names holds the paths in its text. It is limited to the rules and places that it gives, if any.
	names, rules, places []string
	quotes               []phrase
	// terms is empty for a lesson with triggers of its own.
	terms terms
}

var (
	name       = lazy.Regexp(`[\w*][\w*.-]*[./-][\w*./-]*[\w*/]|\w+/`)
	quotation  = lazy.Regexp("`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”|「[^」\n]+」")
	identifier = lazy.Regexp(`\b(?:[A-Za-z]\w*_\w+|[A-Z][a-z]+[A-Z]\w*[a-z]\w{3,}|[a-z]{2,}[A-Z][a-z]{2,}\w*|Test[A-Z]\w+|E[A-Z]{5,})\b`)
)

func cluesOf(l Lesson, base Files, ruleNames []string) clues {
	text := spec.Fold(l.Text)
	c := clues{category: l.Category, triggers: l.triggers, names: name().FindAllString(text, -1)}
	for _, n := range c.names {
		if rule := strings.ToLower(n); slices.Contains(ruleNames, rule) {
			c.rules = append(c.rules, rule)
		}
	}
	c.places = slices.DeleteFunc(name().FindAllString(spec.Fold(l.when), -1), func(n string) bool {
		return !strings.Contains(n, "/") || path.Ext(n) == "" && !strings.HasSuffix(n, "/") && !strings.Contains(n, "*")
	})
	for _, quote := range append(quotation().FindAllString(text, -1), identifier().FindAllString(text, -1)...) {
		p := phraseOf(quote)
		if count := len(p.terms()); count > 1 || count == 1 && (identifier().MatchString(quote) || strings.Count(string(p), " ") > 2 && !isHan(quote)) {
			c.quotes = append(c.quotes, p)
		}
	}
	if len(l.triggers) == 0 {
		c.terms = phraseOf(text).terms()
		// Lattice copies a draft's triggers, so where its entry has none a person has removed them.
		if !l.approved {
			c.triggers = archivedTriggers(base, l.archive)
		}
	}
	return c
}

// archivedTriggers describes the failure behind an entry of the shell Lattice's, from its draft.
func archivedTriggers(base Files, archive string) []Trigger {
	if !strings.HasPrefix(archive, DraftsDir+"/") {
		return nil
	}
	content, err := base.Read(archive)
	if err != nil {
		return nil
	}
	d, _ := ParseDraft(content)
	if len(d.Triggers) > 0 || d.Step == "" {
		return d.Triggers
	}
	return outputTriggers(d.Step, d.SpecFile, d.summary)
}

func (c clues) fit(f *failure) fit {
	if slices.ContainsFunc(c.triggers, func(t Trigger) bool { return t.holds(f) }) {
		return triggered
	}
	namesRule := slices.Contains(c.rules, f.Rule)
	if len(c.rules) > 0 && !namesRule && !slices.Contains(c.rules, f.Step) || len(c.places) > 0 && f.File != "" && !slices.ContainsFunc(c.places, f.isIn) {
		return unrelated
	}
	sameKind := c.category == f.Category || slices.Contains([]string{"", unknownCategory, "knowledge_candidate"}, c.category)
	tellingRule := !slices.Contains(toldByMessage, f.Rule) && !slices.Contains(toldByOutput, f.Rule)
	switch {
	case tellingRule && namesRule,
		slices.ContainsFunc(c.quotes, func(q phrase) bool { return f.told.has(q) && !f.routine.has(q) }),
		sameKind && (slices.ContainsFunc(c.places, f.isIn) || slices.ContainsFunc(c.names, f.isFile)):
		return namesIt
	case sameKind && c.terms.shared(f.terms) >= enoughTerms:
		return sharesWords
	}
	return unrelated
}

func (f *failure) isIn(place string) bool { return covers(place, f.File) || f.isFile(place) }

// isFile takes a path's last parts for the whole, except where every spec has the same name.
func (f *failure) isFile(name string) bool {
	return strings.HasSuffix("/"+f.File, "/"+name) && (strings.Contains(name, "/") || !isMarkdown(name))
}
