package gofacts

import (
	"go/ast"
	"go/constant"
	"slices"
)

// value is what is known of an expression. Nil is a value of which nothing is known.
type value interface{ isValue() }

// known is embedded by each kind of value.
type known struct{}

func (known) isValue() {}

// text is a string. An open one has an unknown part between head and tail.
type text struct {
	known
	head, tail string
	open       bool
	// preset marks a setting's default, which decides no condition.
	preset bool
}

// scalar is a number or a truth value.
type scalar struct {
	known
	constant.Value
}

// null is nil.
type null struct{ known }

// setting comes from the environment or a configuration file. Given a fallback, it is that.
type setting struct {
	known
	// on means that the commit's configuration says true.
	on bool
}

// opaque is an unknown value of one of the project's types.
type opaque struct {
	known
	of *typ
}

// object is a struct, or a pointer to one.
type object struct {
	known
	of     *typ
	fields map[string]*cell
	born   int
	// open means that unseen code may have filled it, and assumed that it was not seen being made.
	open, assumed bool
	// section is its key in a configuration file.
	section string
}

// list is a slice, an array or, with keys, a map. An open one may have more items.
type list struct {
	known
	of          *typ
	keys, items []value
	open        bool
}

// function is a function, a closure, or a method with its receiver.
type function struct {
	known
	signature *ast.FuncType
	body      *ast.BlockStmt
	scope     *scope
	// of is the named type that it was converted to.
	of *typ
}

// foreign is a library's member, or what was got from one.
type foreign struct {
	known
	path, name string
	// made is false for the member itself, and isType true when name is the value's type.
	made, isType bool
	// holds is what went into it, as a handler goes into its middleware.
	holds *list
}

// native is a library's value whose methods are understood.
type native interface {
	value
	invoke(method string, c *call) value
	has(method string) bool
	// isAssumed reports whether it is known by its type alone.
	isAssumed() bool
}

// bound is a method of a native value, or of an unknown one.
type bound struct {
	known
	receiver value
	name     string
}

// pointer points at a variable that is not a struct.
type pointer struct {
	known
	to *cell
}

// choice is one of several values.
type choice struct {
	known
	among []value
}

// tuple is the results of a call.
type tuple struct {
	known
	parts []value
}

// Past these sizes, a choice or a text is unknown.
const (
	maxChoices = 64
	maxText    = 2048
)

var unknownText = text{open: true}

func exactly(s string) text { return text{head: s} }

func (t text) plus(next text) text {
	sum := text{head: t.head, tail: next.tail, open: t.open || next.open, preset: t.preset || next.preset}
	switch {
	case !t.open:
		sum.head += next.head
	case !next.open:
		sum.tail = t.tail + next.head
	}
	if len(sum.head)+len(sum.tail) > maxText {
		return unknownText
	}
	return sum
}

// alternatives lists what a value may be.
func alternatives(v value) []value {
	if several, ok := v.(*choice); ok {
		return several.among
	}
	return []value{v}
}

// each applies a function to whatever a value may be.
func each(v value, apply func(value) value) value {
	several, ok := v.(*choice)
	if !ok {
		return apply(v)
	}
	results := make([]value, len(several.among))
	for i, one := range several.among {
		results[i] = apply(one)
	}
	return joinAll(results)
}

// asText reads one alternative as a string.
func asText(v value) text {
	if t, ok := v.(text); ok {
		return t
	}
	return unknownText
}

func texts(v value) []text {
	var all []text
	for _, one := range alternatives(v) {
		all = append(all, asText(one))
	}
	return all
}

func asInt(v value) (int, bool) {
	if s, ok := v.(scalar); ok && s.Kind() == constant.Int {
		n, exact := constant.Int64Val(s.Value)
		return int(n), exact
	}
	return 0, false
}

func asBool(v value) (truth, decided bool) {
	if s, ok := v.(scalar); ok && s.Kind() == constant.Bool {
		return constant.BoolVal(s.Value), true
	}
	return false, false
}

func integer(n int) value  { return scalar{Value: constant.MakeInt64(int64(n))} }
func boolean(b bool) value { return scalar{Value: constant.MakeBool(b)} }
func first(v value) value  { return part(v, 0) }
func isPlain(v value) bool { return is[text](v) || is[scalar](v) }
func is[T value](v value) bool {
	_, ok := v.(T)
	return ok
}

// part is one result of a call. Of a library's results, only the first is followed.
func part(v value, i int) value {
	if results, ok := v.(*tuple); ok {
		return at(results.parts, i)
	}
	return at([]value{v}, i)
}

func at(values []value, i int) value {
	if i < 0 || i >= len(values) {
		return nil
	}
	return values[i]
}

// substance ranks how much a value says: nil, nothing, its type, or itself.
func substance(v value) int {
	switch v := v.(type) {
	case null:
		return 0
	case nil, setting:
		return 1
	case opaque:
		return 2
	case foreign:
		if v.holds == nil {
			return 2
		}
	case *object:
		if v.assumed {
			return 2
		}
	case native:
		if v.isAssumed() {
			return 2
		}
	}
	return 3
}

func isVague(v value) bool { return substance(v) < 3 }

func joinAll(values []value) value {
	joined := at(values, 0)
	for i := 1; i < len(values); i++ {
		joined = join(joined, values[i])
	}
	return joined
}

// join is a value that may be either. A vague one gives way to a real one, as
// an unset variable does, unless they are strings or numbers.
func join(a, b value) value {
	if substance(a) < substance(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return a
	case is[scalar](a) || is[scalar](b):
		return nil
	case is[text](alternatives(a)[0]) && is[setting](b):
		return each(a, asPreset)
	case is[text](alternatives(a)[0]) && isVague(b):
		b = unknownText
	case isVague(b):
		return a
	}
	switch a := a.(type) {
	case *tuple:
		joined := &tuple{}
		for i, one := range a.parts {
			joined.parts = append(joined.parts, join(one, part(b, i)))
		}
		return joined
	case *list:
		if b, ok := b.(*list); ok {
			return a.union(b)
		}
	}
	among := slices.Clone(alternatives(a))
	for _, one := range alternatives(b) {
		if !slices.Contains(among, one) {
			among = append(among, one)
		}
	}
	switch {
	case len(among) == 1:
		return among[0]
	case len(among) > maxChoices:
		return nil
	}
	return &choice{among: among}
}

// asPreset keeps a string as a default, and forgets a number or truth value.
func asPreset(v value) value {
	switch v := v.(type) {
	case text:
		v.preset = true
		return v
	case scalar:
		return nil
	}
	return v
}

// union has the items of both lists, which mostly differ by what was appended.
func (l *list) union(other *list) *list {
	if len(other.items) > len(l.items) {
		l, other = other, l
	}
	both := &list{of: l.of, keys: slices.Clip(l.keys), items: slices.Clip(l.items), open: l.open || other.open}
	for i, item := range other.items {
		if item != l.items[i] || at(other.keys, i) != at(l.keys, i) {
			both.items = append(both.items, item)
			if both.keys != nil {
				both.keys = append(both.keys, at(other.keys, i))
			}
		}
	}
	if len(both.items) > maxItems {
		return &list{of: l.of, open: true}
	}
	return both
}

// maxItems is the length past which a list that grows at run time is unknown.
const maxItems = 10_000

// flatten lists values with their choices and lists spread out.
func flatten(values ...value) []value {
	var all []value
	for _, v := range values {
		for _, one := range alternatives(v) {
			items, isList := one.(*list)
			if !isList {
				all = append(all, one)
				continue
			}
			for _, item := range items.items {
				all = append(all, alternatives(item)...)
			}
			if items.open {
				all = append(all, nil)
			}
		}
	}
	return all
}
