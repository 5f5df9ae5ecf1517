package gofacts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"net/http"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/names"
)

// codebook finds error codes. As a library it knows nothing.
type codebook struct {
	*machine
	out *report
	// raised are the constants that are given to errors as their code.
	raised map[*member]bool
}

func (codebook) assume(*typ) value                        { return nil }
func (codebook) build(*typ, map[string]value, site) value { return nil }
func (codebook) wants(value) bool                         { return false }
func (codebook) call(value, *call) value                  { return nil }

func readErrorCodes(code *project, out *report) *machine {
	book := &codebook{out: out, raised: map[*member]bool{}}
	book.machine = newMachine(code, book)
	var constants []*member
	for _, f := range code.files {
		if !f.mentions("const", "Err", "err", "Code", "code", "Fail") {
			continue
		}
		for _, declared := range book.consult(f) {
			switch {
			case declared.constant:
				constants = append(constants, declared)
			case declared.function != nil:
				constants = append(constants, book.search(declared.function.Body, declared)...)
			case declared.spec != nil && declared.index < len(declared.spec.Values):
				book.variable(declared)
			}
		}
	}
	for _, declared := range constants {
		book.constant(declared)
	}
	return book.machine
}

func speaksOfErrors(name string) bool {
	return names.HasWord(name, "err error errors errno errcode errorcode ecode errs fail failure exception fault") ||
		containsAny(strings.ToLower(name), "errcode", "errno", "apierr", "apperr", "bizerr", "xerr", "errorx")
}

// namesCodes reports whether the name of a constant, type or table is that of error codes.
func namesCodes(name string) bool {
	if strings.HasSuffix(name, "Level") || strings.HasSuffix(name, "Category") || strings.HasSuffix(name, "OnError") {
		return false
	}
	if names.HasWord(name, "max min len length size ttl limit count prefix key format level msg message exit log base offset") &&
		!isFirstWord(name, "err", "error") {
		return false
	}
	return speaksOfErrors(name) || startsAsCode(name) ||
		names.HasWord(name, "code") && names.HasWord(name, "biz business resp response res result ret api app")
}

func startsAsCode(name string) bool {
	return isFirstWord(name, "err", "error", "errno", "errcode", "code", "codes")
}

func isFirstWord(name string, sought ...string) bool {
	words := names.Words(name)
	return len(words) > 0 && slices.Contains(sought, words[0])
}

func holdsCodes(f *file) bool {
	return slices.ContainsFunc([]string{f.pack.name, strings.TrimSuffix(path.Base(f.path), ".go")}, func(name string) bool {
		return speaksOfErrors(name) || name == "code" || name == "codes" || name == "e"
	})
}

// spell is a value as a code, and empty for one that cannot be a code.
func spell(v value) string {
	if n, ok := v.(scalar); ok && n.Kind() == constant.Int {
		return n.ExactString()
	}
	if t := asText(v); !t.open && names.IsSlug(t.head) {
		return t.head
	}
	return ""
}

// isStatus reports whether a number is too small to tell from an HTTP status, a count or a flag.
func isStatus(v value) bool {
	n, isNumber := asInt(v)
	return isNumber && n > -600 && n < 600
}

func (b *codebook) add(name string, v value, certain bool, place contract.Place) {
	code := spell(v)
	if name != "_" && code != "" && (certain || is[scalar](v) || names.IsSymbol(code)) {
		b.out.facts.ErrorCodes = append(b.out.facts.ErrorCodes, contract.ErrorCode{Name: name, Value: code, Incidental: !certain, Place: place})
	}
}

func (b *codebook) constant(declared *member) {
	v, name := b.global(declared).value, declared.name.Name
	typeName := declared.spec.Type
	if conversion, ok := firstOf(declared.spec.Values).(*ast.CallExpr); ok && typeName == nil {
		typeName = conversion.Fun
	}
	t := b.typeOf(typeName, &scope{file: declared.file})
	telling := isTelling(name, v)
	certain := b.raised[declared] || t.member != nil && (namesCodes(t.name) || b.methodsNamed(t, "Error") != nil) ||
		namesCodes(name) && telling && (startsAsCode(name) || names.HasWord(name, "code") || is[scalar](v) && !isStatus(v)) ||
		holdsCodes(declared.file) && declared.name.IsExported() && isExact(v) && telling && !isStatus(v)
	if certain && !isExact(v) && name != "_" {
		b.out.gap(contract.Gap{Reason: "the value of " + name + " could not be worked out", Place: declared.place()})
	}
	b.add(name, v, certain, declared.place())
}

// isTelling is false for a word such as "error", which is as often a state or a log's field as a code.
func isTelling(name string, v value) bool {
	return !is[text](v) || names.IsSymbol(asText(v).head) || startsAsCode(name) && len(names.Words(name)) > 1
}

func firstOf(exprs []ast.Expr) ast.Expr {
	if len(exprs) == 0 {
		return nil
	}
	return exprs[0]
}

// variable reads a package's variable: a code, an error made with one, or a table of them.
func (b *codebook) variable(declared *member) {
	name, made := declared.name.Name, declared.spec.Values[declared.index]
	suspect := namesCodes(name) || holdsCodes(declared.file)
	codes := b.codesIn(made, declared.file, suspect)
	if suspect {
		codes = b.evaluated(declared, codes)
	}
	if codes != nil {
		status, _ := asInt(codes[0].value)
		b.add(name, codes[0].value, http.StatusText(status) == "", declared.place())
		for _, other := range codes[1:] {
			b.add(name, other.value, false, declared.place())
		}
		return
	}
	b.search(made, declared)
	if !namesCodes(name) {
		return
	}
	if _, isCall := made.(*ast.CallExpr); isCall { // A spec may name an error that has no code.
		b.out.facts.ErrorCodes = append(b.out.facts.ErrorCodes, contract.ErrorCode{Name: name, Incidental: true, Place: declared.place()})
	} else if v := b.plain(made, declared.file); !isStatus(v) {
		b.add(name, v, isTelling(name, v), declared.place())
	}
}

// search finds the codes that are given to errors inside a declaration, and returns its own constants.
func (b *codebook) search(code ast.Node, within *member) []*member {
	var constants []*member
	f := within.file
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.GenDecl:
			if node.Tok == token.CONST {
				for _, local := range membersOf(node, f) {
					if isExact(b.global(local).value) {
						constants = append(constants, local)
					}
				}
			}
		case ast.Expr:
			for _, found := range b.codesIn(node, f, false) {
				if !found.named && !isStatus(found.value) {
					b.add("", found.value, true, f.place(found.expr))
				}
			}
			if table, ok := node.(*ast.CompositeLit); ok && within.spec != nil && (speaksOfErrors(within.name.Name) || names.HasWord(within.name.Name, "code codes") || holdsCodes(f)) {
				b.table(table, f)
			}
		}
	}
	return constants
}

// table reads a map from codes to their messages or statuses.
func (b *codebook) table(literal *ast.CompositeLit, f *file) {
	if _, isMap := literal.Type.(*ast.MapType); !isMap {
		return
	}
	for _, item := range literal.Elts {
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			if found, ok := b.given(pair.Key, f); ok && !isStatus(found.value) && !b.raise(found, f) && (is[scalar](found.value) || strings.Contains(spell(found.value), "_")) {
				b.add("", found.value, true, f.place(pair))
			}
		}
	}
}

// givenCode is an argument or field that may be an error's code.
type givenCode struct {
	expr  ast.Expr
	value value
	// named means that it is a constant, which is listed in its own right.
	named bool
}

// codesIn finds the code, and lesser candidates, that a call or a literal makes
// an error with. A suspect is known to make an error, whatever it is called.
func (b *codebook) codesIn(expr ast.Expr, f *file, suspect bool) []givenCode {
	var candidates []ast.Expr
	switch expr := expr.(type) {
	case *ast.UnaryExpr:
		if suspect {
			return b.codesIn(expr.X, f, suspect)
		}
	case *ast.CallExpr:
		candidates = b.codeArguments(expr, f, suspect)
	case *ast.CompositeLit:
		for _, item := range expr.Elts {
			pair, keyed := item.(*ast.KeyValueExpr)
			if !keyed && (suspect || speaksOfErrors(lastName(expr.Type))) && lastName(expr.Type) != "" {
				candidates = append(candidates, item)
			} else if keyed && isCodeField(pair.Key) && (suspect || speaksOfErrors(lastName(expr.Type)) || isReply(expr)) {
				candidates = append(candidates, pair.Value)
			}
		}
	}
	var codes, statuses []givenCode
	for _, candidate := range candidates {
		if found, ok := b.given(candidate, f); ok && isStatus(found.value) {
			statuses = append(statuses, found)
		} else if ok {
			found.named = b.raise(found, f)
			codes = append(codes, found)
		}
	}
	if codes == nil && suspect && statuses != nil {
		return statuses[:1]
	}
	return codes
}

func (b *codebook) codeArguments(made *ast.CallExpr, f *file, suspect bool) []ast.Expr {
	name := lastName(made.Fun)
	selector, isSelector := made.Fun.(*ast.SelectorExpr)
	if isSelector {
		if inner, chained := selector.X.(*ast.CallExpr); chained && suspect {
			return slices.Concat(b.codeArguments(inner, f, suspect), made.Args)
		}
		if isLogger(selector.X) {
			return nil
		}
		// The standard library's errors have only a message, which may be a code.
		if from, ok := importNamed(selector.X, &scope{file: f}); ok && from.pack == nil && isStandard(from.path) && (from.path != "errors" || name != "New") {
			return nil
		}
		name = lastName(selector.X) + " " + name
	}
	if suspect || speaksOfErrors(name) && !names.HasWord(name, "is as log") {
		// What follows a format is its details.
		if end := slices.IndexFunc(made.Args, func(arg ast.Expr) bool { return strings.Contains(asText(b.plain(arg, f)).head, "%") }); end >= 0 {
			return made.Args[:end]
		}
		return made.Args
	}
	return nil
}

// isLogger reports whether a chain of calls and fields goes through a logger.
func isLogger(expr ast.Expr) bool {
	for range maxTypeDepth {
		if names.HasWord(lastName(expr), "log logger slog zap logrus klog glog l") {
			return true
		}
		switch link := expr.(type) {
		case *ast.CallExpr:
			expr = link.Fun
		case *ast.SelectorExpr:
			expr = link.X
		default:
			return false
		}
	}
	return false
}

func isCodeField(key ast.Expr) bool {
	name := lastName(key)
	if literal, ok := key.(*ast.BasicLit); ok {
		name = literal.Value
	}
	return names.HasWord(name, "code errcode errno reason") || slices.Equal(names.Words(name), []string{"error"})
}

// isReply reports whether a literal may be the body of a response, or a row of a table.
func isReply(literal *ast.CompositeLit) bool {
	_, isMap := literal.Type.(*ast.MapType)
	return isMap || names.HasWord(lastName(literal.Type), "h map response resp result reply") ||
		slices.ContainsFunc(literal.Elts, func(item ast.Expr) bool {
			pair, keyed := item.(*ast.KeyValueExpr)
			return keyed && names.HasWord(lastName(pair.Key), "message msg")
		})
}

// given reads an expression that is a number or a symbol.
func (b *codebook) given(expr ast.Expr, f *file) (givenCode, bool) {
	v := b.plain(expr, f)
	return givenCode{expr: expr, value: v}, spell(v) != "" && (is[scalar](v) || names.IsSymbol(spell(v)) || isSnakeCase(spell(v)))
}

func isSnakeCase(s string) bool { return strings.Contains(s, "_") && !strings.ContainsAny(s, ".:") }

// plain works out an expression that is made of constants alone.
func (b *codebook) plain(expr ast.Expr, f *file) value {
	s := &scope{file: f}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		return b.eval(expr, s)
	case *ast.UnaryExpr:
		if expr.Op == token.SUB {
			return operate(token.SUB, integer(0), b.plain(expr.X, f))
		}
	case *ast.BinaryExpr:
		defer b.leave()
		if b.enter(expr, s) {
			return operate(expr.Op, b.plain(expr.X, f), b.plain(expr.Y, f))
		}
	case *ast.CallExpr:
		if name := lastName(expr.Fun); len(expr.Args) == 1 && (predeclaredType(name) || names.HasWord(name, "code")) {
			return b.plain(expr.Args[0], f)
		}
	case *ast.Ident, *ast.SelectorExpr:
		if found := b.referent(expr, s); found != nil && found[0].constant {
			return b.global(found[0]).value
		}
		if selector, ok := expr.(*ast.SelectorExpr); ok {
			if from, isImport := importNamed(selector.X, s); isImport && from.pack == nil {
				return libraryMember(from.path, selector.Sel.Name)
			}
		}
	}
	return nil
}

// raise marks the constant that a code is given by, if there is one.
func (b *codebook) raise(code givenCode, f *file) bool {
	expr := ast.Unparen(code.expr)
	if conversion, ok := expr.(*ast.CallExpr); ok {
		expr = conversion.Args[0]
	}
	found := b.referent(expr, &scope{file: f})
	for _, declared := range found {
		b.raised[declared] = true
	}
	return found != nil
}
