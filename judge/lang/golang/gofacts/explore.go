package gofacts

import (
	"go/ast"
	"slices"
)

// reach is how surely a piece of code runs.
type reach int

const (
	fromMain reach = iota
	// fromOutside is code that only another module can call.
	fromOutside
	fromNowhere
)

// explore walks the project's programs from their start, and then the
// functions of the files that matter which no program led to.
func (m *machine) explore(matters func(*file) bool) {
	var files []*file
	for _, f := range m.files {
		if matters(f) {
			files = append(files, f)
			m.consult(f)
		}
	}
	if len(files) == 0 {
		return
	}
	started := map[*pack]bool{}
	m.leading = m.leadingTo(files)
	for _, f := range m.files {
		if f.pack.name == "main" && m.leading[f.pack] && !started[f.pack] {
			m.start(f.pack, started)
			for _, main := range m.membersOf(f.pack)["main"] {
				m.visit(main)
			}
		}
	}
	m.settle(files)

	m.reach = fromOutside
	for _, f := range files {
		m.start(f.pack, started)
	}
	for _, declared := range m.callersFirst(files) {
		if m.reach = fromOutside; !declared.name.IsExported() && !m.unresolved[declared.name.Name] {
			m.reach = fromNowhere
		}
		m.visit(declared)
		m.drain()
	}
}

// leadingTo finds the packages that hold the files or, at any remove, import them.
func (m *machine) leadingTo(files []*file) map[*pack]bool {
	importers := map[*pack][]*pack{}
	for _, f := range m.files {
		for _, one := range f.imports {
			importers[one.pack] = append(importers[one.pack], f.pack)
		}
	}
	leading := map[*pack]bool{}
	var queue []*pack
	for _, f := range files {
		queue = append(queue, f.pack)
	}
	for i := 0; i < len(queue); i++ {
		if !leading[queue[i]] {
			leading[queue[i]] = true
			queue = append(queue, importers[queue[i]]...)
		}
	}
	return leading
}

// start initializes a package after those that it imports.
func (m *machine) start(p *pack, started map[*pack]bool) {
	if p == nil || started[p] {
		return
	}
	started[p] = true
	for _, f := range p.files {
		for _, one := range f.imports {
			m.start(one.pack, started)
		}
	}
	for _, f := range p.files {
		if !f.mentions("func init(", "var _ =", "\t_ = ") {
			continue
		}
		for _, declared := range m.consult(f) {
			if key := declared.key(); key == "init" || key == "_" {
				m.visit(declared)
			}
		}
	}
}

// settle walks what may be called in ways that were not seen.
func (m *machine) settle(files []*file) {
	for walked := -1; walked != len(m.histories) && m.exhausted == nil; {
		walked = len(m.histories)
		m.drain()
		for _, f := range files {
			m.steps += len(f.members)
			for _, declared := range f.members {
				if declared.receiver() != "" && m.unresolved[declared.name.Name] {
					m.visit(declared)
				}
			}
		}
	}
}

// drain walks the pending functions. Those that take a library's value come
// last, since one of the others may turn out to call them with a real one.
func (m *machine) drain() {
	var late []*function
	for len(m.pending)+len(late) > 0 {
		var next *function
		if len(m.pending) == 0 {
			next, late = late[0], late[1:]
		} else if next, m.pending = m.pending[0], m.pending[1:]; m.isDue(next) && m.takesNative(next) {
			late = append(late, next)
			continue
		}
		if m.isDue(next) {
			m.callBlind(next)
		}
	}
}

func (m *machine) isDue(fn *function) bool {
	past := m.historyOf(fn)
	return past.runs == 0 && !past.handler && m.leading[fn.scope.file.pack]
}

func (m *machine) takesNative(fn *function) bool {
	return slices.ContainsFunc(m.listed(fn.signature.Params), func(parameter field) bool {
		return is[native](m.assume(m.typeOf(parameter.expr, fn.scope)))
	})
}

// visit walks a declaration that was not walked yet.
func (m *machine) visit(declared *member) {
	if declared.function == nil {
		m.global(declared)
		return
	}
	if past := m.histories[declared.function.Body]; past != nil && (past.runs > 0 || past.handler) {
		return
	}
	if fn, ok := m.unbound(declared).(*function); ok {
		m.callBlind(fn)
	}
}

// unbound is a function, or a method of an unknown receiver.
func (m *machine) unbound(declared *member) value {
	if declared.receiver() == "" {
		return m.global(declared).value
	}
	return m.bind(declared, m.assumeReceiver(declared))
}

// callBlind calls a function as unseen code would, and hands that code the result.
func (m *machine) callBlind(fn *function) value {
	c := &call{site: site{fn.scope.file, fn.body}}
	for _, parameter := range m.listed(fn.signature.Params) {
		c.args = append(c.args, m.inject(m.typeOf(parameter.expr, fn.scope)))
	}
	result := m.run(fn, c)
	m.library.call(caller{ofFunction: true}, &call{site: c.site, args: []value{first(result)}})
	return result
}

// caller stands for unseen code that gets a value.
type caller struct {
	known
	// ofFunction means that the value is the result of a function that it called.
	ofFunction bool
}

// inject is what a dependency injector would give for a type.
func (m *machine) inject(t *typ) value {
	provider := m.providers[t.key()]
	if provider == nil {
		return nil
	}
	if _, begun := m.provided[provider]; !begun {
		m.provided[provider] = nil
		m.provided[provider] = first(m.callBlind(provider))
	}
	return m.provided[provider]
}

// callersFirst orders the files' functions and variables so that each is, where
// possible, first reached from its caller, with its arguments known.
func (m *machine) callersFirst(files []*file) []*member {
	var all []*member
	named := map[string][]*member{}
	for _, f := range files {
		for _, declared := range f.members {
			if declared.typeSpec == nil && !declared.constant {
				all = append(all, declared)
				named[declared.name.Name] = append(named[declared.name.Name], declared)
			}
		}
	}
	// The reverse of the order in which a search finishes puts callers first.
	var finished []*member
	seen := map[*member]bool{}
	var search func(*member)
	search = func(declared *member) {
		if seen[declared] {
			return
		}
		seen[declared] = true
		ast.Inspect(declared.code(), func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				callees := named[name.Name]
				delete(named, name.Name)
				for _, callee := range callees {
					search(callee)
				}
			}
			return true
		})
		finished = append(finished, declared)
	}
	// The exported ones are searched last, so that what they use is reached through them.
	for _, exported := range []bool{false, true} {
		for _, declared := range all {
			if declared.name.IsExported() == exported {
				search(declared)
			}
		}
	}
	slices.Reverse(finished)
	return finished
}

func (m *member) code() ast.Node {
	if m.function != nil {
		return m.function.Body
	}
	return m.spec
}
