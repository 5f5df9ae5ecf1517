package cite

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/spec"
)

// Choice is a criterion that a list names.
type Choice struct {
	Spec *spec.Spec
	ID   string
}

// maxListBytes is far above a list of every criterion of a large spec.
const maxListBytes = 16 << 10

// Select reads the value of a Criteria: line, which may name whole stories and
// requirements. Unknown holds the entries that name nothing.
func Select(list string, specs []*spec.Spec) (chosen []Choice, unknown []string) {
	if len(list) > maxListBytes {
		return nil, []string{fmt.Sprintf("a list of more than %d KiB", maxListBytes>>10)}
	}
	citations, isPlain := spec.ReadList(list)
	plain, unknownPlain := selectPlain(citations, specs)
	if isPlain && len(unknownPlain) == 0 {
		return plain, nil
	}
	if chosen, unknown = selectEntries(list, specs); isPlain && len(plain) > len(chosen) {
		return plain, unknownPlain
	}
	return chosen, unknown
}

// selectPlain lets a spec's name go for the ids that follow it.
func selectPlain(citations []spec.Citation, specs []*spec.Spec) (chosen []Choice, unknown []string) {
	targets := specs
	for _, citation := range citations {
		before := read(citation.Before)
		if named := slices.DeleteFunc(slices.Clone(specs), func(s *spec.Spec) bool {
			return !slices.ContainsFunc(s.Names(), func(name string) bool { return before.endsIn(read(name).join(" ")) > 0 })
		}); len(named) > 0 {
			targets = named
		}
		count := len(chosen)
		for _, s := range targets {
			if _, ok := s.Criterion(citation.ID); ok {
				chosen = append(chosen, Choice{s, citation.ID})
			}
		}
		if len(chosen) == count {
			unknown = append(unknown, citation.ID)
		}
	}
	return chosen, unknown
}

func selectEntries(list string, specs []*spec.Spec) (chosen []Choice, unknown []string) {
	// A scenario's name may hold a comma.
	if chosen = selectEntry(list, "", specs); len(chosen) > 0 {
		return chosen, nil
	}
	previous := ""
	for entry := range strings.FieldsFuncSeq(spec.Fold(list), func(r rune) bool { return strings.ContainsRune(",;、", r) }) {
		entry = strings.TrimPrefix(strings.TrimSpace(entry), "and ")
		parts := []string{entry}
		if len(selectEntry(entry, previous, specs)) == 0 {
			parts = strings.Split(strings.ReplaceAll(entry, " & ", " and "), " and ")
		}
		for _, part := range parts {
			found := selectEntry(part, previous, specs)
			if len(found) == 0 {
				unknown = append(unknown, part)
				continue
			}
			chosen, previous = append(chosen, found...), found[len(found)-1].ID
		}
	}
	return chosen, unknown
}

// selectEntry reads one name or range. After US2/AC1, a bare AC2 stays in that story.
func selectEntry(entry, previous string, specs []*spec.Spec) []Choice {
	var chosen []Choice
	words := read(entry)
	for _, s := range specs {
		for _, rest := range append(afterNames(words, s), words) {
			if ids := named(s, rest, previous); len(ids) > 0 {
				for _, id := range ids {
					chosen = append(chosen, Choice{s, id})
				}
				break
			}
		}
	}
	return chosen
}

func afterNames(words tokens, s *spec.Spec) []tokens {
	var rests []tokens
	for _, name := range s.Names() {
		if own := read(name); len(own) < len(words) && words[:len(own)].join(" ") == own.join(" ") {
			rests = append(rests, words[len(own):])
		}
	}
	return rests
}

func named(s *spec.Spec, words tokens, previous string) []string {
	ids := func(first, last int) (list []string) {
		for _, c := range s.Criteria[first : last+1] {
			list = append(list, c.ID)
		}
		return list
	}
	var all []string
	for _, i := range matching(s, words, previous) {
		all = append(all, s.Criteria[i].ID)
	}
	const longestRange = 24
	for at := 1; all == nil && at < len(words) && len(words) <= longestRange; at++ {
		to := (&scanner{words: words}).rangeAt(at)
		if first := matching(s, words[:at], previous); to > 0 && len(first) > 0 {
			if last := matching(s, words[to:], s.Criteria[first[0]].ID); len(last) > 0 && first[0] <= last[len(last)-1] {
				return ids(first[0], last[len(last)-1])
			}
		}
	}
	return all
}

// matching returns the places of the criteria that some words name, alone or as a group.
func matching(s *spec.Spec, words tokens, previous string) []int {
	spellings := []string{words.join(" ")}
	for n := 1; n < len(words); n++ {
		if words[:n].endsIn(slices.Concat(requirementLabels, nameLabels)...) == n {
			spellings = append(spellings, words[n:].join(" "))
		} else if words[:n].endsIn(storyLabels...) == n {
			spellings = append(spellings, "us "+words[n:].join(" "))
		}
	}
	if story, _, ok := strings.Cut(previous, "/AC"); ok {
		spellings = append(spellings, read(story).join(" ")+" "+spellings[0])
	}
	var places []int
	for i, c := range s.Criteria {
		if slices.ContainsFunc(namesOf(s.Dialect, c), func(name string) bool { return name != "" && slices.Contains(spellings, name) }) {
			places = append(places, i)
		}
	}
	return places
}

func namesOf(dialect spec.Dialect, c spec.Criterion) []string {
	id := read(c.ID)
	names := []string{id.join(" ")}
	switch {
	case dialect == spec.OpenSpec:
		return append(names, read(c.Name).join(" "), read(c.Group).join(" "))
	case dialect == spec.SpecKit && len(id) > 2:
		return append(names, id[:2].join(" "))
	case dialect == spec.Kiro:
		return append(names, id.at(0).word)
	default:
		return names
	}
}
