package java

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// maxRoutes bounds what arrays of paths and shared base classes can multiply to.
const maxRoutes = 200_000

// router finds what Spring's controllers serve.
type router struct {
	*project
	*deployment
	out *report
	// registered holds the simple names of the classes that configuration makes beans of.
	registered map[string]bool
	prefixes   []prefixRule
	emitted    int
}

var (
	controllers = []string{"Controller", "RestController"}
	components  = append([]string{"Component", "Service", "Configuration", "SpringBootApplication"}, controllers...)
)

func readRoutes(code *project, out *report) {
	r := &router{project: code, deployment: findApplications(code, out), out: out, registered: map[string]bool{}}
	r.readConfiguration()
	r.readDescriptors()
	words := []string{"Controller", "Mapping"}
	for _, c := range code.classesWith(out, "@interface") {
		if c.kind == annotationKind && r.carries(c.annotations, map[*class]bool{}, controllers...) {
			words = append(words, c.name)
		}
	}
	for _, c := range code.classesWith(out, words...) {
		if !c.abstract {
			r.readClass(c)
		}
	}
}

func (r *router) readClass(c *class) {
	family := r.lineageOf(c)
	var inherited []annotation
	var shared *mapping
	for _, ancestor := range family.classes {
		inherited = append(inherited, ancestor.annotations...)
		shared = cmp.Or(shared, r.mappingIn(ancestor.annotations, map[*class]bool{}))
	}
	isBean := r.registered[c.name] || r.carries(c.annotations, map[*class]bool{}, components...) && r.scans(c)
	isController := r.carries(inherited, map[*class]bool{}, controllers...)
	doubt := ""
	switch foreign := r.foreignStereotype(c); {
	case isBean && isController:
	case foreign != "":
		doubt = "@" + foreign + " is not read"
	case isBean && shared != nil:
		doubt = c.name + " is not a @Controller, so only Spring 5 and earlier serve it"
	default:
		return
	}
	place := contract.Place{File: c.file.path, Line: c.line}
	shared = cmp.Or(shared, &mapping{})
	handlers, unexplained := r.handlersOf(family)
	for _, app := range r.hostsOf(c.file.module) {
		base := join(app.base, app.settings.expand(r.prefixOf(c, app)))
		if !isBean {
			base = hole
		}
		for _, above := range orElse(shared.paths, "") {
			if r.emitted > maxRoutes {
				return
			}
			above = join(base, app.settings.expand(above))
			for _, handler := range handlers {
				r.serve(app, above, shared.methods, handler, doubt)
			}
			for _, parent := range family.foreign {
				if doubt == "" && mayHoldMappings(parent, unexplained) {
					r.pathGap(c.name+" may inherit routes from "+parent.name+", whose source is not here", "", above+hole, place)
				}
			}
		}
	}
}

// foreignStereotype finds a library's annotation that may make a class a controller of its own sort.
func (r *router) foreignStereotype(c *class) string {
	isMapped := slices.ContainsFunc(c.methods, func(m *method) bool { return r.mappingIn(m.annotations, map[*class]bool{}) != nil })
	for _, a := range c.annotations {
		name := lastPart(a.name)
		if isMapped && r.isUnfamiliar(a) || (strings.HasSuffix(name, "Controller") || strings.HasSuffix(name, "Endpoint")) &&
			!slices.Contains(controllers, r.springName(a)) && r.resolve(c, a.name) == nil {
			return name
		}
	}
	return ""
}

// mayHoldMappings suspects an interface only when a method that overrides something has no mapping.
func mayHoldMappings(parent foreignType, unexplained bool) bool {
	isPlain := slices.Contains([]string{"Object", "AutoCloseable", "Runnable", "Serializable"}, parent.name) || isFamiliar(parent.name)
	return !isPlain && (parent.isClass || unexplained)
}

// handlersOf gives each method the nearest mapping among those that it overrides.
// It also reports whether a method overrides one that was not found.
func (r *router) handlersOf(family *lineage) (handlers []*mapping, unexplained bool) {
	type signature struct {
		*method
		mapping *mapping
		// isOpen holds while the farthest declaration seen overrides yet another.
		isOpen bool
	}
	byName := map[string][]*signature{}
	for _, ancestor := range family.classes {
		ancestor.file.reportProblem(r.out)
		for _, m := range ancestor.methods {
			i := slices.IndexFunc(byName[m.name], func(s *signature) bool { return overrides(s.method, m) })
			if i < 0 {
				i, byName[m.name] = len(byName[m.name]), append(byName[m.name], &signature{method: m})
			}
			s := byName[m.name][i]
			if s.mapping == nil {
				if s.mapping = r.mappingIn(m.annotations, map[*class]bool{}); s.mapping != nil {
					handlers = append(handlers, s.mapping)
				}
			}
			s.isOpen = s.mapping == nil && has(m.annotations, "Override")
		}
	}
	for _, signatures := range byName {
		unexplained = unexplained || slices.ContainsFunc(signatures, func(s *signature) bool { return s.isOpen })
	}
	// @Override is optional, and a controller with no mapping has them elsewhere.
	return handlers, unexplained || len(handlers) == 0
}

func overrides(near, far *method) bool {
	return near.owner != far.owner && slices.EqualFunc(near.parameters, far.parameters, func(a, b parameter) bool {
		return a.typeName == b.typeName || slices.Contains(far.owner.variables, b.typeName)
	})
}

func (r *router) serve(app *application, above string, sharedMethods []string, handler *mapping, doubt string) {
	for _, below := range orElse(handler.paths, "") {
		path := cmp.Or(join(above, app.settings.expand(below)), "/")
		for _, method := range orElse(slices.Concat(sharedMethods, handler.methods), contract.AnyMethod) {
			switch r.emitted++; {
			case r.emitted == maxRoutes:
				r.out.gap(contract.Gap{Reason: "there are too many routes to list", Place: handler.place})
			case r.emitted > maxRoutes:
				return
			case doubt != "" || !isExact(path+method):
				r.pathGap(cmp.Or(doubt, "part of this route is not known until the application runs"), method, path, handler.place)
			default:
				r.out.facts.Routes = append(r.out.facts.Routes, contract.Route{Method: method, Path: path, Place: handler.place})
			}
		}
	}
}

// pathGap reports what is known of a path with holes.
func (r *router) pathGap(reason, method, path string, place contract.Place) {
	gap := contract.Gap{Reason: reason, Place: place}
	gap.Prefix, _, _ = strings.Cut(path, hole)
	gap.Suffix = path[strings.LastIndex(path, hole)+1:]
	if isExact(method) && method != contract.AnyMethod {
		gap.Method = method
	}
	r.out.gap(gap)
}

func orElse(texts []string, fallback string) []string {
	if len(texts) == 0 {
		return []string{fallback}
	}
	return texts
}
