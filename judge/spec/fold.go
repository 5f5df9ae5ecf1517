package spec

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"lattice/judge/lazy"
)

// Fold replaces full-width and typographic forms with their ASCII twins, one
// character for one.
func Fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.Map(foldRune, text)
		}
	}
	return text
}

func foldRune(r rune) rune {
	switch r {
	case '\u00a0', '\u202f', '\u3000':
		return ' '
	case '‐', '‑', '–', '−':
		return '-'
	case '【':
		return '['
	case '】':
		return ']'
	}
	if r >= '！' && r <= '～' {
		return width.LookupRune(r).Narrow()
	}
	return r
}

// unfold returns the end of text as it was written, given that end of Fold(text).
func unfold(text, foldedEnd string) string {
	start := len(text)
	for range utf8.RuneCountInString(foldedEnd) {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}

// Words reduces text to its words and numbers, in lower case and joined by
// single spaces. A change between Chinese and other letters ends a word.
func Words(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range strings.ToLower(Fold(text)) {
		if !isAlphanumeric(r) {
			previous = ' '
			continue
		}
		if out.Len() > 0 && (previous == ' ' || unicode.Is(unicode.Han, r) != unicode.Is(unicode.Han, previous)) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

var kanaGap = lazy.Regexp(` ?([\p{Hiragana}\p{Katakana}ー]+) ?`)

// phrase is Words, except that Japanese, which mixes scripts within a word, stays whole.
func phrase(text string) string { return kanaGap().ReplaceAllString(Words(text), "$1") }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
