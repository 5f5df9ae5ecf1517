package gofacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

// router is an application, a group of routes, or one of gorilla's routes.
type router struct {
	known
	web  *web
	from string
	// parents is where it is mounted.
	parents []link
	// assumed is a router known by its type alone, and loose one whose prefix is unknown.
	assumed, loose bool
	// reach is that of the code that made it.
	reach reach
	// served means that it went to code that may answer requests with it.
	served bool
	// listens means that a server answers with it directly, wherever else it is mounted.
	listens bool
	// returned means that it went to an unseen caller, which may serve it or mount it.
	returned bool

	// only is the methods that gorilla's route is narrowed to.
	only              []value
	isRoute, isPrefix bool

	resolved  []position
	resolving bool
}

// link is one mount of a router.
type link struct {
	parent *router
	prefix text
	// forwards means that the parent calls the router as a handler, for the
	// pattern in prefix. The router sees the whole path, less strips.
	forwards bool
	strips   text
}

// position is one place where a router's routes are served.
type position struct {
	root *router
	// stripped was taken off the path before the router's application saw it, and base is its group's prefix.
	stripped, base text
	// within is the pattern that a request must match to get here.
	within text
	only   []value
}

// maxPositions is how many places one router may be served at, and maxNesting how deep.
const (
	maxPositions = 256
	maxNesting   = 64
)

func (r *router) isAssumed() bool { return r.assumed }

func (r *router) verbOf(name string) (string, bool) {
	method, verb := strings.ToUpper(name), r.web.frameworks[r.from].verb
	return method, verb != nil && slices.Contains(httpMethods, method) && verb(method) == name
}

func serves(name string) bool {
	return name == "HandleContext" || slices.ContainsFunc([]string{"Run", "Start", "Listen", "Serve"}, func(start string) bool { return strings.HasPrefix(name, start) })
}

func (r *router) has(name string) bool {
	_, isVerb := r.verbOf(name)
	return isVerb || serves(name) || r.web.frameworks[r.from].methods[name] != nil
}

func (r *router) invoke(name string, c *call) value {
	r.web.findings++
	if method, isVerb := r.verbOf(name); isVerb {
		return handleVerb(method, r, c)
	}
	if act := r.web.frameworks[r.from].methods[name]; act != nil {
		return act(r, c)
	}
	if serves(name) {
		r.web.dispatch(r)
	}
	return nil
}

func (r *router) group(prefix value) *router {
	inner := &router{web: r.web, from: r.from}
	for _, one := range texts(prefix) {
		inner.parents = append(inner.parents, link{parent: r, prefix: one})
	}
	return inner
}

// handle registers handlers. One that is itself a router is mounted.
func (r *router) handle(method text, pattern value, handlers []value, at site) {
	w := r.web
	for _, handler := range handlers {
		if fn, ok := handler.(*function); ok {
			w.historyOf(fn).handler = true
		}
	}
	handler := lastOf(handlers)
	targets := w.targetsOf(handler, at)
	for _, path := range texts(pattern) {
		for _, target := range targets {
			target.router.parents = append(target.router.parents, link{parent: r, prefix: path, forwards: true, strips: target.strips})
		}
		if targets != nil {
			continue
		}
		w.routes = append(w.routes, route{router: r, method: method, path: path, site: at, reach: w.reach})
		if start, below := r.subtree(path); below && len(handlers) > 0 && r.mayDelegate(handler, start) {
			w.routes = append(w.routes, route{
				router: r, method: method, path: start.plus(unknownText), site: at, reach: w.reach,
				doubt: "this handler may route the paths below it by itself",
			})
		}
	}
}

// mayDelegate reports whether the handler of a subtree may have routes of its own.
func (r *router) mayDelegate(handler value, start text) bool {
	// Where handlers are of the framework's own type, an unknown one is seldom a router.
	if (r.from == ginPath || r.from == echoPath || r.from == fiberPath) && !is[foreign](handler) {
		return false
	}
	return r.web.mayRoute(handler, len(start.head) > 1 || r.parents != nil)
}

func lastOf(values []value) value { return at(values, len(values)-1) }

// subtree reports whether a pattern matches all the paths that have some start.
func (r *router) subtree(pattern text) (start text, matches bool) {
	if pattern.open {
		return pattern, false
	}
	i := strings.LastIndex(pattern.head, "/")
	last := pattern.head[i+1:]
	matches = strings.HasPrefix(last, "*") || strings.HasSuffix(last, "...}") || r.from == httpPath && last == ""
	return exactly(pattern.head[:i+1]), matches
}

// below puts a path under a prefix, as the router's framework does.
func (r *router) below(prefix, path text) text {
	switch {
	case asExact(path) == text{}:
		return prefix
	case r.from != echoPath && (!path.open || path.head != ""):
		prefix = prefix.plus(exactly("/"))
	}
	return prefix.plus(path).withSingleSlashes()
}

// positions lists the places where the router is served.
func (r *router) positions(depth int) []position {
	switch {
	case r.resolving && r.listens:
		return []position{{root: r}}
	case r.resolved != nil || r.resolving:
		return r.resolved
	case r.loose || depth > maxNesting:
		return []position{{root: r, base: unknownText, only: r.only}}
	}
	var all []position
	r.resolving = true
	for _, mount := range r.parents {
		for _, outer := range mount.parent.positions(depth + 1) {
			inner, base := outer, mount.parent.below(outer.base, mount.prefix)
			if inner.base = base; mount.forwards {
				inner.base, inner.stripped, inner.within = text{}, outer.stripped.plus(mount.strips), outer.stripped.plus(base)
			}
			if r.only != nil {
				inner.only = r.only
			}
			all = append(all, inner)
		}
		if len(all) > maxPositions {
			all = []position{{root: all[0].root, base: unknownText}}
			break
		}
	}
	r.resolving = false
	if all == nil || r.listens {
		all = append(all, position{root: r})
	}
	if r.web.finished {
		r.resolved = all
	}
	return all
}

// admits reports whether requests for a path get past the pattern that the router is mounted at.
func (p position) admits(path string) bool {
	start := p.within.head
	if i := strings.IndexAny(start, "{:*"); i >= 0 {
		start = start[:i]
	} else if start != "" && !p.within.open && !strings.HasSuffix(start, "/") {
		return path == start
	}
	return strings.HasPrefix(path+"/", start)
}

// methods narrows a route's method to those that the position allows.
func (p position) methods(method text) []text {
	if p.only == nil || method != exactly(contract.AnyMethod) {
		return []text{method}
	}
	var all []text
	for _, one := range p.only {
		all = append(all, asText(one))
	}
	return all
}
