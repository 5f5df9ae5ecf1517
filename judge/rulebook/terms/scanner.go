package terms

import (
	"strings"
	"unicode/utf8"
)

// Scanner finds a query's terms. It allocates little, and stems each spelling
// once, since it is run over every byte of a book. It is for one goroutine.
type Scanner struct {
	query *Query
	// openings marks the first three letters with which a term's forms may begin.
	openings [1 << 15]bool
	spelled  map[string]ID
	// endings marks the low 16 bits of each character that ends a term.
	endings [1 << 16]bool
	pairs   map[uint64]ID
	found   []ID
}

// NewScanner prepares to scan for the query.
func (q *Query) NewScanner() *Scanner {
	s := &Scanner{query: q, spelled: map[string]ID{}, pairs: map[uint64]ID{}}
	for key, id := range q.ids {
		first, size := utf8.DecodeRuneInString(key)
		if classOf(first) != unspaced {
			s.markOpenings(key)
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(key)
		if size == len(key) {
			first = 0
		}
		s.endings[uint16(last)], s.pairs[pair(first, last)] = true, id
	}
	return s
}

func pair(first, second rune) uint64 { return uint64(first)<<32 | uint64(second) }

// markOpenings allows for a stem whose last letter its forms lack, as in "use" and "using".
func (s *Scanner) markOpenings(key string) {
	if len(key) > 3 || len(key) == 3 && !strings.ContainsAny(key[2:], "eiy") {
		s.openings[opening(key)] = true
		return
	}
	if strings.HasSuffix(key, "ie") {
		// As in "dying".
		s.openings[opening(key[:1]+"yi")] = true
	}
	for last := range 32 {
		s.openings[opening(key)&^31|last] = true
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
	split(text, s)
	return s.found
}

func (s *Scanner) word(text string, whole bool) {
	if last := len(text) - 1; !whole && text[0]|text[min(1, last)]|text[min(2, last)] < utf8.RuneSelf && !s.openings[opening(text)] {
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
	if !s.endings[uint16(r)] {
		return
	}
	if id, ok := s.pairs[pair(0, r)]; ok {
		s.found = append(s.found, id)
	}
	if id, ok := s.pairs[pair(previous, r)]; ok && previous != 0 {
		s.found = append(s.found, id)
	}
}
