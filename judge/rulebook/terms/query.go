package terms

import (
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/spec"
)

// ID numbers the terms that a query looks for, from 0.
type ID int32

// None is no term.
const None ID = -1

// Word is a term that the query itself holds.
type Word struct {
	ID ID
	// Text is as first written.
	Text  string
	Count int
	// Weight is 1, or less for a word that says little.
	Weight float64
	// Overlaps is the term that shares letters with this one, so that the two are not two matches.
	Overlaps ID
	// Joined marks an identifier whose parts are words of the query too.
	Joined bool
	// Technical marks a known term of software or commerce.
	Technical bool
	// Synonyms say the same in other words, or in the other language.
	Synonyms []Synonym
}

// Synonym is found where all its terms are.
type Synonym struct {
	// Text stands for the query's words Of.
	Text, Of string
	Weight   float64
	Terms    []ID
	// Translates means that Text and Of are in different languages.
	Translates bool
}

// Query is a text, prepared for scanning.
type Query struct {
	Words []Word
	// Characters are those of its Chinese words. One that is shared hints at a word that is said another way.
	Characters []ID
	ids        map[string]ID
	// adjacent holds each key of the text after the one before it, and after nothing.
	adjacent map[[2]string]bool
}

// Size is above every ID.
func (q *Query) Size() int { return len(q.ids) }

// NewQuery leaves out the words of any sentence, unless the text has no others.
func NewQuery(text string) *Query {
	all := piecesOf(text)
	found := all
	if telling := slices.DeleteFunc(slices.Clone(found), func(p piece) bool { return weightOf(p.key) == 0 }); len(telling) > 0 {
		found = telling
	}
	q, previous := &Query{ids: map[string]ID{}, adjacent: map[[2]string]bool{}}, ""
	for _, p := range all {
		if q.adjacent[[2]string{"", p.key}] = true; !p.whole {
			q.adjacent[[2]string{previous, p.key}], previous = true, p.key
		}
	}
	for _, p := range found {
		id := q.id(p.key)
		if int(id) == len(q.Words) {
			word := Word{ID: id, Text: p.text, Weight: max(weightOf(p.key), slight), Overlaps: None, Joined: p.whole}
			if earlier, ok := q.ids[p.overlaps]; ok && earlier != id {
				word.Overlaps = earlier
			}
			q.Words = append(q.Words, word)
		}
		q.Words[id].Count++
	}
	q.addSynonyms()
	if q.Sentences() == 1 {
		q.addCharacters()
	}
	return q
}

// Sentences is how many long sentences the query's distinct words would fill, and at least 1.
func (q *Query) Sentences() float64 {
	const sentenceWords = 25
	words := 0.0
	for _, w := range q.Words {
		if words++; w.Overlaps != None {
			words -= 0.5
		}
	}
	return max(1, words/sentenceWords)
}

func (q *Query) addCharacters() {
	for _, w := range q.Words {
		for _, r := range w.Text {
			if _, known := q.ids[string(r)]; !known && w.Weight > slight && classOf(r) == unspaced && !strings.ContainsRune(functionCharacters, r) {
				q.Characters = append(q.Characters, q.id(string(r)))
			}
		}
	}
}

// holds reports whether the text has some keys in a row.
func (q *Query) holds(keys []string) bool {
	previous := ""
	for _, key := range keys {
		if !q.adjacent[[2]string{previous, key}] {
			return false
		}
		previous = key
	}
	return true
}

// Quotes reports whether the text has a phrase of several words, one of them telling, in any of their forms.
func (q *Query) Quotes(phrase string) bool {
	for _, opening := range []string{"涉及", "关于"} {
		phrase = strings.TrimPrefix(phrase, opening)
	}
	var keys []string
	words, telling := 0.0, false
	for _, p := range piecesOf(phrase) {
		if p.whole {
			continue
		}
		keys, telling = append(keys, p.key), telling || weightOf(p.key) == 1
		if p.overlaps != "" {
			words += 0.5
		} else if weightOf(p.key) > 0 {
			words++
		}
	}
	return telling && words >= 2 && q.holds(keys)
}

func (q *Query) id(key string) ID {
	id, ok := q.ids[key]
	if !ok {
		id = ID(len(q.ids))
		q.ids[key] = id
	}
	return id
}

// piece is one occurrence of a term.
type piece struct {
	key, text, overlaps string
	whole               bool
}

type collector struct {
	pieces []piece
	// alone is true while the last piece is a character that no other has followed.
	alone bool
}

func piecesOf(text string) []piece {
	var c collector
	split(text, nil, &c)
	return c.pieces
}

func (c *collector) word(text string, whole bool) {
	p := piece{key: stem(text), text: spec.Fold(text), whole: whole}
	if whole {
		p.overlaps = c.pieces[len(c.pieces)-1].key
	}
	c.pieces, c.alone = append(c.pieces, p), false
}

func (c *collector) character(previous, r rune) {
	p := piece{key: string(r)}
	if previous != 0 {
		if p.key = string(previous) + p.key; c.alone {
			c.pieces = c.pieces[:len(c.pieces)-1]
		} else {
			p.overlaps = c.pieces[len(c.pieces)-1].key
		}
	}
	p.text = p.key
	c.pieces, c.alone = append(c.pieces, p), previous == 0
}

// Phrase spells some of the query's words for a reader, with overlapping pairs joined again.
func Phrase(words []Word) []string {
	var texts []string
	for i, w := range words {
		first, size := utf8.DecodeRuneInString(w.Text)
		if i > 0 && w.Overlaps == words[i-1].ID && classOf(first) == unspaced && strings.HasSuffix(texts[len(texts)-1], w.Text[:size]) {
			texts[len(texts)-1] += w.Text[size:]
		} else {
			texts = append(texts, w.Text)
		}
	}
	return texts
}
