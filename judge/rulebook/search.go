package rulebook

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"lattice/judge/spec"
)

// DefaultLimit is how many hits a search returns unless it is asked for more.
const DefaultLimit = 10

// Search is a question to a book.
type Search struct {
	Query string `json:"query"`
	// Limit is 0 for DefaultLimit.
	Limit int `json:"limit"`
	// Now tells which entries have expired, and is zero for the present.
	Now time.Time `json:"-"`
}

// Results has the best hit first.
type Results struct {
	Query string `json:"query"`
	Hits  []Hit  `json:"hits"`
	// More is true when the limit cut the list.
	More     bool     `json:"more"`
	Warnings []string `json:"warnings"`
}

// Hit is an entry, and the place in it that best answers the query.
type Hit struct {
	Path    string  `json:"path"`
	Title   string  `json:"title"`
	Layer   Layer   `json:"layer"`
	Kind    Kind    `json:"kind"`
	Score   float64 `json:"score"`
	Section string  `json:"section"`
	Line    int     `json:"line"`
	Text    string  `json:"text"`
	// ExpiresAt is the last day of the page or the section, whichever is first.
	ExpiresAt string `json:"expires_at,omitempty"`
	Expired   bool   `json:"expired"`
	// Overrides is the page of the same name that this one counts in place of.
	Overrides string `json:"overrides,omitempty"`
}

// What a hit's score is multiplied by.
const (
	verbatimFactor = 1.5
	centralFactor  = 0.9
	expiredFactor  = 0.5
	routeFactor    = 0.25
)

// Search ranks the entries that hold any of the query's words.
func (b *Book) Search(q Search) (Results, error) {
	q.Limit, q.Now = cmp.Or(q.Limit, DefaultLimit), cmp.Or(q.Now, time.Now())
	switch {
	case q.Limit < 0:
		return Results{}, errors.New("the limit must be above 0")
	case len(q.Query) > maxTextBytes:
		return Results{}, errTooLong
	case spec.Words(q.Query) == "":
		return Results{}, errors.New("the query has no words")
	}
	s := b.survey(q.Query)
	results := Results{Query: q.Query, Hits: []Hit{}, Warnings: []string{}}
	overrides := map[string]string{}
	for _, e := range b.Entries {
		if overrides[e.OverriddenBy] = e.Path; e.fault != nil {
			results.Warnings = append(results.Warnings, e.complaint())
		}
	}
	for _, e := range s.shortlist(min(q.Limit, maxEntries)+minShortlist, func(e *Entry) bool { return e.OverriddenBy == "" && e.fault == nil }) {
		if e.Page().Fault != nil {
			results.Warnings = append(results.Warnings, e.complaint())
		} else if hit, ok := s.hit(e, q); ok {
			hit.Overrides = overrides[e.Path]
			results.Hits = append(results.Hits, hit)
		}
	}
	slices.SortFunc(results.Hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Path, b.Path)) })
	if results.More = len(results.Hits) > q.Limit; results.More {
		results.Hits = results.Hits[:q.Limit]
	}
	return results, nil
}

func (s *survey) hit(e *Entry, q Search) (Hit, bool) {
	p := e.Page()
	hit := Hit{Path: e.Path, Title: p.Title, Layer: e.Layer, Kind: e.Kind, ExpiresAt: e.ExpiresAt}
	score, lead := s.fitOfPage(e, true).score, 0.0
	if score == 0 {
		return hit, false
	}
	var home Section
	for _, topic := range p.topics() {
		if f := s.fitOfSection(e, topic, true); f.score > lead {
			home, lead = topic, f.score
		}
	}
	if e.Kind == KnowledgePage {
		score = max(score, lead)
	}
	line, verbatim := s.bestLine(p, home, q.Query)
	hit.Line, hit.Text = line.Line, line.Text
	for _, section := range p.Sections {
		if section.Line <= line.Line && line.Line <= section.End {
			hit.Section = section.Heading
		}
	}
	if day := home.lastDay(); day != "" && home.Line <= line.Line && line.Line <= home.End {
		hit.ExpiresAt = min(day, cmp.Or(e.ExpiresAt, day))
	}
	hit.Expired = isOver(hit.ExpiresAt, q.Now)
	scale := func(applies bool, factor float64) {
		if applies {
			score *= factor
		}
	}
	scale(verbatim, verbatimFactor)
	scale(e.Layer == Central, centralFactor)
	scale(hit.Expired, expiredFactor)
	scale(e.Kind == RoutePage, routeFactor)
	hit.Score = math.Round(score*1e4) / 1e4
	return hit, true
}

// bestLine prefers the best section's lines, and one that has the query's words in their order.
func (s *survey) bestLine(p *Page, home Section, query string) (best spec.Passage, verbatim bool) {
	var lines []spec.Passage
	for _, line := range p.Lines {
		lines = append(lines, spec.Passage{Text: textOf(line), Line: line.Line})
	}
	for _, block := range p.Code {
		for i, text := range strings.Split(block.Text, "\n") {
			lines = append(lines, spec.Passage{Text: strings.TrimSpace(text), Line: block.Line + i})
		}
	}
	best = append(lines, spec.Passage{Text: p.Title, Line: 1})[0]
	lead, phrase := 0.0, spec.Words(query)
	for _, line := range lines {
		if len(s.scanner.Scan(line.Text)) == 0 {
			continue
		}
		t := s.newTally()
		t.add(line.Text, subjectWeight)
		score, whole := s.fitOf(t).score, strings.Contains(spec.Words(line.Text), phrase)
		if whole {
			score *= verbatimFactor
		}
		if home.Line <= line.Line && line.Line <= home.End {
			score *= verbatimFactor
		}
		if verbatim = verbatim || whole; score > lead {
			best, lead = line, score
		}
	}
	return best, verbatim
}
