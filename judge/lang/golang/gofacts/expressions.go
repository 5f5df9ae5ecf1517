package gofacts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

func (m *machine) evalAll(exprs []ast.Expr, s *scope) []value {
	values := make([]value, 0, len(exprs))
	for _, expr := range exprs {
		v := m.eval(expr, s)
		if results, ok := v.(*tuple); ok && len(exprs) == 1 {
			return results.parts
		}
		values = append(values, first(v))
	}
	return values
}

// eval works out an expression that is used as a value.
func (m *machine) eval(expr ast.Expr, s *scope) value {
	reads := m.stateReads
	v := m.operand(expr, s)
	if counted, ok := expr.(*ast.CallExpr); m.stateReads != reads && (!ok || lastName(counted.Fun) != "len") {
		v = each(v, asPreset)
	}
	if fn, ok := v.(*function); ok {
		if past := m.historyOf(fn); !past.queued {
			past.queued, m.pending = true, append(m.pending, fn)
		}
	}
	return v
}

func (m *machine) operand(expr ast.Expr, s *scope) value {
	if expr == nil {
		return nil
	}
	defer m.leave()
	if !m.enter(expr, s) {
		return nil
	}
	switch expr := expr.(type) {
	case *ast.BasicLit:
		return fromConstant(constant.MakeFromLiteral(expr.Value, expr.Kind, 0))
	case *ast.Ident:
		return m.identifier(expr.Name, s)
	case *ast.ParenExpr:
		return m.operand(expr.X, s)
	case *ast.SelectorExpr:
		return m.selector(expr, s)
	case *ast.CallExpr:
		return m.callExpr(expr, s)
	case *ast.FuncLit:
		return &function{signature: expr.Type, body: expr.Body, scope: s}
	case *ast.CompositeLit:
		return m.composite(expr, m.typeOf(expr.Type, s), s)
	case *ast.StarExpr:
		return each(m.eval(expr.X, s), dereference)
	case *ast.UnaryExpr:
		return m.unary(expr, s)
	case *ast.BinaryExpr:
		return operate(expr.Op, first(m.eval(expr.X, s)), first(m.eval(expr.Y, s)))
	case *ast.IndexExpr:
		return m.index(m.operand(expr.X, s), []ast.Expr{expr.Index}, s)
	case *ast.IndexListExpr:
		return m.index(m.operand(expr.X, s), expr.Indices, s)
	case *ast.SliceExpr:
		return m.slice(expr, s)
	case *ast.TypeAssertExpr:
		return m.typed(m.eval(expr.X, s), expr.Type, s)
	case *ast.ArrayType, *ast.MapType, *ast.StructType, *ast.FuncType, *ast.InterfaceType, *ast.ChanType:
		return m.typeOf(expr, s)
	}
	return nil
}

func dereference(v value) value {
	if p, ok := v.(pointer); ok {
		return p.to.value
	}
	return v
}

func fromConstant(c constant.Value) value {
	switch c.Kind() {
	case constant.String:
		return exactly(constant.StringVal(c))
	case constant.Int:
		if constant.BitLen(c) > maxBits {
			return nil
		}
	case constant.Float:
		if whole := constant.ToInt(c); whole.Kind() == constant.Int {
			return fromConstant(whole)
		}
		return nil
	case constant.Unknown, constant.Complex:
		return nil
	}
	return scalar{Value: c}
}

// maxBits is the size of the largest constant that the compiler takes.
const maxBits = 512

func (m *machine) identifier(name string, s *scope) value {
	if found := s.find(name); found != nil {
		return found.value
	}
	if found := m.declarations(name, s.file); found != nil {
		return m.valueOf(found)
	}
	switch {
	case name == "true" || name == "false":
		return boolean(name == "true")
	case name == "nil":
		return null{}
	case name == "iota" && s.find(iotaName) != nil:
		return s.find(iotaName).value
	case predeclaredType(name):
		return &typ{name: name}
	case types.Universe.Lookup(name) != nil:
		return foreign{name: name}
	}
	for _, one := range s.file.dotImports {
		if one.pack == nil {
			return libraryMember(one.path, name)
		}
	}
	return nil
}

func (m *machine) selector(expr *ast.SelectorExpr, s *scope) value {
	from, isImport := importNamed(expr.X, s)
	switch {
	case !isImport:
		return each(first(m.eval(expr.X, s)), func(v value) value { return m.member(v, expr.Sel.Name) })
	case from.pack == nil:
		return libraryMember(from.path, expr.Sel.Name)
	}
	return m.valueOf(m.membersOf(from.pack)[expr.Sel.Name])
}

func (m *machine) unary(expr *ast.UnaryExpr, s *scope) value {
	v := m.eval(expr.X, s)
	if expr.Op == token.AND {
		if !is[*object](v) && !is[native](v) && !is[foreign](v) {
			if cells := m.cellsOf(expr.X, s); len(cells) == 1 {
				return pointer{to: cells[0]}
			}
		}
		return v
	}
	if truth, decided := asBool(v); decided && expr.Op == token.NOT {
		return boolean(!truth)
	}
	if n, ok := v.(scalar); ok && n.Kind() == constant.Int && (expr.Op == token.SUB || expr.Op == token.ADD || expr.Op == token.XOR) {
		return fromConstant(constant.UnaryOp(expr.Op, n.Value, 0))
	}
	return nil
}

func operate(operator token.Token, a, b value) value {
	if operator == token.LAND || operator == token.LOR {
		decisive := boolean(operator == token.LOR)
		switch {
		case a == decisive || b == decisive:
			return decisive
		case a == b && is[scalar](a):
			return a
		}
		return nil
	}
	return each(a, func(a value) value {
		return each(b, func(b value) value { return operateOnce(operator, a, b) })
	})
}

func operateOnce(operator token.Token, a, b value) value {
	x, xIsScalar := a.(scalar)
	y, yIsScalar := b.(scalar)
	switch {
	case operator == token.EQL || operator == token.NEQ:
		if same, decided := equal(a, b); decided {
			return boolean(same == (operator == token.EQL))
		}
	case operator == token.ADD && (is[text](a) || is[text](b)):
		return asText(a).plus(asText(b))
	case xIsScalar && yIsScalar && x.Kind() == constant.Int && y.Kind() == constant.Int:
		return arithmetic(operator, x.Value, y.Value)
	}
	return nil
}

func equal(a, b value) (same, decided bool) {
	if is[null](a) {
		a, b = b, a
	}
	switch a := a.(type) {
	case text:
		other := asText(b)
		return a == other, !a.open && !other.open && !a.preset && !other.preset
	case scalar:
		if other, ok := b.(scalar); ok && a.Kind() == other.Kind() {
			return constant.Compare(a.Value, token.EQL, other.Value), true
		}
	case null:
		return true, true
	case native:
		return false, is[null](b) && !a.isAssumed()
	}
	return false, false
}

func arithmetic(operator token.Token, x, y constant.Value) value {
	switch operator {
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return boolean(constant.Compare(x, operator, y))
	case token.SHL, token.SHR:
		if count, exact := constant.Uint64Val(y); exact && count <= maxBits {
			return fromConstant(constant.Shift(x, operator, uint(count)))
		}
	case token.QUO, token.REM:
		if operator == token.QUO {
			operator = token.QUO_ASSIGN // This asks for integer division.
		}
		if constant.Sign(y) != 0 {
			return fromConstant(constant.BinaryOp(x, operator, y))
		}
	case token.ADD, token.SUB, token.MUL, token.AND, token.OR, token.XOR, token.AND_NOT:
		return fromConstant(constant.BinaryOp(x, operator, y))
	}
	return nil
}

// index picks an item, or gives a generic its type arguments.
func (m *machine) index(indexed value, indices []ast.Expr, s *scope) value {
	typeArgs := func() []*typ {
		var args []*typ
		for _, index := range indices {
			args = append(args, m.typeOf(index, s))
		}
		return args
	}
	switch indexed := dereference(indexed).(type) {
	case *typ:
		return m.instantiate(indexed, typeArgs())
	case *function:
		instance := *indexed
		instance.scope = indexed.scope.child()
		m.bindTypes(instance.scope, indexed.signature.TypeParams, typeArgs())
		return &instance
	case foreign:
		if !indexed.made {
			indexed.holds = &list{items: []value{typeArgs()[0]}}
		}
		return indexed
	case *list:
		key := m.eval(indices[0], s)
		m.steps += len(indexed.keys) / copiesPerStep
		if i := indexed.position(key); i >= 0 {
			return indexed.items[i]
		}
		if isExact(key) || len(indexed.items) == 0 || len(indexed.items) > maxChoices {
			return m.assume(m.element(indexed.of))
		}
		return joinAll(indexed.items)
	}
	return nil
}

func (m *machine) slice(expr *ast.SliceExpr, s *scope) value {
	bounds := func(length int) (low, high int, ok bool) {
		low, high, ok = 0, length, true
		if expr.Low != nil {
			low, ok = asInt(m.eval(expr.Low, s))
		}
		if expr.High != nil && ok {
			high, ok = asInt(m.eval(expr.High, s))
		}
		return low, high, ok && 0 <= low && low <= high && high <= length
	}
	switch whole := m.eval(expr.X, s).(type) {
	case text:
		if low, high, ok := bounds(len(whole.head)); ok && !whole.open {
			whole.head = whole.head[low:high]
			return whole
		}
	case *list:
		if low, high, ok := bounds(len(whole.items)); ok {
			return &list{of: whole.of, items: whole.items[low:high:high], open: whole.open}
		}
		return whole
	}
	return nil
}

func (m *machine) composite(literal *ast.CompositeLit, t *typ, s *scope) value {
	if element := m.element(t); element != nil {
		return m.listLiteral(literal, t, element, s)
	}
	declared, _ := m.fieldsOf(t)
	fields := map[string]value{}
	var values []value
	for i, item := range literal.Elts {
		name := ""
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			name, item = lastName(pair.Key), pair.Value
		} else if i < len(declared) {
			name = declared[i].name
		}
		fields[name] = first(m.eval(item, s))
		values = append(values, fields[name])
	}
	if under := m.underlying(t); !m.isStruct(t) {
		if v := m.library.build(under, fields, site{s.file, literal}); v != nil {
			return v
		}
		return foreign{path: under.path, name: under.name, made: true, isType: true, holds: holding(values)}
	}
	made := &object{of: t, born: m.tick(), fields: make(map[string]*cell, len(fields))}
	_, home := m.fieldsOf(t)
	for _, one := range declared {
		if v, given := fields[one.name]; given {
			made.fields[one.name] = &cell{value: m.typed(v, one.expr, home), born: made.born, stated: true}
		}
	}
	return made
}

func (m *machine) listLiteral(literal *ast.CompositeLit, t, element *typ, s *scope) *list {
	made, isMap := &list{of: t}, m.isMap(t)
	for _, item := range literal.Elts {
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			if item = pair.Value; isMap {
				made.keys = append(made.keys, m.eval(pair.Key, s))
			}
		}
		if inner, ok := item.(*ast.CompositeLit); ok && inner.Type == nil {
			made.items = append(made.items, m.composite(inner, element, s))
		} else {
			made.items = append(made.items, first(m.eval(item, s)))
		}
	}
	return made
}
