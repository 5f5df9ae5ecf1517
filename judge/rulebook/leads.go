package rulebook

import (
	"slices"
	"strings"

	"lattice/judge/rulebook/terms"
)

// A missed rule costs more than one read in vain, so the next best pages follow the matches.
const (
	// maxWithLeads is the count of matches up to which leads are added.
	maxWithLeads = 8
	// enoughBeside is for work that some page matches. Other work may have nothing to do with the book.
	enoughBeside, enoughAlone = 0.25, 0.36
	maxAlone                  = 3
	// minLeads are added however many pages match.
	minLeads = 3
	// answeredWeight is what a word still counts for when a better page has it.
	answeredWeight = 0.6
	// leadCharacter is what a shared Chinese character counts for, beside a word.
	leadCharacter = 0.4
)

// addLeads adds the pages that fall short of a match, and best answer what the matches leave open.
func (s *survey) addLeads(found map[*Entry]*match, entries []*Entry, r Request) {
	answered := map[terms.ID]float64{}
	note := func(m *match) {
		for _, a := range m.clues {
			answered[a.word] = max(answered[a.word], a.worth)
		}
	}
	matched := 0
	var leads []*match
	for _, e := range entries {
		if m := found[e]; m != nil {
			if !m.expired {
				matched++
				note(m)
			}
		} else if e.Mode != Required && e.Page().Fault == nil {
			leads = append(leads, s.lead(e, r))
		}
	}
	worth := func(m *match) (sum float64) {
		for _, a := range m.clues {
			sum += a.worth - (1-answeredWeight)*min(a.worth, answered[a.word])
		}
		if m.glob != "" {
			sum += pathScore
		}
		return sum
	}
	room, enough := max(minLeads, maxWithLeads-matched), enoughBeside
	if matched == 0 {
		room, enough = maxAlone, enoughAlone
		leads = slices.DeleteFunc(leads, func(m *match) bool { return m.glob == "" && !m.telling })
	}
	for range min(room, len(leads)) {
		m := best(leads, 1, worth)[0]
		if m.score = worth(m); m.score < enough*(1+s.dilution) {
			return
		}
		leads = slices.DeleteFunc(leads, func(other *match) bool { return other == m })
		note(m)
		m.strength, found[m.entry] = Faint, m
		s.explain(m)
	}
}

// lead weighs a page whole, or the best section of one that holds many facts or an expired one.
func (s *survey) lead(e *Entry, r Request) *match {
	m := &match{entry: e, fit: s.fitOfPage(e, false)}
	phrases := slices.Clone(e.AppliesTo)
	for _, row := range s.rows[e] {
		phrases = append(phrases, row.text)
	}
	m.glob, m.file = covering(globsWithin(phrases), r.Paths)
	topics := e.Page().topics()
	current := slices.DeleteFunc(slices.Clone(topics), func(topic Section) bool { return isOver(topic.lastDay(), r.Now) })
	if e.Kind != KnowledgePage || len(topics) == 0 || len(current) == len(topics) && len(e.source) <= smallPage {
		return m
	}
	if len(current) == 0 {
		return &match{entry: e}
	}
	if m.sections = current; m.glob == "" {
		m.sections = best(current, 1, func(topic Section) float64 { return s.fitOfSection(e, topic, false).score })
		m.fit = s.fitOfSection(e, m.sections[0], false)
	}
	return m
}

// globsWithin finds the globs and paths in phrases such as "forms in web/src/**".
// The other words may narrow or even negate them, so they make no strong match.
func globsWithin(phrases []string) (globs []string) {
	for _, phrase := range phrases {
		if !strings.ContainsAny(phrase, "/*") {
			continue
		}
		for word := range strings.FieldsFuncSeq(phrase, func(r rune) bool { return r > '~' || strings.ContainsRune(" `'\"()|;:", r) }) {
			if word = strings.TrimPrefix(strings.TrimRight(word, ".,/"), "./"); word != phrase && strings.ContainsAny(word, "/*") {
				globs = append(globs, word)
			}
		}
	}
	return globs
}
