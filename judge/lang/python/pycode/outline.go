package pycode

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

var (
	spellings = map[string]string{"and": "&&", "or": "||", "is": "==", "is not": "!=", "True": "true", "False": "false", "None": "nil"}
	// starred are the names that matter here, which a star import leaves bare.
	starred = map[string][]string{
		"os": {"environ", "getenv", "_exit"}, "sys": {"argv", "modules", "exit"},
		"pytest": {"skip", "xfail"}, "unittest": {"SkipTest", "TestCase"}, "inspect": {"stack", "currentframe"},
	}
)

type reader struct{ *treesitter.Outliner }

func outline(file *lang.File) *lang.Outline {
	r, tree := reader{treesitter.NewOutliner(file)}, treesitter.Of(file)
	r.Convert = r.convert
	// A function may use a name that is imported below it.
	for _, statement := range tree.Root.Named() {
		if statement.Is("import_statement", "import_from_statement") {
			r.load(statement)
		}
	}
	r.Imports = nil
	return r.Finish(r.Lower(tree.Root))
}

func block(parts ...*lang.Term) *lang.Term { return lang.NewTerm(lang.BlockTerm, "", parts...) }

func (r reader) convert(n *treesitter.Node) *lang.Term {
	named := n.Named()
	of := func(kind lang.TermKind, text string) *lang.Term {
		return lang.NewTerm(kind, text, r.LowerAll(named...)...)
	}
	switch n.Kind {
	case "ERROR":
		return of(lang.FaultTerm, "")
	case "pass_statement", "type", "line_continuation":
		return nil
	case "import_statement", "import_from_statement":
		r.load(n)
		return nil
	case "identifier":
		return r.Name(n.Text)
	case "true", "false", "none":
		return lang.NewTerm(lang.WordTerm, spellings[n.Text])
	case "integer", "float":
		return lang.NewNumber(n.Text)
	case "string", "concatenated_string":
		return r.text(n)
	case "attribute":
		return r.Lower(n.Field("object")).Member(n.Field("attribute").String())
	case "expression_statement", "parenthesized_expression", "await", "decorator", "case_pattern", "else_clause":
		if n.Is("expression_statement") && n.First().Is("string", "ellipsis") {
			return nil
		}
		if len(named) == 1 {
			return r.Lower(named[0])
		}
	case "call":
		return r.call(n)
	case "subscript":
		return of(lang.IndexTerm, "")
	case "binary_operator", "boolean_operator", "unary_operator", "comparison_operator":
		operator := cmp.Or(n.Field("operator"), n.Field("operators")).String()
		return of(lang.OperatorTerm, cmp.Or(spellings[operator], operator))
	case "assignment", "augmented_assignment":
		value := r.Lower(n.Field("right"))
		if n.Field("left").Is("identifier") {
			r.Alias(n.Field("left").Text, value)
			return lang.NewTerm(lang.AssignTerm, ":=", lang.NewTerm(lang.NameTerm, n.Field("left").Text), value)
		}
		return lang.NewTerm(lang.AssignTerm, "=", r.Lower(n.Field("left")), value)
	case "return_statement":
		return of(lang.ReturnTerm, "")
	case "raise_statement":
		return of(lang.ThrowTerm, "")
	case "module", "block":
		return of(lang.BlockTerm, "")
	case "list", "tuple", "set", "dictionary", "expression_list", "tuple_pattern", "list_pattern", "union_pattern":
		return of(lang.ListTerm, n.Kind)
	case "pair", "keyword_argument":
		return of(lang.PairTerm, "")
	case "if_statement", "elif_clause":
		return r.branches(n)
	case "conditional_expression":
		if parts := r.LowerAll(named...); len(parts) == 3 {
			return lang.NewTerm(lang.IfTerm, "", parts[1], yields(parts[0]), yields(parts[2]))
		}
		return nil
	case "match_statement":
		return r.cases(n)
	case "function_definition", "lambda":
		return r.function(n)
	case "class_definition":
		class := lang.NewTerm(lang.ClassTerm, n.Field("name").String(), cmp.Or(r.Lower(n.Field("body")), block()), r.Lower(n.Field("superclasses")))
		for _, member := range class.Part(0).Parts {
			if member.Is(lang.FunctionTerm) {
				member.Owner, member.Params = class.Text, member.Params[min(1, len(member.Params)):]
			}
		}
		return class
	case "decorated_definition":
		if definition := r.Lower(n.Field("definition")); definition != nil {
			definition.Parts = append(definition.Parts, block(r.LowerAll(named[:len(named)-1]...)...).Parts...)
			return definition
		}
	}
	return of(lang.OtherTerm, n.Kind)
}

func yields(value *lang.Term) *lang.Term { return block(lang.NewTerm(lang.ReturnTerm, "", value)) }

func (r reader) load(n *treesitter.Node) {
	from := n.Field("module_name")
	for _, item := range n.Named() {
		name := cmp.Or(item.Field("name"), item).Text
		switch {
		case item == from:
		case item.Is("wildcard_import"):
			module := r.Import(from.String(), from.String(), n.Line)
			for _, member := range starred[module.Text] {
				r.Alias(member, module.Member(member))
			}
		case from != nil:
			full := strings.TrimSuffix(from.Text, ".") + "." + name
			r.Alias(cmp.Or(item.Field("alias").String(), name), r.Import(full, full, n.Line))
		case item.Field("alias") != nil:
			r.Alias(item.Field("alias").Text, r.Import(name, name, n.Line))
		default:
			root, _, _ := strings.Cut(name, ".")
			r.Alias(root, r.Import(name, root, n.Line))
		}
	}
}

func (r reader) text(n *treesitter.Node) *lang.Term {
	var text strings.Builder
	var inserted []*treesitter.Node
	n.Walk(func(part *treesitter.Node) bool {
		if part.Is("string_content") {
			text.WriteString(part.Text)
		} else if part.Is("interpolation") {
			inserted = append(inserted, part.First())
		}
		return part.Is("string", "concatenated_string")
	})
	literal := lang.NewTerm(lang.StringTerm, text.String())
	if inserted != nil {
		return lang.NewTerm(lang.OtherTerm, "format", append(r.LowerAll(inserted...), literal)...)
	}
	return literal
}

// call sees through the ways of reaching a module or a member by a string.
func (r reader) call(n *treesitter.Node) *lang.Term {
	call := lang.NewTerm(lang.CallTerm, "", r.LowerAll(append([]*treesitter.Node{n.Field("function")}, n.Field("arguments").Named()...)...)...)
	switch {
	case (call.Text == "__import__" || call.Text == "importlib.import_module") && call.Part(1).Is(lang.StringTerm):
		return r.Import(call.Part(1).Text, call.Part(1).Text, n.Line)
	case call.Text == "getattr" && len(call.Parts) == 3 && call.Part(2).Is(lang.StringTerm):
		return call.Part(1).Member(call.Part(2).Text)
	}
	return call
}

func (r reader) branches(n *treesitter.Node) *lang.Term {
	if strings.HasSuffix(n.Field("condition").String(), "TYPE_CHECKING") {
		defer func(loaded int) { r.Imports = r.Imports[:loaded] }(len(r.Imports))
	}
	branch := lang.NewTerm(lang.IfTerm, "", r.Lower(n.Field("condition")), r.Lower(n.Field("consequence")))
	others := slices.DeleteFunc(n.Named(), func(child *treesitter.Node) bool { return !child.Is("elif_clause", "else_clause") })
	if len(others) > 0 {
		branch.Parts = append(branch.Parts, block(r.LowerAll(others...)...))
	}
	return branch
}

func (r reader) cases(n *treesitter.Node) *lang.Term {
	listed := func(of *treesitter.Node) *lang.Term {
		parts := r.LowerAll(slices.DeleteFunc(of.Named(), func(child *treesitter.Node) bool { return child.Is("block", "if_clause") })...)
		if len(parts) == 1 && parts[0] != nil {
			return parts[0]
		}
		return lang.NewTerm(lang.ListTerm, "", parts...)
	}
	all, subject := block(), listed(n)
	for _, clause := range n.Field("body").Named() {
		pattern, operator := listed(clause), "=="
		if pattern.Text == "union_pattern" {
			operator = "in"
		}
		condition := lang.NewTerm(lang.OperatorTerm, "&&", lang.NewTerm(lang.OperatorTerm, operator, subject.Again(), pattern), r.Lower(clause.Field("guard")))
		branch := lang.NewTerm(lang.IfTerm, "", condition, r.Lower(clause.Field("consequence")))
		branch.Line, branch.Source = clause.Line, clause.Text
		all.Parts = append(all.Parts, branch)
	}
	return all
}

func (r reader) function(n *treesitter.Node) *lang.Term {
	body := r.Lower(n.Field("body"))
	if !body.Is(lang.BlockTerm) {
		body = yields(body)
	}
	function := lang.NewTerm(lang.FunctionTerm, n.Field("name").String(), body)
	for _, param := range n.Field("parameters").Named() {
		function.Params = append(function.Params, cmp.Or(param.First(), param).Text)
		if value := r.Lower(param.Field("value")); value != nil {
			function.Parts = append(function.Parts, value)
		}
	}
	return function
}
