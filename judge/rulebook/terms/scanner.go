package terms

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Scanner finds a query's terms. It allocates little, and stems each spelling
// once, since it is run over every byte of a book. It is for one goroutine.
type Scanner struct {
	query *Query
	sieve
	spelled map[string]ID
	chinese map[uint64]ID
	found   []ID
}

// sieve rules out most pieces of a text without a look-up.
type sieve struct {
	// openings has, for the first three letters with which a term's forms may begin, a bit for each fourth.
	openings [1 << 15]uint32
	// characters marks the terms of one character, and pairs those of two, by 16 bits of each.
	characters, pairs [1 << 16]bool
}

// passesWord takes a word that starts with ASCII.
func (s *sieve) passesWord(word string) bool {
	if s == nil {
		return true
	}
	fourths := s.openings[opening(word)]
	if len(word) > 3 {
		fourths &= 1 << (word[3] & 31)
	}
	return fourths != 0
}

func (s *sieve) passesCharacter(previous, r rune) bool {
	return s == nil || s.characters[uint16(r)] || s.pairs[mix(previous, r)]
}

func mix(first, second rune) uint16 { return uint16(first*251 + second) }

// NewScanner prepares to scan for the query.
func (q *Query) NewScanner() *Scanner {
	s := &Scanner{query: q, spelled: map[string]ID{}, chinese: map[uint64]ID{}}
	for key, id := range q.ids {
		first, size := utf8.DecodeRuneInString(key)
		if classOf(first) != unspaced {
			s.markOpenings(key)
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(key)
		if size == len(key) {
			first, s.characters[uint16(last)] = 0, true
		} else {
			s.pairs[mix(first, last)] = true
		}
		s.chinese[pair(first, last)] = id
	}
	return s
}

func pair(first, second rune) uint64 { return uint64(first)<<32 | uint64(second) }

// markOpenings allows for a stem whose last letter its forms lack, as in "use" and "using".
func (s *sieve) markOpenings(key string) {
	const anyFourth = math.MaxUint32
	// A stem differs from its forms in no more than its last two letters.
	if len(key) > 5 || len(key) == 5 && key[3] != 'l' {
		s.openings[opening(key)] |= 1 << (key[3] & 31)
		return
	}
	if len(key) > 3 || len(key) == 3 && !strings.ContainsAny(key[2:], "eiy") {
		s.openings[opening(key)] = anyFourth
		return
	}
	if strings.HasSuffix(key, "ie") {
		// As in "dying".
		s.openings[opening(key[:1]+"yi")] = anyFourth
	}
	for last := range 32 {
		s.openings[opening(key)&^31|last] = anyFourth
	}
}

// opening is the same in either case.
func opening(word string) int {
	if len(word) >= 3 {
		return int(word[0]&31)<<10 | int(word[1]&31)<<5 | int(word[2]&31)
	}
	return int(word[0]&31)<<10 | int(word[len(word)-1]&31)<<5*(len(word)-1)
}

// Scan returns each occurrence of a term. The result is valid until the next call.
func (s *Scanner) Scan(text string) []ID {
	s.found = s.found[:0]
	split(text, &s.sieve, s)
	return s.found
}

func (s *Scanner) word(text string, whole bool) {
	if last := len(text) - 1; !whole && text[0]|text[min(1, last)]|text[min(2, last)]|text[min(3, last)] < utf8.RuneSelf && !s.passesWord(text) {
		return
	}
	id, seen := s.spelled[text]
	if !seen {
		if id, seen = s.query.ids[stem(text)]; !seen {
			id = None
		}
		s.spelled[text] = id
	}
	if id != None {
		s.found = append(s.found, id)
	}
}

func (s *Scanner) character(previous, r rune) {
	if s.characters[uint16(r)] {
		s.note(0, r)
	}
	if previous != 0 && s.pairs[mix(previous, r)] {
		s.note(previous, r)
	}
}

func (s *Scanner) note(first, second rune) {
	if id, ok := s.chinese[pair(first, second)]; ok {
		s.found = append(s.found, id)
	}
}
