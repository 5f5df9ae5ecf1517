package rulebook

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"lattice/judge/rulebook/terms"
)

// survey is one cheap pass over a whole book. It learns how rare each of a
// query's terms is, and which entries are worth parsing.
type survey struct {
	book    *Book
	query   *terms.Query
	scanner *terms.Scanner
	// holders counts, by term, the entries that have it.
	holders []float64
	// rarity is by term: 1 for one that few entries hold, and near 0 for one that all do.
	rarity []float64
	// rarityInSubject also asks how few entries open with the term: many mention logs, and one is about them.
	rarityInSubject []float64
	// worth is by term: what it can add to a score.
	worth []float64
	// promise is a rough score of each entry that holds a term.
	promise map[*Entry]float64
	// rows are the lines of route pages that hold a term, by the entry that they lead to.
	rows map[*Entry][]row
	// dilution is 0 for a sentence, and grows with a text's length, as chance matches do.
	dilution float64
}

// row is what a route page says of an entry.
type row struct {
	page *Entry
	text string
}

// sighting is a term in an entry, with a count weighted by where it stands.
type sighting struct {
	term  terms.ID
	count float32
	// opens means that the entry's name, front matter or title has it.
	opens bool
}

// rowSighting is a line of a route page that names a file and holds a term.
type rowSighting struct {
	page    *Entry
	line    string
	terms   []terms.ID
	promise float64
}

// maxRows bounds the rows that are parsed.
const maxRows = 128

func (b *Book) survey(text string) *survey {
	s := &survey{book: b, query: terms.NewQuery(text), promise: make(map[*Entry]float64, len(b.Entries)), rows: map[*Entry][]row{}}
	s.scanner = s.query.NewScanner()
	s.dilution = 0.6 * math.Log2(s.query.Sentences())

	sightings, rows := make([][]sighting, len(b.Entries)), make([][]rowSighting, len(b.Entries))
	inParallel(len(b.Entries), func() func(int) {
		k := skimmer{scanner: s.query.NewScanner(), counts: make([]float32, s.query.Size())}
		return func(i int) { sightings[i], rows[i] = k.skim(b.Entries[i]) }
	})
	s.measureRarity(sightings)
	s.worth = s.worthOfTerms()
	for i, e := range b.Entries {
		promise := 0.0
		for _, seen := range sightings[i] {
			value := s.worth[seen.term] * saturated(float64(seen.count))
			if seen.opens {
				value *= s.rarityInSubject[seen.term] / s.rarity[seen.term]
			}
			promise += value
		}
		if promise > 0 {
			s.promise[e] = promise
		}
	}
	s.followRows(slices.Concat(rows...))
	return s
}

// skimmer reads entries without parsing them.
type skimmer struct {
	scanner *terms.Scanner
	counts  []float32
	seen    []terms.ID
}

func (k *skimmer) skim(e *Entry) (sightings []sighting, rows []rowSighting) {
	k.count(e.name(), subjectWeight)
	// The front matter and the title come before any other text.
	weight, opening := float32(subjectWeight), 0
	for line := range strings.Lines(e.source) {
		if strings.HasPrefix(line, "```") {
			continue
		}
		heading := line[0] == '#'
		if heading && weight == bodyWeight {
			k.count(line, headingWeight)
		} else if found := k.count(line, weight); len(found) > 0 && e.Kind == RoutePage && namesPage(line) {
			rows = append(rows, rowSighting{page: e, line: line, terms: slices.Clone(found)})
		}
		if weight == subjectWeight {
			opening = len(k.seen)
		}
		if heading {
			weight = bodyWeight
		}
	}
	sightings = make([]sighting, len(k.seen))
	for i, term := range k.seen {
		sightings[i], k.counts[term] = sighting{term, k.counts[term], i < opening}, 0
	}
	k.seen = k.seen[:0]
	return sightings, rows
}

func (k *skimmer) count(text string, weight float32) []terms.ID {
	found := k.scanner.Scan(text)
	for _, term := range found {
		if k.counts[term] == 0 {
			k.seen = append(k.seen, term)
		}
		k.counts[term] += weight
	}
	return found
}

func namesPage(line string) bool {
	return strings.Contains(line, ".md") || strings.Contains(line, ".MD")
}

// name is the file's, without its folder and ending.
func (e *Entry) name() string { return strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path)) }

// measureRarity is BM25's inverse document frequency, on a scale that lets one threshold serve books of any size.
func (s *survey) measureRarity(sightings [][]sighting) {
	// In a handful of pages, a word that two share is not yet common.
	const unseenPages, largeBook = 8, 100
	pages, holders, openers := float64(unseenPages), make([]float64, s.query.Size()), make([]float64, s.query.Size())
	for i, e := range s.book.Entries {
		if e.Kind == RoutePage {
			continue
		}
		pages++
		for _, seen := range sightings[i] {
			if holders[seen.term]++; seen.opens {
				openers[seen.term]++
			}
		}
	}
	idf := func(holders, pages float64) float64 { return math.Log(1 + (pages-holders+0.5)/(holders+0.5)) }
	rarity := func(holders float64) float64 { return min(1, idf(holders, pages)/idf(1, min(pages, largeBook))) }
	s.holders = holders
	for term := range holders {
		s.rarity = append(s.rarity, rarity(holders[term]))
		s.rarityInSubject = append(s.rarityInSubject, (rarity(holders[term])+2*rarity(openers[term]))/3)
	}
}

// speaksOf reports whether some entry has a word, or a synonym in the same language.
func (s *survey) speaksOf(w terms.Word) bool {
	return s.holders[w.ID] > 0 || slices.ContainsFunc(w.Synonyms, func(synonym terms.Synonym) bool {
		return !synonym.Translates && len(synonym.Terms) == 1 && s.holders[synonym.Terms[0]] > 0
	})
}

// trustIn a word of a long text grows as it is repeated.
func (s *survey) trustIn(w terms.Word) float64 {
	return float64(w.Count) / (float64(w.Count) + s.dilution)
}

func (s *survey) worthOfTerms() []float64 {
	worth := make([]float64, s.query.Size())
	for _, w := range s.query.Words {
		worth[w.ID] = max(worth[w.ID], s.trustIn(w)*w.Weight*s.rarity[w.ID])
		for _, synonym := range w.Synonyms {
			for _, term := range synonym.Terms {
				worth[term] = max(worth[term], s.trustIn(w)*synonym.Weight*s.rarity[term]/float64(len(synonym.Terms)))
			}
		}
	}
	for _, character := range s.query.Characters {
		worth[character] = characterWeight * s.rarity[character] / 2
	}
	return worth
}

// followRows parses the most promising rows, and credits them to the entries that they lead to.
func (s *survey) followRows(rows []rowSighting) {
	for i := range rows {
		slices.Sort(rows[i].terms)
		for _, term := range slices.Compact(rows[i].terms) {
			rows[i].promise += s.worth[term]
		}
	}
	promises, kept := map[*Entry]float64{}, map[*Entry]map[string]bool{}
	for _, r := range best(rows, maxRows, func(r rowSighting) float64 { return r.promise }) {
		if kept[r.page] == nil {
			kept[r.page] = map[string]bool{}
		}
		kept[r.page][r.line] = true
	}
	for _, page := range s.book.Entries {
		if kept[page] == nil {
			continue
		}
		excerpt := page.abridged(func(line string) bool { return kept[page][line] })
		for _, line := range excerpt.Page().Lines {
			links := excerpt.linksOn(line)
			for _, link := range links {
				if e := s.book.target(link); e != nil && e.Kind != RoutePage {
					r := row{page, descriptionOn(line, links)}
					s.rows[e] = append(s.rows[e], r)
					for _, term := range s.scanner.Scan(r.text) {
						promises[e] += s.worth[term] / 2
					}
				}
			}
		}
	}
	for e, promise := range promises {
		s.promise[e] += promise
	}
}

// best returns the count highest items, the first of equal ones first.
func best[T any](items []T, count int, score func(T) float64) []T {
	type scored struct {
		index int
		score float64
	}
	order := make([]scored, len(items))
	for i, item := range items {
		order[i] = scored{i, score(item)}
	}
	slices.SortFunc(order, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), a.index-b.index) })
	top := make([]T, min(count, len(items)))
	for i := range top {
		top[i] = items[order[i].index]
	}
	return top
}

// shortlist returns the most promising of the entries that are wanted, parsed.
func (s *survey) shortlist(count int, wanted func(*Entry) bool) []*Entry {
	var entries []*Entry
	for _, e := range s.book.Entries {
		if s.promise[e] > 0 && wanted(e) {
			entries = append(entries, e)
		}
	}
	entries = best(entries, count, func(e *Entry) float64 { return s.promise[e] })
	ParseAll(entries)
	return entries
}

// ParseAll parses pages on every processor, ahead of their use.
func ParseAll(entries []*Entry) {
	inParallel(len(entries), func() func(int) { return func(i int) { entries[i].Page() } })
}
