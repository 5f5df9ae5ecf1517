package project

import (
	"slices"
	"strings"
	"unicode"

	"lattice/judge/gates/integrity/project/config"
)

// lineOf guesses where the head shows a difference, since parsed settings keep
// no places: on the new line that shares most words with it, or else at its key.
func (r *review) lineOf(file string, difference config.Difference) int {
	// Files.Text would record a fault, and a file need not be readable to be reported.
	before, _ := r.before.Read(file)
	after, _ := r.after.Read(file)
	old := map[string]bool{}
	for line := range strings.Lines(string(before)) {
		old[strings.Trim(line, ", \t\r\n")] = true
	}
	key := words(difference.Key)
	wanted := map[string]bool{}
	for _, word := range slices.Concat(key[max(0, len(key)-1):], words(difference.After)) {
		wanted[word] = true
	}
	var number, best, most, atKey int
	for line := range strings.Lines(string(after)) {
		number++
		shared := 0
		for _, word := range words(line) {
			if wanted[word] {
				shared++
			}
			if len(key) > 0 && word == key[0] {
				key, atKey = key[1:], number
			}
		}
		if shared > most && !old[strings.Trim(line, ", \t\r\n")] {
			best, most = number, shared
		}
	}
	if best == 0 {
		return atKey
	}
	return best
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' })
}
