package cite

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	nameLabels   = []string{"scenario", "scenarios", "场 景", "場 景", "情 境", "시나리오"}
	testPrefixes = []string{"test", "should", "it"}
)

// Lengths in words, where a Chinese character is half a word.
const (
	// A shorter name, such as "Success", needs a label or its requirement.
	distinctLength = 2
	// A name this long counts anywhere in a text.
	unmistakableLength = 5
)

// readScenario reads the name of an OpenSpec scenario, and returns the token after it.
func (s *scanner) readScenario(first int) int {
	best, end := match{}, first
	n := s.scenarios
	for i := first; i < len(s.words); i++ {
		if n = n.next[s.words[i].word]; n == nil || i > first && s.opensText(i) && !s.loose {
			break
		}
		if n.ends {
			if m, ok := s.scenario(first, i+1, n.groups); ok {
				best, end = m, i+1
			}
		}
	}
	if end > first {
		s.found = append(s.found, best)
	}
	return end
}

// scenario tells a test that is named after a scenario from one that happens to use its words.
func (s *scanner) scenario(first, end int, groups []string) (match, bool) {
	name := s.words[first:end]
	label := s.words[:first].endsIn(nameLabels...)
	lead := first - label
	m := match{Key{nameForm, name.join(" "), s.nearestGroup(lead, groups)}, 0, name[len(name)-1].end}
	afterGroup := s.words[:lead].endsIn(m.group)
	m.start = s.words[lead-afterGroup].start
	opens := label > 0 || afterGroup > 0 || s.breaksAt(first) || s.followsSpecName(first) ||
		s.words[:first].endsIn(testPrefixes...) > 0 && s.opensText(first-1)
	distinct := label > 0 || m.group != "" || name.length() >= distinctLength
	return m, s.loose || name.length() >= unmistakableLength || opens && distinct && s.breaksAt(end)
}

// nearestGroup returns the requirement that was named last before a token.
func (s *scanner) nearestGroup(before int, groups []string) string {
	const farthest = 60
	for i := before; i > max(0, before-farthest); i-- {
		longest := ""
		for _, group := range groups {
			if len(group) > len(longest) && s.words[:i].endsIn(group) > 0 {
				longest = group
			}
		}
		if longest != "" {
			return longest
		}
	}
	return ""
}

// breaksAt reports whether more than a space stands before a token. An
// underscore is a space, except between words in camel case.
func (s *scanner) breaksAt(i int) bool {
	if i == 0 || i == len(s.words) {
		return true
	}
	t := s.words[i]
	initial, _ := utf8.DecodeRuneInString(s.text[t.start:])
	return strings.Trim(t.gap, " _-'\"") != "" || len(t.gap) > 1 && t.gap != " '" || t.gap == "_" && unicode.IsUpper(initial)
}

func (l tokens) length() int {
	halves := 0
	for _, t := range l {
		if initial, _ := utf8.DecodeRuneInString(t.word); isHan(initial) {
			halves++
		} else {
			halves += 2
		}
	}
	return halves / 2
}
