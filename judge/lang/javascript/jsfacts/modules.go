package jsfacts

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// module is a file that has run, or is running.
type module struct {
	path  string
	tree  *treesitter.Tree
	scope *scope
	// handle is CommonJS's `module`, whose exports may be replaced.
	handle *object
}

func (m *module) exports() value { return option(m.handle, "exports") }

func (m *module) place(n *node) contract.Place { return contract.Place{File: m.path, Line: n.Line} }

// load runs a file once.
func (m *machine) load(file string) *module {
	if loaded := m.modules[file]; loaded != nil {
		return loaded
	}
	exports := &object{}
	loaded := &module{path: file, handle: (&object{open: true}).set("exports", exports), tree: &treesitter.Tree{}}
	loaded.scope = &scope{module: loaded, exports: exports}
	m.modules[file] = loaded
	if path.Ext(file) == ".json" {
		loaded.handle.set("exports", fromJSON(m.json(file), 0))
		return loaded
	}
	parsed, err := m.Files.Parse(file)
	if err != nil {
		loaded.handle.set("exports", unread{err.Error()})
		loaded.tree.Faulty = true
		return loaded
	}
	loaded.tree = treesitter.Of(parsed)
	m.budget += stepsPerByte * len(parsed.Content)
	for name, v := range map[string]value{
		"module": loaded.handle, "exports": exports, "__filename": text(absolute(file)), "__dirname": text(absolute(path.Dir(file))),
		"require": builtin(func(c *call) value { return m.require(loaded, c.arg(0)) }),
	} {
		loaded.scope.vars.set(name, v)
	}
	doubt, depth := m.doubt, m.depth
	m.doubt, m.depth = 0, 0
	m.block(loaded.tree.Root, loaded.scope, &frame{})
	m.doubt, m.depth = doubt, depth
	return loaded
}

// run loads files that may hold facts, and reports those that do not parse.
func (m *machine) run(files []string) {
	lang.ParseAll(m.Files, files)
	for _, file := range files {
		if loaded := m.load(file); loaded.tree.Faulty {
			place := contract.Place{File: file, Line: 1}
			loaded.tree.Root.Walk(func(n *node) bool {
				if n.Is("ERROR") && place.Line == 1 {
					place.Line = n.Line
				}
				return place.Line == 1
			})
			m.gap(place, "this file could not be parsed")
		}
	}
}

func (m *machine) require(from *module, specifier value) value {
	name, ok := known(specifier)
	if !ok {
		return unread{"a module is chosen at run time"}
	}
	file, local := m.resolve(from.path, name)
	switch {
	case file != "":
		return m.load(file).exports()
	case local:
		return unread{"the module " + name + " is not in the repository"}
	}
	return &foreign{module: strings.TrimPrefix(name, "node:")}
}

// defaultOf is a module's default export: all of it, for CommonJS.
func defaultOf(exports value) value {
	if o, ok := exports.(*object); ok && o.slots["default"] != nil {
		return o.slots["default"].get()
	}
	return exports
}

// imported reads one export when it is first used. An empty name means them all.
func (m *machine) imported(source *node, name string, s *scope) *slot {
	return &slot{pending: func() value {
		switch exports := m.require(s.module, m.eval(source, s)); name {
		case "":
			return exports
		case "default":
			return defaultOf(exports)
		default:
			// In a cycle of imports, the export may be yet to come.
			if v := m.member(exports, name); !isAbsent(v) {
				return v
			}
			return nil
		}
	}}
}

func (m *machine) importAll(n *node, s *scope) {
	source := n.Field("source")
	if clause := n.First(); clause.Is("import_require_clause") {
		s.vars.put(clause.First().Text, m.imported(clause.Field("source"), "", s))
		return
	} else if !clause.Is("import_clause") {
		m.require(s.module, m.eval(source, s))
		return
	}
	for _, part := range n.First().Named() {
		switch part.Kind {
		case "identifier":
			s.vars.put(part.Text, m.imported(source, "default", s))
		case "namespace_import":
			s.vars.put(part.First().String(), m.imported(source, "", s))
		default:
			for _, specifier := range part.Named() {
				s.vars.put(aliasOf(specifier), m.imported(source, specifier.Field("name").String(), s))
			}
		}
	}
}

func aliasOf(specifier *node) string {
	if alias := specifier.Field("alias"); alias != nil {
		return alias.Text
	}
	return specifier.Field("name").String()
}

func (m *machine) export(n *node, s *scope, f *frame) {
	exports, source, declaration := s.exports, n.Field("source"), n.Field("declaration")
	if exports == nil {
		return
	}
	exports.module = true
	share := func(local, name string) {
		if declared := s.lookup(local); declared != nil {
			exports.put(name, declared)
		} else {
			exports.put(name, &slot{pending: func() value { return m.variable(local, s) }})
		}
	}
	switch {
	case declaration != nil:
		m.exec(declaration, s, f)
		for _, name := range declaredNames(declaration) {
			m.decorate(s.lookup(name), declaration, n)
			if has(n, "default") {
				share(name, "default")
			} else {
				share(name, name)
			}
		}
	case n.Field("value") != nil:
		exports.put("default", m.newSlot(m.eval(n.Field("value"), s), n, s))
		m.decorate(exports.slots["default"], n.Field("value"), n)
	case has(n, "="):
		s.module.handle.set("exports", m.eval(n.First(), s))
	case n.First().Is("namespace_export"):
		exports.put(n.First().First().String(), m.imported(source, "", s))
	case has(n, "*"):
		exports.includes = append(exports.includes, m.imported(source, "", s))
	case source != nil:
		for _, specifier := range n.First().Named() {
			exports.put(aliasOf(specifier), m.imported(source, specifier.Field("name").String(), s))
		}
	default:
		for _, specifier := range n.First().Named() {
			share(specifier.Field("name").String(), aliasOf(specifier))
		}
	}
}

func declaredNames(declaration *node) []string {
	if name := declaration.Field("name"); name != nil {
		return []string{name.Text}
	}
	var names []string
	for _, declarator := range declaration.Named() {
		declarator.Field("name").Walk(func(n *node) bool {
			if n.Is("identifier", "shorthand_property_identifier_pattern") {
				names = append(names, n.Text)
			}
			return true
		})
	}
	return names
}

func fromJSON(data gjson.Result, depth int) value {
	const maxNesting = 8
	switch {
	case depth > maxNesting:
		return nil
	case data.IsArray():
		items := &list{}
		for _, item := range data.Array() {
			items.add(fromJSON(item, depth+1))
		}
		return items
	case data.IsObject():
		o := &object{}
		data.ForEach(func(key, v gjson.Result) bool {
			o.put(key.String(), &slot{pending: func() value { return fromJSON(v, depth+1) }})
			return true
		})
		return o
	case data.IsBool():
		return boolean(data.Bool())
	case data.Type == gjson.Number:
		return number(data.Num)
	case data.Type == gjson.String:
		return textOf(data.Str)
	}
	return absent{}
}

// unsupported reports the first import of each library that holds facts which are not read.
func (m *machine) unsupported(libraries ...string) {
	for _, file := range m.mentioning(quoted(libraries...)...) {
		parsed, err := m.Files.Parse(file)
		if err != nil {
			continue
		}
		treesitter.Of(parsed).Root.Walk(func(n *node) bool {
			source := n.Field("source")
			if n.Is("call_expression") && n.Field("function").String() == "require" {
				source = n.Field("arguments").First()
			}
			for i, name := range libraries {
				if source.Is("string") && !has(n, "type") && name != "" && packageOf(source.First().String()) == name {
					m.gap(contract.Place{File: file, Line: n.Line}, "the project uses "+name+", which is not read")
					libraries[i] = ""
				}
			}
			return true
		})
	}
}
