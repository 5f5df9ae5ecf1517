package memo

import (
	"maps"
	"slices"
)

// Sieve remembers the blobs in which a search found nothing. It is for one goroutine.
type Sieve struct {
	file string
	// empty has true for the blobs that this run has met. The rest are not kept again.
	empty   map[string]bool
	changed bool
}

// Sieve opens the sieve for a question, which must name all that the search depends on beside the blob.
func (s Store) Sieve(question ...string) *Sieve {
	sieve := &Sieve{file: s.file(general, question), empty: map[string]bool{}}
	blobs, _ := load[[]string](sieve.file)
	for _, blob := range blobs {
		sieve.empty[blob] = false
	}
	return sieve
}

// Empty reports whether a blob is known to hold nothing.
func (s *Sieve) Empty(blob string) bool {
	_, known := s.empty[blob]
	if known {
		s.empty[blob] = true
	}
	return known
}

// Drop notes that a blob holds nothing.
func (s *Sieve) Drop(blob string) {
	if !s.Empty(blob) {
		s.empty[blob], s.changed = true, true
	}
}

// Keep saves the sieve for later runs.
func (s *Sieve) Keep() {
	if s.changed {
		maps.DeleteFunc(s.empty, func(_ string, met bool) bool { return !met })
		save(s.file, slices.Collect(maps.Keys(s.empty)))
	}
}
