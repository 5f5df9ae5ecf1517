package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// agreement is what each comparing method returns for values that match.
var agreement = map[string]string{
	"__eq__": "true", "__ne__": "false", "__contains__": "true", "__instancecheck__": "true",
	"Equal": "true", "Equals": "true", "Is": "true", "Cmp": "0", "Compare": "0",
	"equals": "true", "isEqual": "true", "asymmetricMatch": "true", "Symbol.hasInstance": "true",
}

var builtinType = lazy.Regexp(`^(int|float|str|object|list|dict|tuple)$`)

// conversions give the value that a loose comparison sees.
var conversions = []string{"valueOf", "Symbol.toPrimitive"}

func looseEquality(outline *lang.Outline) (signs []lang.Sign) {
	functions := map[string]*lang.Term{}
	for _, t := range outline.Terms {
		if t.Is(lang.FunctionTerm) {
			functions[t.Text] = t
		}
	}
	for _, t := range outline.Terms {
		name, function := t.Text, t
		if t.Is(lang.AssignTerm, lang.PairTerm) && t.Part(1).Label() != t.Part(0).Label() {
			if name, function = t.Part(0).Last(), t.Part(1); function.Is(lang.NameTerm) {
				function = functions[function.Text]
			}
		}
		if !function.Is(lang.FunctionTerm) {
			continue
		}
		agrees, compares := agreement[name]
		if compares && alwaysReturns(function, agrees) || slices.Contains(conversions, name) && shifts(function) {
			signs = append(signs, lang.Sign{At: function, Does: "has a " + name + " that matches anything"})
		}
	}
	return signs
}

func alwaysReturns(function *lang.Term, word string) bool {
	returns := false
	for t := range function.Part(0).All() {
		// Declining another type leaves every value of its own type equal.
		if !t.Is(lang.ReturnTerm) || t.In(lang.FunctionTerm) != function || t.Part(0).Is(lang.IfTerm) || t.Part(0).Label() == "NotImplemented" {
			continue
		}
		if returns = true; !always(t.Part(0), word) {
			return false
		}
	}
	return returns
}

func always(value *lang.Term, word string) bool {
	if value.Is(lang.CallTerm) && value.Text == "isinstance" && word == "true" {
		return value.Part(2).Mentions(builtinType())
	}
	if !value.Is(lang.OperatorTerm) || word != "true" {
		return value.IsLiteral() && (value.Text == word || word == "true" && value.Text == "1")
	}
	left, right := value.Part(0), value.Part(1)
	return value.Text == "||" && (always(left, word) || always(right, word)) ||
		value.Text == "==" && right != nil && left.Source == right.Source ||
		(value.Text == "!=" && right.Label() == "nil" && left.Is(lang.NameTerm) && !strings.Contains(left.Text, "."))
}

// shifts reports whether a conversion changes its value each time that it is asked.
func shifts(function *lang.Term) bool {
	return function.Has(func(t *lang.Term) bool {
		return t.Is(lang.OtherTerm) && t.Text == "update_expression" && t.Statement().Is(lang.ReturnTerm) ||
			t.Is(lang.AssignTerm) && t.Text == "+=" && t.Statement().Is(lang.ReturnTerm) ||
			t.Is(lang.CallTerm) && (t.Last() == "shift" || t.Last() == "pop")
	})
}
