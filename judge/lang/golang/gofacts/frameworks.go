package gofacts

import (
	"net/http"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// The frameworks' import paths, without their major versions.
const (
	httpPath    = "net/http"
	ginPath     = "github.com/gin-gonic/gin"
	echoPath    = "github.com/labstack/echo"
	chiPath     = "github.com/go-chi/chi"
	fiberPath   = "github.com/gofiber/fiber"
	gorillaPath = "github.com/gorilla/mux"
)

var httpMethods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	http.MethodHead, http.MethodOptions, http.MethodConnect, http.MethodTrace,
}

// unreadFrameworks serve routes in ways that are not followed.
var unreadFrameworks = []string{
	"github.com/astaxie/beego", "github.com/beego/beego/v2/server/web", "github.com/kataras/iris", "github.com/revel/revel",
	"github.com/gobuffalo/buffalo", "github.com/julienschmidt/httprouter", "github.com/dimfeld/httptreemux",
	"github.com/emicklei/go-restful", "github.com/zeromicro/go-zero/rest", "github.com/go-kratos/kratos/v2/transport/http",
	"github.com/gogf/gf/v2/net/ghttp", "github.com/gogf/gf/net/ghttp", "github.com/cloudwego/hertz/pkg/app/server",
	"github.com/fasthttp/router", "github.com/buaazp/fasthttprouter", "github.com/danielgtaylor/huma", "github.com/go-fuego/fuego",
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime", "github.com/grpc-ecosystem/grpc-gateway/runtime", "goa.design/goa/v3/http",
	"github.com/go-openapi/runtime/middleware", "github.com/ogen-go/ogen/middleware", "github.com/uptrace/bunrouter",
	"gopkg.in/macaron", "github.com/go-martini/martini", "github.com/flamego/flamego", "goji.io", "github.com/bmizerany/pat",
	"github.com/gorilla/pat", "github.com/pocketbase/pocketbase", "gofr.dev/pkg/gofr", "github.com/alexedwards/flow",
	"github.com/go-pkgz/routegroup", "github.com/go-ozzo/ozzo-routing", "github.com/goravel/framework/facades", "encore.dev",
}

// framework is how one library's routers are made and used.
type framework struct {
	constructors []string
	// roots are the types that are a whole application, and groups those that may have a prefix.
	roots, groups []string
	// verb spells an HTTP method as the name of a router's method, if there are such.
	verb    func(method string) string
	methods map[string]action
}

// action is what a router's method does.
type action func(r *router, c *call) value

func capitalized(method string) string { return method[:1] + strings.ToLower(method[1:]) }

func newFrameworks() map[string]*framework {
	return map[string]*framework{
		httpPath: {
			constructors: []string{"NewServeMux"}, roots: []string{"ServeMux"},
			methods: map[string]action{"Handle": handlePattern, "HandleFunc": handlePattern},
		},
		ginPath: {
			constructors: []string{"New", "Default"}, roots: []string{"Engine"}, groups: []string{"RouterGroup", "IRouter", "IRoutes"},
			verb: strings.ToUpper,
			methods: map[string]action{
				"Group": group, "Any": handleAny, "Handle": handleMethods, "Match": handleMethods, "Use": same, "With": configure,
				"Static": files("/*filepath"), "StaticFS": files("/*filepath"), "StaticFile": files(""), "StaticFileFS": files(""),
				"Handler": same, "BasePath": basePath,
			},
		},
		echoPath: {
			constructors: []string{"New", "NewWithConfig"}, roots: []string{"Echo"}, groups: []string{"Group"},
			verb: strings.ToUpper,
			methods: map[string]action{
				"Group": group, "Any": handleAny, "Add": handleMethods, "Match": handleMethods, "Host": same, "AddRoute": unreadRoute,
				"Static": files("*"), "StaticFS": files("*"), "File": files(""), "FileFS": files(""),
			},
		},
		chiPath: {
			constructors: []string{"NewRouter", "NewMux"}, roots: []string{"Mux"}, groups: []string{"Router"},
			verb: capitalized,
			methods: map[string]action{
				"Route": groupWithin, "Group": configure, "With": same, "Mount": mount,
				"Handle": handlePattern, "HandleFunc": handlePattern, "Method": handleMethods, "MethodFunc": handleMethods,
			},
		},
		fiberPath: {
			constructors: []string{"New"}, roots: []string{"App"}, groups: []string{"Router", "Group"},
			verb: capitalized,
			methods: map[string]action{
				"Group": group, "Route": groupWithin, "RouteChain": group, "Mount": mount, "Use": mountApps,
				"All": handleAny, "Add": handleMethods, "Name": same, "Domain": same, "Static": same,
			},
		},
		gorillaPath: {
			constructors: []string{"NewRouter"}, groups: []string{"Router", "Route"},
			methods: gorillaMethods(),
		},
	}
}

func same(r *router, _ *call) value { return r }

func group(r *router, c *call) value { return r.group(c.arg(0)) }

// configure hands the router to the functions among the arguments.
func configure(r *router, c *call) value {
	for _, arg := range c.args {
		if !is[null](arg) && !is[text](arg) {
			r.web.apply(arg, &call{site: c.site, args: []value{r}})
		}
	}
	return r
}

func groupWithin(r *router, c *call) value {
	return configure(r.group(c.arg(0)), &call{site: c.site, args: c.args[min(1, len(c.args)):min(2, len(c.args))]})
}

func handleAny(r *router, c *call) value { return handleVerb(contract.AnyMethod, r, c) }

func handleVerb(method string, r *router, c *call) value {
	if r.from == fiberPath && is[*function](c.arg(0)) { // A chain has its path already.
		r.handle(exactly(method), text{}, c.args, c.site)
	} else {
		r.handle(exactly(method), c.arg(0), c.from(1), c.site)
	}
	return r
}

func handleMethods(r *router, c *call) value {
	for _, method := range flatten(c.arg(0)) {
		r.handle(asText(method), c.arg(1), c.from(2), c.site)
	}
	return r
}

// handlePattern reads "[METHOD ][HOST]/PATH".
func handlePattern(r *router, c *call) value {
	for _, pattern := range texts(c.arg(0)) {
		method := exactly(contract.AnyMethod)
		if i := strings.IndexAny(pattern.head, " \t"); i >= 0 && !strings.Contains(pattern.head[:i], "/") {
			method, pattern.head = exactly(pattern.head[:i]), strings.TrimLeft(pattern.head[i:], " \t")
		} else if pattern.open && pattern.head == "" {
			method, pattern.tail = unknownText, strings.TrimLeft(pattern.tail, " \t")
		}
		if i := strings.Index(pattern.head, "/"); i > 0 {
			pattern.head = pattern.head[i:]
		}
		if pattern.head != "" || pattern.open { // An empty pattern is refused.
			r.handle(method, pattern, c.from(1), c.site)
		}
	}
	return nil
}

func files(rest string) action {
	return func(r *router, c *call) value {
		for _, prefix := range texts(c.arg(0)) {
			r.handle(exactly(http.MethodGet), prefix.plus(exactly(rest)), nil, c.site)
		}
		return r
	}
}

func unreadRoute(r *router, c *call) value {
	r.handle(unknownText, unknownText, nil, c.site)
	return nil
}

func basePath(r *router, _ *call) value {
	var paths []value
	for _, one := range r.positions(0) {
		paths = append(paths, r.below(one.base, text{}))
	}
	return joinAll(paths)
}

// mount serves a router of the same framework below a prefix. Any other handler sees the whole path.
func mount(r *router, c *call) value {
	inner := r.group(c.arg(0))
	targets := r.web.targetsOf(c.arg(1), c.site)
	for _, target := range targets {
		if target.router.from == r.from {
			target.router.parents = append(target.router.parents, link{parent: inner, prefix: text{}})
		} else {
			target.router.parents = append(target.router.parents, link{parent: inner, prefix: exactly("/*"), forwards: true, strips: target.strips})
		}
	}
	if targets == nil {
		inner.handle(exactly(contract.AnyMethod), exactly("/*"), []value{c.arg(1)}, c.site)
	}
	return r
}

// mountApps is Fiber's Use, which takes applications as well as middleware.
func mountApps(r *router, c *call) value {
	prefixes := slices.DeleteFunc(c.from(0), func(v value) bool { return !is[text](v) })
	if len(prefixes) == 0 && len(c.args) > 1 && isVague(c.arg(0)) {
		prefixes = append(prefixes, unknownText)
	} else if len(prefixes) == 0 {
		prefixes = append(prefixes, text{})
	}
	for _, arg := range c.from(0) {
		if is[*router](arg) {
			mount(r, &call{site: c.site, args: []value{joinAll(prefixes), arg}})
		}
	}
	return r
}

// gorillaMethods treats a route as a group that is narrowed step by step.
func gorillaMethods() map[string]action {
	narrow := func(change func(route *router, c *call)) action {
		return func(r *router, c *call) value {
			if !r.isRoute {
				r = r.group(text{})
				r.isRoute = true
			}
			change(r, c)
			return r
		}
	}
	extend := func(route *router, c *call) {
		var longer []link
		for _, old := range route.parents {
			for _, more := range texts(c.arg(0)) {
				longer = append(longer, link{parent: old.parent, prefix: route.below(old.prefix, more)})
			}
		}
		route.parents = longer[:min(len(longer), maxChoices)]
	}
	serve := func(route *router, c *call) {
		rest := text{}
		if route.isPrefix {
			rest = exactly("/*")
		}
		route.handle(exactly(contract.AnyMethod), rest, []value{c.arg(len(c.args) - 1)}, c.site)
	}
	exact := func(route *router, c *call) { extend(route, c); route.isPrefix = false }
	handle := narrow(func(route *router, c *call) { exact(route, c); serve(route, c) })
	methods := map[string]action{
		"Handle": handle, "HandleFunc": handle, "Handler": narrow(serve), "HandlerFunc": narrow(serve), "Path": narrow(exact),
		"PathPrefix": narrow(func(route *router, c *call) { extend(route, c); route.isPrefix = true }),
		"Methods":    narrow(func(route *router, c *call) { route.only = c.from(0) }),
		"Subrouter":  func(r *router, _ *call) value { return r.group(text{}) },
	}
	for _, name := range []string{"NewRoute", "Name", "Host", "Schemes", "Headers", "HeadersRegexp", "Queries", "MatcherFunc", "BuildVarsFunc"} {
		methods[name] = narrow(func(*router, *call) {})
	}
	for _, name := range []string{"StrictSlash", "SkipClean", "UseEncodedPath"} {
		methods[name] = same
	}
	return methods
}
