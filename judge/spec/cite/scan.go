package cite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/spec"
)

// maxRanged bounds the ids that one range expands to. Past it, it cites only its ends.
const maxRanged = 100

// scanner reads one text, which follows the names of whatever encloses it.
type scanner struct {
	*Vocabulary
	text  string
	words tokens
	// own is where the text itself starts.
	own int
	// loose drops the demands on what surrounds a reference.
	loose bool
	found []match
}

// match is a reference, and the bytes that it takes up.
type match struct {
	Key
	start, end int
}

// Citations returns the references in a test's name or a line of its comment,
// in order. Within holds the names around it, which may give a story or a requirement.
func (v *Vocabulary) Citations(within, text string) []Citation {
	s := v.scan(within, text, false)
	var citations []Citation
	for _, m := range s.found {
		if m.end > s.own {
			citations = append(citations, Citation{m.Key, s.text[s.own:max(s.own, m.start)]})
		}
	}
	return citations
}

// MayCite reports whether a file holds anything that Citations could return.
func (v *Vocabulary) MayCite(content []byte) bool {
	return spec.MayCite(content) || !v.IsPlain() && len(v.scan("", string(content), true).found) > 0
}

// IsPlain reports whether AC-<n> is all that there is to cite.
func (v *Vocabulary) IsPlain() bool {
	return v.codes.next == nil && v.scenarios.next == nil && !v.dialects[spec.SpecKit]
}

func (v *Vocabulary) scan(within, text string, loose bool) *scanner {
	if within = spec.Fold(within); within != "" {
		within += "\n"
	}
	s := &scanner{Vocabulary: v, text: within + spec.Fold(text), own: len(within), loose: loose}
	if !v.IsPlain() {
		s.words = tokenize(s.text)
	}
	for i := 0; i < len(s.words); i++ {
		for _, reader := range []func(int) int{s.readScenario, s.readCode, s.readNumbers} {
			if end := reader(i); end > i {
				i = end - 1
				break
			}
		}
	}
	s.addPlain()
	if v.dialects[spec.SpecKit] {
		s.placeInStories()
	}
	return s
}

// addPlain adds each AC-<n> that is not the start of a longer id.
func (s *scanner) addPlain() {
	longer := s.found
	for _, citation := range spec.Citations(s.text) {
		start := len(citation.Before)
		for len(longer) > 0 && longer[0].end <= start {
			longer = longer[1:]
		}
		if len(longer) == 0 || start < longer[0].start || longer[0].form == nameForm {
			s.found = append(s.found, match{Key{form: plainForm, text: citation.ID}, start, start + len("AC")})
		}
	}
	s.sort()
}

func (s *scanner) sort() {
	slices.SortStableFunc(s.found, func(a, b match) int { return cmp.Compare(a.start, b.start) })
}

// readCode reads an id such as AC-1.2 or R-101, and returns the token after it.
func (s *scanner) readCode(first int) int {
	end := s.codeAt(first)
	if end == first {
		return first
	}
	stem, last := s.words[first:end-1].join(" "), s.words[end-1]
	add := func(word string) {
		s.found = append(s.found, match{Key{form: codeForm, text: strings.TrimSpace(stem + " " + word)}, s.words[first].start, s.words[end-1].end})
	}
	add(last.word)
	// AC-PAY-01/02, but not the subtest TestAC1_2/3_items.
	for next := s.words.at(end); next.gap == "/" && next.isNumber() && !s.words.at(end+1).joined(); next = s.words.at(end) {
		end++
		add(next.word)
	}
	if to := s.rangeAt(end); to > 0 {
		if toEnd := s.codeAt(to); toEnd > to && s.words[to:toEnd-1].join(" ") == stem {
			between(s.words[end-1].word, s.words[toEnd-1].word, add)
		}
	}
	return end
}

// codeLabels may stand apart from the rest of an id.
var codeLabels = []string{"ac", "req", "requirement", "requirements"}

// codeAt returns the end of the longest id that starts at a token.
func (s *scanner) codeAt(first int) int {
	end, n := first, s.codes
	for i := first; i < len(s.words) && n != nil; i++ {
		t := s.words[i]
		afterLabel := i == first+1 && slices.Contains(codeLabels, s.words[first].word) && strings.Trim(t.gap, " #_:") == ""
		if i > first && !t.joined() && !afterLabel && t.gap+t.word != "/ac" {
			break
		}
		counted := n.counts && t.isNumber()
		if n = n.next[t.word]; (counted || n != nil && n.ends) && s.endsID(i+1) {
			end = i + 1
		}
	}
	return end
}

// endsID tells AC-1.2 from the start of AC-1.2.3 or AC-1.2a.
func (s *scanner) endsID(next int) bool {
	t := s.words.at(next)
	if t.isNumber() {
		return t.gap != "." && t.gap != "-"
	}
	return t.word == "" || t.gap != "" || s.text[t.start] < 'a' || s.text[t.start] > 'z'
}

var (
	rangeSigns = []string{"-", "..", "...", "…", "~"}
	rangeWords = []string{"to", "through", "到", "至"}
)

// rangeAt returns the token where the far end of a range would start, or 0.
func (s *scanner) rangeAt(i int) int {
	switch t := s.words.at(i); {
	case slices.Contains(rangeWords, t.word):
		return i + 1
	case slices.Contains(rangeSigns, strings.Trim(t.gap, " _")):
		return i
	default:
		return 0
	}
}

// between visits the numbers inside a range.
func between(from, to string, visit func(number string)) {
	low, lowErr := strconv.Atoi(from)
	high, highErr := strconv.Atoi(to)
	for n := low + 1; lowErr == nil && highErr == nil && n < high && high-low <= maxRanged; n++ {
		visit(strconv.Itoa(n))
	}
}

// followsSpecName reports whether the words before a token are a spec's name.
func (s *scanner) followsSpecName(i int) bool {
	const mostWords = 12
	name := ""
	for j := i - 1; j >= max(0, i-mostWords); j-- {
		if name = s.words[j].word + name; s.specNames[name] {
			return true
		}
	}
	return false
}

// opensText reports whether a token is the first of a name or a line.
func (s *scanner) opensText(i int) bool { return i == 0 || strings.Contains(s.words[i].gap, "\n") }
