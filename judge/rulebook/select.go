package rulebook

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Select chooses what to read for a piece of work. The same book, request and day give the same selection.
func (b *Book) Select(r Request) Selection {
	r.Budget, r.Now, r.Paths = cmp.Or(r.Budget, DefaultBudget), cmp.Or(r.Now, time.Now()), pathsOf(r)
	surveyed := b.surveyFor(r)
	s := selector{survey: surveyed, request: r, matches: surveyed.matches(r), routed: map[*Entry]bool{}, Selection: Selection{
		SchemaVersion: "lattice.context-selection.v1", Phase: r.Phase, Agent: r.Agent, Paths: r.Paths, Budget: r.Budget,
		Selected: []Choice{}, LeftOut: []Choice{}, Warnings: b.unknownNames(r),
	}}
	var required []*Entry
	for _, e := range b.Entries {
		switch {
		case e.fault != nil:
			s.unreadable(e)
		case e.Kind == RoutePage:
			s.routes = append(s.routes, e)
		case e.Mode == Required:
			required = append(required, e)
		}
	}
	s.addRequired(required)
	s.addRoutes("the top route page", (*Entry).isTop)
	for _, c := range slices.Clone(s.Selected) {
		s.addAncestors(c.Entry)
	}
	s.addAuto()
	order := []Role{AsRoute, AsRequired, AsAuto}
	slices.SortStableFunc(s.Selected, func(a, b Choice) int {
		if a.Role == AsRoute && b.Role == AsRoute {
			return strings.Compare(path.Dir(a.Path), path.Dir(b.Path))
		}
		return slices.Index(order, a.Role) - slices.Index(order, b.Role)
	})
	s.Fingerprints = b.fingerprints(r, s.Selection)
	return s.Selection
}

// selector fills a selection.
type selector struct {
	Selection
	survey  *survey
	request Request
	matches map[*Entry]*match
	routes  []*Entry
	// routed holds the route pages that are decided on, and routeBytes is what they take.
	routed     map[*Entry]bool
	routeBytes int
}

// barred says why an entry cannot be selected, however well it matches. A required rule outlives its date.
func (e *Entry) barred(r Request) Omission {
	switch {
	case e.OverriddenBy != "":
		return Overridden
	case !admits(e.Phases, r.Phase):
		return OtherPhase
	case !admits(e.Agents, r.Agent):
		return OtherAgent
	case e.Mode != Required && e.Expired(r.Now):
		return Expired
	default:
		return ""
	}
}

// unknownNames tells of a phase or an agent that may be misspelt, which would drop every rule for it.
func (b *Book) unknownNames(r Request) []string {
	warnings := []string{}
	check := func(what, name string, listed func(*Entry) []string) {
		known := map[string]bool{}
		for _, e := range b.Entries {
			for _, name := range listed(e) {
				known[name] = true
			}
		}
		if names := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), isWildcard); !admits(names, name) {
			warnings = append(warnings, fmt.Sprintf("no rule names the %s %s; they name %s", what, name, strings.Join(names, ", ")))
		}
	}
	check("phase", r.Phase, func(e *Entry) []string { return e.Phases })
	check("agent", r.Agent, func(e *Entry) []string { return e.Agents })
	return warnings
}

func (s *selector) choice(e *Entry, role Role) Choice {
	c := Choice{Entry: e, Path: e.Path, Layer: e.Layer, Role: role, Strength: Unmatched}
	if m := s.matches[e]; m != nil {
		c.Strength, c.Score, c.Reasons = m.strength, m.score, m.reasons
	}
	return c
}

func (s *selector) take(c Choice, title, text string) {
	c.Title, c.Text, c.Bytes, c.Fingerprint = title, text, len(text), digest(text)
	s.Selected, s.Used = append(s.Selected, c), s.Used+len(text)
}

func (s *selector) leave(c Choice, why Omission, reason string) {
	c.Title, c.Omission, c.Reasons = c.Entry.name(), why, append([]string{reason}, c.Reasons...)
	if m := s.matches[c.Entry]; m != nil && len(m.inSubject)+len(m.inBody) > 0 {
		// It was parsed for its score.
		c.Title = c.Entry.Page().Title
	}
	s.LeftOut = append(s.LeftOut, c)
}

// leaveBarred reports whether it left the choice out.
func (s *selector) leaveBarred(c Choice) bool {
	e := c.Entry
	why := e.barred(s.request)
	switch why {
	case Overridden:
		s.leave(c, why, e.OverriddenBy+" overrides it")
	case OtherPhase:
		s.leave(c, why, "its phases are "+strings.Join(e.Phases, ", "))
	case OtherAgent:
		s.leave(c, why, "its agents are "+strings.Join(e.Agents, ", "))
	case Expired:
		s.leave(c, why, "it expired on "+e.ExpiresAt)
	}
	return why != ""
}

func (s *selector) unreadable(e *Entry) {
	role := AsAuto
	if e.Mode == Required {
		role = AsRequired
	}
	s.leave(s.choice(e, role), Unreadable, e.Page().Fault.Error())
	s.Warnings = append(s.Warnings, e.complaint())
}

func (e *Entry) complaint() string {
	return fmt.Sprintf("%s cannot be read: %v", e.Path, e.Page().Fault)
}

func (s *selector) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

func (s *selector) addRequired(entries []*Entry) {
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return s.leaveBarred(s.choice(e, AsRequired)) })
	ParseAll(entries)
	for _, e := range entries {
		p, c := e.Page(), s.choice(e, AsRequired)
		if p.Fault != nil {
			s.unreadable(e)
			continue
		}
		c.Reasons = append([]string{"its mode is required"}, c.Reasons...)
		if e.Expired(s.request.Now) {
			s.warn("%s is required, and expired on %s", e.Path, e.ExpiresAt)
		}
		if p.RuntimeRules == nil {
			s.warn("%s is required and has no Runtime Rules, so all of it is selected", e.Path)
			s.take(c, p.Title, e.body())
			continue
		}
		c.Sections = []string{p.RuntimeRules.Heading}
		s.take(c, p.Title, p.Text(*p.RuntimeRules))
	}
	if s.Used > s.Budget {
		s.warn("the required rules alone take %d bytes, over the budget of %d", s.Used, s.Budget)
	}
}

func (s *selector) addAncestors(e *Entry) {
	s.addRoutes("it is above "+e.Path, func(route *Entry) bool { return e.Kind != RoutePage && within(e.Path, path.Dir(route.Path)) })
}

// addRoutes gives route pages up to half of the budget. One that is too long keeps only its rows for what matches.
func (s *selector) addRoutes(reason string, wanted func(*Entry) bool) {
	for _, e := range s.routes {
		if s.routed[e] || !wanted(e) {
			continue
		}
		s.routed[e] = true
		c, given := s.choice(e, AsRoute), e
		c.Reasons = []string{reason}
		room := min(s.Budget-s.Used, s.Budget/2-s.routeBytes)
		if len(e.body()) > min(room, s.Budget/4) {
			names := map[string]bool{}
			for matched := range s.matches {
				names[path.Base(matched.Path)] = true
			}
			given = e.abridged(func(line string) bool { return namesAny(line, names) })
			c.Reasons = append(c.Reasons, "it is cut to the rows that match, to fit the budget")
		}
		if text := given.body(); len(text) <= room {
			s.take(c, given.Page().Title, text)
			if s.routeBytes += len(text); given.Page().Fault != nil {
				s.Warnings = append(s.Warnings, given.complaint())
			}
		} else {
			c.Reasons = c.Reasons[:1]
			s.leave(c, OverBudget, fmt.Sprintf("it takes %d bytes, and route pages have %d left", len(text), max(room, 0)))
		}
	}
}

func (s *selector) addAuto() {
	ranked := slices.SortedFunc(maps.Keys(s.matches), func(a, b *Entry) int {
		return cmp.Or(s.matches[a].compare(s.matches[b]), strings.Compare(a.Path, b.Path))
	})
	ranked = slices.DeleteFunc(ranked, func(e *Entry) bool {
		c := s.choice(e, AsAuto)
		if e.Mode == Required || e.fault != nil || s.leaveBarred(c) {
			return true
		}
		if s.matches[e].expired {
			s.leave(c, Expired, "the sections that match have expired")
		}
		return s.matches[e].expired
	})
	for i, e := range ranked {
		if s.addMatch(s.matches[e], s.shareOf(ranked[i:])) && i == 0 {
			s.addAncestors(e)
		}
	}
	// The other route pages take what the rules leave.
	for _, c := range slices.Clone(s.Selected) {
		s.addAncestors(c.Entry)
	}
}

// The bytes that an excerpt needs to be worth reading, and those kept for each of the next few rules.
const minExcerpt, keptForNext, nextRules = 800, 2000, 7

// shareOf is how much the first of some rules may take, so that a long one does not shut out the rest.
func (s *selector) shareOf(ranked []*Entry) int {
	room, kept := s.Budget-s.Used, 0
	for _, e := range ranked[1:min(len(ranked), 1+nextRules)] {
		kept += min(len(e.source), keptForNext)
	}
	share := max(room-kept, min(room, keptForNext))
	if len(ranked) > 1 && len(ranked[0].source) > share {
		// What must be cut anyway leaves half to the next.
		return min(share, max(room/2, keptForNext))
	}
	return share
}

// addMatch reports whether it selected the match, whole or abridged.
func (s *selector) addMatch(m *match, share int) bool {
	e, c := m.entry, s.choice(m.entry, AsAuto)
	text := e.body()
	if len(m.sections) > 0 {
		var parts []string
		for _, section := range m.sections {
			c.Sections, parts = append(c.Sections, section.Heading), append(parts, e.Page().Text(section))
		}
		text = strings.Join(parts, "\n")
	}
	if len(text) > share && share >= minExcerpt {
		if excerpt := s.survey.excerpt(m, share); excerpt != "" {
			c.Reasons = append(slices.Clone(c.Reasons), fmt.Sprintf("it takes %d bytes, so it is cut to the passages that match best", len(text)))
			c.Abridged, text = true, excerpt
		}
	}
	switch room := s.Budget - s.Used; {
	case len(text) > room:
		s.leave(c, OverBudget, fmt.Sprintf("it takes %d bytes, and %d are left", len(text), max(room, 0)))
	case e.Page().Fault != nil:
		s.unreadable(e)
	default:
		s.take(c, e.Page().Title, text)
		return true
	}
	return false
}
