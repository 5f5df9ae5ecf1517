package binding

import (
	"strings"
	"unicode"
)

// words splits prose and identifiers alike into lower-case words. Each Chinese
// character is a word.
func words(text string) []string {
	var list []string
	var word []rune
	flush := func() {
		if len(word) > 0 {
			list, word = append(list, strings.ToLower(string(word))), word[:0]
		}
	}
	runes := []rune(text)
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			flush()
			continue
		}
		if len(word) > 0 {
			last := word[len(word)-1]
			endsAcronym := i+1 < len(runes) && unicode.IsLower(runes[i+1])
			startsWord := unicode.IsUpper(r) && (!unicode.IsUpper(last) || endsAcronym)
			if startsWord || unicode.IsDigit(r) != unicode.IsDigit(last) || unicode.Is(unicode.Han, r) || unicode.Is(unicode.Han, last) {
				flush()
			}
		}
		word = append(word, r)
	}
	flush()
	return list
}

// squash drops case and punctuation, which runners and languages respell.
func squash(text string) string { return strings.Join(words(text), "") }

func camel(parts []string) string {
	var name strings.Builder
	for _, part := range parts {
		runes := []rune(part)
		runes[0] = unicode.ToUpper(runes[0])
		name.WriteString(string(runes))
	}
	return name.String()
}

// stems reduces a text to the starts of its telling words, so that "issued"
// meets "issue".
func stems(text string) map[string]bool {
	const shortest, length = 3, 4
	set := map[string]bool{}
	for _, word := range words(text) {
		if runes := []rune(word); len(word) >= shortest && word != "test" && word != "the" && word != "and" {
			set[string(runes[:min(length, len(runes))])] = true
		}
	}
	return set
}
