package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// specLine is one line of a spec, as words and as numbers.
type specLine struct {
	text    string
	numbers []string
	// isCriterion marks a line that may only give an example, which its test then repeats.
	isCriterion bool
}

type specText []specLine

var (
	number      = lazy.Regexp(`\d+([,_]\d{3})*(\.\d+)?`)
	criterionID = lazy.Regexp(`(?i)AC[-_ ]?\d+\w*`)
)

func (c *comparison) specText() specText {
	if c.specs != nil {
		return c.specs
	}
	c.specs = specText{}
	for _, s := range c.HeadSpecs {
		criteria := map[int]bool{}
		for _, criterion := range s.Criteria {
			criteria[criterion.Line] = true
		}
		for i, text := range strings.Split(c.read(c.Head, s.Path), "\n") {
			line := specLine{text: words(text), isCriterion: criteria[i+1]}
			for _, spelling := range number().FindAllString(criterionID().ReplaceAllString(text, ""), -1) {
				line.numbers = append(line.numbers, lang.NewNumber(strings.ReplaceAll(spelling, ",", "")).Text)
			}
			c.specs = append(c.specs, line)
		}
	}
	return c.specs
}

func (l specLine) has(value *lang.Term) bool {
	if value.Is(lang.NumberTerm) {
		return slices.Contains(l.numbers, value.Text)
	}
	// Only the start must be a word's, since the spec may have a plural.
	return strings.Contains(l.text, words(value.Text))
}

// words puts one space before each word, and drops case and punctuation.
func words(text string) string {
	return " " + strings.Join(word().FindAllString(strings.ToLower(text), -1), " ")
}

func (l specLine) hasInputs(a answer) bool {
	return !slices.ContainsFunc(a.telling(), func(in input) bool { return !l.has(in.value) })
}

// names reports whether the specs use one of the words that an answer is for.
func (s specText) names(a answer) bool {
	return slices.ContainsFunc(s, func(l specLine) bool {
		return slices.ContainsFunc(a.telling(), func(in input) bool { return l.has(in.value) })
	})
}

// defines reports whether a spec states an answer as a rule: outside its
// criteria, in one criterion with the rest of its table, or as the one
// exception to a calculation.
func (s specText) defines(a answer, group []answer) bool {
	return slices.ContainsFunc(s, func(l specLine) bool {
		switch {
		case !l.hasInputs(a):
			return false
		case !l.isCriterion:
			return !slices.ContainsFunc(a.outputs, func(output *lang.Term) bool { return !l.has(output) })
		case len(group) == 1:
			// Further numbers would be those of a formula, which the case only illustrates.
			return len(a.inputs) == 1 && len(l.numbers) <= 1+len(a.outputs) && calculates(a.function)
		}
		return !isFallbackFixed(a.function) && !slices.ContainsFunc(group, func(other answer) bool { return !l.hasInputs(other) })
	})
}
