package lint

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

const (
	// A phrase is this many words in a row, where a Chinese character is a word.
	phraseWords = 3
	// fewestPhrases keeps out what is too short to be called a copy.
	fewestPhrases = 5
	// sharedPercent of the phrases of both passages must be common to them.
	sharedPercent = 80
	// maxHolders bounds the passages remembered for one phrase, which keeps the search linear.
	maxHolders = 8
)

// passage is the prose under one heading, or one rule of a list or a table of rules.
type passage struct {
	evidence.Place
	phrases []uint64
}

var (
	// Rules that follow one template share these sections and lines.
	routine    = lazy.Regexp(`checklist|quality check|how to apply|^(overview|status|related|see also|examples?)\b|清单|概述|状态`)
	bookkeeper = lazy.Regexp(`^(source( draft)?|promoted at|failure category|default action|approved by|proven in|cited when|expires at|keywords?|owner|来源|关键词)$`)
	rulesName  = lazy.Regexp(`\brules?\b|规则`)
)

// repeats reports each page once, at the first passage that it repeats.
func (l *linter) repeats(entries []*rulebook.Entry) {
	var old, fresh []*rulebook.Entry
	for _, e := range entries {
		switch {
		case e.Kind == rulebook.RoutePage || e.Layer == rulebook.Map || !StatesRules(e):
		case l.IsNew != nil && l.IsNew(e.Path):
			fresh = append(fresh, e)
		default:
			old = append(old, e)
		}
	}
	seed, holders := maphash.MakeSeed(), map[uint64][]*passage{}
	for _, e := range slices.Concat(old, fresh) {
		var first, original *passage
		count := 0
		for _, p := range passages(e, seed) {
			twin := p.twin(holders)
			if twin == nil {
				p.remember(holders)
			} else if count++; first == nil {
				first, original = p, twin
			}
		}
		if count == 0 {
			continue
		}
		message := "This repeats " + original.String()
		if count > 1 {
			message += fmt.Sprintf(", and is one of %d repeated passages on the page", count)
		}
		l.report(e.Path, first.Line, Finding{Code: DuplicateContent, size: count, Message: message, Next: "Keep it in one place, and link to it from the other."})
	}
}

func (p *passage) remember(holders map[uint64][]*passage) {
	for _, phrase := range p.phrases {
		if len(holders[phrase]) < maxHolders {
			holders[phrase] = append(holders[phrase], p)
		}
	}
}

func (p *passage) twin(holders map[uint64][]*passage) *passage {
	shared := map[*passage]int{}
	for _, phrase := range p.phrases {
		for _, other := range holders[phrase] {
			if shared[other]++; shared[other]*100 >= sharedPercent*max(len(p.phrases), len(other.phrases)) {
				return other
			}
		}
	}
	return nil
}

func passages(e *rulebook.Entry, seed maphash.Seed) (all []*passage) {
	var words []string
	start := 0
	flush := func() {
		if phrases := phrasesOf(words, seed); len(phrases) >= fewestPhrases {
			all = append(all, &passage{evidence.Place{File: e.Path, Line: start}, phrases})
		}
		words = nil
	}
	skips, listsRules := false, false
	for _, line := range e.Page().Lines {
		if line.Level > 0 {
			flush()
			heading := spec.Words(line.Text)
			skips, listsRules = line.Level > 1 && routine().MatchString(heading) || isSourceName(heading), rulesName().MatchString(heading)
		}
		label, _ := labelled(line.Text)
		if skips || !isBody(line) || bookkeeper().MatchString(label) || guidance().MatchString(spec.Words(line.Text)) {
			continue
		}
		if listsRules && (line.Item && line.Depth == 1 || line.Cells != nil) {
			flush()
		}
		if words == nil {
			start = line.Line
		}
		source := slices.IndexFunc(line.Header, isSourceName)
		for i, text := range textsOf(line) {
			if i != source {
				words = appendWords(words, text)
			}
		}
	}
	flush()
	return all
}

func appendWords(words []string, text string) []string {
	for word := range strings.FieldsSeq(spec.Words(text)) {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			words = append(words, strings.Split(word, "")...)
		} else {
			words = append(words, word)
		}
	}
	return words
}

// phrasesOf returns each phrase once, in the order of the text.
func phrasesOf(words []string, seed maphash.Seed) (phrases []uint64) {
	seen := map[uint64]bool{}
	for i := 0; i+phraseWords <= len(words); i++ {
		if phrase := maphash.Comparable(seed, [phraseWords]string(words[i:])); !seen[phrase] {
			phrases, seen[phrase] = append(phrases, phrase), true
		}
	}
	return phrases
}
