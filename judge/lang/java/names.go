package java

import (
	"slices"
	"strings"
)

// maxAncestors bounds the search of a class's supertypes.
const maxAncestors = 100

// lineage is a class and its supertypes, in the order that Spring searches them.
type lineage struct {
	classes []*class
	// foreign are the supertypes whose source is not in the project.
	foreign []foreignType
}

type foreignType struct {
	name    string
	isClass bool
}

func (p *project) lineageOf(c *class) *lineage {
	if c.lineage != nil {
		return c.lineage
	}
	// Resolving a supertype's name may ask for this lineage again.
	c.lineage = &lineage{classes: []*class{c}}
	whole := &lineage{classes: []*class{c}}
	for _, name := range c.supertypes {
		parent := p.resolve(c, name)
		if parent == nil || len(whole.classes)+len(whole.foreign) > maxAncestors {
			whole.foreign = append(whole.foreign, foreignType{c.file.qualify(name), name == c.superclass})
			continue
		}
		above := p.lineageOf(parent)
		for _, ancestor := range above.classes {
			if !slices.Contains(whole.classes, ancestor) {
				whole.classes = append(whole.classes, ancestor)
			}
		}
		whole.foreign = append(whole.foreign, above.foreign...)
	}
	if len(whole.classes)+len(whole.foreign) > 2*maxAncestors {
		whole = &lineage{classes: []*class{c}, foreign: []foreignType{{c.supertypes[0], true}}}
	}
	c.lineage = whole
	return whole
}

// qualify gives a name in full, when the file imports it by name.
func (f *file) qualify(name string) string {
	first, _, _ := strings.Cut(name, ".")
	if full, ok := f.imports[first]; ok {
		return full + name[len(first):]
	}
	return name
}

// resolve finds the project's class that a name means inside another, or nil.
func (p *project) resolve(from *class, name string) *class {
	parts := strings.Split(name, ".")
	if found := p.resolveSimple(from, parts[0]); found != nil {
		return p.descend(found, parts[1:])
	}
	return p.resolveFull(from.file, name)
}

func (p *project) resolveSimple(from *class, name string) *class {
	for c := from; c != nil; c = c.outer {
		if found := p.descend(c, []string{name}); found != nil {
			return found
		}
	}
	f := from.file
	if found := f.topLevel[name]; found != nil {
		return found
	}
	if full, ok := f.imports[name]; ok {
		return p.resolveFull(f, full)
	}
	if found := p.topLevel(f, f.pack, name); found != nil {
		return found
	}
	for _, wildcard := range f.wildcards {
		if found := p.resolveFull(f, wildcard+"."+name); found != nil {
			return found
		}
	}
	return nil
}

func (p *project) resolveFull(from *file, name string) *class {
	parts := strings.Split(name, ".")
	for i := 1; i < len(parts); i++ {
		if len(p.byName[parts[i]]) == 0 {
			continue
		}
		if found := p.topLevel(from, strings.Join(parts[:i], "."), parts[i]); found != nil {
			return p.descend(found, parts[i+1:])
		}
	}
	return nil
}

// topLevel prefers the nearest file, since each service of a repository may have a class of the same full name.
func (p *project) topLevel(from *file, pack, name string) *class {
	key := [2]string{from.module, pack + "." + name}
	found, known := p.nearest[key]
	if known {
		return found
	}
	for _, f := range p.byName[name] {
		if f.mentions(lastPart(pack)) && p.parse(f).pack == pack && f.topLevel[name] != nil &&
			(found == nil || sharedLength(f.path, from.path) > sharedLength(found.file.path, from.path)) {
			found = f.topLevel[name]
		}
	}
	p.nearest[key] = found
	return found
}

func sharedLength(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// descend follows the names of nested classes, inherited ones too.
func (p *project) descend(c *class, names []string) *class {
	for _, name := range names {
		ancestors := p.lineageOf(c).classes
		i := slices.IndexFunc(ancestors, func(ancestor *class) bool { return ancestor.nested[name] != nil })
		if i < 0 {
			return nil
		}
		c = ancestors[i].nested[name]
	}
	return c
}

// resolveField finds the field that a simple or dotted name means inside a class, or nil.
func (p *project) resolveField(from *class, name string) *field {
	name = strings.TrimPrefix(name, "this.")
	if owner, simple, ok := cutLast(name); ok {
		return p.fieldOf(p.resolve(from, owner), simple)
	}
	for c := from; c != nil; c = c.outer {
		if found := p.fieldOf(c, name); found != nil {
			return found
		}
	}
	owners := from.file.wildcards
	if owner, _, ok := cutLast(from.file.imports[name]); ok {
		owners = []string{owner}
	}
	for _, owner := range owners {
		if found := p.fieldOf(p.resolveFull(from.file, owner), name); found != nil {
			return found
		}
	}
	return nil
}

func (p *project) fieldOf(c *class, name string) *field {
	if c != nil {
		for _, ancestor := range p.lineageOf(c).classes {
			if found := ancestor.byName[name]; found != nil {
				return found
			}
		}
	}
	return nil
}

func cutLast(name string) (owner, simple string, found bool) {
	simple = lastPart(name)
	owner, found = strings.CutSuffix(name, "."+simple)
	return owner, simple, found
}
