package suite

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/suite/term"
)

// self is the Text of an instance of a test class.
const self = "self"

// The methods that a runner calls around each test of a class or module.
const (
	setUps    = "setUpModule setup_module setup_function setUpClass setup_class SetupSuite setUp asyncSetUp setup_method setup SetupTest"
	tearDowns = "tearDown asyncTearDown teardown_method TearDownTest"
)

// discover declares the tests that a runner finds by name, in what a file has defined at its end.
func (m *machine) discover(module *scope) {
	m.collect(m.namespace(m.path, module), []*scope{module}, nil)
}

func (m *machine) collect(owner *term.Term, scopes []*scope, marks []*term.Term) {
	if len(m.current.Names) > lang.MaxNesting {
		return
	}
	var names []string
	seen := map[string]bool{}
	for _, s := range scopes {
		for _, name := range s.names {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
		}
	}
	if seen["pytestmark"] {
		marks = slices.Concat(marks, flatten(m.field(owner, "pytestmark"), term.OpList))
	}
	if seen["__test__"] && m.field(owner, "__test__").Is(term.False) || seen["__init__"] && owner.Text == self && !m.isUnit(scopes) {
		marks = append(slices.Clip(marks), term.Make(term.OpSkip, term.True))
	}
	for _, name := range names {
		value := m.raw(scopes, name)
		c := m.closures[value]
		switch {
		case c == nil || m.isFixture(value):
		case c.code.Op == term.OpClass:
			m.collectClass(name, c, marks)
		case m.namesTest(name) && (m.language.Discovers || owner.Text == self):
			m.collectTest(name, m.closures[m.field(owner, name)], owner, slices.Concat(marks, c.decorators))
		}
	}
}

func (m *machine) namesTest(name string) bool {
	return m.language.Discovers && strings.HasPrefix(name, "test") || !m.language.Discovers && strings.HasPrefix(name, "Test")
}

// collectHelpers reads the checks in the methods of a class, whose calls are not followed.
func (m *machine) collectHelpers(class *scope) {
	outer := m.place
	for _, name := range class.names {
		if c := m.closures[m.raw([]*scope{class}, name)]; c != nil && c.code.Op == term.OpFunc {
			m.enter(name, c.code.Line)
			m.current.Helper, m.group = true, &group{focused: true}
			m.postpone(c.code, func() {
				start := m.last
				m.perform(m.invoke(c, unknowns(c)))
				m.last = start
			})
			m.place = outer
		}
	}
}

// raw is the value of a name, without following a declaration that is still lazy.
func (m *machine) raw(scopes []*scope, name string) *term.Term {
	for _, s := range scopes {
		if value := m.cells[cell{scope: s, name: name}]; value != nil {
			return value
		}
	}
	return nil
}

// unit is declared in the scope of a class that derives from a framework's own.
const unit = "derives from a test case"

func (m *machine) isUnit(scopes []*scope) bool { return m.raw(scopes, unit) != nil }

// lineage lists the scopes of a class and then of its bases.
func (m *machine) lineage(c *closure, depth int) []*scope {
	s := c.scope.child()
	m.exec(c.code.Kids[1], s)
	scopes := []*scope{s}
	for _, base := range m.evalAll(c.code.Kids[0].Kids, c.scope) {
		if parent := m.closures[base]; parent != nil && parent.code.Op == term.OpClass && parent != c && depth < maxCalls {
			scopes = append(scopes, m.lineage(parent, depth+1)...)
		} else if strings.Contains(base.Callee(), "Test") || base.Callee() == "Suite" {
			m.declare(s, unit, term.True)
		}
	}
	return scopes
}

func (m *machine) collectClass(name string, c *closure, marks []*term.Term) {
	outer := m.place
	defer func() { m.place = outer }()
	scopes := m.lineage(c, 0)
	m.enter(name, c.code.Line)
	hasTests := slices.ContainsFunc(scopes, func(s *scope) bool { return slices.ContainsFunc(s.names, m.namesTest) })
	if !hasTests {
		m.collectHelpers(scopes[0])
	}
	if !hasTests || !strings.HasPrefix(name, "Test") && !m.isUnit(scopes) {
		return
	}
	m.collect(m.namespace(self, slices.Concat([]*scope{c.scope.child()}, scopes)...), scopes, slices.Concat(marks, c.decorators))
}

// row is one set of a test's parameters.
type row struct {
	id     string
	values []*term.Term
	marks  []*term.Term
}

func (m *machine) collectTest(name string, c *closure, owner *term.Term, marks []*term.Term) {
	if c == nil {
		return
	}
	outer := m.place
	rows := []row{{marks: marks}}
	for _, mark := range slices.Backward(marks) {
		if mark.Callee() == "parametrize" {
			rows = m.multiply(rows, mark)
		}
	}
	for _, r := range rows {
		m.enter(name, c.code.Line)
		if len(r.values) > 0 {
			m.enter(r.id, c.code.Line)
		}
		m.postpone(c.code, func() { m.runTest(c, owner, r) })
		m.place = outer
	}
}

func (m *machine) multiply(rows []row, mark *term.Term) []row {
	declared, table := cmp.Or(mark.Field("argnames"), mark.Kid(1)), cmp.Or(mark.Field("argvalues"), mark.Kid(2))
	names := strings.FieldsFunc(declared.Plain(), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range declared.Kids {
		names = append(names, name.Plain())
	}
	sets := table.Kids
	if table.Op != term.OpList || m.altered[table] {
		sets = []*term.Term{term.New(opGiven, "element", table)}
	}
	var product []row
	for i, set := range sets {
		one := m.parameters(names, set, len(names) > 1 || declared.Op == term.OpList)
		if ids := mark.Field("ids"); ids != nil && one.id == "" {
			one.id = ids.Kid(i).Plain()
		}
		if one.id == "" {
			for _, pair := range one.values {
				one.id += "-" + pair.Kids[1].Plain()
			}
		}
		for _, r := range rows {
			if m.spent += 100; m.exhausted() {
				return nil
			}
			product = append(product, row{strings.Trim(r.id+"-"+one.id, "-"), slices.Concat(r.values, one.values), slices.Concat(r.marks, one.marks)})
		}
	}
	return product
}

func (m *machine) parameters(names []string, set *term.Term, several bool) row {
	var r row
	if set.Op == term.OpCall && set.Callee() == "param" {
		if id := set.Field("id"); id != nil {
			r.id = id.Plain()
		}
		r.marks = flatten(cmp.Or(set.Field("marks"), term.Nil), term.OpList)
		set, several = term.Make(term.OpList, set.Kids[1:]...), true
	}
	for i, name := range names {
		value := set
		if several {
			value = m.part(set, i, false)
		}
		r.values = append(r.values, term.Make(term.OpPair, term.String(name), value))
	}
	return r
}

// fixtures are the values that one test has asked for by name.
type fixtures struct {
	owner  *term.Term
	values map[string]*term.Term
}

func (m *machine) runTest(c *closure, owner *term.Term, r row) {
	f := &fixtures{owner, map[string]*term.Term{}}
	for _, pair := range r.values {
		f.values[pair.Kids[0].Plain()] = pair.Kids[1]
	}
	for _, mark := range r.marks {
		m.applyMark(mark, f)
	}
	for _, s := range slices.Backward(m.visible(owner)) {
		for _, name := range s.names {
			if value := m.raw([]*scope{s}, name); m.isFixture(value) && term.True.Is(cmp.Or(decorator(m.closures[value], "fixture").Field("autouse"), term.False)) {
				m.fixture(name, f)
			}
		}
	}
	m.callEach(owner, setUps)
	m.perform(m.invoke(c, m.inject(c, f)))
	m.callEach(owner, tearDowns)
}

func (m *machine) applyMark(mark *term.Term, f *fixtures) {
	meaning := mark
	if mark.Op == term.OpName || mark.Op == term.OpSelect {
		meaning = cmp.Or(m.language.Interpret(term.Make(term.OpCall, mark)), mark)
	}
	switch {
	case meaning.Op == term.OpSkip:
		m.excuse(meaning.Kids[0], term.Nil.At(m.at.Line, "it is marked "+cmp.Or(meaning.Text, "as no test")), true)
	case meaning.Op == term.OpMock:
		m.step(meaning, true)
	case meaning.Op == term.OpFunc:
		m.excuse(term.Name("wrapped"), term.Nil.At(m.at.Line, "a decorator from the tests' own code wraps it"), false)
	case mark.Callee() == "usefixtures":
		for _, name := range mark.Kids {
			m.fixture(name.Plain(), f)
		}
	}
}

func (m *machine) callEach(owner *term.Term, names string) {
	for name := range strings.FieldsSeq(names) {
		if value := m.raw(m.spaces[owner], name); value != nil && m.closures[value] != nil && !m.isFixture(value) && (name != "setup" || owner.Text == self) {
			if c := m.closures[m.field(owner, name)]; c != nil && c.code.Op == term.OpFunc {
				m.invoke(c, nil)
			}
		}
	}
}

// visible lists the scopes in which a test looks for fixtures, nearest first.
func (m *machine) visible(owner *term.Term) []*scope {
	scopes := append(slices.Clone(m.spaces[owner]), m.modules[m.path])
	if m.language.Discovers {
		for _, file := range m.sharedWith(m.path) {
			scopes = append(scopes, m.module(file))
		}
	}
	return scopes
}

func (m *machine) isFixture(value *term.Term) bool {
	c := m.closures[value]
	return c != nil && c.code.Op == term.OpFunc && decorator(c, "fixture") != nil
}

func (m *machine) inject(c *closure, f *fixtures) []*term.Term {
	var arguments []*term.Term
	for i, parameter := range c.code.Kids[0].Kids {
		if parameter.Op == term.OpName && (i > 0 || c.self == nil) {
			arguments = append(arguments, term.Make(term.OpPair, term.String(parameter.Text), m.fixture(parameter.Text, f)))
		}
	}
	return arguments
}

func (m *machine) fixture(name string, f *fixtures) *term.Term {
	if f.values[name] != nil {
		return f.values[name]
	}
	f.values[name] = term.New(opGiven, name)
	for _, s := range m.visible(f.owner) {
		if value := m.raw([]*scope{s}, name); m.isFixture(value) {
			c := m.closures[m.method(value, f.owner)]
			if c == nil {
				break
			}
			arguments := m.inject(c, f)
			if table := decorator(c, "fixture").Field("params"); table != nil {
				arguments = append(arguments, term.Make(term.OpPair, term.String("request"), term.New(opGiven, "request", term.New(term.OpOther, Rows, table))))
			}
			f.values[name] = m.invoke(c, arguments)
			break
		}
	}
	m.held[f.values[name]] = true
	return f.values[name]
}

// Rows is the Text of a table that was not unrolled, to which rows may be added. Its kid is the table.
const Rows = "rows"
