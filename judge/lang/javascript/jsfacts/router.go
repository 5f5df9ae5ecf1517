package jsfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

type framework int

const (
	express framework = iota
	fastify
)

// router is an application, an Express router or a Fastify plugin's context.
type router struct {
	composite
	web       *web
	framework framework
	entries   []entry
	props     object
	// settings are those of Express's set and get.
	settings object
	// parent is the context that a Fastify plugin takes decorations from.
	parent                                 *router
	application, mounted, escaped, walking bool
}

// entry is a route, a mounted router, or (with a reason) a place that may hold routes.
type entry struct {
	method string
	paths  []string
	child  *router
	reason string
	place  contract.Place
}

func (w *web) newRouter(of framework, application bool) *router {
	r := &router{web: w, framework: of, application: application}
	r.props.set("locals", &object{open: true})
	w.routers = append(w.routers, r)
	return r
}

func (r *router) add(e entry) {
	r.web.effects++
	r.entries = append(r.entries, e)
	if e.child != nil {
		e.child.mounted = true
	}
}

// join follows Fastify in adding no slash of its own between a prefix and a path.
func (r *router) join(prefix, tail string) string {
	if r.framework == fastify && prefix != "" && !strings.HasPrefix(tail, "/") {
		return prefix + tail
	}
	return joinPaths(prefix, tail)
}

func joinPaths(parts ...string) string {
	joined := ""
	for _, part := range parts {
		if part = strings.TrimPrefix(part, "/"); part != "" {
			joined = strings.TrimSuffix(joined, "/") + "/" + part
		}
	}
	return joined
}

// methodNamed is the HTTP method that a router's function registers, or empty.
func methodNamed(name string) string {
	switch name {
	case "get", "post", "put", "patch", "delete", "head", "options", "trace", "search":
		return strings.ToUpper(name)
	case "del":
		return "DELETE"
	case "all":
		return contract.AnyMethod
	case hole:
		return hole
	}
	return ""
}

var (
	regexpStart = lazy.Regexp(`^\^((?:\\/|[\w-])*\\/)`)
	matchesAll  = lazy.Regexp(`^\^?(\\/)?(\(\?!.*\))?\(?\.\*\)?\$?$`)
)

func pathsOf(v value) []string {
	var paths []string
	for _, item := range flatten(v) {
		p, ok := item.(*pattern)
		switch {
		case !ok:
			paths = append(paths, spell(item))
		case matchesAll().MatchString(p.source):
			paths = append(paths, "/*")
		case strings.Contains(p.source, "|"):
			paths = append(paths, hole)
		default:
			paths = append(paths, strings.NewReplacer(`\`, "", "^", "").Replace(regexpStart().FindString(p.source))+hole)
		}
	}
	return paths
}

// chained makes a method that returns its receiver.
func (w *web) chained(receiver value, do func(*call)) value {
	return builtin(func(c *call) value {
		w.followed[c.node] = true
		do(c)
		return receiver
	})
}

func (r *router) member(name string) value {
	if method := methodNamed(name); method != "" {
		return builtin(func(c *call) value {
			r.web.followed[c.node] = true
			if len(c.args) < 2 {
				return r.web.member(&r.settings, spell(c.arg(0)))
			}
			if !isMiddleware(method, c) {
				r.add(entry{method: method, paths: pathsOf(c.arg(0)), place: c.place})
			}
			return r
		})
	}
	switch {
	case name == "listen", name == "ready", name == "after":
		return r.web.chained(r, func(c *call) {
			if callback, ok := c.arg(len(c.args) - 1).(*function); ok {
				r.web.enter(callback, c.with(absent{}, nil))
			}
		})
	case name == "use":
		return r.web.chained(r, r.use)
	case r.framework == fastify:
		return r.fastifyMember(name)
	case name == "route":
		return builtin(func(c *call) value { return &routeChain{router: r, paths: pathsOf(c.arg(0))} })
	case name == "set":
		return r.web.chained(r, func(c *call) { r.settings.set(spell(c.arg(0)), c.arg(1)) })
	case slices.Contains([]string{"enable", "disable", "engine", "param", "on"}, name):
		return r.web.chained(r, func(*call) {})
	}
	return nil
}

func isMiddleware(method string, c *call) bool {
	if f, ok := c.arg(len(c.args) - 1).(*foreign); ok {
		return f.module == "cors"
	}
	return method == contract.AnyMethod && passesOn(c)
}

// passesOn reports whether a call's last handler is middleware: it takes `next`, and calls it bare.
func passesOn(c *call) bool {
	handler, ok := c.arg(len(c.args) - 1).(*function)
	if !ok || len(handler.parameters()) != 3 {
		return false
	}
	next, passes := handler.parameters()[2], false
	if next.Field("pattern") != nil {
		next = next.Field("pattern")
	}
	handler.node.Walk(func(n *node) bool {
		passes = passes || n.Is("call_expression") && n.Text == next.Text+"()"
		return !passes
	})
	return passes
}

func (r *router) use(c *call) {
	paths, handlers := []string{""}, flatten(c.args...)
	switch first := (&call{args: handlers}).arg(0); first.(type) {
	case text, *pattern:
		paths, handlers = pathsOf(c.arg(0)), flatten(c.args[1:]...)
	case nil, *foreign:
		// What stands before a router is its path, unless a library made it.
		if f, ok := first.(*foreign); len(c.args) > 1 && (!ok && !namesMiddleware(c) || ok && mayBePath(f)) {
			paths, handlers = []string{spell(first)}, handlers[1:]
		}
	}
	unknown := func(reason string) {
		for _, prefix := range paths {
			r.add(entry{paths: []string{joinPaths(prefix, hole)}, reason: reason, place: c.place})
		}
	}
	for _, handler := range handlers {
		switch handler := handler.(type) {
		case *router:
			r.add(entry{paths: paths, child: handler, place: c.place})
		case unread:
			unknown(handler.reason)
		case *foreign:
			if name := strings.ToLower(handler.module + handler.name); strings.Contains(name, "router") || strings.Contains(name, "proxy") {
				unknown("a library's router is mounted here")
			}
			r.web.uncertain = r.web.uncertain || handler.module == "" || isContainer(handler)
		case nil:
			r.web.uncertain = true
		case *function:
			r.delegate(handler, paths, c)
		}
	}
}

// delegate follows a handler that only hands the request to a router.
func (r *router) delegate(handler *function, paths []string, c *call) {
	handler.node.Walk(func(n *node) bool {
		if callee := n.Field("function"); callee.Is("identifier") && len(n.Field("arguments").Named()) == 3 {
			if found := handler.scope.lookup(callee.Text); found != nil {
				if child, ok := found.get().(*router); ok {
					r.add(entry{paths: paths, child: child, place: c.place})
				}
			}
		}
		return true
	})
}

var pathName = lazy.Regexp(`(?i)path|prefix|url|base|root|mount|route\b|api|endpoint|\+`)

// mayBePath tells a setting from a library's middleware.
func mayBePath(f *foreign) bool {
	name := lastName(f.name)
	return f.preset != nil || f.call == nil && f.module == "" || name == "get()" || !strings.HasSuffix(name, "()") && pathName().MatchString(name)
}

// namesMiddleware judges by its source whether an unknown first argument is no path.
func namesMiddleware(c *call) bool {
	first := c.node.Field("arguments").First().String()
	return !pathName().MatchString(first) && (len(c.args) > 2 || strings.Contains(strings.ToLower(first), "auth") || strings.Contains(strings.ToLower(first), "middleware"))
}

func isContainer(f *foreign) bool {
	return slices.Contains([]string{"awilix", "tsyringe", "typedi", "inversify"}, f.module)
}

// routeChain is what Express's route returns.
type routeChain struct {
	composite
	router *router
	paths  []string
	// all is the entry of its `all`, which is middleware once a method follows.
	all *int
}

func (chain *routeChain) member(name string) value {
	r, method := chain.router, methodNamed(name)
	if method == "" {
		return nil
	}
	return r.web.chained(chain, func(c *call) {
		if chain.all != nil {
			r.entries[*chain.all].paths = nil
		}
		if method == contract.AnyMethod {
			chain.all = new(len(r.entries))
		}
		r.add(entry{method: method, paths: chain.paths, place: c.place})
	})
}
