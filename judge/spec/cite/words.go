package cite

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits prose and identifiers alike into lower-case words. Each Chinese
// character is a word.
func Words(text string) []string {
	var list []string
	for start, end := range spans(text) {
		list = append(list, strings.ToLower(text[start:end]))
	}
	return list
}

// Squash drops case and punctuation, which runners and languages respell.
func Squash(text string) string { return strings.Join(Words(text), "") }

var fillers = []string{
	"test", "tests", "spec", "the", "and", "for", "with", "that", "given", "when", "then", "shall", "should", "must", "system",
}

// Stems reduces a text to the starts of its telling words, so that "issued"
// meets "issue", and to pairs of Chinese characters.
func Stems(text string) map[string]bool {
	const shortest, length = 3, 4
	set, last := map[string]bool{}, ' '
	for _, word := range Words(text) {
		runes := []rune(word)
		if isHan(runes[0]) && isHan(last) {
			set[string(last)+word] = true
		} else if len(runes) >= shortest && !slices.Contains(fillers, word) {
			set[string(runes[:min(length, len(runes))])] = true
		}
		last = runes[0]
	}
	return set
}

// spans yields where each word starts and ends.
func spans(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, last := -1, ' '
		for at, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			if start >= 0 && (!inWord || startsWord(last, r, text[at+utf8.RuneLen(r):])) {
				if !yield(start, at) {
					return
				}
				start = -1
			}
			if last = r; inWord && start < 0 {
				start = at
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

func startsWord(last, r rune, rest string) bool {
	if unicode.IsUpper(r) {
		next, _ := utf8.DecodeRuneInString(rest)
		return !unicode.IsUpper(last) || unicode.IsLower(next)
	}
	return unicode.IsDigit(r) != unicode.IsDigit(last) || isHan(r) || isHan(last)
}

func isHan(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Han, r) }

// token is a word of a text. A number has no leading zeros.
type token struct {
	word       string
	start, end int
	// gap is what stands between it and the word before.
	gap string
}

func (t token) isNumber() bool { return t.word != "" && t.word[0] >= '0' && t.word[0] <= '9' }

// joined reports whether the token may continue an id.
func (t token) joined() bool {
	return t.word != "" && len(t.gap) <= 1 && strings.Contains("-_.", t.gap)
}

type tokens []token

func tokenize(text string) tokens {
	var list tokens
	previous := 0
	for start, end := range spans(text) {
		t := token{word: strings.ToLower(text[start:end]), start: start, end: end, gap: text[previous:start]}
		for len(t.word) > 1 && t.word[0] == '0' {
			t.word = t.word[1:]
		}
		list, previous = append(list, t), end
	}
	return list
}

// at returns the zero token outside the list.
func (l tokens) at(i int) token {
	if i < 0 || i >= len(l) {
		return token{}
	}
	return l[i]
}

func (l tokens) join(separator string) string {
	words := make([]string, len(l))
	for i, t := range l {
		words[i] = t.word
	}
	return strings.Join(words, separator)
}

// endsIn returns how many tokens the first phrase has that the list ends in, or 0.
func (l tokens) endsIn(phrases ...string) int {
	for _, phrase := range phrases {
		if n := strings.Count(phrase, " ") + 1; n <= len(l) && strings.HasSuffix(phrase, l[len(l)-1].word) && l[len(l)-n:].join(" ") == phrase {
			return n
		}
	}
	return 0
}
