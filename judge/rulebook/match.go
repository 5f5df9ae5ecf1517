package rulebook

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"lattice/judge/rulebook/terms"
	"lattice/judge/spec"
)

// The thresholds of a match. A rare word scores about 0.75 in a subject, and 0.4 in a body.
const (
	enoughInSubject = 0.45
	enoughInAll     = 0.95
	// These compare a match with the best.
	nearBest, farFromBest, clearlyBetter = 0.6, 0.25, 1.05

	strongScore, strongNamed = 1.5, 2

	// pathScore is what a matching glob adds.
	pathScore = 3
)

const (
	// Past these counts, matches are not parsed: no budget would hold them.
	minShortlist, bytesPerRule = 40, 800
	shortlistOfOthers          = 8
	// smallPage is the size up to which a page of knowledge is given whole when its subject matches.
	smallPage = 4000
	maxListed = 8
)

// match is the evidence that an entry is about a piece of work.
type match struct {
	entry *Entry
	fit
	// sections is empty when the whole page matches.
	sections []Section
	// expired means that only expired sections match.
	expired bool
	// glob is the item of applies_to that covers file.
	glob, file string
	strength   Strength
	reasons    []string
}

// surveyFor looks for a request's text, and the words of its paths.
func (b *Book) surveyFor(r Request) *survey {
	var words []string
	for _, file := range r.Paths {
		if !strings.Contains(r.Text, file) {
			words = append(words, strings.TrimSuffix(file, path.Ext(file)))
		}
	}
	return b.survey(r.Text + "\n" + strings.Join(words, "\n"))
}

// matches returns the entries that the work is about, whatever their phases.
func (s *survey) matches(r Request) map[*Entry]*match {
	found := map[*Entry]*match{}
	for _, e := range s.book.Entries {
		if glob, file := covering(e.AppliesTo, r.Paths); glob != "" && e.Kind != RoutePage {
			found[e] = &match{entry: e, glob: glob, file: file}
			s.promise[e] += pathScore
		} else if glob, _ := covering(globsWithin(e.AppliesTo), r.Paths); glob != "" {
			s.promise[e] += pathScore
		}
	}
	open := func(e *Entry) bool { return e.Kind != RoutePage && e.barred(r) == "" }
	candidates := s.shortlist(max(minShortlist, r.Budget/bytesPerRule), open)
	others := s.shortlist(shortlistOfOthers, func(e *Entry) bool { return e.Kind != RoutePage && !open(e) })
	var ranked []*match
	for _, e := range slices.Concat(candidates, others) {
		m := cmp.Or(found[e], &match{entry: e})
		if s.weigh(m, r); m.glob != "" || s.suffices(m.fit) {
			ranked = append(ranked, m)
		}
	}
	top, answered := 0.0, map[terms.ID]float64{}
	for _, m := range best(ranked, len(ranked), func(m *match) float64 { return m.score }) {
		if m.glob == "" && !m.addsTo(answered, top) {
			continue
		}
		if found[m.entry] = m; open(m.entry) && !m.expired {
			top = max(top, m.score)
			for _, a := range m.answers {
				answered[a.word] = max(answered[a.word], a.worth)
			}
		}
	}
	for _, m := range found {
		s.conclude(m, top)
	}
	s.addLeads(found, candidates, r)
	return found
}

// compare puts the better match first, and leads after all the others.
func (m *match) compare(other *match) int {
	switch faint := m.strength == Faint; {
	case faint == (other.strength == Faint):
		return cmp.Compare(other.score, m.score)
	case faint:
		return 1
	default:
		return -1
	}
}

// addsTo reports whether a match is near the best, or is about a part of the work that no better match is about.
func (m *match) addsTo(answered map[terms.ID]float64, top float64) bool {
	fresh := 0.0
	for _, a := range m.answers {
		if a.worth > answered[a.word]*clearlyBetter {
			fresh += a.worth
		}
	}
	return m.score >= nearBest*top || fresh >= enoughInSubject && m.score >= farFromBest*top
}

// covering returns a glob, and a file that it covers. One that covers everything is no evidence.
func covering(globs, files []string) (glob, file string) {
	for _, glob := range globs {
		if strings.Trim(glob, "*/.") == "" {
			continue
		}
		literal := glob
		if i := strings.IndexAny(glob, `*?[{\`); i >= 0 {
			literal = strings.TrimSuffix(glob[:i], "/")
		}
		byName := !strings.Contains(glob, "/") && strings.Contains(glob, ".")
		for _, file := range files {
			if strings.HasPrefix(file, literal) && spec.Covers(glob, file) || byName && spec.Covers(glob, path.Base(file)) {
				return glob, file
			}
		}
	}
	return "", ""
}

func (s *survey) suffices(f fit) bool {
	return s.namesSubject(f) || f.score >= enoughInAll*(1+s.dilution/2)
}

// namesSubject takes more than one word that a subject happens to mention.
func (s *survey) namesSubject(f fit) bool {
	return f.subject >= enoughInSubject*(1+s.dilution/2) && (f.central || f.words > 1.2)
}

// weigh scores a rule as a whole. Of a page of knowledge, it takes the sections that match, unless all is about the work.
func (s *survey) weigh(m *match, r Request) {
	e := m.entry
	m.fit = s.fitOfPage(e, false)
	topics := e.Page().topics()
	if e.Kind != KnowledgePage || len(topics) == 0 {
		return
	}
	aboutAll := m.glob != "" || s.namesSubject(m.fit)
	small := len(e.source) <= smallPage
	var leading, lapsed fit
	var current []Section
	fits := map[int]float64{}
	for _, topic := range topics {
		f := s.fitOfSection(e, topic, false)
		if isOver(topic.lastDay(), r.Now) {
			if s.suffices(f) {
				m.expired, lapsed = true, f
			}
			continue
		}
		if current = append(current, topic); s.suffices(f) {
			m.sections, fits[topic.Line] = append(m.sections, topic), f.score
			if f.score > leading.score {
				leading = f
			}
		}
	}
	m.sections = slices.DeleteFunc(m.sections, func(topic Section) bool { return fits[topic.Line] < leading.score/2 })
	switch {
	case aboutAll && (small || len(m.sections) == 0):
		if m.sections, m.expired = nil, len(current) == 0; len(current) < len(topics) {
			m.sections = current
		}
	case len(m.sections) > 0:
		if m.expired = false; !aboutAll || leading.score > m.score {
			m.fit = leading
		}
	case m.expired:
		m.fit = lapsed
	case !small:
		// Words that are scattered over many facts point at none.
		m.fit = fit{}
	}
}

func (s *survey) conclude(m *match, top float64) {
	m.strength = Weak
	if (m.named >= strongNamed || m.quoted != "" || m.dwelt) && m.score >= max(strongScore*(1+s.dilution/2), nearBest*top) {
		m.strength = Strong
	}
	if m.glob != "" {
		m.strength, m.score = Strong, m.score+pathScore
	}
	s.explain(m)
}

func (s *survey) explain(m *match) {
	switch {
	case m.glob == "":
	case m.strength == Strong:
		m.reasons = append(m.reasons, fmt.Sprintf("applies_to %s covers %s", m.glob, m.file))
	default:
		m.reasons = append(m.reasons, fmt.Sprintf("its subject mentions %s, which covers %s", m.glob, m.file))
	}
	m.score = math.Round(m.score*100) / 100
	if m.quoted != "" {
		m.reasons = append(m.reasons, "the work names "+m.quoted)
	}
	if words := listed(m.inSubject); words != "" {
		m.reasons = append(m.reasons, "its subject has "+words)
		if rows := s.rows[m.entry]; len(rows) > 0 && len(m.sections) == 0 {
			m.reasons = append(m.reasons, fmt.Sprintf("%s routes to it: %s", rows[0].page.Path, rows[0].text))
		}
	}
	if words := listed(m.inBody); words != "" {
		m.reasons = append(m.reasons, "its text has "+words)
	}
	if len(m.reasons) == 0 {
		m.reasons = []string{"it shares rare characters with the work"}
	}
}

// listed spells the telling words, or else all.
func listed(words []terms.Word) string {
	if telling := slices.DeleteFunc(slices.Clone(words), func(w terms.Word) bool { return w.Weight < 0.5 }); len(telling) > 0 {
		words = telling
	}
	texts := terms.Phrase(words)
	if len(texts) > maxListed {
		texts = append(texts[:maxListed], "…")
	}
	return strings.Join(texts, ", ")
}
