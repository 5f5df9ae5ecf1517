package terms

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// The weights of words that say little.
const (
	slight  = 0.25
	partial = 0.5
	// synonymWeight allows for words that are near, and not the same.
	synonymWeight = 0.8
)

var (
	//go:embed stopwords.txt
	stopWords string
	//go:embed generic.txt
	genericWords string
	//go:embed common.txt
	commonWords string
	//go:embed synonyms.txt
	synonymGroups string
)

const (
	// particles are part of next to no word.
	particles = "的了吗呢吧啊把"
	// functionCharacters mostly stand alone, so a pair with one is seldom a word.
	functionCharacters = "是在和与或要不有个这那就都也还时后前为从到给一二两三十只能会让被及等再已没每上下中里"
)

// phrase is one member of a group of synonyms.
type phrase struct {
	text string
	keys []string
}

type vocabulary struct {
	weights map[string]float64
	groups  [][]phrase
}

var builtin = sync.OnceValue(func() vocabulary {
	v := vocabulary{weights: map[string]float64{}}
	for line := range strings.Lines(synonymGroups) {
		var group []phrase
		for text := range strings.SplitSeq(strings.TrimSpace(line), ", ") {
			p := phrase{text: text}
			for _, piece := range piecesOf(text) {
				p.keys = append(p.keys, piece.key)
			}
			if group = append(group, p); len(p.keys) == 1 {
				v.weights[p.keys[0]] = 1
			}
		}
		v.groups = append(v.groups, group)
	}
	for _, p := range piecesOf(commonWords) {
		v.weights[p.key] = partial
	}
	for _, p := range piecesOf(genericWords) {
		v.weights[p.key] = slight
	}
	for _, p := range piecesOf(stopWords) {
		v.weights[p.key] = 0
	}
	return v
})

func weightOf(key string) float64 {
	if weight, ok := builtin().weights[key]; ok {
		return weight
	}
	switch {
	case strings.ContainsAny(key, particles), len(key) == 1:
		return 0
	case strings.Trim(key, "0123456789") == "", utf8.RuneCountInString(key) == 1:
		return slight
	case strings.ContainsAny(key, functionCharacters):
		return partial
	default:
		return 1
	}
}

// addSynonyms gives the rest of a group to the most telling word of the first member that the query holds.
func (q *Query) addSynonyms() {
	holds := func(p phrase) bool { return q.holds(p.keys) }
	for _, group := range builtin().groups {
		i := slices.IndexFunc(group, holds)
		if i < 0 {
			continue
		}
		word := q.mostTelling(group[i].keys)
		if word == nil {
			continue
		}
		word.Technical = true
		for _, p := range group {
			// Terms are found in any order, so "sign in" would be found wherever "sign" is.
			if !holds(p) && !slices.ContainsFunc(p.keys, func(key string) bool { return weightOf(key) == 0 }) {
				word.Synonyms = append(word.Synonyms, q.synonym(p, group[i], word.Weight))
			}
		}
	}
}

func (q *Query) mostTelling(keys []string) (word *Word) {
	for _, key := range keys {
		if id, ok := q.ids[key]; ok && int(id) < len(q.Words) && (word == nil || q.Words[id].Weight > word.Weight) {
			word = &q.Words[id]
		}
	}
	return word
}

func (q *Query) synonym(p, of phrase, weight float64) Synonym {
	if len(of.keys) > 1 {
		// A phrase is telling even where its words are not.
		weight = 1
	}
	if len(p.keys) == 1 {
		weight = min(weight, weightOf(p.keys[0]))
	}
	synonym := Synonym{Text: p.text, Of: of.text, Weight: weight * synonymWeight, Translates: (p.text[0] < utf8.RuneSelf) != (of.text[0] < utf8.RuneSelf)}
	for _, key := range p.keys {
		synonym.Terms = append(synonym.Terms, q.id(key))
	}
	return synonym
}
