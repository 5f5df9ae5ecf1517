package gofacts

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"
)

// call is the arguments of a call, and where it is.
type call struct {
	site
	args []value
	// spread means that the last argument is followed by dots.
	spread bool
}

func (c *call) arg(i int) value { return at(c.args, i) }

// from lists the arguments from a position on.
func (c *call) from(i int) []value { return flatten(c.args[min(i, len(c.args)):]...) }

// frame collects what a running function returns.
type frame struct {
	results []field
	// failed are the returns that report an error, whose other results mean nothing.
	returned, failed []value
	// relays is the call that gave the function a string and a function. A route
	// that it registers with them belongs to that line.
	relays site
}

// history is what earlier calls of a function showed.
type history struct {
	runs, active int
	// steps is what the calls have cost since one last found something.
	steps int
	// builds means that it has returned a string or list, or was given a function.
	builds bool
	queued bool
	// handler marks a function that serves requests, and so sets nothing up.
	handler bool
}

// A function that finds nothing is no longer walked once its calls have cost
// idleSteps, or builderSteps if it may build paths or tables of routes. A cheap
// one always is, which costs each caller a bounded number of steps.
const (
	idleSteps    = 1000
	builderSteps = 50_000
	cheapSteps   = 150
	maxRecursion = 8
)

func (h *history) isSpent() bool {
	return h.runs > 1 && h.steps > h.runs*cheapSteps && (h.steps > builderSteps || h.steps > idleSteps && !h.builds)
}

func (m *machine) historyOf(fn *function) *history {
	if m.histories[fn.body] == nil {
		m.histories[fn.body] = &history{}
	}
	return m.histories[fn.body]
}

func (m *machine) callExpr(expr *ast.CallExpr, s *scope) value {
	callee := m.operand(expr.Fun, s)
	c := &call{site: site{s.file, expr}, args: m.evalAll(expr.Args, s), spread: expr.Ellipsis.IsValid()}
	if from, ok := callee.(foreign); ok && from.path != "" && from.path != "unsafe" && s.find(iotaName) != nil {
		return c.arg(0) // In a constant, it can only be a conversion.
	}
	if selector, ok := expr.Fun.(*ast.SelectorExpr); ok {
		c.node = selector.Sel
	}
	if s.frame != nil && s.frame.relays.file != nil && !slices.ContainsFunc(expr.Args, hasPathLiteral) {
		c.site = s.frame.relays
	}
	return m.apply(callee, c)
}

func hasPathLiteral(expr ast.Expr) bool {
	if sum, ok := expr.(*ast.BinaryExpr); ok {
		expr = sum.Y
	}
	literal, ok := expr.(*ast.BasicLit)
	return ok && strings.Contains(literal.Value, "/")
}

func (m *machine) apply(callee value, c *call) value {
	several, isChoice := callee.(*choice)
	if !isChoice {
		return m.applyOne(callee, c)
	}
	results := make([]value, len(several.among))
	for i, one := range several.among {
		results[i] = m.applyOne(one, c)
	}
	return joinAll(results)
}

func (m *machine) applyOne(callee value, c *call) value {
	m.steps++
	switch callee := callee.(type) {
	case *function:
		return m.run(callee, c)
	case *typ:
		return m.convert(c.arg(0), callee)
	case null:
		return callee
	case foreign:
		if callee.path == "" && !callee.made {
			return m.builtin(callee.name, c)
		}
		if result, understood := m.standard(callee, c); understood {
			return result
		}
		if methods := m.heldMethods(callee); methods != nil && slices.ContainsFunc(c.args, isRealNative) {
			return m.apply(&choice{among: methods}, c)
		}
	case bound:
		if receiver, ok := callee.receiver.(native); ok {
			return receiver.invoke(callee.name, c)
		}
		if receiver, ok := callee.receiver.(opaque); ok && slices.ContainsFunc(c.args, isRealNative) {
			if methods := m.implementations(receiver.of, callee.name); methods != nil {
				return m.apply(&choice{among: methods}, c)
			}
		}
		m.unresolved[callee.name] = true
	}
	return m.callUnseen(callee, c)
}

// heldMethods allows for a library's having returned one of the structs that it was given.
func (m *machine) heldMethods(callee foreign) []value {
	var methods []value
	for _, held := range callee.held() {
		if method := m.member(held, callee.name); is[*object](held) && is[*function](method) {
			methods = append(methods, method)
		}
	}
	return methods
}

func isRealNative(v value) bool { return is[native](v) && !isVague(v) }

// callUnseen is a call of code that is not there to be read.
func (m *machine) callUnseen(callee value, c *call) value {
	if result := m.library.call(callee, c); result != nil {
		return result
	}
	from, isForeign := callee.(foreign)
	for _, arg := range flatten(c.args...) {
		m.expose(arg, from)
	}
	if isForeign {
		return foreign{path: from.path, name: from.name, made: true, holds: holding(append(from.held(), c.args...))}
	}
	if method, ok := callee.(bound); ok {
		if result := m.declaredResult(typeOfValue(method.receiver), method.name); result != nil {
			return result
		}
	}
	if held := holding(c.args); held != nil {
		return foreign{made: true, holds: held}
	}
	return nil
}

// declaredResult assumes the result of an interface's method.
func (m *machine) declaredResult(t *typ, name string) value {
	t = m.underlying(t)
	if declared, ok := t.shape.(*ast.InterfaceType); ok {
		for _, method := range m.listed(declared.Methods) {
			if signature, ok := method.expr.(*ast.FuncType); ok && method.name == name && signature.Results.NumFields() > 0 {
				return m.assume(m.typeOf(signature.Results.List[0].Type, t.scope))
			}
		}
	}
	return nil
}

// expose allows for what unseen code may do with an argument.
func (m *machine) expose(arg value, to foreign) {
	switch arg := arg.(type) {
	case *function:
		switch {
		case strings.HasPrefix(to.path, "go.uber.org/") && (to.name == "Provide" || to.name == "Annotate"):
			for _, result := range m.listed(arg.signature.Results) {
				if t := m.typeOf(result.expr, arg.scope); t.path != "" || t.member != nil {
					m.providers[t.key()] = arg
				}
			}
		case to.path == "sync" && m.historyOf(arg).runs == 0:
			m.callBlind(arg)
		}
	case pointer:
		if filled, ok := arg.to.value.(*list); ok {
			m.set(arg.to, &list{of: filled.of, open: true})
		} else if !is[opaque](arg.to.value) {
			m.set(arg.to, join(asPreset(nonEmpty(arg.to.value)), setting{}))
		}
	case *object:
		if to.path != "fmt" && to.path != "log" {
			arg.unseal(maxTypeDepth)
		}
		for _, entry := range []string{"Start", "Run", "Serve", "Init", "Execute"} {
			if method, ok := m.member(arg, entry).(*function); ok && m.historyOf(method).runs == 0 {
				m.pending = append(m.pending, method)
			}
		}
	}
}

func nonEmpty(v value) value {
	if v == (text{}) || v == nil {
		return setting{}
	}
	return v
}

func (f foreign) held() []value {
	if f.holds == nil {
		return nil
	}
	return slices.Clip(f.holds.items)
}

// holding keeps, of what goes into a library's value, whatever may serve requests.
func holding(values []value) *list {
	var kept []value
	for _, v := range flatten(values...) {
		if !isVague(v) && !isPlain(v) && !is[pointer](v) && !is[bound](v) || is[bound](v) && is[native](v.(bound).receiver) {
			kept = append(kept, v)
		}
	}
	if kept == nil {
		return nil
	}
	return &list{items: kept[:min(len(kept), maxChoices)]}
}

func (m *machine) convert(v value, t *typ) value {
	switch v := v.(type) {
	case *function:
		converted := *v
		converted.of = t
		return &converted
	case *list:
		if m.element(t) != nil {
			return &list{of: t, keys: v.keys, items: v.items, open: v.open}
		}
	case scalar:
		if m.underlying(t).name == "string" {
			return nil
		}
	case *object:
		if m.isStruct(t) && t.member != v.of.member {
			return &object{of: t, fields: v.fields, born: v.born, open: v.open, assumed: v.assumed}
		}
	case nil, null:
		return m.assume(t)
	}
	return v
}

// run walks a function's body, unless nothing is likely to come of it.
func (m *machine) run(fn *function, c *call) value {
	past := m.historyOf(fn)
	wanted := slices.ContainsFunc(c.args, m.library.wants)
	past.builds = past.builds || slices.ContainsFunc(c.args, is[*function])
	switch {
	case wanted && past.active >= maxRecursion:
		m.library.call(nil, c)
	case wanted || past.active == 0 && !past.isSpent():
		return m.walk(fn, c)
	}
	for _, arg := range c.args {
		if filled, ok := arg.(*object); ok {
			filled.unseal(maxTypeDepth)
		}
	}
	return m.resultOf(&frame{results: m.listed(fn.signature.Results)}, fn.scope)
}

func (m *machine) walk(fn *function, c *call) value {
	past, s := m.historyOf(fn), fn.scope.child()
	s.frame = &frame{results: m.listed(fn.signature.Results)}
	if slices.ContainsFunc(c.args, is[text]) && slices.ContainsFunc(c.args, is[*function]) {
		s.frame.relays = c.site
	}
	findings, steps := m.findings, m.steps
	m.bindArguments(fn, c, s)
	past.runs++
	past.active++
	m.block(fn.body.List, s)
	past.active--
	result := m.resultOf(s.frame, s.typeScope(fn))
	if past.steps += m.steps - steps; m.findings != findings {
		past.steps = 0
	}
	items, isList := first(result).(*list)
	past.builds = past.builds || isList && !items.open || strings.Contains(asText(first(result)).head, "/")
	return result
}

func (m *machine) bindArguments(fn *function, c *call, s *scope) {
	parameters := m.listed(fn.signature.Params)
	for _, generic := range m.listed(fn.signature.TypeParams) {
		if s.find(generic.name) != nil {
			continue
		}
		i := slices.IndexFunc(parameters, func(parameter field) bool { return lastName(parameter.expr) == generic.name })
		m.define(s, generic.name, cmp.Or(typeOfValue(c.arg(i)), &typ{}))
	}
	for i, parameter := range parameters {
		v := c.arg(i)
		if _, variadic := parameter.expr.(*ast.Ellipsis); variadic && !c.spread {
			v = &list{of: m.typeOf(parameter.expr, s), items: c.args[min(i, len(c.args)):]}
		}
		if !parameter.embedded {
			m.define(s, parameter.name, m.typed(v, parameter.expr, s.typeScope(fn)))
		}
	}
	for _, result := range s.frame.results {
		if !result.embedded {
			m.define(s, result.name, m.zero(result.expr, s.typeScope(fn)))
		}
	}
}

// typeScope is the scope of a running function's signature, in which no parameter hides a package.
func (s *scope) typeScope(fn *function) *scope {
	if fn.signature.TypeParams == nil {
		return fn.scope
	}
	return s
}

func (m *machine) giveBack(statement *ast.ReturnStmt, s *scope) {
	values, results := m.evalAll(statement.Results, s), s.frame.results
	if len(statement.Results) == 0 {
		for _, result := range results {
			values = append(values, m.identifier(result.name, s))
		}
	}
	returned := &tuple{}
	for i := range results {
		returned.parts = append(returned.parts, at(values, i))
	}
	last := len(results) - 1
	if last > 0 && len(statement.Results) == len(results) && lastName(results[last].expr) == "error" && !is[null](values[last]) {
		s.frame.failed = append(s.frame.failed, returned)
	} else {
		s.frame.returned = append(s.frame.returned, returned)
	}
}

func (m *machine) resultOf(f *frame, s *scope) value {
	results := &tuple{}
	for i, result := range f.results {
		returned := f.returned
		if returned == nil || i == len(f.results)-1 {
			returned = slices.Concat(returned, f.failed)
		}
		values := make([]value, len(returned))
		for j, one := range returned {
			values[j] = part(one, i)
		}
		results.parts = append(results.parts, m.typed(joinAll(values), result.expr, s))
	}
	if len(results.parts) > 1 {
		return results
	}
	return first(results)
}
