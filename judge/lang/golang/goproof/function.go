package goproof

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// function is the innermost function around a node.
type function struct {
	signature *ast.FuncType
	body      *ast.BlockStmt
	// results has the type of each result.
	results []ast.Expr
	// site names the results, once a mutant needs them.
	site  int
	names []string
	// refuses is set when some return statement makes an error of its own.
	refuses bool
}

func (s scope) enter(signature *ast.FuncType, body *ast.BlockStmt) *function {
	f := &function{signature: signature, body: body, site: s.newSite()}
	if signature.Results != nil {
		for _, field := range signature.Results.List {
			f.results = append(f.results, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
		}
	}
	ast.Inspect(body, func(node ast.Node) bool {
		if exit, ok := node.(*ast.ReturnStmt); ok && len(exit.Results) == len(f.results) && len(f.results) > 0 {
			f.refuses = f.refuses || makesError(exit.Results[len(f.results)-1])
		}
		_, isExpression := node.(ast.Expr)
		return !isExpression
	})
	if s.function = f; len(body.List) > 0 {
		if id := s.mutant(lang.EmptyBody, signature.Pos(), body.Lbrace); id != 0 {
			s.before(s.newSite(), body.Lbrace+1, s.leave(id))
		}
	}
	return f
}

// makesError goes by the names that Go programs give to errors and their makers.
func makesError(result ast.Expr) bool {
	if call, ok := result.(*ast.CallExpr); ok {
		result = call.Fun
	}
	return slices.ContainsFunc(chain(result), func(name string) bool {
		return name != "err" && (strings.HasPrefix(name, "err") || strings.Contains(name, "Err"))
	})
}

// leave is a statement that ends the function with empty results, under one mutant.
func (s scope) leave(id int) string {
	var results []string
	s.nameResults()
	for _, name := range s.function.names {
		results = append(results, s.probe+".Empty("+name+")")
	}
	return fmt.Sprintf("if %s { return %s }; ", s.on(id), strings.Join(results, ", "))
}

// nameResults gives the results names that no declaration can shadow.
// Writing their types instead would fail wherever a variable has a type's name.
func (s scope) nameResults() {
	f := s.function
	if f.names != nil || len(f.results) == 0 {
		return
	}
	list := f.signature.Results
	if !list.Opening.IsValid() {
		s.before(f.site, list.Pos(), "(")
		s.after(f.site, list.End(), ")")
	}
	for _, field := range list.List {
		fresh := func() string { return fmt.Sprintf("%s_%d", s.probe, len(f.names)) }
		if len(field.Names) == 0 {
			s.before(f.site, field.Pos(), fresh()+" ")
			f.names = append(f.names, fresh())
		}
		for _, name := range field.Names {
			if name.Name == "_" {
				s.before(f.site, name.Pos(), fresh())
				f.names = append(f.names, fresh()+"_")
				continue
			}
			s.before(f.site, f.body.Lbrace+1, fmt.Sprintf("%s := &%s; _ = %[1]s; ", fresh(), name.Name))
			f.names = append(f.names, "*"+fresh())
		}
	}
	var changes strings.Builder
	for i, name := range f.names {
		fmt.Fprintf(&changes, "case %d: %s = %s.Other(%[2]s); ", i+1, name, s.probe)
	}
	s.before(f.site, f.body.Lbrace+1, fmt.Sprintf("%s := 0; defer func() { switch %[1]s { %s} }(); ", s.wrongResult(), &changes))
}

// wrongResult names the variable that tells a deferred call which result to change, from 1.
func (m *mutator) wrongResult() string { return m.probe + "_wrong" }

// results changes each result after the return. The statement stays as it is,
// with its untyped constants and its order of evaluation.
func (s scope) results(exit *ast.ReturnStmt) {
	f := s.function
	for i, kind := range f.results {
		switch kind.(type) {
		case *ast.FuncType, *ast.ChanType:
			continue
		}
		if len(exit.Results) == len(f.results) && isName(f.results[len(f.results)-1], "error") {
			last := exit.Results[len(f.results)-1]
			switch {
			// An error in place of success trips every caller. Negating the
			// function's own refusal shows the same, and names the right line.
			case i == len(f.results)-1 && isName(last, "nil") && f.refuses:
				continue
			// Nobody reads what comes with an error.
			case i < len(f.results)-1 && isBlank(exit.Results[i]) && !isName(last, "nil"):
				continue
			}
		}
		if id := s.valueMutant(lang.OtherValue, exit.Pos(), headEnd(exit)); id != 0 {
			s.nameResults()
			s.before(s.newSite(), exit.Pos(), fmt.Sprintf("if %s { %s = %d }; ", s.on(id), s.wrongResult(), i+1))
		}
	}
}

// isBlank reports whether an expression spells a zero value.
func isBlank(node ast.Expr) bool {
	switch node := node.(type) {
	case *ast.BasicLit:
		return node.Value == "0" || node.Value == `""`
	case *ast.CompositeLit:
		return len(node.Elts) == 0
	}
	return isName(node, "nil", "false")
}
