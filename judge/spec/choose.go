package spec

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// readCriteria reads the page in each dialect that it may be in, and keeps the best reading.
func (s *Spec) readCriteria(p *page) {
	lines, title := p.withCode(), p.title()
	var own *Spec
	if shows := s.showsLattice(); shows || s.liesInLattice() {
		own = readIDs(Lattice, p.lines, title)
		// Where every id has a longer form, such as AC-PAY-01, that form is meant.
		if shows && len(own.Criteria)+len(own.Unreadable) > own.otherIDs() || len(own.Criteria) > own.otherIDs() {
			s.adopt(own)
			return
		}
	}
	free := readIDs(FreeForm, lines, title)

	best := free
	if counted := readPositional(lines, title, s.Path); counted.outweighs(free) {
		best = counted
		best.notePassedOver(free)
	} else {
		best.notePassedOver(counted)
	}
	if named, certain := readOpenSpec(lines); certain || named.outweighs(best) || named.Delta != nil && len(best.Criteria) == 0 {
		best = named
	}
	switch {
	case best == free && own != nil && free.hasPlainIDs():
		best = own
	// A plan or a report has headings for stories and requirements too.
	case best.onlyShowsExamples(lines, title), len(best.Criteria) == 0 && best.Delta == nil && !hasSpecName(s.Path):
		best = &Spec{Dialect: FreeForm}
	}
	s.adopt(best)
}

func (s *Spec) adopt(reading *Spec) {
	s.Dialect, s.Criteria, s.Repeats, s.Unreadable = reading.Dialect, reading.Criteria, reading.Repeats, reading.Unreadable
	s.Groups, s.Unjudged, s.Delta = reading.Groups, reading.Unjudged, reading.Delta
}

// outweighs prefers the reading that judges more. Written ids win a tie, and
// win too when a positional list only gains on them by their duplicates.
func (s *Spec) outweighs(other *Spec) bool {
	if len(other.Criteria) == 0 {
		return len(s.Criteria) > 0 || len(other.Groups) == 0 && len(s.Groups) > 0
	}
	written := len(other.Criteria)
	restarts := slices.ContainsFunc(other.Repeats, func(r Repeat) bool { return r.ID == criterionID(1) && !r.Restated })
	if !restarts {
		written += len(other.Repeats)
	}
	return len(s.Criteria) > written
}

// notePassedOver records the first criterion of another reading, when that one
// found its criteria in a part of the file where this one has none.
func (s *Spec) notePassedOver(other *Spec) {
	if len(other.Criteria) == 0 {
		return
	}
	first, last := other.Criteria[0], other.Criteria[len(other.Criteria)-1]
	if !slices.ContainsFunc(s.Criteria, func(c Criterion) bool { return c.Line >= first.Line && c.Line <= last.Line }) {
		s.Unjudged = append(s.Unjudged, Passage{first.ID, first.Line})
	}
}

var (
	latticeFields = map[string][]string{
		"template":    {"technical-design", "lite", "service", "frontend", "tdd"},
		"approval":    {"explicit", "inferred", "skipped-with-reason"},
		"scaffolded":  {"true", "false"},
		"mode_source": nil, "execution_mode": nil,
	}
	latticeHeading = lazy.Regexp(`context basis|上下文依据|execution policy`)
)

// showsLattice looks for the front matter or a heading that only Lattice's templates have.
func (s *Spec) showsLattice() bool {
	for key, values := range latticeFields {
		if field, found := s.Fields[key]; found && (values == nil || slices.Contains(values, strings.ToLower(field.Text))) {
			return true
		}
	}
	return slices.ContainsFunc(s.Sections, func(heading Passage) bool { return latticeHeading().MatchString(Words(heading.Text)) })
}

func (s *Spec) liesInLattice() bool {
	return strings.Contains("/"+s.Path, "/lattice/specs/") || strings.Contains("/"+s.Path, "/prismspec/specs/")
}

// otherIDs counts the ids, such as AC-1.2, that a reading as Lattice could not take.
func (s *Spec) otherIDs() int {
	count := 0
	for _, written := range s.Unreadable {
		if l, found := readLabel(rich(written.Text)); found && !l.several && hasDigit(l.written) {
			count++
		}
	}
	return count
}

func (s *Spec) hasPlainIDs() bool {
	return !slices.ContainsFunc(s.Criteria, func(c Criterion) bool { return !plainID().MatchString(c.ID) })
}

// addCriterion keeps the first definition of an id. lineOf remembers them.
func (s *Spec) addCriterion(c Criterion, lineOf map[string]int) {
	if first := lineOf[c.ID]; first > 0 {
		s.Repeats = append(s.Repeats, Repeat{ID: c.ID, Line: c.Line, FirstLine: first})
		return
	}
	lineOf[c.ID] = c.Line
	s.Criteria = append(s.Criteria, c)
}

var (
	exampleHeading = lazy.Regexp(`^(\d+ )*((an?|good|bad|full|complete|real|worked|minimal|spec|format) )*(examples?|samples?|templates?)\b|` +
		`^(\d+ )*(完整|格式|编写)?(示例|范例|範例|例子|样例|模板)|\b(format|syntax)$|格式$`)
	exampleLeadIn = lazy.Regexp(`(^examples?|\b(for example|for instance|an example|e g|like this|like so|(this|the following) (format|form|example)))$|` +
		`(例如|示例|比如|举例|范例|格式)(如下)?$`)
)

// onlyShowsExamples reports whether every criterion stands below a heading or
// a sentence that announces an example, as in a guide to writing specs.
func (s *Spec) onlyShowsExamples(lines []line, title int) bool {
	const outside, toNextSection = 0, 2
	next, level := 0, outside
	for _, l := range lines {
		if next == len(s.Criteria) {
			break
		}
		if l.form == headingForm && l.level <= level {
			level = outside
		}
		switch {
		case l.number >= s.Criteria[next].Line && level == outside:
			return false
		case l.number >= s.Criteria[next].Line:
			next++
		case level != outside, l.number == title:
		case l.form == headingForm && exampleHeading().MatchString(Words(l.text.plain())):
			level = l.level
		case l.form == proseForm && l.depth == 0 && l.endsInColon() && exampleLeadIn().MatchString(Words(l.text.plain())):
			level = toNextSection
		}
	}
	return next > 0
}

func (l line) endsInColon() bool { return strings.HasSuffix(Fold(l.text.plain()), ":") }

// withCode returns the lines, with those of code blocks among them.
func (p *page) withCode() []line {
	lines := slices.Concat(p.lines, p.codeLines)
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.number, b.number) })
	return lines
}
