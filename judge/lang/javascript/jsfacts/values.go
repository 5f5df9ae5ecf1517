package jsfacts

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/treesitter"
)

type node = treesitter.Node

// value is what an expression is known to be. It is nil when nothing is known.
type value interface{ isValue() }

// hole stands in a text for a part that is known only at run time.
const hole = "\x00"

// The sizes past which a value is no longer followed.
const (
	maxText    = 4 << 10
	maxItems   = 20_000
	maxOptions = 50
)

type (
	text    string
	number  float64
	boolean bool
	// absent is undefined or null.
	absent struct{}
	// unread comes from code of the project that could not be found or parsed.
	unread struct{ reason string }
	// builtin is a function that the machine carries out itself.
	builtin func(*call) value
)

// composite makes a struct a value.
type composite struct{}

func (text) isValue()      {}
func (number) isValue()    {}
func (boolean) isValue()   {}
func (absent) isValue()    {}
func (unread) isValue()    {}
func (builtin) isValue()   {}
func (composite) isValue() {}

// pattern is a regular expression. Its compiled form is nil when Go has no like syntax.
type pattern struct {
	composite
	source   string
	compiled *regexp.Regexp
}

// choice is one of several classes, functions or routers, as an unknown condition decides.
type choice struct {
	composite
	options []value
}

// optionsOf is empty for a value that cannot be part of a choice.
func optionsOf(v value) []value {
	switch v := v.(type) {
	case *choice:
		return v.options
	case *class, *function, *router:
		return []value{v}
	}
	return nil
}

func choiceOf(first, second []value) value {
	options := slices.Clone(first)
	for _, option := range second {
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	switch {
	case len(options) == 1:
		return options[0]
	case len(options) > maxOptions:
		return nil
	}
	return &choice{options: options}
}

type list struct {
	composite
	items []value
}

// add keeps one unknown item in the place of all those past the limit.
func (l *list) add(items ...value) {
	if l.items = append(l.items, items...); len(l.items) > maxItems {
		l.items = append(l.items[:maxItems], nil)
	}
}

// itemsOf gives one unknown item for what is not known to be a list.
func itemsOf(v value) []value {
	switch v := v.(type) {
	case *list:
		return v.items
	case absent:
		return nil
	case *dictionary:
		return itemsOf(listed(&v.pairs, "entries"))
	case unread:
		return []value{v}
	}
	return []value{nil}
}

// flatten lists a value, or the items of nested lists and the options of choices.
func flatten(values ...value) []value {
	var flat []value
	seen := map[*list]bool{}
	var visit func([]value)
	visit = func(items []value) {
		for _, item := range items {
			if inner, ok := item.(*list); ok && !seen[inner] {
				seen[inner] = true
				visit(inner.items)
			} else if several, isChoice := item.(*choice); isChoice {
				flat = append(flat, several.options...)
			} else if !ok && !isAbsent(item) {
				flat = append(flat, item)
			}
		}
	}
	visit(values)
	return flat
}

// slot is a variable or a property.
type slot struct {
	held value
	// pending gives the value on first use, so that an unused import is never parsed.
	pending func() value
	// doubt is the machine's when the slot was made.
	doubt int
	place contract.Place
}

func (s *slot) get() value {
	if pending := s.pending; pending != nil {
		s.pending = nil
		s.held = pending()
	}
	return s.held
}

type object struct {
	composite
	keys  []string
	slots map[string]*slot
	// open means that it may have more properties.
	open bool
	// class is what it is an instance of.
	class *class
	// module is set on the exports of an ES module, and includes on one that has `export *`.
	module   bool
	includes []*slot
}

func (o *object) put(key string, s *slot) {
	if o.slots == nil {
		o.slots = map[string]*slot{}
	}
	if o.slots[key] == nil {
		o.keys = append(o.keys, key)
	}
	o.slots[key] = s
}

func (o *object) set(key string, v value) *object {
	o.put(key, &slot{held: v})
	return o
}

// find looks through `export *` too, which may go round in a circle.
func (o *object) find(key string) *slot {
	if s := o.slots[key]; s != nil || len(o.includes) == 0 || key == "default" {
		return s
	}
	for _, part := range o.parts() {
		if s := part.slots[key]; s != nil {
			return s
		}
	}
	return nil
}

func (o *object) parts() []*object {
	parts, seen := []*object{o}, map[*object]bool{o: true}
	for i := 0; i < len(parts); i++ {
		for _, included := range parts[i].includes {
			if part, ok := included.get().(*object); !ok {
				o.open = true
			} else if !seen[part] {
				parts, seen[part] = append(parts, part), true
			}
		}
	}
	return parts
}

// merge copies the properties of another value, as a spread does.
func (o *object) merge(v value) *object {
	from, ok := v.(*object)
	if !ok {
		o.open = o.open || !isPrimitive(v)
		return o
	}
	for _, part := range from.parts() {
		for _, key := range part.keys {
			original := part.slots[key]
			copied := *original
			if copied.pending != nil {
				copied.pending = original.get
			}
			o.put(key, &copied)
		}
	}
	o.open = o.open || from.open
	return o
}

// option reads a setting. It is absent unless the options are known to have it.
func option(options value, key string) value {
	if o, ok := options.(*object); ok && o.find(key) != nil {
		return o.find(key).get()
	}
	return absent{}
}

// foreign is something of a library, or the result of calling it.
type foreign struct {
	composite
	// module is empty for a global, and name is dotted, with () for each call.
	module, name string
	// call is the last call on the way to it.
	call *call
	// fallback is the default that a schema of settings gives it.
	fallback value
	// reader is the file that names a global, and preset what an environment variable is taken to be.
	reader string
	preset *preset
}

// is reports whether the value is the result of calling one of a module's exports.
func (f *foreign) is(module, function string) bool {
	return f.module == module && f.name == function+"()"
}

func isAbsent(v value) bool {
	_, ok := v.(absent)
	return ok
}

func isPrimitive(v value) bool {
	switch v := v.(type) {
	case text:
		return !strings.Contains(string(v), hole)
	case number, boolean, absent:
		return true
	}
	return false
}

func isUnknown(v value) bool {
	switch v.(type) {
	case nil, *foreign, unread:
		return true
	}
	return false
}

// spell is a value as a string, with a hole for what is not known.
func spell(v value) string {
	switch v := v.(type) {
	case text:
		return string(v)
	case number:
		return strconv.FormatFloat(float64(v), 'f', -1, 64)
	case boolean:
		return strconv.FormatBool(bool(v))
	case *foreign:
		if v.preset != nil {
			return v.preset.text
		}
	}
	return hole
}

// known gives a string or number that has no hole.
func known(v value) (string, bool) {
	s := spell(v)
	return s, !strings.Contains(s, hole)
}

// spellOr is a setting's text, or its default.
func spellOr(v value, fallback string) string {
	if isAbsent(v) {
		return fallback
	}
	return spell(v)
}

func textOf(s string) value {
	if len(s) > maxText {
		return nil
	}
	return text(s)
}

func integer(v value) int {
	s, _ := known(v)
	n, _ := strconv.Atoi(s)
	return n
}

// truth says whether a value is truthy, and whether that is certain.
func truth(v value) (truthy, certain bool) {
	switch v := v.(type) {
	case boolean:
		return bool(v), true
	case number:
		return v != 0, true
	case text:
		return v != "", v == "" || strings.Trim(string(v), hole) != ""
	case absent:
		return false, true
	}
	return !isUnknown(v), !isUnknown(v)
}

func isTrue(v value) bool {
	truthy, certain := truth(v)
	return truthy && certain
}

func isFalse(v value) bool {
	truthy, certain := truth(v)
	return !truthy && certain
}

// either joins the values of two branches, of which it is not known which runs.
func either(a, b value) value {
	switch {
	case isAbsent(a):
		return b
	case isAbsent(b), isPrimitive(a) && isPrimitive(b) && a == b:
		return a
	case optionsOf(a) != nil && optionsOf(b) != nil:
		return choiceOf(optionsOf(a), optionsOf(b))
	}
	if setting := cmp.Or(variableOrText(a, b), variableOrText(b, a)); setting != nil {
		return setting
	}
	first, isList := a.(*list)
	second, bothLists := b.(*list)
	if isList && bothLists && first != second {
		joined := &list{}
		joined.add(first.items...)
		joined.add(second.items...)
		return joined
	}
	for _, v := range []value{b, a} {
		if _, isText := v.(text); !isText && !isPrimitive(v) && !isUnknown(v) {
			return v
		}
	}
	if f, isForeign := a.(*foreign); isForeign && isUnknown(b) {
		if f.preset != nil && spell(a) != spell(b) {
			return f.extend("")
		}
		return a
	}
	return nil
}
