package gofacts

import (
	"go/ast"

	"lattice/judge/contract"
)

// library gives meaning to the parts of other people's code that one kind of fact depends on.
type library interface {
	// assume is an unknown value of a library's type, or nil if the type means nothing.
	assume(t *typ) value
	// build sees a literal of a library's type, and may return its value.
	build(t *typ, fields map[string]value, at site) value
	// wants reports whether a function that is given a value must be walked, however often.
	wants(v value) bool
	// call sees a call that cannot be followed, and may return its result.
	call(callee value, c *call) value
}

// machine works out values without running anything.
type machine struct {
	*project
	library    library
	globals    map[*member]*cell
	results    map[*ast.ValueSpec]value
	fieldLists map[*ast.FieldList][]field
	consulted  map[*file]bool
	indexed    map[*pack]bool
	methods    map[string][]*member
	histories  map[*ast.BlockStmt]*history
	// pending are functions that were handed on as values, and may be called by unseen code.
	pending []*function
	// unresolved are the names of methods that were called on unknown values.
	unresolved map[string]bool
	// providers are the constructors given to a dependency injector, and provided their results.
	providers map[typeKey]*function
	provided  map[*function]value
	defaults  map[string]value
	// leading are the packages whose code may lead to the library.
	leading map[*pack]bool
	// reach is how the code that the machine is in can be reached.
	reach reach

	clock int
	// fork is the time at which the innermost undecided branch began, and journal what it overwrote.
	fork    int
	journal []write
	// findings counts what the library has learned, and effects the writes that outlive a call.
	findings, effects int
	// stateReads counts the reads of packages' variables. What comes of one is
	// only a default, since not every write to it is seen.
	stateReads    int
	depth         int
	steps, budget int
	exhausted     *contract.Place
}

// The machine may take a number of steps that is linear in the code that it has read.
const (
	baseSteps    = 1_000_000
	stepsPerByte = 4
	maxDepth     = 2000
)

// iotaName holds iota in the scope of a constant. No variable can have this name.
const iotaName = "const"

type typeKey struct {
	path, name string
	member     *member
}

func (t *typ) key() typeKey { return typeKey{t.path, t.name, t.member} }

// cell is a variable or a field.
type cell struct {
	value value
	born  int
	local bool
	// stated marks a field that its literal gave a value.
	stated bool
}

type write struct {
	cell  *cell
	value value
}

type scope struct {
	parent *scope
	file   *file
	cells  map[string]*cell
	frame  *frame
}

// site is a node of a file.
type site struct {
	file *file
	node ast.Node
}

func (s site) place() contract.Place { return s.file.place(s.node) }

func newMachine(p *project, lib library) *machine {
	return &machine{
		project: p, library: lib, budget: baseSteps,
		globals: map[*member]*cell{}, results: map[*ast.ValueSpec]value{}, fieldLists: map[*ast.FieldList][]field{},
		consulted: map[*file]bool{}, indexed: map[*pack]bool{}, histories: map[*ast.BlockStmt]*history{},
		unresolved: map[string]bool{}, providers: map[typeKey]*function{}, provided: map[*function]value{},
		defaults: map[string]value{},
	}
}

func (s *scope) child() *scope { return &scope{parent: s, file: s.file, frame: s.frame} }

func (s *scope) find(name string) *cell {
	for ; s != nil; s = s.parent {
		if found := s.cells[name]; found != nil {
			return found
		}
	}
	return nil
}

func (m *machine) tick() int {
	m.clock++
	return m.clock
}

// enter takes a step into a node, if the limits allow. The caller must leave.
func (m *machine) enter(node ast.Node, s *scope) bool {
	m.depth++
	m.steps++
	if m.exhausted == nil && (m.steps > m.budget || m.depth > maxDepth) {
		place := s.file.place(node)
		m.exhausted = &place
	}
	return m.steps <= m.budget && m.depth <= maxDepth
}

func (m *machine) leave() { m.depth-- }

func (m *machine) define(s *scope, name string, v value) {
	if s.cells == nil {
		s.cells = map[string]*cell{}
	}
	s.cells[name] = &cell{value: v, born: m.tick(), local: true}
}

func (m *machine) set(c *cell, v value) {
	if c.born < m.fork {
		m.journal = append(m.journal, write{c, c.value})
	}
	if !c.local && !isVague(v) {
		m.effects++
	}
	c.value = v
}

// consult returns a file's declarations.
func (m *machine) consult(f *file) []*member {
	if !m.consulted[f] {
		m.consulted[f] = true
		m.budget += stepsPerByte * len(f.content)
		m.parse(f)
	}
	return f.members
}

func (m *machine) membersOf(p *pack) map[string][]*member {
	if m.indexed[p] {
		return p.members
	}
	m.indexed[p], p.members = true, map[string][]*member{}
	for _, f := range p.files {
		for _, one := range m.consult(f) {
			p.members[one.key()] = append(p.members[one.key()], one)
		}
	}
	return p.members
}

// declarations finds what a name means at the top of a file.
func (m *machine) declarations(name string, f *file) []*member {
	found := m.membersOf(f.pack)[name]
	for _, one := range f.dotImports {
		if found == nil && one.pack != nil {
			found = m.membersOf(one.pack)[name]
		}
	}
	return found
}

// importNamed finds the import that an expression names.
func importNamed(expr ast.Expr, s *scope) (imported, bool) {
	if name, ok := expr.(*ast.Ident); ok && s.find(name.Name) == nil {
		one, found := s.file.importsByName[name.Name]
		return one, found
	}
	return imported{}, false
}

// referent finds the declarations that a name, or a package's member, refers to.
func (m *machine) referent(expr ast.Expr, s *scope) []*member {
	switch expr := expr.(type) {
	case *ast.Ident:
		if s.find(expr.Name) == nil {
			return m.declarations(expr.Name, s.file)
		}
	case *ast.SelectorExpr:
		if from, ok := importNamed(expr.X, s); ok && from.pack != nil {
			return m.membersOf(from.pack)[expr.Sel.Name]
		}
	}
	return nil
}

// global is a package's member, worked out when it is first needed.
func (m *machine) global(declared *member) *cell {
	if found := m.globals[declared]; found != nil {
		return found
	}
	c := &cell{}
	m.globals[declared] = c
	fork := m.fork
	m.fork = 0
	c.value = m.initial(declared, &scope{file: declared.file})
	m.fork = fork
	if made, ok := c.value.(*object); ok {
		made.born = 0
	}
	return c
}

func (m *machine) valueOf(declarations []*member) value {
	values := make([]value, len(declarations))
	for i, declared := range declarations {
		if values[i] = m.global(declared).value; declared.spec != nil && !declared.constant {
			values[i] = each(values[i], asPreset) // A flag or the linker may change it.
			if !is[*list](values[i]) {
				m.stateReads++
			}
		}
	}
	return joinAll(values)
}

// initial is the value that a declaration gives its name.
func (m *machine) initial(declared *member, s *scope) value {
	spec := declared.spec
	switch {
	case declared.function != nil:
		return &function{signature: declared.function.Type, body: declared.function.Body, scope: s}
	case declared.typeSpec != nil:
		return m.declaredType(declared, s)
	case len(spec.Values) == 0 && spec.Type != nil:
		return m.zero(spec.Type, s)
	case declared.constant:
		s = s.child()
		m.define(s, iotaName, integer(declared.iota))
	case len(spec.Values) == 1 && len(spec.Names) > 1:
		if declared.index == 0 || m.results[spec] == nil {
			m.results[spec] = m.eval(spec.Values[0], s)
		}
		return part(m.results[spec], declared.index)
	}
	if declared.index >= len(spec.Values) {
		return nil
	}
	return m.typed(first(m.eval(spec.Values[declared.index], s)), spec.Type, s)
}

// typed falls back on the declared type of a value that is unknown.
func (m *machine) typed(v value, expr ast.Expr, s *scope) value {
	if expr == nil || is[setting](v) || is[null](v) || !isVague(v) || is[*object](v) || is[native](v) {
		return v
	}
	if assumed := m.assume(m.typeOf(expr, s)); assumed != nil && (!is[foreign](v) || !is[foreign](assumed)) {
		return assumed
	}
	return v
}
