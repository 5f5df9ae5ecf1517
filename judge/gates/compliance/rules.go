package compliance

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gates/teamrules"
	"lattice/judge/lazy"
	"lattice/judge/rulebook"
	"lattice/judge/rulebook/lint"
	"lattice/judge/spec"
	"lattice/judge/spec/anchor"
)

// design is a spec, with the files in which its author may have answered to the rules.
type design struct {
	*change.Spec
	basis basis
	// files are its design.md and the like, by path.
	files  map[string]spec.Document
	blocks bool
}

// mention is a rule as some spec cites it.
type mention struct {
	by        *design
	dismissed bool
}

// checkRules returns the rules that the specs cite, and whether each is dismissed.
func (a *audit) checkRules(c *change.Change, reach *teamrules.Reach, designs []*design) (map[*rulebook.Entry]bool, error) {
	mentions := map[*rulebook.Entry]mention{}
	for _, d := range designs {
		if err := a.readDesign(c, d); err != nil {
			return nil, err
		}
		a.readMentions(d, reach, mentions)
	}
	asked, faults := map[*rulebook.Entry]*design{}, 0
	for _, m := range reach.Matches {
		i := slices.IndexFunc(designs, func(d *design) bool { return d.Spec == m.Spec })
		if _, cited := mentions[m.Entry]; cited || i < 0 || !m.IsStrong() || isTidied(c, m.Spec) {
			continue
		}
		if asked[m.Entry], faults = designs[i], faults+1; faults <= maxFaults {
			a.report("rule_reference", uncited(designs[i], m), designs[i].blocks && isNewWork(m.Spec))
		}
	}
	cited := map[*rulebook.Entry]bool{}
	for e, m := range mentions {
		if cited[e] = m.dismissed; !m.dismissed && !isTidied(c, m.by.Spec) {
			asked[e] = m.by
		}
	}
	a.checkAnswers(asked, designs)
	for _, d := range designs {
		if err := a.checkDecision(c, d, len(reach.Edits) > 0); err != nil {
			return nil, err
		}
	}
	return cited, nil
}

// isNewWork is false for a built spec whose criteria are as they were: the rule may be younger than it.
func isNewWork(s *change.Spec) bool {
	return !s.WasBuilt() || slices.ContainsFunc(s.Head.Criteria, func(now spec.Criterion) bool {
		was, existed := s.Former(now.ID)
		return !existed || spec.Meaning(was.Text) != spec.Meaning(now.Text)
	})
}

func isTidied(c *change.Change, s *change.Spec) bool {
	return !isNewWork(s) && len(c.Production()) == 0
}

func uncited(d *design, m teamrules.Match) evidence.Finding {
	title, target := m.Entry.Page().Title, m.Path
	if m.Role == rulebook.AsAuto && len(m.Sections) > 0 {
		title, target = m.Sections[0], target+"#"+anchor.Slug(m.Sections[0])
	}
	return evidence.Finding{
		Rule: ruleUncited, Place: evidence.Place{File: d.basis.File, Line: max(d.basis.Line, 1)}, Subject: m.Path,
		Message:  fmt.Sprintf("%s does not cite the rule %.120q", d.ID, title),
		Expected: target + " in the Context Basis", Seen: fmt.Sprintf("It matches this change: %.300s", m.Reason()),
		Next: `Read the rule. Cite its path in the Context Basis with what it means here, or with "does not apply" and why.`,
	}
}

func (a *audit) readDesign(c *change.Change, d *design) error {
	var files []string
	for _, folder := range folders(d.Path) {
		files = append(files, path.Join(folder, "design.md"), path.Join(folder, "proposal.md"))
	}
	d.files = map[string]spec.Document{}
	for _, file := range append(files, taskFiles(c, "design.md")...) {
		if a.tree.ID(file) != "" {
			p, err := a.page(file)
			if err != nil {
				return err
			}
			d.files[file] = p.Document
		}
	}
	return nil
}

// folders are those that hold a spec's companions.
func folders(file string) []string {
	return slices.Compact([]string{path.Dir(file), cmp.Or(spec.Locate(file).Proposal, path.Dir(file))})
}

// taskFiles are the changed files of one name in the tasks of the .team-agent layout.
func taskFiles(c *change.Change, name string) (files []string) {
	for _, file := range c.Files {
		if len(files) < maxFaults && path.Base(file.Path) == name && strings.HasPrefix(file.Path, ".team-agent/tasks/") {
			files = append(files, file.Path)
		}
	}
	return files
}

// readMentions takes the whole of a spec that has no Context Basis for one.
func (a *audit) readMentions(d *design, reach *teamrules.Reach, mentions map[*rulebook.Entry]mention) {
	note := func(e *rulebook.Entry, line string) {
		// One use of a rule outweighs any dismissal.
		if known, seen := mentions[e]; !seen || known.dismissed {
			mentions[e] = mention{d, dismisses(line)}
		}
	}
	bases := []basis{d.basis}
	for file, document := range d.files {
		if b := markdownBasis(file, document); b.named {
			bases = append(bases, b)
		}
	}
	for _, b := range bases {
		for _, c := range b.citations {
			file, _ := a.resolve(c)
			if e := a.entryFor(reach.Book, file, c); e != nil && (c.inBasis || !b.named) && !missesMatch(reach, e, c) {
				note(e, c.source)
			}
		}
		for _, m := range reach.Matches {
			names := namesOf(m.Entry)
			for _, line := range b.texts {
				words := " " + spec.Words(line) + " "
				if _, seen := mentions[m.Entry]; !seen && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(words, name) }) {
					note(m.Entry, line)
				}
			}
		}
	}
}

// missesMatch reports whether a citation is of one fact on a page, and the change is plainly about another.
func missesMatch(reach *teamrules.Reach, e *rulebook.Entry, c citation) bool {
	i := slices.IndexFunc(reach.Matches, func(m teamrules.Match) bool { return m.Entry == e })
	sections := e.Page().Sections
	j := slices.IndexFunc(sections, func(s rulebook.Section) bool { return anchor.Slug(s.Heading) == anchor.Slug(c.anchor) })
	if i < 0 || j < 0 {
		return false
	}
	m := reach.Matches[i]
	return m.IsStrong() && m.Role == rulebook.AsAuto && len(m.Sections) > 0 && !slices.ContainsFunc(sections, func(s rulebook.Section) bool {
		return slices.Contains(m.Sections, s.Heading) && s.Line <= sections[j].End && sections[j].Line <= s.End
	})
}

// entryFor also knows a rule by the end of its path, which the head may no longer have.
func (a *audit) entryFor(book *rulebook.Book, file string, c citation) *rulebook.Entry {
	e := book.Entry(file)
	if e == nil && a.tree.ID(file) == "" && strings.HasSuffix(c.path, ".md") {
		if i := slices.IndexFunc(book.Entries, func(e *rulebook.Entry) bool { return strings.HasSuffix("/"+e.Path, "/"+c.path) }); i >= 0 {
			e = book.Entries[i]
		}
	}
	if e == nil || !lint.StatesRules(e) {
		return nil
	}
	return e
}

// namesOf returns a rule's title, and its file's name if that holds a number, spelt for a search
// in spec.Words. A name of one word would be found in any sentence on the subject.
func namesOf(e *rulebook.Entry) (names []string) {
	const shortestChinese = 6
	title, stem := spec.Words(e.Page().Title), spec.Words(strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path)))
	if strings.ContainsFunc(title, isHan) && utf8.RuneCountInString(title) >= shortestChinese {
		names = append(names, title)
	} else if strings.Contains(title, " ") {
		names = append(names, " "+title+" ")
	}
	if words := strings.Fields(stem); len(words) > 1 && strings.Trim(words[1], "0123456789") == "" {
		names = append(names, " "+words[0]+" "+words[1]+" ")
	}
	return names
}

var (
	dismissal = lazy.Regexp(`(?i)(not|n't) apply\b|\b(not applicable|inapplicable|not relevant|irrelevant)\b|(^|[|:(]) *(n/a|不涉及) *($|[|:,;)。])|不适用|(本次|本需求|本规格)(需求|改动|变更)?(不涉及(该|此|本)|无关)`)
	// exception is a fact taken from the rule, such as "does not apply to staff".
	exception = lazy.Regexp(`(?i)(apply|applicable|relevant) (to|for|when|if) +\S+|不适用于.`)
	thisWork  = lazy.Regexp(`(?i) (this|us|our)\W*$|于[本此该这]`)
)

func dismisses(line string) bool {
	line = spec.Fold(line)
	for _, found := range exception().FindAllString(line, -1) {
		if !thisWork().MatchString(found) {
			return false
		}
	}
	return dismissal().MatchString(line)
}
