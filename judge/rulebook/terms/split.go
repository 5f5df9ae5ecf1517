// Package terms finds a query's words in text: English by stem, identifiers
// whole and by their parts, and Chinese by pairs of characters.
package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"lattice/judge/spec"
)

type class uint8

const (
	other class = iota
	// small includes digits, and letters without case.
	small
	capital
	// joiner holds the parts of an identifier together.
	joiner
	// unspaced is a script that does not separate its words.
	unspaced
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return small
	case 'A' <= r && r <= 'Z':
		return capital
	case r == '_', r == '-', r == '＿', r == '－':
		return joiner
	case r < utf8.RuneSelf, r == '，', r == '。':
		return other
	case '一' <= r && r <= '鿿', r >= '々' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return unspaced
	case unicode.IsUpper(r):
		return capital
	case unicode.IsLetter(r), unicode.IsDigit(r):
		return small
	default:
		return other
	}
}

func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return other, 0
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

// visitor receives the pieces of a text, as they are written.
type visitor interface {
	// word is a word or a part of an identifier, or else the whole after its parts.
	word(text string, whole bool)
	// character follows previous, which is 0 at the start of a run.
	character(previous, r rune)
}

// split may pass over the pieces that a sieve rules out. With nil, it visits all.
func split(text string, wanted *sieve, v visitor) {
	var previous rune
	for i := 0; i < len(text); {
		c := text[i]
		if c < '0' {
			i, previous = i+1, 0
			continue
		}
		if (c|0x20)-'a' < 26 {
			end := i + 1
			for end < len(text) && text[end]-'a' < 26 {
				end++
			}
			if end < len(text) && (text[end] >= '0' || text[end] == '-') {
				end = splitIdentifier(text, i, end, v)
			} else if wanted.passesWord(text[i:end]) {
				v.word(text[i:end], false)
			}
			i, previous = end, 0
			continue
		}
		r, size, kind := commonHanAt(text, i), len("一"), unspaced
		if r == 0 {
			r, size = utf8.DecodeRuneInString(text[i:])
			kind = classOf(r)
		}
		switch kind {
		case unspaced:
			if wanted.passesCharacter(previous, r) {
				v.character(previous, r)
			}
			i, previous = i+size, r
		case small, capital:
			i, previous = splitIdentifier(text, i, i+size, v), 0
		default:
			i, previous = i+size, 0
		}
	}
}

// commonHanAt decodes a character of the main block of Chinese without a call, and is 0 for any other.
func commonHanAt(text string, i int) rune {
	if i+2 >= len(text) {
		return 0
	}
	b := uint32(text[i])<<16 | uint32(text[i+1])<<8 | uint32(text[i+2])
	if b&0xc0c0 != 0x8080 || b < 0xe4b880 || b > 0xe9bfbf {
		return 0
	}
	return rune(b>>4&0xf000 | b>>2&0xfc0 | b&0x3f)
}

// splitIdentifier returns the end of the identifier that begins with text[start:i].
func splitIdentifier(text string, start, i int, v visitor) int {
	for part := start; ; {
		for i < len(text) && text[i]-'a' < 26 {
			i++
		}
		this, size := other, 0
		if i < len(text) && text[i] != ' ' {
			this, size = classAt(text, i)
		}
		if this == small || this == capital && !startsPart(text, i, size) {
			i += size
			continue
		}
		v.word(text[part:i], false)
		if this == joiner {
			if next, nextSize := classAt(text, i+size); next == small || next == capital {
				part, i = i+size, i+size+nextSize
				continue
			}
		}
		if this != capital {
			if part != start {
				v.word(text[start:i], true)
			}
			return i
		}
		part, i = i, i+size
	}
}

// startsPart reports whether a capital begins a part, as in orderId and HTTPServer, but not in URLs.
func startsPart(text string, i, size int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, afterSize := utf8.DecodeRuneInString(text[i+size:])
	then, _ := utf8.DecodeRuneInString(text[i+size+afterSize:])
	return unicode.IsLower(before) || unicode.IsLower(after) && unicode.IsLower(then)
}

// maxStemmed keeps hashes and encoded data from the stemmer.
const maxStemmed = 40

// stem is the same for every form and spelling of a word.
func stem(word string) string {
	word = spec.NameKey(spec.Fold(word))
	if len(word) < 3 || len(word) > maxStemmed {
		return word
	}
	for _, ending := range [...]string{"isation", "isations", "ise", "ised", "ises", "ising"} {
		if root, british := strings.CutSuffix(word, ending); british && len(root) > 3 {
			word = root + "iz" + ending[2:]
		}
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
