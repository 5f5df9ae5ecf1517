package pyfacts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// The machine's work is bounded by the size of the code that it reads.
const (
	initialFuel = 500_000
	fuelPerByte = 4
	maxDepth    = 2000
)

// machine follows the code for one kind of fact.
type machine struct {
	*project
	kind    contract.Kind
	facts   *contract.Facts
	modules map[string]*module
	// The record: results of calls that leave the project, and all that is defined or imported.
	made      []*foreign
	classes   []*class
	functions []*function
	imports   []imported
	// entered has the functions that were called, with the number of calls under way.
	entered     map[*node]int
	settings    []*module
	fuel, depth int
	exhausted   bool
}

// imported is a name of a library's that a file imports.
type imported struct {
	path string
	contract.Place
}

type module struct {
	name    string
	scope   *scope
	root    *node
	started bool
}

// scope holds the names of a module, a class or a call.
type scope struct {
	file  string
	outer *scope
	vars  map[string]value
	// members are the declarations of a module or class, in order.
	members []member
	stars   []value
	// undo has the earlier values of the names that the branch under way has set.
	undo map[string]value
	// class is set in a class's body, and function in a call.
	class    *class
	function *function
	results  []value
	yielded  *list
	globals  []string
}

// member is a name as a module or class declares it.
type member struct {
	name       string
	value      value
	annotation *node
	// bare means that it has an annotation and no value.
	bare  bool
	scope *scope
	contract.Place
}

func newMachine(code *project, kind contract.Kind, facts *contract.Facts) *machine {
	return &machine{project: code, kind: kind, facts: facts, modules: map[string]*module{}, entered: map[*node]int{}, fuel: initialFuel}
}

func (s *scope) inner() *scope { return &scope{file: s.file, outer: s, vars: map[string]value{}} }

func (s *scope) place(n *node) contract.Place { return contract.Place{File: s.file, Line: n.Line} }

func (s *scope) set(name string, v value) {
	if slices.Contains(s.globals, name) {
		for s.outer != nil {
			s = s.outer
		}
	}
	if _, saved := s.undo[name]; s.undo != nil && !saved {
		old, defined := s.vars[name]
		if !defined {
			old = none{}
		}
		s.undo[name] = old
	}
	s.vars[name] = v
}

// gap reports what may exist under a name or path that has holes.
func (m *machine) gap(name, method, reason string, place contract.Place) {
	prefix, _, _ := strings.Cut(name, hole)
	suffix := name[strings.LastIndex(name, hole)+1:]
	m.facts.Gaps = append(m.facts.Gaps, contract.Gap{Kind: m.kind, Reason: reason, Prefix: prefix, Suffix: suffix, Method: method, Place: place})
}

// spend reports whether the machine may take one more step.
func (m *machine) spend(place contract.Place) bool {
	if m.fuel--; m.fuel > 0 && m.depth < maxDepth {
		return true
	}
	if !m.exhausted {
		m.exhausted = true
		m.gap(hole, "", "the code takes too many steps to follow", place)
	}
	return false
}

// descend counts a level of recursion until its result is called.
func (m *machine) descend() func() {
	m.depth++
	return func() { m.depth-- }
}

// runWhere runs the files that may matter, outer ones first as Python would.
func (m *machine) runWhere(matters func(file, source string) bool) []*module {
	var modules []*module
	var files []string
	for _, file := range m.Paths {
		source, err := m.source(file)
		if err != nil {
			m.gap(hole, "", err.Error(), contract.Place{File: file, Line: 1})
			continue
		}
		if strings.Contains(source, "ROOT_URLCONF") {
			m.settings = append(m.settings, m.module(moduleOf(file)))
		}
		if matters(file, source) {
			modules, files = append(modules, m.module(moduleOf(file))), append(files, file)
		}
	}
	lang.ParseAll(m.Files, files)
	slices.SortStableFunc(modules, func(a, b *module) int { return strings.Count(a.name, "/") - strings.Count(b.name, "/") })
	for _, one := range modules {
		m.run(one)
	}
	return modules
}

func (m *machine) module(name string) *module {
	if m.modules[name] == nil {
		m.modules[name] = &module{name: name, scope: &scope{file: m.files[name], vars: map[string]value{}}}
	}
	return m.modules[name]
}

func (m *machine) run(one *module) *module {
	if one.started || one.scope.file == "" {
		return one
	}
	one.started = true
	file, err := m.Files.Parse(one.scope.file)
	if err != nil {
		m.gap(hole, "", err.Error(), contract.Place{File: one.scope.file, Line: 1})
		return one
	}
	one.root = treesitter.Of(file).Root
	if file.Syntax.HasErrors() {
		m.gap(hole, "", "the file has a syntax error", contract.Place{File: file.Path, Line: faultyLine(one.root)})
	}
	m.fuel += fuelPerByte * len(file.Content)
	m.block(one.root, one.scope)
	return one
}

func faultyLine(root *node) int {
	line := 0
	root.Walk(func(n *node) bool {
		if line == 0 && n.Is("ERROR") {
			line = n.Line
		}
		return line == 0
	})
	return max(line, 1)
}

// load gives the module that a file means by a dotted name.
func (m *machine) load(dotted, file string) value {
	if hasHole(dotted) {
		return nil
	}
	if name, ok := m.locate(dotted, file); ok {
		return m.module(name)
	}
	return library(dotted)
}

// find gives what a dotted name such as shop.views.index stands for.
func (m *machine) find(dotted, file string) value {
	dotted = strings.ReplaceAll(dotted, ":", ".")
	if dot := strings.LastIndex(dotted, "."); dot > 0 && !hasHole(dotted) {
		return m.force(m.attribute(m.load(dotted[:dot], file), dotted[dot+1:]))
	}
	return m.load(dotted, file)
}

func (m *machine) importNames(n *node, s *scope) {
	names := slices.DeleteFunc(n.Named(), func(name *node) bool { return name.Is("line_continuation") })
	var from value
	if n.Is("import_from_statement") && len(names) > 0 {
		from, names = m.load(names[0].Text, s.file), names[1:]
	}
	for _, name := range names {
		alias := name.Field("alias").String()
		if alias != "" {
			name = name.Field("name")
		}
		dotted := name.String()
		whole := from
		switch top, _, _ := strings.Cut(dotted, "."); {
		case name.Is("wildcard_import"):
			s.stars = append(s.stars, from)
		case from != nil:
			whole = m.attribute(from, dotted)
			s.set(cmp.Or(alias, dotted), whole)
		case alias != "":
			whole = m.load(dotted, s.file)
			s.set(alias, whole)
		default:
			whole = m.load(dotted, s.file)
			s.set(top, m.load(top, s.file))
		}
		if f, ok := whole.(*foreign); ok {
			m.imports = append(m.imports, imported{f.path, s.place(n)})
		}
	}
}

// force looks up a late name.
func (m *machine) force(v value) value {
	l, ok := v.(*late)
	if !ok {
		return v
	}
	if l.busy || m.depth > maxDepth {
		return nil
	}
	defer m.descend()()
	owner := m.force(l.owner)
	from, isModule := owner.(*module)
	if isModule {
		m.run(from)
	}
	l.busy = true
	defer func() { l.busy = false }()
	if !isModule {
		return m.force(m.attribute(owner, l.name))
	}
	found, _ := m.global(from.scope, l.name, map[*scope]bool{})
	if found = m.force(found); found == nil && m.exists(path.Join(from.name, l.name)) {
		return m.module(path.Join(from.name, l.name))
	}
	return found
}

// global finds a name in a module, or in those of the project from which it imports everything.
func (m *machine) global(s *scope, name string, seen map[*scope]bool) (value, bool) {
	if v, ok := s.vars[name]; ok || seen[s] {
		return v, ok
	}
	seen[s] = true
	for _, star := range slices.Backward(s.stars) {
		if from, ok := star.(*module); ok {
			if v, ok := m.global(m.run(from).scope, name, seen); ok {
				return v, true
			}
		}
	}
	return nil, false
}

func (m *machine) lookup(name string, s *scope) value {
	for at := s; at.outer != nil; at = at.outer {
		if v, ok := at.vars[name]; ok && (at.class == nil || s.function == nil) {
			return v
		}
	}
	for s.outer != nil {
		s = s.outer
	}
	if v, ok := m.global(s, name, map[*scope]bool{}); ok {
		return v
	}
	if !among(name, builtinNames) {
		for _, star := range slices.Backward(s.stars) {
			if is[*foreign](star) {
				return m.attribute(star, name)
			}
		}
		return nil
	}
	return library("builtins." + name)
}

// setting is the value of one of Django's settings, or nil.
func (m *machine) setting(name string) value {
	for _, settings := range m.settings {
		if v := m.force(&late{owner: settings, name: name}); v != nil {
			return v
		}
	}
	return nil
}

// reportUnread reports each use of the libraries that no reader knows.
func (m *machine) reportUnread(libraries string) {
	for _, one := range m.imports {
		for name := range strings.FieldsSeq(libraries) {
			if strings.HasPrefix(one.path+".", name+".") {
				m.gap(hole, "", "Lattice does not read "+name, one.Place)
			}
		}
	}
}
