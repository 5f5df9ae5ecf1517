package jsfacts

import (
	"slices"
	"strings"
)

// dictionary is a Map. It is followed while its keys are known texts or numbers.
type dictionary struct {
	composite
	pairs object
}

func newDictionary(pairs value) *dictionary {
	d := &dictionary{}
	for _, pair := range itemsOf(pairs) {
		parts := &call{args: append(slices.Clone(itemsOf(pair)), nil)}
		d.put(parts.arg(0), &slot{held: parts.arg(1)})
	}
	return d
}

func (d *dictionary) put(key value, held *slot) {
	if name, ok := known(key); ok && len(d.pairs.keys) < maxItems {
		d.pairs.put(name, held)
	} else {
		d.pairs.open = true
	}
}

func (m *machine) dictionaryMember(d *dictionary, method string) value {
	if method == "size" {
		return nil
	}
	return builtin(func(c *call) value {
		key := spell(c.arg(0))
		switch found := d.pairs.slots[key]; {
		case method == "set" && found != nil:
			m.update(found, c.arg(1))
			return d
		case method == "set":
			d.put(c.arg(0), &slot{held: c.arg(1), doubt: m.doubt})
			return d
		case method == "get":
			return m.member(&d.pairs, key)
		case method == "has" && (found != nil && found.doubt <= m.doubt || found == nil && !d.pairs.open && !strings.Contains(key, hole)):
			return boolean(found != nil)
		case method == "forEach":
			return m.eachPair(&d.pairs, c.arg(0), c)
		case m.step(c.place, len(d.pairs.keys)):
			return listed(&d.pairs, method)
		}
		return nil
	})
}

// listed gives an object's keys, values or entries.
func listed(of value, part string) value {
	switch part {
	case "keys":
		return entries(of, func(key, _ value) value { return key })
	case "values":
		return entries(of, func(_, v value) value { return v })
	case "entries", "toPairs":
		return entries(of, func(key, v value) value { return &list{items: []value{key, v}} })
	}
	return nil
}

func entries(of value, each func(key, v value) value) value {
	o, ok := of.(*object)
	if !ok {
		return nil
	}
	all, result := (&object{}).merge(o), &list{}
	for _, key := range all.keys {
		result.add(each(text(key), all.slots[key].get()))
	}
	if all.open {
		result.add(each(nil, nil))
	}
	return result
}

// eachPair calls a function with each value and its key.
func (m *machine) eachPair(of, visit value, c *call) value {
	return entries(of, func(key, v value) value { return m.invoke(visit, c.with(v, key)) })
}

// lodash carries out that library's loops over lists and objects.
func (m *machine) lodash(function string, c *call) (value, bool) {
	items, isList := c.arg(0).(*list)
	_, isObject := c.arg(0).(*object)
	switch {
	case !slices.Contains([]string{"each", "forEach", "forOwn", "forIn", "map"}, function):
		return listed(c.arg(0), function), isObject && listed(&object{}, function) != nil
	case isList:
		return m.mapItems(items, "map", c.with(c.arg(1))), true
	}
	return m.eachPair(c.arg(0), c.arg(1), c), isObject
}
