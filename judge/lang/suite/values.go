package suite

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang/suite/term"
)

func (m *machine) eval(t *term.Term, s *scope) *term.Term {
	if m.exhausted() {
		return term.Nil
	}
	switch t.Op {
	case term.OpLiteral:
		return t
	case term.OpName:
		if c, found := m.find(s, t.Text); found {
			return m.read(c)
		}
		return m.stored(nil, t)
	case term.OpImport:
		return m.imported(t, s)
	case term.OpSelect:
		return m.field(m.eval(t.Kids[0], s), t.Text)
	case term.OpIndex:
		return m.index(m.eval(t.Kids[0], s), m.eval(t.Kids[1], s))
	case term.OpCall:
		return m.call(m.eval(t.Kids[0], s), m.evalAll(t.Kids[1:], s), t)
	case term.OpAddress:
		// Whatever holds the address may change the variable.
		if c, found := m.find(s, t.Kids[0].Text); found && m.read(c).Op == term.OpLiteral {
			variable := term.New(term.OpRecord, "variable", m.read(c))
			m.held[variable] = true
			m.set(c, variable)
		}
		return m.eval(t.Kids[0], s)
	case term.OpAwait:
		return m.await(m.eval(t.Kids[0], s))
	case term.OpFunc, term.OpClass:
		value := term.Make(term.OpFunc)
		if t.Op == term.OpClass {
			value = term.Named(term.OpName, t.Text, Own)
		}
		m.closures[value] = &closure{code: t, scope: s, decorators: m.evalDecorators(t.Kids[2:], s)}
		return value
	case term.OpLeave:
		m.leave(t, s)
		return term.Nil
	case term.OpAssign:
		m.assign(t, s)
		return m.eval(t.Kids[0], s)
	case term.OpTest, term.OpHook:
		return m.enact(term.New(t.Op, t.Text, m.evalAll(t.Kids, s)...).At(t.Line, t.Source))
	}
	value := term.New(t.Op, t.Text, m.evalAll(t.Kids, s)...)
	if t.Op == term.OpList || t.Op == term.OpRecord {
		value.Source = t.Source
	}
	return fold(value)
}

func (m *machine) evalAll(terms []*term.Term, s *scope) []*term.Term {
	values := make([]*term.Term, 0, len(terms))
	for _, t := range terms {
		value := m.eval(t, s)
		if inner := value.Kid(0); value.Op == term.OpSpread && (inner.Op == term.OpList || inner.Op == term.OpRecord) && len(inner.Kids) > 0 && !m.altered[inner] {
			m.spent += len(inner.Kids)
			values = append(values, inner.Kids...)
		} else {
			values = append(values, value)
		}
	}
	return values
}

// evalDecorators leaves no steps: a decorator acts only on the test that it marks.
func (m *machine) evalDecorators(terms []*term.Term, s *scope) []*term.Term {
	last := m.last
	defer func() { m.last = last }()
	return m.evalAll(terms, s)
}

func (m *machine) imported(t *term.Term, s *scope) *term.Term {
	var scopes []*scope
	for _, file := range m.language.Imported(m.files, s.file, t.Origin) {
		if m.isHelper(file) {
			scopes = append(scopes, m.module(file))
		}
	}
	whole := term.Named(term.OpImport, "", t.Origin)
	if len(scopes) > 0 {
		whole = m.namespace(t.Origin, scopes...)
	} else if strings.HasPrefix(t.Origin, "./") || strings.HasPrefix(t.Origin, "../") {
		whole = term.Named(term.OpImport, "", "./"+path.Join(path.Dir(s.file), t.Origin))
	}
	if t.Text == "" || t.Text == "default" && m.raw(scopes, t.Text) == nil {
		return whole
	}
	if submodule := strings.TrimSuffix(t.Origin, ".") + "." + t.Text; m.language.Discovers && len(m.language.Imported(m.files, s.file, submodule)) > 0 {
		return m.imported(term.Named(term.OpImport, "", submodule), s)
	}
	return m.field(whole, t.Text)
}

// member names a field. A module's member is the same however it was imported.
func member(owner *term.Term, name string) *term.Term {
	if value := standard(owner, name); value != nil {
		return value
	}
	if owner.Op == term.OpImport {
		return term.Named(term.OpName, name, owner.Origin)
	}
	return term.New(term.OpSelect, name, owner)
}

func (m *machine) stored(owner, target *term.Term) *term.Term {
	return cmp.Or(m.cells[storedAt(owner, target)], target)
}

func (m *machine) field(owner *term.Term, name string) *term.Term {
	for _, in := range m.spaces[owner] {
		if c := (cell{scope: in, name: name}); m.cells[c] != nil {
			return m.method(m.read(c), owner)
		}
	}
	if owner.Op == opNamespace && owner.Text != self {
		// A helper module may pass on a library's names.
		return term.Name(name)
	}
	if owner.Op == term.OpImport && name == "default" && !m.language.Discovers {
		return owner
	}
	if value := m.gained(owner, name); value != nil {
		return value
	}
	target := member(owner, name)
	if value := m.stored(owner, target); value != target || owner.Op != term.OpRecord {
		return value
	}
	value := owner.Field(name)
	switch {
	case value != nil && (m.rows[owner] || m.closures[value] != nil || m.isLibrary(value, name)):
		m.markRow(value)
		return value
	case m.rows[owner] && owner.Text == "" && !term.Among(name, "items entries keys values get"):
		return term.Nil
	}
	return target
}

func (m *machine) index(owner, key *term.Term) *term.Term {
	target := term.Make(term.OpIndex, owner, key)
	if value := m.stored(owner, target); value != target || key.Op != term.OpLiteral {
		return value
	}
	if i, isArgument := m.argumentAt(owner, key); isArgument {
		return owner.Kids[i]
	}
	i, isNumber := Numeric(key)
	if owner.Op == term.OpList && isNumber && i >= 0 && int(i) < len(owner.Kids) && !m.altered[owner] {
		if element := owner.Kids[int(i)]; m.rows[owner] || m.rows[element] {
			return element
		} else if element.Op == term.OpRecord {
			m.markRow(element)
			return element
		}
	}
	if value := owner.Field(key.Plain()); value != nil && m.rows[owner] {
		return value
	}
	return target
}

// Mutators are the methods that change a collection in place.
const Mutators = "append push unshift extend insert pop shift remove clear splice update add discard delete sort reverse fill"

func (m *machine) call(callee *term.Term, arguments []*term.Term, at *term.Term) *term.Term {
	if c := m.closures[callee]; c != nil && c.code.Op == term.OpFunc && m.mayCall(c) {
		checks := len(m.current.Checks)
		result := m.invoke(c, arguments)
		if c.code.Origin == term.Promised && m.inTest {
			return m.promise(result, checks)
		}
		return result
	}
	if callee.Op == term.OpChoice && m.closures[callee.Kids[1]] != nil && m.closures[callee.Kids[2]] != nil {
		return m.callEither(callee, arguments, at)
	}
	call := term.Make(term.OpCall, slices.Concat([]*term.Term{callee}, arguments)...)
	if meaning := m.language.Interpret(call); meaning != nil {
		if meaning.Op == term.OpTest || meaning.Op == term.OpGroup || meaning.Op == term.OpLoop {
			if m.file != m.path && m.site.Line > 0 {
				at = m.site
			}
			meaning = meaning.At(at.Line, at.Source)
		}
		return m.enact(meaning)
	}
	switch owner := callee.Kid(0); {
	case callee.Op == term.OpName && term.Among(callee.Text, "delete clear"):
		m.altered[call.Kid(1)] = true
	case callee.Op != term.OpSelect:
	case term.Among(callee.Text, "append push") && m.within == nil:
		m.appended[owner] = append(m.appended[owner], call.Kid(1))
	case term.Among(callee.Text, Mutators) && !term.Among(callee.Text, "append push extend add sort"):
		m.altered[owner] = true
	}
	checks := len(m.current.Checks)
	for i, argument := range arguments {
		arguments[i] = m.settle(argument, call.Callee())
	}
	call = term.Make(term.OpCall, slices.Concat([]*term.Term{callee}, arguments)...)
	call.Source = at.Source
	m.step(call, false)
	if callee.Op == term.OpSelect && term.Among(callee.Text, "then catch finally") {
		if callee.Text != "catch" || len(m.current.Checks) > checks {
			m.promised[call] = m.promised[callee.Kids[0]]
		}
		m.holdBack(call, checks)
	}
	return call
}

// promise wraps the result of an async helper, whose checks count once it is awaited.
func (m *machine) promise(result *term.Term, checks int) *term.Term {
	if len(m.current.Checks) == checks {
		return result
	}
	wrapped := term.Make(term.OpAwait, result)
	m.holdBack(wrapped, checks)
	return wrapped
}

var unawaited = term.New(term.OpOther, "not awaited")

func (m *machine) holdBack(value *term.Term, since int) {
	for _, check := range m.current.Checks[since:] {
		check.Excuses = append(slices.Clip(check.Excuses), Excuse{When: unawaited, At: m.at})
		m.promised[value] = append(m.promised[value], check)
	}
}

func (m *machine) await(value *term.Term) *term.Term {
	awaited := []*term.Term{value}
	if value.Op == term.OpCall && term.Among(value.Callee(), "all gather run") {
		awaited = slices.Concat(value.Kids, value.Kid(1).Kids)
	}
	for _, promise := range awaited {
		for _, check := range m.promised[promise] {
			if i := slices.IndexFunc(check.Excuses, func(e Excuse) bool { return e.When == unawaited }); i >= 0 {
				check.Excuses = slices.Concat(check.Excuses[:i], check.Excuses[i+1:])
			}
		}
	}
	if value.Op == term.OpAwait {
		return value.Kids[0]
	}
	return value
}

func (m *machine) mayCall(c *closure) bool {
	depth := 0
	for _, f := range m.calls {
		if f.code == c.code {
			return false
		} else if !f.isLoop {
			depth++
		}
	}
	return depth < maxCalls+len(m.current.Names)
}

// invoke follows a call of test code. A parameter with no argument is left unknown.
func (m *machine) invoke(c *closure, arguments []*term.Term) *term.Term {
	s, given := c.scope.child(), term.Make(term.OpList, arguments...)
	positional := slices.DeleteFunc(slices.Clone(arguments), func(a *term.Term) bool { return a.Op == term.OpPair })
	if c.self != nil {
		positional = slices.Insert(positional, 0, c.self)
	}
	for i, parameter := range c.code.Kids[0].Kids {
		value := given.Field(parameterName(parameter))
		switch {
		case parameter.Op == term.OpSpread && parameter.Text != "":
			value = term.Make(term.OpRecord, slices.DeleteFunc(slices.Clone(arguments), func(a *term.Term) bool { return a.Op != term.OpPair })...)
		case parameter.Op == term.OpSpread:
			value = m.rest(positional[min(i, len(positional)):])
		case value == nil && i < len(positional):
			value = positional[i]
		}
		m.bind(parameter, cmp.Or(value, term.Nil), s, true)
	}
	f := &frame{code: c.code, entry: len(m.excuses)}
	m.calls = append(m.calls, f)
	ending := m.exec(c.code.Kids[1], s)
	m.calls, m.excuses = m.calls[:len(m.calls)-1], keepSkips(m.excuses, f.entry)
	if ending == fails && f.result == nil && m.failureExcuses <= len(m.excuses) {
		return term.Make(term.OpAssert, term.False)
	}
	return cmp.Or(f.result, term.Nil)
}

func parameterName(parameter *term.Term) string {
	if parameter.Op == term.OpPair {
		return parameter.Kids[0].Text
	}
	return parameter.Text
}

func unknowns(c *closure) []*term.Term {
	var values []*term.Term
	for i, parameter := range c.code.Kids[0].Kids {
		if parameter.Origin == Handle {
			values = append(values, term.Name(Handle))
		} else {
			values = append(values, term.New(opGiven, "argument"+strconv.Itoa(i+1)))
		}
	}
	return values
}

// settle follows the functions in a value that is handed to code which may call them.
func (m *machine) settle(value *term.Term, taker string) *term.Term {
	if c := m.closures[value]; c != nil && c.code.Op == term.OpFunc && m.mayCall(c) {
		return m.deferred(term.New(term.OpOther, "not called", term.Name(taker)), func() {
			for _, result := range flatten(m.await(m.invoke(c, unknowns(c))), opEither) {
				if result.Op == opUnless {
					result = result.Kids[0]
				}
				if result.Op == term.OpCall || result.Op == term.OpAssert {
					m.perform(result)
				} else if !result.Is(term.Nil) {
					m.step(result, true)
				}
			}
		})
	}
	if m.exhausted() || value.Op != term.OpList && value.Op != term.OpRecord && value.Op != term.OpPair {
		return value
	}
	kids := make([]*term.Term, len(value.Kids))
	for i, kid := range value.Kids {
		kids[i] = m.settle(kid, taker)
	}
	if slices.Equal(kids, value.Kids) {
		return value
	}
	// The original stays in it, so that the steps which act on that still bear on it.
	return term.New(term.OpOther, term.Settled, value, term.Make(term.OpList, slices.DeleteFunc(kids, func(kid *term.Term) bool { return slices.Contains(value.Kids, kid) })...))
}

// deferred follows code that something else runs, and returns the function that stands for it.
func (m *machine) deferred(excuse *term.Term, run func()) *term.Term {
	function, within, mark := term.Make(term.OpFunc), m.within, len(m.excuses)
	m.within = function
	m.excuse(excuse, m.at, false)
	writes := len(m.journal)
	run()
	m.merge(term.New(term.OpOther, "called", function), [2]map[cell]*term.Term{m.undo(writes)}, [2]flow{})
	m.within, m.excuses = within, keepSkips(m.excuses, mark)
	return function
}

// enact does what a call to the framework means, and returns its value.
func (m *machine) enact(meaning *term.Term) *term.Term {
	switch meaning.Op {
	case term.OpAssert:
		claim, checks := m.simplify(meaning.Kids[0]), len(m.current.Checks)
		if meaning.Text != term.Promised {
			return term.Make(term.OpAssert, claim)
		}
		m.check(claim)
		return m.promise(term.Nil, checks)
	case term.OpMock:
		m.step(meaning, true)
	case term.OpTest, term.OpGroup:
		m.declareTest(meaning)
		return term.Nil
	case term.OpHook:
		m.group.hooks = append(m.group.hooks, meaning)
		return term.Nil
	case term.OpExtend:
		function := meaning.Kids[0]
		m.extended[function] = append(m.extended[function], meaning.Kids[1:]...)
		return function
	case term.OpLoop:
		return m.each(meaning)
	case term.OpImport:
		return m.imported(meaning, &scope{file: m.file})
	}
	return meaning
}

// simplify folds a claim that a language has built around evaluated values.
func (m *machine) simplify(claim *term.Term) *term.Term {
	switch claim.Op {
	case term.OpNot:
		return negate(m.simplify(claim.Kids[0]))
	case term.OpHolds:
		kids := slices.Clone(claim.Kids)
		for i, kid := range kids {
			kids[i] = m.settle(kid, claim.Text)
		}
		return term.New(claim.Op, claim.Text, kids...)
	}
	return fold(claim)
}

// each follows a loop whose body is a function, or a test that is declared for each row.
func (m *machine) each(loop *term.Term) *term.Term {
	body := loop.Kids[3]
	m.loop(loop.Kids[2], func(key, row *term.Term) {
		if c := m.closures[body]; c != nil && m.mayCall(c) {
			m.perform(m.invoke(c, []*term.Term{row, key}))
			return
		}
		if body.Op != term.OpTest && body.Op != term.OpGroup {
			m.step(term.Make(term.OpCall, body, row), true)
			return
		}
		arguments := []*term.Term{row}
		if row.Op == term.OpList && loop.Text != "" {
			arguments = row.Kids
		}
		kids := slices.Concat([]*term.Term{title(body.Kids[0], arguments)}, body.Kids[1:], arguments)
		m.declareTest(term.New(body.Op, body.Text, kids...).At(loop.Line, loop.Source))
	})
	return term.Nil
}

// title fills in the %s and $field marks in the name of a test for one row.
func title(pattern *term.Term, arguments []*term.Term) *term.Term {
	name := pattern.Plain()
	for _, argument := range arguments {
		if before, rest, found := strings.Cut(name, "%"); found && rest != "" {
			name = before + argument.Plain() + rest[1:]
		}
		for _, pair := range argument.Kids {
			if pair.Op == term.OpPair {
				name = strings.ReplaceAll(name, "$"+pair.Kids[0].Plain(), pair.Kids[1].Plain())
			}
		}
	}
	return term.String(name)
}
