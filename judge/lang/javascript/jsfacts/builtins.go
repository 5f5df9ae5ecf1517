package jsfacts

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

func lastName(dotted string) string { return dotted[strings.LastIndex(dotted, ".")+1:] }

// standard carries out the functions of the language and of Node that start-up code builds with.
func (m *machine) standard(f *foreign, c *call) (value, bool) {
	if target, ok := c.arg(0).(*decorated); ok {
		m.applyDecorator(f, target, c)
		return absent{}, true
	}
	if library := packageOf(f.module); library == "lodash" || library == "lodash-es" || library == "underscore" {
		return m.lodash(cmp.Or(f.name, path.Base(f.module)), c)
	}
	name, first := f.name, c.arg(0)
	if f.module != "" {
		name = strings.TrimSuffix(f.module, "/promises") + ":" + lastName(name)
	}
	switch name {
	case "Object.freeze", "Object.seal", "Promise.resolve", "Promise.all", "String", "fs:realpathSync":
		return first, true
	case "Array.from", "Set":
		return &list{items: slices.Clone(itemsOf(first))}, len(c.args) < 2
	case "Array.isArray":
		_, ok := first.(*list)
		return boolean(ok), !isUnknown(first)
	case "Object.keys", "Object.values", "Object.entries":
		return listed(first, lastName(name)), true
	case "Map":
		return newDictionary(first), true
	case "Object.assign":
		for i, props := 1, propertiesOf(first); props != nil && i < len(c.args); i++ {
			m.steps += len(props.merge(c.args[i]).keys)
		}
		return first, true
	case "Object.defineProperty", "Object.setPrototypeOf":
		return first, true
	case "process.cwd":
		return text(checkout), true
	case "module:createRequire":
		return m.variable("require", m.load(c.place.File).scope), true
	case "url:fileURLToPath", "url:pathToFileURL":
		return textOf(strings.TrimPrefix(spell(first), "file://")), true
	case "URL":
		return textOf(path.Join(path.Dir(strings.TrimPrefix(spell(c.arg(1)), "file://")), spell(first))), len(c.args) == 2
	case "path:join", "path:resolve":
		joined := ""
		for _, part := range c.args {
			if joined = path.Join(joined, spell(part)); name == "path:resolve" && path.IsAbs(spell(part)) {
				joined = spell(part)
			}
		}
		if name == "path:resolve" && !path.IsAbs(joined) {
			joined = absolute(joined)
		}
		return textOf(joined), true
	case "fs:readFileSync", "fs:readFile":
		read := m.readFile(spell(first), c.place)
		return read, read != nil
	case "JSON.parse", "js-yaml:load", "js-yaml:safeLoad", "yaml:parse":
		data := m.parseData(first, c.place)
		return data, data != nil
	case "fs:readdirSync", "fs:readdir":
		return m.listFolder(c), true
	}
	file, ok := known(first)
	switch name {
	case "path:dirname":
		return text(path.Dir(file)), ok
	case "path:basename":
		return text(strings.TrimSuffix(path.Base(file), spellOr(c.arg(1), ""))), ok
	case "path:extname":
		return text(path.Ext(file)), ok
	case "path:parse":
		return (&object{open: true}).set("name", text(stem(path.Base(file)))).set("ext", text(path.Ext(file))), ok
	case "fs:statSync", "fs:lstatSync":
		return m.entry(relative(file)), ok
	}
	return nil, false
}

func (m *machine) entry(file string) *object {
	isFolder := m.folders[file] != nil
	return (&object{open: true}).set("name", text(path.Base(file))).
		set("isDirectory", builtin(func(*call) value { return boolean(isFolder) })).
		set("isFile", builtin(func(*call) value { return boolean(!isFolder) }))
}

// listFolder shows a folder's code alone.
func (m *machine) listFolder(c *call) value {
	folder := relative(spell(c.arg(0)))
	if m.folders[folder] == nil || !isAbsent(option(c.arg(1), "recursive")) {
		return nil
	}
	names := &list{}
	for _, name := range m.folders[folder] {
		if isTrue(option(c.arg(1), "withFileTypes")) {
			names.add(m.entry(path.Join(folder, name)))
		} else {
			names.add(text(name))
		}
	}
	if callback, ok := c.arg(len(c.args) - 1).(*function); ok {
		m.enter(callback, c.with(absent{}, names))
	}
	return names
}

func (m *machine) functionMember(f value, key string) value {
	switch key {
	case "prototype":
		if props := propertiesOf(f); props != nil {
			return option(props.set(key, &object{}), key)
		}
	case "call":
		return builtin(func(c *call) value {
			return m.invoke(f, &call{this: c.arg(0), args: c.args[min(1, len(c.args)):], place: c.place})
		})
	case "apply":
		return builtin(func(c *call) value {
			return m.invoke(f, &call{this: c.arg(0), args: itemsOf(c.arg(1)), place: c.place})
		})
	case "bind":
		return builtin(func(bound *call) value {
			return builtin(func(c *call) value {
				return m.invoke(f, &call{this: bound.arg(0), args: slices.Concat(bound.args[min(1, len(bound.args)):], c.args), place: c.place})
			})
		})
	}
	return absent{}
}

func (m *machine) listMember(l *list, key string) value {
	if index, err := strconv.Atoi(key); err == nil || key == "length" {
		switch {
		case slices.Contains(l.items, nil):
			return nil
		case err != nil:
			return number(len(l.items))
		}
		return (&call{args: l.items}).arg(index)
	}
	if strings.Contains(key, hole) {
		return nil
	}
	return builtin(func(c *call) value {
		if key == "push" || key == "unshift" || key == "add" {
			l.add(c.args...)
			return nil
		}
		if !m.step(c.place, len(l.items)) {
			return nil
		}
		switch key {
		case "forEach", "map", "flatMap", "filter":
			return m.mapItems(l, key, c)
		case "concat", "flat":
			joined := &list{}
			joined.add(flatten(append([]value{l}, c.args...)...)...)
			return joined
		case "sort", "reverse", "values":
			return l
		case "reduce":
			sum := c.arg(1)
			for _, item := range l.items {
				sum = m.invoke(c.arg(0), c.with(sum, item))
			}
			return sum
		case "includes", "has":
			var found value = boolean(false)
			for _, item := range l.items {
				if same := equal(item, c.arg(0)); isTrue(same) {
					return same
				} else if same == nil {
					found = nil
				}
			}
			return found
		case "join":
			var parts []string
			for _, item := range l.items {
				parts = append(parts, spellOr(item, ""))
			}
			return textOf(strings.Join(parts, spellOr(c.arg(0), ",")))
		}
		return nil
	})
}

func (m *machine) mapItems(l *list, method string, c *call) value {
	result := &list{}
	for i, item := range l.items {
		mapped := item
		if f, ok := c.arg(0).(*foreign); !ok || f.name != "Boolean" {
			mapped = m.invoke(c.arg(0), &call{this: c.arg(1), args: []value{item, number(i)}, place: c.place})
		}
		switch {
		case method == "flatMap":
			result.add(flatten(mapped)...)
		case method != "filter":
			result.add(mapped)
		case !isFalse(mapped):
			result.add(item)
		}
	}
	return result
}

func (p *pattern) test(v value) value {
	if s, ok := known(v); ok && p.compiled != nil {
		return boolean(p.compiled.MatchString(s))
	}
	return nil
}

func (*machine) textMember(t text, key string) value {
	s, ok := known(t)
	switch {
	case !ok:
		return nil
	case key == "length":
		return number(len(s))
	case key == "href", key == "pathname":
		return t
	}
	return builtin(func(c *call) value {
		if p, ok := c.arg(0).(*pattern); ok {
			replacement, isKnown := known(c.arg(1))
			switch {
			case key == "match" && isFalse(p.test(t)):
				return absent{}
			case strings.HasPrefix(key, "replace") && isKnown && p.compiled != nil:
				return textOf(p.compiled.ReplaceAllString(s, replacement))
			}
			return nil
		}
		if slices.ContainsFunc(c.args, func(arg value) bool { return !isPrimitive(arg) }) {
			return nil
		}
		return textMethod(s, key, c)
	})
}

func textMethod(s, method string, c *call) value {
	switch first := spell(c.arg(0)); method {
	case "toLowerCase":
		return text(strings.ToLower(s))
	case "toUpperCase":
		return text(strings.ToUpper(s))
	case "trim":
		return text(strings.TrimSpace(s))
	case "toString":
		return text(s)
	case "concat":
		return textOf(s + first)
	case "startsWith":
		return boolean(strings.HasPrefix(s, first))
	case "endsWith":
		return boolean(strings.HasSuffix(s, first))
	case "includes":
		return boolean(strings.Contains(s, first))
	case "indexOf":
		return number(strings.Index(s, first))
	case "lastIndexOf":
		return number(strings.LastIndex(s, first))
	case "replace":
		return textOf(strings.Replace(s, first, spell(c.arg(1)), 1))
	case "replaceAll":
		return textOf(strings.ReplaceAll(s, first, spell(c.arg(1))))
	case "split":
		parts := &list{}
		for part := range strings.SplitSeq(s, first) {
			parts.add(text(part))
		}
		return parts
	case "slice", "substring":
		bounds := []int{0, len(s)}
		for i, arg := range c.args[:min(2, len(c.args))] {
			if bounds[i] = min(integer(arg), len(s)); bounds[i] < 0 {
				bounds[i] = max(0, len(s)+bounds[i])
			}
		}
		return text(s[bounds[0]:max(bounds[0], bounds[1])])
	}
	return nil
}
