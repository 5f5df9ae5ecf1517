package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
)

// answer is a branch or a row of a table that gives a fixed result for fixed inputs.
type answer struct {
	at *lang.Term
	// function is the one that gives it.
	function *lang.Term
	inputs   []input
	outputs  []*lang.Term
}

// input is a literal, and what is compared with it.
type input struct{ subject, value *lang.Term }

// maxWays bounds the alternatives that one condition is split into.
const maxWays = 64

// answers lists a file's answers, grouped by function.
func answers(terms []*lang.Term) (groups [][]answer) {
	constants, tables := map[string]*lang.Term{}, map[string]*lang.Term{}
	for _, t := range terms {
		switch {
		case !t.Is(lang.AssignTerm):
		case t.Part(1).IsLiteral() && t.Declaration() == nil:
			constants[t.Part(0).Label()] = t.Part(1)
		case t.Part(1).Is(lang.ListTerm, lang.CallTerm):
			tables[t.Part(0).Last()] = t.Part(1)
		}
	}
	position := map[*lang.Term]int{}
	add := func(at, use, result *lang.Term, ways [][]input) {
		function := use.Declaration()
		outputs, fixed := results(result, function, constants)
		if !fixed {
			return
		}
		if _, known := position[function]; !known && len(ways) > 0 {
			position[function], groups = len(groups), append(groups, nil)
		}
		for _, inputs := range ways {
			if len(inputs) > 0 {
				groups[position[function]] = append(groups[position[function]], answer{at, function, inputs, outputs})
			}
		}
	}
	used := map[*lang.Term]bool{}
	for _, t := range terms {
		if t.Declaration() == nil {
			continue
		}
		if t.Is(lang.IfTerm) {
			cases := ways(t.Part(0), true, constants)
			if outer := t.Parent.Parent; outer.Is(lang.IfTerm) && outer.Part(1) == t.Parent && outer.Part(0).Text != "in" {
				cases = product(cases, ways(outer.Part(0), true, constants))
			}
			add(t, t, outcome(t.Part(1)), cases)
			add(t, t, otherwise(t), ways(t.Part(0), false, constants))
		} else if t.Is(lang.ReturnTerm) && t.Part(0).Is(lang.OperatorTerm, lang.CallTerm) {
			// One comparison is a definition, and a list of them may be the tests' cases.
			if cases := ways(t.Part(0), true, constants); len(cases) > 1 {
				add(t, t, lang.NewTerm(lang.WordTerm, "true"), cases)
			}
		} else if table, key := lookup(t, tables); table != nil && !used[table] {
			used[table] = true
			for _, row := range rows(table) {
				add(row, t, row.Part(1), [][]input{equate(key, row.Part(0))})
			}
		}
	}
	return groups
}

// lookup returns the literal table that a term reads, and the key that it reads it by.
func lookup(t *lang.Term, tables map[string]*lang.Term) (table, key *lang.Term) {
	table, key = t.Part(0), t.Part(1)
	switch {
	case key == nil || key.IsLiteral():
		return nil, nil
	case t.Is(lang.CallTerm) && t.Last() == "get" && table.Is(lang.MemberTerm):
		table = table.Part(0)
	case t.Is(lang.CallTerm) && t.Last() == "get":
		table = lang.NewTerm(lang.NameTerm, strings.TrimSuffix(t.Text, ".get"))
	case !t.Is(lang.IndexTerm):
		return nil, nil
	}
	if table.Is(lang.NameTerm) {
		table = tables[table.Last()]
	}
	if table.Is(lang.CallTerm) {
		table = table.Part(1)
	}
	if !table.Is(lang.ListTerm) {
		return nil, nil
	}
	return table, key
}

func rows(table *lang.Term) []*lang.Term {
	return slices.DeleteFunc(slices.Clone(table.Parts), func(row *lang.Term) bool {
		entry := table.Parent.Is(lang.CallTerm) && row.Is(lang.ListTerm) && len(row.Parts) == 2
		return !row.Is(lang.PairTerm) && !entry
	})
}

// outcome is the statement that a branch comes to.
func outcome(block *lang.Term) *lang.Term {
	if block == nil {
		return nil
	}
	for _, statement := range slices.Backward(block.Parts) {
		if statement.Is(lang.ReturnTerm, lang.ThrowTerm) && len(statement.Parts) > 0 || statement.Is(lang.AssignTerm, lang.CallTerm) {
			return statement
		} else if statement.Is(lang.BlockTerm) {
			return outcome(statement)
		}
	}
	return nil
}

// otherwise is the statement that follows when a condition is false.
func otherwise(branch *lang.Term) *lang.Term {
	if branch.Part(2) != nil {
		return outcome(branch.Part(2))
	}
	if last := branch.Parent.Part(len(branch.Parent.Parts) - 1); last.Is(lang.ReturnTerm) && outcome(branch.Part(1)).Is(lang.ReturnTerm, lang.ThrowTerm) {
		return last
	}
	return nil
}

// results lists the literals that a statement gives, and whether it does without the function's input.
func results(result, function *lang.Term, constants map[string]*lang.Term) (outputs []*lang.Term, fixed bool) {
	if result.Is(lang.ThrowTerm) {
		return nil, true
	}
	values := []*lang.Term{result}
	if result.Is(lang.AssignTerm, lang.CallTerm) {
		values = result.Parts[1:]
	}
	for _, value := range values {
		for t := range value.All() {
			switch {
			case t.Parent.Is(lang.PairTerm) && t.Parent.Part(0) == t:
			case t.Is(lang.IndexTerm):
				return nil, false
			case t.Is(lang.OperatorTerm) && len(t.Parts) > 1 && t.Has(func(t *lang.Term) bool { return t.Is(lang.NameTerm) && t.Module == "" }):
				return nil, false
			case t.Is(lang.NameTerm) && slices.ContainsFunc(function.Params, t.Uses) && !result.Is(lang.CallTerm):
				return nil, false
			case t.Is(lang.NameTerm) && constants[t.Text].Is(lang.NumberTerm):
				outputs = append(outputs, constants[t.Text])
			case t.Is(lang.StringTerm, lang.NumberTerm):
				outputs = append(outputs, t)
			}
		}
	}
	return outputs, result != nil && (len(outputs) > 0 || result.Is(lang.ReturnTerm) || result.IsLiteral())
}

// ways lists the sets of literal inputs for which a condition has a value.
func ways(condition *lang.Term, holds bool, constants map[string]*lang.Term) (found [][]input) {
	left, right := condition.Part(0), condition.Part(1)
	operator := condition.Label()
	if condition.Is(lang.CallTerm) {
		operator, left, right = comparing(condition)
	} else if !condition.Is(lang.OperatorTerm) {
		return nil
	}
	if !holds {
		operator = map[string]string{"!=": "==", "not in": "in", "||": "&&", "&&": "||", "!": "!"}[operator]
	}
	switch operator {
	case "!":
		return ways(left, !holds, constants)
	case "||":
		for _, part := range condition.Parts {
			found = append(found, ways(part, holds, constants)...)
		}
	case "&&":
		found = [][]input{nil}
		for _, part := range condition.Parts {
			found = product(found, ways(withValues(part, constants), holds, constants))
		}
		return append(found, pinned(left, right)...)
	case "==":
		return [][]input{append(equate(left, right), equate(right, left)...)}
	case "in":
		if right.Is(lang.ListTerm) {
			for _, value := range right.Parts {
				found = append(found, equate(left, value))
			}
		}
	}
	return found
}

func product(these, those [][]input) (both [][]input) {
	if len(those) == 0 || len(these)*len(those) > maxWays {
		return these
	}
	for _, one := range these {
		for _, other := range those {
			both = append(both, slices.Concat(one, other))
		}
	}
	return both
}

// withValues puts a number in place of its name. Alone, a named number is a boundary; with another, it is a case.
func withValues(comparison *lang.Term, constants map[string]*lang.Term) *lang.Term {
	value := constants[comparison.Part(1).Label()]
	if comparison.Text != "==" || !comparison.Part(1).Is(lang.NameTerm) || !value.Is(lang.NumberTerm) ||
		slices.ContainsFunc(comparison.Parent.Parts, func(other *lang.Term) bool { return other.Text != "==" }) {
		return comparison
	}
	return lang.NewTerm(lang.OperatorTerm, "==", comparison.Part(0), value)
}

// pinned reads x >= 7 && x <= 7 as the equality that it is.
func pinned(low, high *lang.Term) [][]input {
	if low.Label() == ">=" && high.Label() == "<=" && low.Part(0).Label() == high.Part(0).Label() && low.Part(1).Label() == high.Part(1).Label() {
		return [][]input{equate(low.Part(0), low.Part(1))}
	}
	return nil
}

// comparing reads a call as the operator that it stands for.
func comparing(call *lang.Term) (operator string, left, right *lang.Term) {
	switch call.Last() {
	case "Equal", "DeepEqual", "EqualFold", "isDeepStrictEqual", "isEqual", "is":
		return "==", call.Part(1), call.Part(2)
	case "includes", "has":
		return "in", call.Part(1), call.Part(0).Part(0)
	case "Contains":
		return "in", call.Part(2), call.Part(1)
	}
	return "", nil, nil
}

// equate pairs a subject with a literal, or with each literal of a list.
func equate(subject, value *lang.Term) (inputs []input) {
	switch {
	case subject == nil || subject.IsLiteral():
	case value.Is(lang.StringTerm, lang.NumberTerm):
		return []input{{subject, value}}
	case value.Is(lang.PairTerm):
		return equate(subject, value.Part(1))
	case value.Is(lang.ListTerm):
		for i, element := range value.Parts {
			part := subject
			if subject.Is(lang.ListTerm) {
				part = subject.Part(i)
			}
			inputs = append(inputs, equate(part, element)...)
		}
	}
	return inputs
}
