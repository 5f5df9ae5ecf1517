// Package names reads identifiers and error codes as all languages spell them.
package names

import (
	"iter"
	"strings"

	"lattice/judge/lazy"
)

var (
	symbol = lazy.Regexp(`^[A-Z][A-Z0-9]*(?:[_.-][A-Z0-9]+)*$|^-?\d+$`)
	slug   = lazy.Regexp(`^[\w.:/-]+$`)
)

// IsSymbol reports whether a value is a number or a name in capitals, and so looks like a code by itself.
func IsSymbol(value string) bool { return symbol().MatchString(value) }

// IsSlug reports whether a value could be a code, which a message cannot.
func IsSlug(value string) bool { return slug().MatchString(value) }

// Words splits a name into its words, in lower case: APIError2 is api and error.
func Words(name string) (lower []string) {
	for word := range split(name) {
		lower = append(lower, strings.ToLower(word))
	}
	return lower
}

// HasWord reports whether one of a name's words is in a list that spaces separate.
func HasWord(name, list string) bool {
	for word := range split(name) {
		for sought := range strings.SplitSeq(list, " ") {
			if len(word) == len(sought) && strings.EqualFold(word, sought) {
				return true
			}
		}
	}
	return false
}

func split(name string) iter.Seq[string] {
	upper := func(i int) bool { return i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	lower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	return func(yield func(string) bool) {
		for start, end := 0, 1; start < len(name); start, end = end, end+1 {
			if !upper(start) && !lower(start) {
				continue
			}
			// The last capital of a run starts the next word, if small letters follow it.
			for lower(end) || upper(end-1) && upper(end) && !lower(end+1) {
				end++
			}
			if !yield(name[start:end]) {
				return
			}
		}
	}
}
