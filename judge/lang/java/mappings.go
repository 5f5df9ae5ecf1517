package java

import (
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/treesitter"
)

// mapping is what a @RequestMapping, or an annotation made from one, says.
type mapping struct {
	paths, methods []string
	place          contract.Place
}

var httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"}

// springName is an annotation's simple name, unless it is someone else's.
func (p *project) springName(a annotation) string {
	full := a.on.file.qualify(a.name)
	if strings.HasPrefix(full, "org.springframework.") || !strings.Contains(full, ".") && p.resolve(a.on, a.name) == nil {
		return lastPart(full)
	}
	return ""
}

// isUnfamiliar reports whether an annotation comes from a library that may have built it on Spring's.
func (p *project) isUnfamiliar(a annotation) bool {
	full := a.on.file.qualify(a.name)
	return strings.Contains(full, ".") && !isFamiliar(full) && p.resolve(a.on, a.name) == nil
}

// isFamiliar holds for names from libraries that add no mappings to a class.
func isFamiliar(name string) bool {
	return slices.ContainsFunc([]string{"java.", "javax.", "jakarta.", "org.springframework.", "lombok.", "io.swagger.", "org.mapstruct."},
		func(root string) bool { return strings.HasPrefix(name, root) })
}

// declarationOf finds an annotation type of the project's own, the first time that a search meets it.
func (p *project) declarationOf(a annotation, seen map[*class]bool) *class {
	declared := p.resolve(a.on, a.name)
	if declared == nil || seen[declared] {
		return nil
	}
	seen[declared] = true
	return declared
}

// carries looks for one of Spring's annotations, on annotations too.
func (p *project) carries(annotations []annotation, seen map[*class]bool, names ...string) bool {
	return slices.ContainsFunc(annotations, func(a annotation) bool {
		if slices.Contains(names, p.springName(a)) {
			return true
		}
		declared := p.declarationOf(a, seen)
		return declared != nil && p.carries(declared.annotations, seen, names...)
	})
}

// mappingIn returns the mapping among some annotations, or nil. Spring takes
// @RequestMapping itself before a shorthand such as @GetMapping, and that before a project's own.
func (p *project) mappingIn(annotations []annotation, seen map[*class]bool) *mapping {
	if a, ok := named(annotations, "RequestMapping"); ok && p.springName(a) != "" {
		return p.directMapping(a)
	}
	for _, a := range annotations {
		if found := p.directMapping(a); found != nil {
			return found
		}
	}
	for _, a := range annotations {
		if declared := p.declarationOf(a, seen); declared != nil {
			if found := p.mappingIn(declared.annotations, seen); found != nil {
				p.applyAliases(found, a, declared)
				return found
			}
		}
	}
	return nil
}

// directMapping also reads @HttpExchange, which is served when a controller implements it.
func (p *project) directMapping(a annotation) *mapping {
	name := p.springName(a)
	verb := strings.ToUpper(strings.TrimSuffix(strings.TrimSuffix(name, "Mapping"), "Exchange"))
	here := p.in(a.on)
	found := &mapping{place: a.on.file.place(a.node)}
	switch {
	case name == "RequestMapping" || name == "HttpExchange":
		found.methods = here.methods(a.argument("method"))
	case len(verb) < len(name) && slices.Contains(httpMethods, verb):
		found.methods = []string{verb}
	case name == "" && strings.HasSuffix(a.name, "Mapping") && p.isUnfamiliar(a):
		found.paths = []string{hole}
		return found
	default:
		return nil
	}
	found.paths = here.texts(a.argument("value", "path", "url"))
	return found
}

func (s scope) methods(node *treesitter.Node) []string {
	var methods []string
	for _, item := range items(node) {
		method := lastPart(dotted(item))
		if !slices.Contains(httpMethods, method) {
			method = s.evaluate(item).text
		}
		methods = append(methods, method)
	}
	return methods
}

// applyAliases lets the elements of a composed annotation override the mapping that it carries.
func (p *project) applyAliases(m *mapping, use annotation, declared *class) {
	m.place = use.on.file.place(use.node)
	for _, element := range declared.methods {
		target := element.name
		if alias, ok := named(element.annotations, "AliasFor"); ok {
			if names := p.in(declared).texts(alias.argument("attribute", "value")); len(names) > 0 {
				target = names[0]
			}
		} else if target == "value" {
			continue
		}
		given, where := use.argument(element.name), p.in(use.on)
		if given == nil {
			given, where = element.body, p.in(declared)
		}
		switch target {
		case "value", "path":
			if paths := where.texts(given); strings.Join(paths, "") != "" {
				m.paths = paths
			}
		case "method":
			m.methods = where.methods(given)
		}
	}
}

// join puts one path below another, as Spring does.
func join(above, below string) string {
	if above != "" && !strings.HasPrefix(above, "/") && !strings.HasPrefix(above, hole) {
		above = "/" + above
	}
	if below == "" {
		return above
	}
	return strings.TrimSuffix(strings.TrimSuffix(above, "/*"), "/") + "/" + strings.TrimPrefix(below, "/")
}
