package cite

import (
	"strings"
	"unicode"

	"lattice/judge/spec"
)

// Style is how a language spells the name of a test.
type Style int

// The styles.
const (
	// Title is free text, as in a string or a comment.
	Title Style = iota
	// Camel is TestPay_AC1, and Snake is test_pay_ac1.
	Camel
	Snake
)

// Spell writes a reference that binds to a criterion, and to no other spec's.
func Spell(s *spec.Spec, c spec.Criterion, style Style) string {
	names := s.Names()
	owner, reference := names[len(names)-1], c.ID
	switch s.Dialect {
	case spec.OpenSpec:
		owner, reference = c.Group, "Scenario: "+c.Name
	case spec.Kiro:
		reference = "Requirement " + c.ID
	case spec.Assertions:
		owner = ""
	default:
	}
	switch style {
	case Camel:
		return "Test" + strings.TrimPrefix(Qualifier(owner, Camel), "_") + identifier(reference)
	case Snake:
		return "test_" + strings.TrimPrefix(Qualifier(owner, Snake), "_") + strings.ToLower(identifier(strings.ReplaceAll(reference, " ", "_")))
	default:
		return strings.TrimPrefix(Qualifier(owner, Title), "/") + reference
	}
}

// Qualifier spells a spec's name as it stands before a reference.
func Qualifier(name string, style Style) string {
	words := Words(name)
	switch style {
	case Camel:
		for i, word := range words {
			words[i] = capital(word)
		}
		return strings.Join(words, "") + "_"
	case Snake:
		return strings.ReplaceAll(spec.Words(name), " ", "_") + "_"
	default:
		return name + "/"
	}
}

// identifier keeps the words of a reference apart with as few underscores as it can.
func identifier(reference string) string {
	reference = spec.Fold(reference)
	var name strings.Builder
	words := tokenize(reference)
	for i, t := range words {
		afterNumber := words.at(i - 1).isNumber()
		if i > 0 && t.gap != "" && (afterNumber || !t.isNumber() && t.gap != " ") {
			name.WriteByte('_')
		}
		name.WriteString(capital(reference[t.start:t.end]))
	}
	return name.String()
}

func capital(word string) string {
	runes := []rune(word)
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}
