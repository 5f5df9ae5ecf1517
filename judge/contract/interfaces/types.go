package interfaces

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/signature"
)

// wrappers stand for their first argument.
var wrappers = strings.Fields("Optional Annotated Required NotRequired Awaitable Promise Readonly Partial Observable ResponseEntity CompletableFuture Future Mono")

// declared finds the type that a name means in a file, or nil.
func (c *Code) declared(t signature.Type, file string) *signature.Shape {
	isGo := path.Ext(file) == ".go"
	candidates := slices.DeleteFunc(slices.Clone(c.shapes[t.Name]), func(s *signature.Shape) bool {
		if dir := path.Dir(s.File); isGo && t.From != "" {
			return !strings.HasSuffix(t.From, "/"+path.Base(dir))
		} else if isGo {
			return dir != path.Dir(file)
		}
		return path.Ext(s.File) != path.Ext(file)
	})
	for _, near := range []func(*signature.Shape) bool{
		func(s *signature.Shape) bool { return t.From == "" && s.File == file },
		func(s *signature.Shape) bool { return t.From == "" && path.Dir(s.File) == path.Dir(file) },
		func(s *signature.Shape) bool { return strings.HasSuffix(t.From, "/"+path.Dir(s.File)) },
		func(*signature.Shape) bool { return true },
	} {
		if found := slices.DeleteFunc(slices.Clone(candidates), func(s *signature.Shape) bool { return !near(s) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// resolved is a type without its wrappers and aliases.
type resolved struct {
	signature.Type
	// file is where the type's names are looked up. Inline is set for a declared type too.
	file   string
	family contract.Family
}

func (c *Code) resolve(t signature.Type, file string) resolved {
	for range maxDepth {
		shape := c.declared(t, file)
		switch {
		case t.Inline != nil:
			return resolved{t, file, object}
		case shape != nil && shape.Alias != nil:
			args := slices.Concat(t.Args, shape.Alias.Args)
			t, file = *shape.Alias, shape.File
			t.Args = args
		case shape != nil:
			// A class with a base may be an enum, or a kind of string.
			if t.Inline = shape; len(shape.Bases) > 0 {
				return resolved{t, shape.File, ""}
			}
			return resolved{t, shape.File, object}
		case slices.Contains(wrappers, t.Name) && len(t.Args) > 0:
			t = t.Args[0]
		default:
			return resolved{t, file, familyOf(t.Name)}
		}
	}
	return resolved{}
}

// pool is the members in which a request's or response's fields are looked for.
type pool struct {
	members []signature.Member
	// opaque is a member that may hold other fields.
	opaque   *signature.Member
	seen     map[*signature.Shape]bool
	opened   int
	promised map[string]bool
}

// maxOpened bounds the types behind one request or response, since a type can name itself.
const maxOpened = 500

// open adds the fields of a member's type.
func (c *Code) open(p *pool, holder signature.Member, t signature.Type, file string) {
	if p.opened++; p.opened > maxOpened {
		p.opaque = cmp.Or(p.opaque, &holder)
		return
	}
	r := c.resolve(t, file)
	switch shape := r.Inline; {
	case shape != nil && !p.seen[shape]:
		p.seen[shape] = true
		p.members = append(p.members, shape.Fields...)
		for _, base := range shape.Bases {
			c.open(p, holder, base, r.file)
		}
	case shape == nil && (r.family == "" || r.family == object):
		p.opaque = cmp.Or(p.opaque, &holder)
	}
	// An envelope or a list carries the fields of its argument.
	for _, arg := range r.Args {
		if inner := c.resolve(arg, file); inner.Inline != nil || inner.family == "" {
			c.open(p, holder, arg, file)
		}
	}
}

// gather pools some members, and the fields of those that are not promised themselves.
func (c *Code) gather(fields []Field, members []signature.Member) *pool {
	p := &pool{seen: map[*signature.Shape]bool{}, promised: map[string]bool{}}
	for _, field := range fields {
		p.promised[key(field.Name)] = true
	}
	for _, member := range members {
		if p.members = append(p.members, member); !slices.ContainsFunc(member.Names, p.isPromised) {
			c.open(p, member, member.Type, member.File)
		}
	}
	return p
}

func (p *pool) isPromised(name string) bool { return p.promised[key(name)] }

// hasSpareValue reports whether a pool holds a plain value that is not promised.
func (c *Code) hasSpareValue(p *pool) bool {
	return slices.ContainsFunc(p.members, func(m signature.Member) bool {
		family := c.resolve(m.Type, m.File).family
		return family != "" && family != object && family != nothing && !slices.ContainsFunc(m.Names, p.isPromised)
	})
}
