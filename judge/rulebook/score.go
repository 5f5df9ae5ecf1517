package rulebook

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/rulebook/terms"
	"lattice/judge/spec"
)

// What an occurrence counts for, by where it stands.
const (
	// subjectWeight is for what says what a page is about: its title, tags and rows of route pages.
	subjectWeight = 4
	headingWeight = 2
	bodyWeight    = 1
	codeWeight    = 0.5
)

const (
	// Shared characters add to a match of words, up to a limit, and make none.
	characterWeight, maxFromCharacters = 0.25, 0.6
	// tellingCharacters takes two rare ones in a subject.
	tellingCharacters = 1.1
	// rare is the rarity of a word that about one page in twenty has.
	rare        = 0.75
	guessWeight = 0.4
	// quoteScore is the most that a phrase adds to its words.
	quoteScore    = 1
	dwellingCount = 4
	// usualBytes is the length of text past which an occurrence in the body counts for less.
	usualBytes = 1200
)

// saturated is BM25's curve, from 0 to 1.
func saturated(count float64) float64 { return count / (count + 1.5) }

// tally counts the terms in a page or a section.
type tally struct {
	scanner       *terms.Scanner
	subject, body map[terms.ID]float64
	bytes         int
	// phrases are the items of the subject that hold several terms.
	phrases []string
}

func (s *survey) newTally() *tally {
	return &tally{scanner: s.scanner, subject: map[terms.ID]float64{}, body: map[terms.ID]float64{}}
}

func (t *tally) add(text string, weight float64) {
	counts, found := t.subject, t.scanner.Scan(text)
	if weight < subjectWeight {
		counts, t.bytes = t.body, t.bytes+len(text)
	} else if len(found) > 1 {
		t.phrases = append(t.phrases, text)
	}
	for _, term := range found {
		counts[term] += weight
	}
}

// addList is add, except that a word that is a whole item of a list counts as if it were repeated.
func (t *tally) addList(text string, weight float64) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",，、;；|:：\n", r) }) {
		if item = strings.TrimSpace(item); weight == subjectWeight && !strings.ContainsAny(item, " -") && (len(item) <= len("三个字") || len(item) == utf8.RuneCountInString(item)) {
			t.add(item, weight+bodyWeight)
		} else {
			t.add(item, weight)
		}
	}
}

// addSubject counts what an entry is said to be about, outside its body.
func (t *tally) addSubject(e *Entry, rows []row, weight float64) {
	p := e.Page()
	t.addList(p.Title+"\n"+p.Fields["description"].Text, weight)
	if spec.NameKey(p.Title) != spec.NameKey(e.name()) {
		t.add(e.name(), weight)
	}
	for _, tag := range slices.Concat(e.AppliesTo, p.List("tags"), p.List("keywords")) {
		if strings.ContainsAny(tag, "/*.") {
			t.add(tag, bodyWeight)
		} else {
			t.addList(tag, weight)
		}
	}
	for _, r := range rows {
		t.addList(r.text, weight)
	}
}

// addBody counts the lines from first to last. With all, even those that are no sign of the page's subject count.
func (t *tally) addBody(p *Page, lines []spec.Line, first, last int, all bool) {
	sectionWeight, room := float64(bodyWeight), maxSubjectBytes
	for _, line := range lines {
		text := textOf(line)
		weight := sectionWeight
		if isHeading(line) {
			if sectionWeight, weight = weightUnder(headingKey(text), bodyWeight), headingWeight; text == p.Title {
				continue
			}
		} else if i := strings.IndexAny(text, ":："); i > 0 && i < maxLabelBytes {
			weight = weightUnder(spec.Words(text[:i]), weight)
		}
		if weight == subjectWeight {
			if room -= len(text); room < 0 {
				weight = bodyWeight
			}
		}
		if all {
			weight = max(weight, codeWeight)
		}
		if weight > 0 {
			t.addList(text, weight)
		}
	}
	for _, block := range p.codeBetween(first, last) {
		t.add(block.Text, codeWeight)
	}
}

const (
	maxLabelBytes = 30
	// maxSubjectBytes is how much of a body can say what it is about.
	maxSubjectBytes = 600
)

// weightUnder is for the text that a heading or a label announces.
func weightUnder(label string, otherwise float64) float64 {
	switch {
	case excludes(label), slices.Contains([]string{"source", "sources", "source reference", "source draft", "references", "approved by", "来源", "参考", "参考资料"}, label):
		return 0
	case slices.Contains([]string{"purpose", "keywords", "tags", "triggers", "quick triggers", "scope", "applies to", "applies when", "when to use", "use when"}, label),
		startsWithAny(label, "关键词", "关键字", "适用", "何时使用", "使用场景", "触发"):
		return subjectWeight
	default:
		return otherwise
	}
}

// excludes reports whether a heading or a label announces what a text is not about.
func excludes(label string) bool {
	return startsWithAny(label, "when not to", "not for", "does not apply", "out of scope", "not in scope", "non goal", "不适用", "何时不", "非目标", "不在范围", "范围外", "不包含", "不做")
}

// fit is how well a page or a section answers a query.
type fit struct {
	score float64
	// subject is the part of the score from words in the subject. named counts the telling ones found there as written.
	subject, named float64
	// words counts those found, by their weights. central means that one is more than mentioned in the subject.
	words   float64
	central bool
	// dwelt means that both the query and the page keep returning to a word of the subject.
	dwelt bool
	// quoted is an item of the subject that the query holds whole.
	quoted string
	// The words found in the subject, and elsewhere.
	inSubject, inBody []terms.Word
	answers           []answer
	// clues are what each word and character scores, wherever it stands.
	clues []answer
	// telling means that the page has, as written, a word that says much and that few pages have.
	telling bool
}

// answer is what a word of the query scores in a subject.
type answer struct {
	word  terms.ID
	worth float64
}

func (s *survey) fitOf(t *tally) (f fit) {
	if len(t.subject)+len(t.body) == 0 {
		return f
	}
	// A term of the page answers one word of the query.
	claimed, guessed := map[terms.ID]bool{}, false
	for _, w := range s.query.Words {
		trust := s.trustIn(w)
		if t.subject[w.Overlaps]+t.body[w.Overlaps] > 0 {
			trust /= 2
		}
		found, seen := w, s.presence(t, w.Weight, w.ID)
		asWritten, translated := seen.inSubject, false
		if asWritten && w.Weight == 1 && !w.Joined {
			f.named += trust
			f.dwelt = f.dwelt || w.Count >= dwellingCount && seen.count >= subjectWeight+2*bodyWeight
		}
		for _, synonym := range w.Synonyms {
			if other := s.presence(t, synonym.Weight, synonym.Terms...); other.worth > seen.worth && !asWritten && !claimed[synonym.Terms[0]] {
				seen, trust, translated = other, s.trustIn(w), synonym.Translates
				found = terms.Word{ID: synonym.Terms[0], Overlaps: terms.None, Text: synonym.Text + " (for " + synonym.Of + ")", Weight: synonym.Weight}
			}
		}
		if seen.worth == 0 {
			continue
		}
		claimed[found.ID], guessed = true, translated && s.speaksOf(w)
		f.clues = append(f.clues, answer{w.ID, trust * seen.worth})
		f.telling = f.telling || found.ID == w.ID && w.Weight == 1 && s.rarity[w.ID] >= rare
		f.score, f.words = f.score+trust*seen.worth, f.words+trust*found.Weight*min(1, 1.5*seen.count)
		if seen.inSubject {
			f.subject, f.inSubject = f.subject+trust*seen.worth, append(f.inSubject, found)
			f.central = f.central || found.Weight > 0.5 && (seen.count > subjectWeight+0.6 || w.Technical)
			f.answers = append(f.answers, answer{w.ID, trust * seen.worth})
		} else {
			f.inBody = append(f.inBody, found)
		}
	}
	if guessed && len(f.clues) == 1 {
		// A word has many senses, so its translation alone is a poor sign in a book that has the word itself.
		f.score, f.subject, f.clues[0].worth = f.score*guessWeight, f.subject*guessWeight, f.clues[0].worth*guessWeight
	}
	if i := slices.IndexFunc(t.phrases, s.query.Quotes); i >= 0 {
		f.quoted, f.score, f.central = t.phrases[i], f.score+quoteScore*f.subject/(1+f.subject), true
	}
	s.addCharacters(&f, t)
	return f
}

// presence is how much a page holds of a word or a phrase.
type presence struct {
	worth, count float64
	inSubject    bool
}

// presence takes a phrase to be as rare as its rarest term, and as frequent as its least frequent.
func (s *survey) presence(t *tally, weight float64, phrase ...terms.ID) presence {
	length := math.Sqrt(max(1, float64(t.bytes)/usualBytes))
	p, rarity := presence{count: math.MaxFloat64, inSubject: true}, 0.0
	for _, id := range phrase {
		rarity, p.count = max(rarity, s.rarity[id]), min(p.count, t.subject[id]+t.body[id]/length)
		if p.inSubject = p.inSubject && t.subject[id] > 0; t.subject[id] > 0 {
			rarity = max(rarity, s.rarityInSubject[id])
		}
	}
	p.worth = weight * rarity * saturated(p.count)
	return p
}

// addCharacters scores the characters that no matching word accounts for.
func (s *survey) addCharacters(f *fit, t *tally) {
	var text strings.Builder
	for _, w := range slices.Concat(f.inSubject, f.inBody) {
		text.WriteString(w.Text + " ")
	}
	counted := s.scanner.Scan(text.String())
	inSubject := 0.0
	for _, character := range s.query.Characters {
		if seen := s.presence(t, 1, character); seen.worth > 0 && !slices.Contains(counted, character) {
			f.clues = append(f.clues, answer{character, leadCharacter * seen.worth})
			if seen.inSubject {
				inSubject += seen.worth
			}
		}
	}
	f.telling = f.telling || inSubject >= tellingCharacters
	if f.words >= 0.5 {
		f.score += min(characterWeight*inSubject, maxFromCharacters)
	}
}

func (s *survey) fitOfPage(e *Entry, all bool) fit {
	t, p := s.newTally(), e.Page()
	t.addSubject(e, s.rows[e], subjectWeight)
	t.addBody(p, p.Lines, 1, len(p.Raw), all)
	return s.fitOf(t)
}

// fitOfSection takes the section's heading for its subject.
func (s *survey) fitOfSection(e *Entry, section Section, all bool) fit {
	t := s.newTally()
	t.addSubject(e, nil, bodyWeight)
	t.addList(section.Heading, subjectWeight)
	t.addBody(e.Page(), section.Lines, section.Line, section.End, all)
	return s.fitOf(t)
}
