package pyfacts

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lattice/judge/lazy"
)

const builtinNames = "str int float bool bytes list tuple set frozenset dict object type sorted reversed range enumerate zip len print " +
	"getattr setattr hasattr isinstance issubclass callable property classmethod staticmethod __import__ " +
	"Exception BaseException ValueError RuntimeError KeyError TypeError LookupError PermissionError"

// method is a method of a built-in type.
type method struct {
	self value
	name string
}

// readsEnvironment reports whether a function looks up a setting by name, and takes a default for it.
func readsEnvironment(f *foreign) bool {
	return f.path == "os.getenv" || f.path == "os.environ.get" || f.path == "decouple.config" ||
		among(f.library(), "environ environs") && !among(f.name, "read_env Path") || strings.HasPrefix(f.path, "starlette.config.")
}

// builtin gives the result of the library functions that paths and names are built with.
func (m *machine) builtin(f *foreign, c *call) (result value, ok bool) {
	arg := func(position int) value { return m.arg(c, position, "") }
	if readsEnvironment(f) && is[text](arg(0)) {
		fallback := m.arg(c, 1, "default")
		return fallback, !is[none](fallback)
	}
	if owner, ok := f.owner.(*foreign); ok && f.name == "get" && owner.name == "config" && f.library() == "flask" {
		if v := m.configured(owner, spell(arg(0))); v != nil || is[none](arg(1)) {
			return v, true
		}
		return arg(1), true
	}
	if f.call != nil {
		if f.path == "functools.partial" && len(f.call.args) > 0 {
			whole := newCall(c.Place, slices.Concat(f.call.args[1:], c.args)...)
			whole.named.update(f.call.named)
			whole.named.update(c.named)
			return m.invoke(m.force(f.call.args[0]), whole), true
		}
		return nil, false
	}
	switch strings.TrimPrefix(f.path, "builtins.") {
	case "str", "textwrap.dedent", "inspect.cleandoc", "django.utils.translation.gettext_lazy", "django.utils.translation.gettext":
		return text(spell(arg(0))), true
	case "int":
		digits := spell(arg(0))
		if written, ok := arg(0).(fraction); ok && !mentions(string(written), "e E") {
			digits, _, _ = strings.Cut(string(written), ".")
		}
		if parsed, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return number(parsed), true
		}
		return nil, true
	case "list", "tuple", "set", "frozenset", "sorted", "reversed":
		if len(c.args) == 0 {
			return &list{}, true
		}
		return new(list).add(m.items(arg(0))...), true
	case "dict":
		made := &dict{}
		if len(c.args) > 0 {
			made.update(arg(0))
		}
		made.update(c.named)
		return made, true
	case "len":
		// A list or a dict may be filled by code that is not followed.
		if known, ok := arg(0).(text); ok && isExact(known) {
			return number(utf8.RuneCountInString(string(known))), true
		}
	case "range":
		return m.count(arg(0), arg(1), arg(2)), true
	case "zip":
		return m.zip(c.args...), true
	case "enumerate":
		return m.zip(m.count(number(len(m.elements(arg(0)))), none{}, none{}), arg(0)), true
	case "typing.cast":
		return arg(1), true
	case "getattr":
		return m.getattr(arg(0), spell(arg(1)), arg(2)), true
	case "setattr":
		m.setAttribute(arg(0), spell(arg(1)), arg(2))
		return none{}, true
	case "importlib.import_module":
		return m.load(spell(arg(0)), c.File), true
	case "werkzeug.utils.import_string", "django.utils.module_loading.import_string":
		return m.find(spell(arg(0)), c.File), true
	case "urllib.parse.urlparse", "urllib.parse.urlsplit":
		if parsed, err := url.Parse(spell(arg(0))); err == nil { // A hole is an error.
			return &foreign{path: f.path, attrs: map[string]value{"path": text(parsed.Path)}}, true
		}
	case "re.sub":
		return substitute(spell(arg(0)), spell(arg(1)), spell(arg(2))), true
	case "re.split", "re.findall":
		return m.pieces(f.name, spell(arg(0)), spell(arg(1))), true
	case "inflection.underscore", "pydantic.alias_generators.to_snake":
		return text(snakeCase(spell(arg(0)))), true
	}
	return nil, false
}

func (m *machine) getattr(owner value, name string, fallback value) value {
	if hasHole(name) {
		return nil
	}
	v := m.force(m.attribute(owner, name))
	if f, ok := v.(*foreign); ok && strings.HasPrefix(f.path, "django.conf.settings.") || v == nil && isExact(fallback) && !is[none](fallback) {
		return fallback
	}
	return v
}

func (m *machine) count(from, to, step value) value {
	if is[none](to) {
		from, to = number(0), from
	}
	if is[none](step) {
		step = number(1)
	}
	start, hasStart := from.(number)
	end, hasEnd := to.(number)
	stride, _ := step.(number)
	if !hasStart || !hasEnd || stride <= 0 {
		return nil
	}
	made := &list{}
	for i := start; i < end; i += stride {
		if m.fuel--; len(made.add(i).items) > 1000 {
			return nil
		}
	}
	return made
}

func (m *machine) zip(lists ...value) value {
	var rows []value
	for i, one := range lists {
		items := m.elements(one)
		if slices.Contains(items, nil) {
			return nil
		}
		for i == 0 && len(rows) < len(items) {
			rows = append(rows, &list{})
		}
		rows = rows[:min(len(rows), len(items))]
		for j, row := range only[*list](rows) {
			row.add(items[j])
		}
	}
	return &list{rows}
}

var (
	percentSlot = lazy.Regexp(`%(?:\((\w+)\))?([-\d.]*)([a-z%])`)
	formatSlot  = lazy.Regexp(`\{\{|\}\}|\{[^{}]*\}`)
)

func (m *machine) interpolate(template string, with value) value {
	c := &call{args: m.items(with), named: &dict{}}
	if named, ok := with.(*dict); ok {
		c.named = named
	}
	position := -1
	return newText(percentSlot().ReplaceAllStringFunc(template, func(slot string) string {
		parts := percentSlot().FindStringSubmatch(slot)
		if parts[3] == "%" {
			return "%"
		}
		if position++; parts[2] != "" {
			return hole
		}
		return spell(m.arg(c, position, parts[1]))
	}))
}

func (m *machine) format(template string, c *call) value {
	position := -1
	return newText(formatSlot().ReplaceAllStringFunc(template, func(slot string) string {
		if slot == "{{" || slot == "}}" {
			return slot[:1]
		}
		name := slot[1 : len(slot)-1]
		if index, err := strconv.Atoi(name); err == nil {
			return spell(m.arg(c, index, ""))
		}
		if name != "" {
			return spell(m.arg(c, byName, name))
		}
		position++
		return spell(m.arg(c, position, ""))
	}))
}

func (m *machine) callMethod(f *method, c *call) value {
	switch self := f.self.(type) {
	case text:
		return m.textMethod(string(self), f.name, c)
	case *dict:
		return m.dictMethod(self, f.name, c)
	case *list:
		switch f.name {
		case "append", "add":
			self.add(c.args...)
		case "insert":
			self.add(m.arg(c, 1, ""))
		case "extend", "update":
			self.add(m.items(m.arg(c, 0, ""))...)
		case "copy":
			return new(list).add(m.items(self)...)
		}
	}
	return nil
}

func (m *machine) textMethod(self, name string, c *call) value {
	switch name {
	case "format":
		return m.format(self, c)
	case "join":
		items := m.texts(m.arg(c, 0, ""))
		m.fuel -= len(items) * len(self)
		return newText(strings.Join(items[:min(len(items), maxText)], self))
	case "lower":
		return text(strings.ToLower(self))
	case "upper":
		return text(strings.ToUpper(self))
	}
	first, second := spellOr(m.arg(c, 0, ""), " "), spellOr(m.arg(c, 1, ""), "")
	if hasHole(first + second) {
		return nil
	}
	edits := map[string]func(string, string) string{
		"strip": strings.Trim, "lstrip": strings.TrimLeft, "rstrip": strings.TrimRight, "removeprefix": strings.TrimPrefix, "removesuffix": strings.TrimSuffix,
	}
	switch {
	case edits[name] != nil:
		return text(edits[name](self, first))
	case hasHole(self):
	case name == "replace" && len(second) < maxDotted:
		return newText(strings.ReplaceAll(self, first, second))
	case name == "isupper":
		return boolean(isConstantName(self))
	case name == "startswith":
		return boolean(strings.HasPrefix(self, first))
	case name == "endswith":
		return boolean(strings.HasSuffix(self, first))
	case name == "split" && second == "":
		return m.textList(strings.Split(self, first))
	}
	return nil
}

func (m *machine) dictMethod(self *dict, name string, c *call) value {
	switch key := m.arg(c, 0, ""); name {
	case "get", "pop", "setdefault":
		if self.has(key) || self.has(nil) || !isExact(key) {
			return self.entries[key]
		}
		if name == "setdefault" {
			self.set(key, m.arg(c, 1, ""))
		}
		return m.arg(c, 1, "")
	case "update":
		if len(c.args) > 0 {
			self.update(key)
		}
		self.update(c.named)
	case "keys", "values", "items":
		made := &list{}
		for _, key := range m.items(self) {
			made.add(map[string]value{"keys": key, "values": self.entries[key], "items": &list{[]value{key, self.entries[key]}}}[name])
		}
		return made
	}
	return nil
}

// configured is an entry of a Flask application's config, or nil.
func (m *machine) configured(config *foreign, key string) value {
	if v, ok := config.attrs[key]; ok {
		return v
	}
	for _, load := range slices.Backward(config.calls) {
		source := m.arg(load.call, 0, "obj")
		if name, ok := source.(text); ok && load.name == "from_object" {
			source = m.find(string(name), load.call.File)
		}
		v := m.force(m.attribute(source, key))
		if entries, ok := source.(*dict); ok {
			v = m.force(entries.entries[text(key)])
		}
		if load.call.named.has(text(key)) {
			v = m.arg(load.call, byName, key)
		}
		if v != nil && !is[*foreign](v) && !is[*method](v) {
			return v
		}
	}
	return nil
}
