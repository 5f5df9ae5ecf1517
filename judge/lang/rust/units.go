package rust

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

// harmless attributes cannot keep a test from running or failing.
var harmless = strings.Fields("doc allow expect warn deny forbid inline derive skip must_use track_caller macro_use serial")

func units(file *lang.File) []lang.Unit {
	return unitsIn(treesitter.Of(file).Root, lang.Unit{Module: moduleOf(file.Path)}, isTestCode(file.Path) || lang.InTestFolder(file.Path))
}

// discovered matches the files that cargo builds with no mod naming them.
var discovered = lazy.Regexp(`(^|/)(src/(lib|main)|(tests|benches|src/bin)/[^/]+(/main)?)\.rs$`)

func moduleOf(file string) string {
	if discovered().MatchString(file) && !strings.Contains("/"+file, "/src/tests/") {
		return ""
	}
	return "mod " + path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"))
}

// unitsIn is told whether all that the body holds is there for tests.
func unitsIn(body *treesitter.Node, outer lang.Unit, forTests bool) (found []lang.Unit) {
	for _, i := range items(body) {
		if i.Is("inner_attribute_item") && kindOf(i.Node) == "cfg" && !isForTests(i.Node) {
			outer.Marks = append(slices.Clone(outer.Marks), i.Piece(leaves))
		}
		name := i.name()
		if macro := i.First(); i.Is("macro_invocation") {
			name = macro.String()
		} else if i.Is("expression_statement") && macro.Is("macro_invocation") {
			name = macro.First().String()
		} else if i.Is("impl_item") {
			name = i.Field("type").String()
		}
		if name == "" || len(outer.Names) > lang.MaxNesting {
			continue
		}
		unit := lang.Unit{Names: append(slices.Clone(outer.Names), name), Line: i.Line, Module: outer.Module, Marks: slices.Clone(outer.Marks)}
		for _, attribute := range i.attributes {
			if kind := kindOf(attribute); kind == "case" || kind == "test_case" {
				unit.Steps = append(unit.Steps, attribute.Piece(leaves))
			} else if !slices.Contains(harmless, kind) && !isForTests(attribute) {
				unit.Marks = append(unit.Marks, attribute.Piece(leaves))
			}
		}
		isTestCode := forTests || i.isTest() || slices.ContainsFunc(i.attributes, isForTests)
		if i.Is("mod_item", "impl_item") && i.Field("body") != nil {
			found = append(found, unitsIn(i.Field("body"), unit, isTestCode)...)
		} else if isTestCode || i.Is("mod_item") {
			// A macro may declare tests, and so may the file behind a mod.
			unit.Runs = i.isTest() || i.Is("mod_item", "macro_invocation", "expression_statement") && (isTestCode || isTestFile(name))
			if i.Is("mod_item") {
				unit.Names[len(unit.Names)-1] = "mod " + name
			}
			found = append(found, withSteps(unit, i))
		}
	}
	return found
}

func isTestFile(module string) bool { return testName().MatchString(module + ".rs") }

func withSteps(unit lang.Unit, i item) lang.Unit {
	steps := []*treesitter.Node{i.Node}
	switch {
	case i.Is("function_item"):
		steps = i.Field("body").Named()
	case i.Is("macro_invocation"):
		steps = i.Children[len(i.Children)-1].Named()
	case i.Is("mod_item"):
		steps = []*treesitter.Node{i.Field("name")}
	}
	for _, step := range steps {
		// The last statement gains a semicolon when another follows it.
		if step.Is("expression_statement") {
			step = step.First()
		}
		unit.Steps = append(unit.Steps, step.Piece(leaves))
	}
	return unit
}

func isForTests(attribute *treesitter.Node) bool {
	return strings.Join(strings.Fields(attribute.First().String()), "") == "cfg(test)"
}

func leaves(n *treesitter.Node) (does, mayBelow bool) {
	return n.Is("return_expression", "attribute_item") || n.Is("call_expression") && strings.HasSuffix(n.Field("function").String(), "exit") ||
			n.Is("macro_definition") || n.Is("identifier") && n.Text == "ignore",
		!n.Is("closure_expression", "function_item")
}
