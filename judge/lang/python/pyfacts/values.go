package pyfacts

import (
	"slices"
	"strconv"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/treesitter"
)

type node = treesitter.Node

// value is what an expression comes to. Nil is a value of which nothing is known.
type value interface{ isValue() }

// hole stands, in a text, for a part that is not known.
const hole = "\x00"

// The sizes past which the rest of a value counts as unknown.
const (
	maxText  = 4096
	maxItems = 20000
)

type (
	text    string
	number  int64
	boolean bool
	none    struct{}
	// fraction is a float as it is written.
	fraction string
)

// list is a list, tuple or set. A nil item stands for any number of unknown ones.
type list struct{ items []value }

// dict has a nil key where it may have unknown entries.
type dict struct {
	keys    []value
	entries map[value]value
}

// late is an imported name that is looked up only when it is needed. That
// spares parsing, and makes the order of circular imports of no account.
type late struct {
	owner value
	name  string
	busy  bool
}

// function is a function of the project.
type function struct {
	node       *node
	scope      *scope
	decorators []value
	self       value
}

// foreign is something of a library's, with a record of what the project does with it.
type foreign struct {
	// path is its dotted name. It is empty when it comes from code that is not known.
	path string
	name string
	// owner is what it is an attribute of.
	owner value
	// call is set when it is the result of calling name.
	call *call
	// index is what it was subscripted with.
	index []value
	attrs map[string]value
	// calls are the results of calling its methods.
	calls []*foreign
	// applied is what it decorates.
	applied []value
}

// call is the arguments of a call.
type call struct {
	args  []value
	named *dict
	contract.Place
}

func (text) isValue()      {}
func (number) isValue()    {}
func (fraction) isValue()  {}
func (boolean) isValue()   {}
func (none) isValue()      {}
func (*list) isValue()     {}
func (*dict) isValue()     {}
func (*late) isValue()     {}
func (*function) isValue() {}
func (*foreign) isValue()  {}
func (*module) isValue()   {}
func (*class) isValue()    {}
func (*instance) isValue() {}
func (*parent) isValue()   {}
func (*method) isValue()   {}

func is[T value](v value) bool {
	_, ok := v.(T)
	return ok
}

func (l *list) add(items ...value) *list {
	if len(l.items)+len(items) > maxItems {
		items = []value{nil}
	}
	l.items = append(l.items, items...)
	return l
}

func (d *dict) set(key, v value) {
	if d.entries == nil {
		d.entries = map[value]value{}
	}
	if _, ok := d.entries[key]; !ok {
		d.keys = append(d.keys, key)
	}
	d.entries[key] = v
}

func (d *dict) has(key value) bool {
	_, ok := d.entries[key]
	return ok
}

func (d *dict) update(from value) {
	other, ok := from.(*dict)
	if !ok {
		d.set(nil, nil)
		return
	}
	for _, key := range other.keys {
		d.set(key, other.entries[key])
	}
}

func library(path string) *foreign {
	return &foreign{path: path, name: path[strings.LastIndex(path, ".")+1:]}
}

func (f *foreign) library() string {
	name, _, _ := strings.Cut(f.path, ".")
	return name
}

// from reports whether it belongs to one of some libraries and has one of some names.
func (f *foreign) from(libraries, names string) bool {
	return f != nil && among(f.name, names) && among(f.library(), libraries)
}

func (f *foreign) set(name string, v value) {
	if f.attrs == nil {
		f.attrs = map[string]value{}
	}
	f.attrs[name] = v
}

func (f *function) name() string { return f.node.Field("name").String() }

func newCall(place contract.Place, args ...value) *call {
	return &call{args: args, named: &dict{}, Place: place}
}

// byName is the position of a parameter that has none.
const byName = -1

// arg finds an argument by position or name. One that is not given is none.
func (m *machine) arg(c *call, position int, name string) value {
	switch {
	case c == nil:
		return none{}
	case c.named.has(text(name)):
		return m.force(c.named.entries[text(name)])
	case position >= 0 && position < len(c.args):
		return m.force(c.args[position])
	case c.named.has(nil):
		return nil
	}
	return none{}
}

// spell is a value as text, with holes.
func spell(v value) string {
	switch v := v.(type) {
	case text:
		return string(v)
	case number:
		return strconv.FormatInt(int64(v), 10)
	}
	return hole
}

// spellOr gives a fallback for none.
func spellOr(v value, fallback string) string {
	if is[none](v) {
		return fallback
	}
	return spell(v)
}

func newText(s string) text {
	if len(s) > maxText {
		return text(s[:maxText] + hole)
	}
	return text(s)
}

func hasHole(s string) bool { return strings.Contains(s, hole) }

// isExact reports whether a value is a constant that is wholly known.
func isExact(v value) bool {
	return is[boolean](v) || is[none](v) || !hasHole(spell(v))
}

// typeChecking is true only for a type checker.
const typeChecking = "TYPE_CHECKING"

func truth(v value) (holds, known bool) {
	switch v := v.(type) {
	case boolean:
		return bool(v), true
	case none:
		return false, true
	case number:
		return v != 0, true
	case fraction:
		return false, false
	case text:
		return v != "", v == "" || strings.Trim(string(v), hole) != ""
	case *list:
		return len(v.items) > 0, !slices.Contains(v.items, nil)
	case *dict:
		return len(v.keys) > 0, !v.has(nil)
	case *foreign:
		if v.name == typeChecking {
			return false, true
		}
		return true, isRouter(v)
	}
	return true, v != nil
}

func isTrue(v value) bool {
	holds, known := truth(v)
	return holds && known
}

// either is a value that may be one or the other.
func either(a, b value) value {
	first, isList := a.(*list)
	second, areLists := b.(*list)
	switch {
	case a == b, is[none](b):
		return a
	case is[none](a):
		return b
	case isList && areLists:
		both, seen := &list{}, map[value]bool{}
		for _, item := range slices.Concat(first.items, second.items) {
			if !seen[item] {
				seen[item] = true
				both.add(item)
			}
		}
		return both
	case is[text](a) || is[text](b):
		x, y, shared := spell(a), spell(b), 0
		for shared < min(len(x), len(y)) && x[shared] == y[shared] {
			shared++
		}
		return text(x[:strings.LastIndexAny(x[:shared], "/ ")+1] + hole)
	case isExact(a) || isExact(b):
		return nil
	case b == nil:
		return a
	}
	return b
}

// items is what a loop over a value goes through.
func (m *machine) items(v value) []value {
	var items []value
	switch v := m.force(v).(type) {
	case *list:
		items = v.items
	case *dict:
		items = v.keys
	case *class:
		for _, declared := range v.scope.members {
			items = append(items, declared.value)
		}
	default:
		return []value{v}
	}
	m.fuel -= len(items)
	return items
}

// texts spells the items of a list.
func (m *machine) texts(v value) []string {
	var texts []string
	for _, item := range m.items(v) {
		texts = append(texts, spell(m.force(item)))
	}
	return texts
}

func (m *machine) textList(texts []string) *list {
	made := &list{}
	for _, one := range texts {
		made.add(text(one))
	}
	m.fuel -= len(texts)
	return made
}

// object is the library's side of a value, or nil.
func (m *machine) object(v value) *foreign {
	switch v := m.force(v).(type) {
	case *foreign:
		return v
	case *instance:
		return v.base
	}
	return nil
}
