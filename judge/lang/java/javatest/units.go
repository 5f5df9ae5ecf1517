package javatest

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// harmless annotations cannot keep a test from running or failing.
var harmless = slices.Concat(labels, []string{
	"Override", "SuppressWarnings", "Deprecated", "SafeVarargs", "Timeout", "Order", "TestMethodOrder", "DisplayNameGeneration", "Nullable",
})

func units(file *lang.File) []lang.Unit {
	if !declaresTests(file.Path) {
		return nil
	}
	var top lang.Unit
	if set := sourceSet().FindStringSubmatch(file.Path); set == nil || set[1] != "test" {
		top.Marks = []lang.Piece{{Text: "it is outside src/test/java", Fingerprint: "outside"}}
	}
	return members(treesitter.Of(file).Root, top, false)
}

func members(body *treesitter.Node, outer lang.Unit, byName bool) (found []lang.Unit) {
	for _, member := range body.Named() {
		name := member.Field("name")
		if member.Is("field_declaration") {
			name = member.Field("declarator").Field("name")
		}
		if name == nil || len(outer.Names) > lang.MaxNesting {
			continue
		}
		unit := lang.Unit{Names: append(slices.Clone(outer.Names), name.Text), Line: name.Line, Runs: isTest(member, byName)}
		marks, rows := marksOf(member)
		if unit.Marks = slices.Concat(outer.Marks, marks); member.Is(classKinds...) {
			found = append(found, class(member, unit)...)
			continue
		}
		unit.Runs = unit.Runs || slices.ContainsFunc(annotations(member), func(a *treesitter.Node) bool { return isHook(nameOf(a)) })
		if !unit.Runs {
			unit.Marks = nil
		}
		unit.Steps = rows
		for _, step := range append(member.Field("body").Named(), member.Field("declarator").Field("value")) {
			if step != nil {
				unit.Steps = append(unit.Steps, step.Piece(leaves))
			}
		}
		found = append(found, unit)
	}
	return found
}

func class(node *treesitter.Node, unit lang.Unit) []lang.Unit {
	// Maven runs only the classes that have the name of a test.
	if len(unit.Names) == 1 && !testName().MatchString(unit.Names[0]+".java") {
		unit.Marks = append(unit.Marks, lang.Piece{Text: "class " + unit.Names[0], Fingerprint: "not named as a test"})
	}
	found := members(node.Field("body"), unit, slices.Contains(supertypes(node), "TestCase"))
	// Tests are inherited too.
	for _, supertype := range supertypes(node) {
		if len(unit.Names) == 1 || slices.ContainsFunc(annotations(node), func(a *treesitter.Node) bool { return nameOf(a) == "Nested" }) {
			unit.Runs, unit.Steps = true, append(unit.Steps, lang.Piece{Text: "extends " + supertype, Fingerprint: supertype})
		}
	}
	if unit.Runs {
		found = append(found, unit)
	}
	return found
}

// marksOf takes the rows of a table apart, so that more may be added.
func marksOf(member *treesitter.Node) (marks, rows []lang.Piece) {
	if modifiers := member.First(); modifiers.Is("modifiers") {
		for _, word := range modifiers.Children {
			switch name := nameOf(word); {
			case word.Is("private", "abstract") || word.Is("static") && member.Is("method_declaration"):
				marks = append(marks, word.Piece(leaves))
			case name == "ValueSource" || name == "CsvSource":
				for _, text := range tableRows(word) {
					rows = append(rows, lang.Piece{Text: text, Fingerprint: text})
				}
			case name != "" && !slices.Contains(harmless, name):
				marks = append(marks, word.Piece(leaves))
			}
		}
	}
	return marks, rows
}

func tableRows(annotation *treesitter.Node) (rows []string) {
	annotation.Field("arguments").Walk(func(n *treesitter.Node) bool {
		if n.Is("annotation_argument_list", "element_value_pair", "element_value_array_initializer") {
			return true
		}
		for line := range strings.Lines(strings.Trim(n.Text, `"`)) {
			if line = strings.Trim(line, " \t\n(){},="); line != "" {
				rows = append(rows, line)
			}
		}
		return false
	})
	return rows
}

func leaves(n *treesitter.Node) (does, mayBelow bool) {
	name := n.Field("name").String()
	return n.Is("return_statement") || n.Is("method_invocation") && (strings.HasPrefix(name, "assum") || name == "abort" || name == "exit") ||
			n.Is("throw_statement") && !strings.Contains(n.Text, "Assertion"),
		!n.Is("lambda_expression", "class_body")
}
