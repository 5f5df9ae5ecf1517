// Package config reads configuration files of any format into one kind of
// value, in which comments, the order of keys and formatting have no part.
package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Value is a scalar, a list or a map. Nil is a value that is absent, and every
// method accepts it.
type Value struct {
	Text string
	// Items is not nil for a list, and Fields for a map.
	Items  []*Value
	Fields map[string]*Value
}

// List makes a list.
func List(items ...*Value) *Value { return &Value{Items: append([]*Value{}, items...)} }

// Map makes an empty map.
func Map() *Value { return &Value{Fields: map[string]*Value{}} }

// IsMap reports whether the value is a map.
func (v *Value) IsMap() bool { return v != nil && v.Fields != nil }

// IsList reports whether the value is a list.
func (v *Value) IsList() bool { return v != nil && v.Items != nil }

// Get follows keys through maps.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil {
			break
		}
		v = v.Fields[key]
	}
	return v
}

// Keys lists, sorted, the keys that any of the maps has.
func Keys(values ...*Value) []string {
	var keys []string
	for _, v := range values {
		if v != nil {
			keys = slices.AppendSeq(keys, maps.Keys(v.Fields))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Elements is a list's items, or any other value alone.
func (v *Value) Elements() []*Value {
	switch {
	case v == nil:
		return nil
	case v.IsList():
		return v.Items
	}
	return []*Value{v}
}

// Strings is the Elements as text.
func (v *Value) Strings() []string {
	var texts []string
	for _, element := range v.Elements() {
		texts = append(texts, element.String())
	}
	return texts
}

// Members is Strings, with a scalar split as INI files write their lists.
func (v *Value) Members() []string {
	if v == nil || v.IsList() || v.IsMap() {
		return v.Strings()
	}
	return strings.FieldsFunc(v.Text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// String is the same for equal values, and empty for an absent one.
func (v *Value) String() string {
	if v == nil {
		return ""
	}
	if !v.IsList() && !v.IsMap() {
		return v.Text
	}
	var text strings.Builder
	v.write(&text)
	return text.String()
}

func (v *Value) write(text *strings.Builder) {
	switch {
	case v.IsList():
		text.WriteString("[")
		for i, item := range v.Items {
			if i > 0 {
				text.WriteString(", ")
			}
			item.write(text)
		}
		text.WriteString("]")
	case v.IsMap():
		text.WriteString("{")
		for i, key := range Keys(v) {
			if i > 0 {
				text.WriteString(", ")
			}
			text.WriteString(key + ": ")
			v.Fields[key].write(text)
		}
		text.WriteString("}")
	case v.Text == "" || strings.ContainsAny(v.Text, ",[]{}\"\n"):
		text.WriteString(strconv.Quote(v.Text))
	default:
		text.WriteString(v.Text)
	}
}

// Without is a copy of a map that lacks some keys. Anything else gives an empty map.
func (v *Value) Without(keys ...string) *Value {
	rest := Map()
	for _, key := range Keys(v) {
		if !slices.Contains(keys, key) {
			rest.Fields[key] = v.Fields[key]
		}
	}
	return rest
}

// Lacking lists the members of one list that another does not have.
func Lacking(members, in []string) []string {
	has := map[string]bool{}
	for _, member := range in {
		has[member] = true
	}
	return slices.DeleteFunc(slices.Clone(members), func(member string) bool { return has[member] })
}

// Merge lays one value over another. Maps are merged key by key.
func Merge(under, over *Value) *Value {
	if over == nil {
		return under
	}
	if !under.IsMap() || !over.IsMap() {
		return over
	}
	merged := Map()
	for _, key := range Keys(under, over) {
		merged.Fields[key] = Merge(under.Get(key), over.Get(key))
	}
	return merged
}

// Difference is one setting, before and after. An empty side is absent.
type Difference struct{ Key, Before, After string }

// Differences lists every place where two values differ. Items of lists are
// paired by their names where they have them.
func Differences(key string, before, after *Value) []Difference {
	if before.String() == after.String() {
		return nil
	}
	was, now := byName(before), byName(after)
	var found []Difference
	if was.IsMap() && now.IsMap() || key == "" && (was.IsMap() || now.IsMap()) {
		for _, field := range Keys(was, now) {
			found = append(found, Differences(strings.TrimPrefix(key+"."+field, "."), was.Get(field), now.Get(field))...)
		}
	}
	if found == nil {
		return []Difference{{key, before.String(), after.String()}}
	}
	return found
}

func byName(list *Value) *Value {
	if !list.IsList() {
		return list
	}
	named := Map()
	for _, item := range list.Items {
		name := item.Get("name").String()
		if name == "" || named.Fields[name] != nil {
			return list
		}
		named.Fields[name] = item
	}
	return named
}
