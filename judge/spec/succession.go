package spec

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Successors maps the ids of an earlier version's criteria to those that
// continue them. Where ids are positions or names, the wording decides.
func Successors(dialect Dialect, before, after []Criterion) map[string]string {
	p := &pairing{slices.Clone(before), slices.Clone(after), map[string]string{}}
	byID := func(c Criterion) string { return c.ID }
	switch {
	case dialect.Positional():
		p.by(func(c Criterion) string { return c.ID + "\x00" + Meaning(c.Text) })
		p.by(func(c Criterion) string { return Meaning(c.Text) })
		p.byLikeness()
		p.by(byID)
	case dialect == OpenSpec:
		p.by(byID)
		p.by(func(c Criterion) string { return Meaning(c.Name) + "\x00" + Meaning(c.Text) })
		p.by(func(c Criterion) string { return c.Group + "\x00" + Meaning(c.Text) })
	default:
		p.by(byID)
	}
	return p.successors
}

// pairing holds the criteria that have no counterpart yet.
type pairing struct {
	before, after []Criterion
	successors    map[string]string
}

func (p *pairing) by(key func(Criterion) string) {
	waiting := map[string][]string{}
	for _, old := range p.before {
		waiting[key(old)] = append(waiting[key(old)], old.ID)
	}
	for _, c := range p.after {
		if k := key(c); len(waiting[k]) > 0 {
			p.successors[waiting[k][0]], waiting[k] = c.ID, waiting[k][1:]
		}
	}
	p.dropPaired()
}

func (p *pairing) dropPaired() {
	taken := map[string]bool{}
	for _, id := range p.successors {
		taken[id] = true
	}
	p.before = slices.DeleteFunc(p.before, func(old Criterion) bool { return p.successors[old.ID] != "" })
	p.after = slices.DeleteFunc(p.after, func(c Criterion) bool { return taken[c.ID] })
}

// byLikeness finds the criteria that were moved and reworded at once.
func (p *pairing) byLikeness() {
	const enough, mostPairs = 0.6, 100_000
	if len(p.before)*len(p.after) > mostPairs {
		return
	}
	type pair struct {
		old, now string
		likeness float64
	}
	var pairs []pair
	later := make([]map[[2]rune]bool, len(p.after))
	for i, c := range p.after {
		later[i] = bigrams(c.Text)
	}
	for _, old := range p.before {
		earlier := bigrams(old.Text)
		for i, c := range p.after {
			if likeness := overlap(earlier, later[i]); likeness >= enough {
				pairs = append(pairs, pair{old.ID, c.ID, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	taken := map[string]bool{}
	for _, pair := range pairs {
		if p.successors[pair.old] == "" && !taken[pair.now] {
			p.successors[pair.old], taken[pair.now] = pair.now, true
		}
	}
	p.dropPaired()
}

func bigrams(text string) map[[2]rune]bool {
	set, last := map[[2]rune]bool{}, ' '
	for _, r := range Meaning(text) {
		set[[2]rune{last, r}], last = true, r
	}
	return set
}

// overlap is the share of two sets that both have.
func overlap(a, b map[[2]rune]bool) float64 {
	shared := 0
	for item := range a {
		if b[item] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}

// Meaning drops what editors and formatters change: case, spacing, quotes and
// the punctuation of a sentence. Signs such as < and -, and the point in 1.5, stay.
func Meaning(text string) string {
	runes := []rune(strings.ToLower(Fold(text)))
	var kept strings.Builder
	for i, r := range runes {
		inNumber := i+1 < len(runes) && unicode.IsDigit(runes[i+1]) && (r == '.' || (i > 0 && unicode.IsDigit(runes[i-1])))
		if inNumber || (!unicode.IsSpace(r) && !strings.ContainsRune("`\"'“”‘’.,;:。、", r)) {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}
