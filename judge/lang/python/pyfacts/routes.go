package pyfacts

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
)

const (
	verbs            = "get post put patch delete head options trace"
	unreadFrameworks = "aiohttp.web tornado.web sanic falcon bottle litestar starlite pyramid connexion cherrypy blacksheep robyn chalice hug " +
		"http.server flask_classful flask_classy flask_restless flask_appbuilder eve fastapi_utils.cbv fastapi_restful.cbv classy_fastapi"
	// registrars are the methods whose names alone show that they add routes.
	registrars   = "include_router add_api_route register_blueprint add_url_rule add_resource add_namespace"
	applications = "Flask APIFlask Quart FastAPI Starlette"
)

// routing reads the routes of all frameworks.
type routing struct {
	*machine
	// within has the routers whose routes are being listed, and served all that were.
	within, served map[value]bool
	// apis has the Flask-RESTful APIs that belong to an application or blueprint.
	apis   map[*foreign][]*foreign
	loaded map[string]bool
	// rootless means that the application which mounts the routers is not in sight.
	rootless bool
	// callers is how many more may be tried on the way to one function.
	callers int
}

// maxCallers bounds that search, which goes by name and would otherwise run the whole project.
const maxCallers = 32

func readRoutes(m *machine) {
	r := &routing{machine: m, within: map[value]bool{}, served: map[value]bool{}, apis: map[*foreign][]*foreign{}, loaded: map[string]bool{}}
	modules := m.runWhere(func(_, source string) bool {
		return mentions(source, "flask fastapi starlette quart aiohttp urlpatterns ROOT_URLCONF router .register( "+unreadFrameworks) || registers(source)
	})
	r.runRegistrars()
	r.readDjango(modules)
	r.readApplications()
	r.reportEscapes()
	m.reportUnread(unreadFrameworks)
}

// registers is a quick search for code that may add routes.
func registers(source string) bool {
	if mentions(source, registrars+" .route( .api_route( .add_route( .mount( Flask( Quart( FastAPI( Starlette( APIRouter( Blueprint(") {
		return true
	}
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(line); (strings.HasPrefix(line, "@") || strings.Contains(line, ")(")) && mentions(line, ".get( .post( .put( .patch( .delete(") {
			return true
		}
	}
	return false
}

// runRegistrars calls the functions that add routes and that no module's body calls, such as factories.
func (r *routing) runRegistrars() {
	subclasses := ""
	for _, c := range r.classes {
		if c.extends(flasks+" "+fastAPIs, applications) {
			subclasses += " " + c.name + "("
		}
	}
	// Without such a framework, no caller has a router to pass.
	hasRouters := slices.ContainsFunc(r.Paths, func(file string) bool { return mentions(r.sources[file], flasks+" "+fastAPIs) })
	seen := map[*node]bool{}
	for _, factories := range []bool{true, false} {
		for i := 0; i < len(r.functions); i++ {
			f := r.functions[i]
			body := f.node.Field("body").String()
			if isFactory := mentions(body, "Flask( Quart( FastAPI( Starlette("+subclasses); isFactory == factories && !seen[f.node] && (isFactory || registers(body)) {
				if r.callers = 0; hasRouters {
					r.callers = maxCallers
				}
				r.runFromTop(f, isFactory, seen)
			}
		}
	}
}

// runFromTop calls a function by way of its callers, so that it gets their arguments.
func (r *routing) runFromTop(f *function, needed bool, seen map[*node]bool) {
	seen[f.node] = true
	name := f.name()
	if f.scope.class != nil && name == "__init__" {
		name = f.scope.class.name
	}
	for _, file := range r.filesWith(name) {
		if strings.Contains(r.sources[file], name+"(") {
			r.run(r.module(moduleOf(file)))
		}
	}
	isDone := func() bool {
		_, called := r.entered[f.node]
		return called
	}
	for i := 0; i < len(r.functions) && r.callers > 0 && !isDone(); i++ {
		if caller := r.functions[i]; !seen[caller.node] && strings.Contains(caller.node.Field("body").String(), name+"(") {
			r.callers--
			r.runFromTop(caller, needed, seen)
		}
	}
	if isDone() || !needed && len(f.decorators) == 0 && len(r.occurrences(name)) < 2 {
		return
	}
	var callee value = f
	c := newCall(f.scope.place(f.node))
	if owner := f.scope.class; owner != nil {
		callee = r.force(r.attribute(r.invoke(owner, c), f.name()))
	}
	if !isDone() {
		r.invoke(callee, c)
	}
}

func isApplication(f *foreign) bool {
	return f.from(flasks+" "+fastAPIs, applications) && f.call != nil
}

func isRouter(f *foreign) bool {
	return isApplication(f) || f.from(flasks+" "+fastAPIs, "APIRouter Router Blueprint APIBlueprint") && f.call != nil
}

// readApplications lists what the applications serve, or without any, what the outermost routers do.
func (r *routing) readApplications() {
	mounted := map[*foreign]bool{}
	for _, made := range r.made {
		switch {
		case among(made.name, "mount Mount include_router register_blueprint"):
			for _, given := range []value{r.arg(made.call, 0, "router"), r.arg(made.call, 1, "app")} {
				mounted[r.object(given)] = true
			}
		case made.from(restfuls+" flask_smorest", "Api"):
			r.attachAPI(made)
		}
	}
	r.rootless = !slices.ContainsFunc(r.made, isApplication)
	for _, made := range r.made {
		if !mounted[made] && (isApplication(made) || r.rootless && isRouter(made)) {
			r.serve(made, "", made.call.Place)
		}
	}
}

// serve lists the routes of a Flask or FastAPI router below a prefix.
func (r *routing) serve(v value, prefix string, place contract.Place) {
	switch router := r.object(v); {
	case !isRouter(router):
		r.gap(prefix+hole, "", "what is mounted here could not be followed", place)
	case among(router.library(), flasks):
		r.blueprint(router, prefix, none{}, place)
	default:
		r.visit(router, place, func() { r.fastAPI(router, prefix) })
	}
}

// visit guards against a router that includes itself, and against too many mounts.
func (r *routing) visit(router value, place contract.Place, list func()) {
	if r.within[router] || !r.spend(place) {
		return
	}
	defer r.descend()()
	r.within[router], r.served[router] = true, true
	list()
	r.within[router] = false
}

func (r *routing) add(full string, methods []string, place contract.Place) {
	if !strings.HasPrefix(full, "/") && !strings.HasPrefix(full, hole) {
		full = "/" + full
	}
	for _, method := range methods {
		switch method = strings.ToUpper(method); {
		case !r.spend(place):
		case hasHole(method):
			r.gap(full, "", "the route's methods could not be worked out", place)
		case hasHole(full):
			r.gap(full, method, "part of the path is only known at run time", place)
		default:
			r.facts.Routes = append(r.facts.Routes, contract.Route{Method: method, Path: full, Place: place})
			if r.rootless {
				r.gap(hole+full, method, "the application that mounts this route is not in the repository", place)
			}
		}
	}
}

// methods reads a methods argument.
func (r *routing) methods(v value, fallback ...string) []string {
	if is[none](v) {
		return fallback
	}
	methods := r.texts(v)
	for i, item := range r.items(v) {
		if f := r.object(item); f != nil && strings.HasPrefix(f.path, "http.HTTPMethod.") {
			methods[i] = f.name
		}
	}
	return methods
}

// registrations are the calls on a router, but for those in modules that nothing imports.
func (r *routing) registrations(router *foreign) []*foreign {
	r.fuel -= len(router.calls)
	return slices.DeleteFunc(slices.Clone(router.calls), func(made *foreign) bool {
		return !isApplication(router) && made.call.File != router.call.File && !r.isLoaded(made.call.File)
	})
}

// isLoaded reports whether anything may import a file. Its name is enough for that.
func (r *routing) isLoaded(file string) bool {
	if loaded, ok := r.loaded[file]; ok {
		return loaded
	}
	name := moduleOf(file)
	loaded := r.isPackage(name) || mentions(r.sources[file], "__main__ Flask( FastAPI( include_router register_blueprint") ||
		slices.ContainsFunc([]string{"import_module", "__import__", "pkgutil", "import_string", "find_modules"}, func(word string) bool { return len(r.occurrences(word)) > 0 }) ||
		slices.ContainsFunc(r.filesWith(path.Base(name)), func(other string) bool { return r.importsModule(other, name) })
	r.loaded[file] = loaded
	return loaded
}

func (r *routing) importsModule(file, name string) bool {
	found := false
	isIt := func(dotted string) bool {
		located, _ := r.locate(dotted, file)
		return located == name
	}
	r.run(r.module(moduleOf(file))).root.Walk(func(n *node) bool {
		if n.Is("import_statement", "import_from_statement") {
			from := n.Field("module_name").String()
			if from != "" && !strings.HasSuffix(from, ".") {
				from += "."
			}
			for _, one := range n.Named() {
				if one.Is("aliased_import") {
					one = one.Field("name")
				}
				found = found || isIt(one.String()) || isIt(from+one.String())
			}
		}
		found = found || n.Is("assignment") && n.Field("left").String() == "__all__" && strings.Contains(n.Text, path.Base(name))
		return !found && !n.Is("call")
	})
	return found
}

// libraryPages are the libraries that add pages of their own to an application, with where they put them.
var libraryPages = spread(map[string]string{
	"flask_admin sqladmin starlette_admin":                        "/admin",
	"prometheus_fastapi_instrumentator prometheus_flask_exporter": "/metrics",
	"flask_security flask_user fastapi_versioning":                "",
})

// reportEscapes reports routes on unknown routers, and routers in unknown hands.
func (r *routing) reportEscapes() {
	for _, made := range slices.Clone(r.made) {
		prefix, addsPages := libraryPages[made.library()]
		owner, _ := made.owner.(*foreign)
		switch {
		case made.name == "DispatcherMiddleware":
			for _, mount := range r.texts(r.arg(made.call, 1, "mounts")) {
				r.gap(mount+hole, "", "applications behind a dispatcher are not followed", made.call.Place)
			}
		case isRouter(owner) || among(made.library(), flasks+" "+fastAPIs+" "+restfuls) && made.library() != "" && !among(made.name, registrars):
		case owner != nil && (among(owner.name, "Api Namespace namespace") || isRouter(r.object(owner.owner))):
		case among(made.name, registrars):
			r.gap(hole, "", "the router that this adds to could not be followed", made.call.Place)
		case len(made.applied) > 0 && among(made.name, verbs+" route api_route") && is[*function](made.applied[0]):
			if tail := spell(r.arg(made.call, 0, "path")); strings.HasPrefix(tail, "/") || tail == "" {
				r.gap(hole+tail, "", "the router that this adds to could not be followed", made.call.Place)
			}
		case made.path == "" || addsPages || mentions(strings.ToLower(made.name), "route mount blueprint endpoint register") && !mentions(made.path, "error handler"):
			if r.takesRouter(made.call) {
				r.gap(prefix+hole, "", "a router is handed to code that could not be followed", made.call.Place)
			}
		}
	}
}

func (r *routing) takesRouter(c *call) bool {
	return slices.ContainsFunc(c.args, func(v value) bool { return isRouter(r.object(v)) }) ||
		slices.ContainsFunc(c.named.keys, func(key value) bool { return isRouter(r.object(c.named.entries[key])) })
}
