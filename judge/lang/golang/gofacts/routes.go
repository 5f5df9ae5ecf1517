package gofacts

import (
	"slices"
	"strings"
)

// web is the library of the web frameworks.
type web struct {
	*machine
	frameworks map[string]*framework
	defaultMux *router
	created    []*router
	routes     []route
	// dispatched collects the routers that a handler passes its request to, while one is being tried.
	dispatched *[]target
	finished   bool
}

// route is a registration, with its path as the router was given it.
type route struct {
	router       *router
	method, path text
	site
	reach reach
	// doubt says why the path is open, when it is not simply built at run time.
	doubt string
}

func readRoutes(code *project, out *report) *machine {
	w := &web{frameworks: newFrameworks()}
	w.machine, w.defaultMux = newMachine(code, w), &router{web: w, from: httpPath, served: true}
	code.reportImports(out, unreadFrameworks)
	routing := map[*pack]bool{}
	for _, f := range code.files {
		routing[f.pack] = routing[f.pack] || f.uses(ginPath, echoPath, chiPath, fiberPath, gorillaPath) ||
			f.uses(httpPath) && f.mentions("ServeMux", ".Handle(", ".HandleFunc(", "ListenAndServe", "http.Serve(", "http.Server{")
	}
	w.explore(func(f *file) bool { return routing[f.pack] || f.mentions(".GET(", ".POST(", ".HandleFunc(") })
	w.finished = true
	w.report(out)
	return w.machine
}

func (w *web) assume(t *typ) value {
	from := w.frameworks[t.path]
	if from == nil || !slices.Contains(from.roots, t.name) && !slices.Contains(from.groups, t.name) {
		return nil
	}
	return &router{web: w, from: t.path, assumed: true, loose: slices.Contains(from.groups, t.name), reach: w.reach}
}

func (w *web) create(from string) *router {
	w.findings++
	made := &router{web: w, from: from, reach: w.reach}
	w.created = append(w.created, made)
	return made
}

func (w *web) build(t *typ, fields map[string]value, at site) value {
	if t.path == httpPath && t.name == "ServeMux" || t.path == gorillaPath && t.name == "Router" {
		return w.create(t.path)
	}
	if handler, given := fields["Handler"]; given && t.name == "Server" {
		w.serve(handler, at)
	}
	return nil
}

func (w *web) wants(v value) bool { return slices.ContainsFunc(alternatives(v), is[*router]) }

func (w *web) call(callee value, c *call) value {
	switch callee := callee.(type) {
	case caller:
		w.handOn(c.arg(0), callee, c.site, 2)
		return nil
	case bound:
		w.registerOnUnknown(callee.name, c)
		if callee.name == "ServeHTTP" {
			w.passOn(callee.receiver, c.site)
		}
	case foreign:
		if result := w.callLibrary(callee, c); result != nil {
			return result
		}
	}
	for _, arg := range c.from(0) {
		if r, ok := arg.(*router); ok {
			w.handOver(r, callee, c.site)
		}
	}
	return nil
}

func (w *web) callLibrary(callee foreign, c *call) value {
	from := w.frameworks[callee.path]
	switch {
	case from != nil && !callee.made && slices.Contains(from.constructors, callee.name):
		made := w.create(callee.path)
		if callee.path == ginPath {
			configure(made, c)
		}
		return made
	case callee.path == httpPath && (callee.name == "Handle" || callee.name == "HandleFunc"):
		w.defaultMux.invoke(callee.name, c)
		return null{}
	case callee.path == httpPath && callee.name == "StripPrefix":
		return &stripper{prefix: c.arg(0), handler: c.arg(1)}
	case containsAny(callee.name, "FileServer", "Static", "RedirectHandler", "NotFoundHandler", "Profiler") ||
		containsAny(callee.path, "swag", "promhttp", "filesystem", "middleware/static") && !slices.ContainsFunc(c.args, w.wants):
		return fixed{}
	case callee.name == "ServeHTTP":
		w.passOn(callee, c.site)
	case serves(callee.name):
		for _, arg := range c.args {
			w.serve(arg, c.site)
		}
	case callee.made && from == nil:
		w.registerOnUnknown(callee.name, c)
	}
	return nil
}

// registerOnUnknown notices what looks like a route on a value that was lost track of.
func (w *web) registerOnUnknown(name string, c *call) {
	path, method := asText(c.arg(0)), strings.ToUpper(name)
	isVerb := slices.Contains(httpMethods, method)
	if !isVerb && name != "HandleFunc" && name != "Handle" || len(c.args) < 2 || !strings.Contains(path.head, "/") {
		return
	}
	if handler := lastOf(c.args); !is[*function](handler) && (name != method || !isVague(handler) && !is[bound](handler)) {
		return
	}
	lost := &router{web: w, from: httpPath, assumed: true, loose: true, reach: w.reach}
	if isVerb {
		lost.handle(exactly(method), path, nil, c.site)
	} else {
		handlePattern(lost, &call{site: c.site, args: c.args[:1]})
	}
}

// additions are the paths under which well-known libraries, by a word of their import path, add routes.
var additions = [][2]string{{"pprof", "/debug/pprof"}, {"prom", "/metrics"}, {"metrics", "/metrics"}, {"swagger", "/swagger"}, {"statsviz", "/debug"}}

// handOver allows for what unseen code may do with a router.
func (w *web) handOver(r *router, callee value, at site) {
	w.handOn(r, caller{}, at, 0)
	rest := unknownText
	if library, ok := callee.(foreign); ok && library.path != "" {
		for _, addition := range additions {
			if strings.Contains(library.path, addition[0]) {
				rest = exactly(addition[1]).plus(unknownText)
			}
		}
		if onlyWraps(library) || w.frameworks[library.path] != nil {
			return
		}
	} else if method, ok := callee.(bound); ok && serves(method.name) {
		return
	}
	w.routes = append(w.routes, route{
		router: r, method: unknownText, path: rest, site: at, reach: w.reach,
		doubt: "the router is handed to code that could not be read",
	})
}

// onlyWraps reports whether a library's function takes a router as a handler, and adds no routes to it.
func onlyWraps(library foreign) bool {
	if isStandard(library.path) {
		return true
	}
	return !containsAny(library.name, "Register", "Mount", "Route", "Mux") && (serves(library.name) || isFirstWord(library.name, "set") ||
		containsAny(library.name, "Serve", "Handler", "Wrap", "Middleware", "Then") ||
		containsAny(library.path, "cors", "csrf", "gzip", "gorilla/handlers", "negroni", "alice", "lambda", "grace", "endless",
			"autotls", "log", "docgen", "sentry", "session", "scs", "nosurf", "adaptor", "middleware", "go.uber.org/", "golang.org/x/"))
}
