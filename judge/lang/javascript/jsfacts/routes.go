package jsfacts

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// maxRoutes bounds what routers that mount each other many times can come to.
const maxRoutes = 200_000

// web collects the routes of Express, Fastify and NestJS.
type web struct {
	*machine
	routers []*router
	nests   []*nestApp
	// settings are those that Nest's ConfigService serves.
	settings object
	routes   []contract.Route
	visits   int
	// followed has the calls whose receiver is known, and lost those on an unknown one.
	followed, lost map[*node]bool
	// uncertain means that an application uses something unknown, which may be any router.
	uncertain bool
}

func readRoutes(p *project) contract.Facts {
	w := &web{followed: map[*node]bool{}, lost: map[*node]bool{}}
	w.machine = newMachine(p, contract.Routes, w)
	w.unsupported("koa", "@hapi/hapi", "hapi", "hono", "restify", "elysia", "h3", "polka", "sails", "egg", "@adonisjs/core",
		"@feathersjs/feathers", "@loopback/rest", "@tinyhttp/app", "routing-controllers", "tsoa", "inversify-express-utils",
		"@tsed/common", "@trpc/server", "@nestjsx/crud", "@dataui/crud", "@ts-rest/nest", "fastify-decorators", "@midwayjs/core")
	w.fileRoutes()
	files := w.candidates()
	w.run(files)
	w.explore()
	w.runNestHooks()
	w.serve(files)
	return contract.Facts{Routes: w.routes, Gaps: w.gaps}
}

var (
	// These choose the files and functions to look into. The syntax decides what they hold.
	startsApp  = lazy.Regexp(`\b[eE]xpress(\.default)?\(|\b[fF]astify(\.default)?[(<]|NestFactory\.create\b|(express|fastify)['"]\)\(`)
	routerName = lazy.Regexp(`(?i)(app|router?|routes|server|fastify|instance)$`)
	servedFile = lazy.Regexp(`(^|/)(pages/api/|app/(.*/)?route\.[jt]s$|\+server\.[jt]s$)`)
)

// fileRoutes reports the frameworks that make routes of file names.
func (w *web) fileRoutes() {
	for _, file := range w.Paths {
		if servedFile().MatchString(file) && w.mentions(file, "next", "function GET", "function POST", "const GET", "const POST") && !w.mentions(file, "express", "fastify") {
			w.emit("", servedFolder(file)+hole, "routes that are named by their files are not read", contract.Place{File: file, Line: 1})
		}
	}
}

var routesRoot = lazy.Regexp(`(?:^|/)(?:app|pages|routes)(/.*)`)

// servedFolder is the path of a file's folder, without its groups and up to its first parameter.
func servedFolder(file string) string {
	below := routesRoot().FindStringSubmatch(path.Dir(file))
	if below == nil {
		return ""
	}
	fixed, _, _ := strings.Cut(below[1], "[")
	return joinPaths(slices.DeleteFunc(strings.Split(fixed, "/"), func(name string) bool { return strings.IndexAny(name, "(@") == 0 })...)
}

// mayRegister looks for the likes of app.get. It only picks the code that is worth running.
func mayRegister(text string) bool {
	const longestName = len("instance")
	for at := range len(text) {
		if text[at] != '.' {
			continue
		}
		after := text[at+1:]
		method := after[:len(after)-len(strings.TrimLeftFunc(after, unicode.IsLetter))]
		if slices.Contains(registering, method) {
			owner := strings.TrimSuffix(strings.TrimRight(text[:at], " \t\r\n"), ")")
			if routerName().MatchString(owner[max(0, len(owner)-longestName):]) {
				return true
			}
		}
	}
	return false
}

var registering = []string{"get", "post", "put", "patch", "delete", "all", "route", "use", "register", "listen"}

// mayStart asks the pattern, which is slow, only of text that could match it.
func mayStart(text string) bool {
	return (strings.Contains(text, "xpress") || strings.Contains(text, "astify") || strings.Contains(text, "NestFactory")) && startsApp().MatchString(text)
}

// candidates lists the files that start an application, their importers, and those that may add to one.
func (w *web) candidates() []string {
	files := w.mentioning(append(quoted("express", "fastify", "express-promise-router"), "@fastify/autoload", "fastify-autoload", "fastify-plugin", "NestFactory", "createServer")...)
	if len(files) == 0 && len(w.mentioning(nestCommon)) == 0 {
		return nil
	}
	starters := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !mayStart(string(w.content(file))) })
	const importerLevels, maxStarters = 2, 20
	for range importerLevels {
		var words []string
		for _, file := range starters[:min(len(starters), maxStarters)] {
			name := path.Base(strings.TrimSuffix(stem(file), "/index"))
			words = append(words, "/"+name+`'`, "/"+name+`"`, "/"+name+".js", "/"+name+".ts")
		}
		starters = w.mentioning(words...)
		files = append(files, starters...)
	}
	for _, file := range w.mentioning(".get", ".post", ".put", ".patch", ".delete", ".all", ".route", ".use", ".register", "Controller(") {
		if w.mentions(file, "Controller(") || mayRegister(string(w.content(file))) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// explore runs what something unseen may call: callbacks, and functions that make an application.
func (w *web) explore() {
	callbacks := func() {
		w.unrun(&w.handedOut, func(f *function) {
			if mayRegister(f.node.Text) || mayStart(f.node.Text) {
				w.enter(f, &call{args: make([]value, len(f.parameters())), place: f.place()})
			}
		})
	}
	callbacks()
	hasApplication := w.hasApplication()
	w.unrun(&w.closures, func(f *function) {
		if mayStart(f.node.Text) && f.owner == nil && (!hasApplication || f.scope.parent == nil) {
			w.enter(f, &call{place: f.place()})
		}
	})
	for i := 0; i < len(w.classes) && !hasApplication; i++ {
		if c := w.classes[i]; mayStart(c.node.Text) {
			this := w.construct(c, &call{args: make([]value, maxCallDepth), place: c.place()})
			w.unrun(&w.closures, func(f *function) {
				if f.owner == c {
					w.enter(f, &call{this: this, args: make([]value, len(f.parameters())), place: f.place()})
				}
			})
		}
	}
	if !w.hasApplication() {
		w.startFromCommandLine()
	}
	callbacks()
}

func (w *web) hasApplication() bool {
	return len(w.nests) > 0 || slices.ContainsFunc(w.routers, func(r *router) bool { return r.application })
}

func (w *web) intercept(callee value, c *call) value {
	f, isLibrary := callee.(*foreign)
	if isLibrary {
		if made := w.create(f, c); made != nil {
			w.effects++
			return made
		}
	}
	if _, isRouter := c.this.(*router); !isRouter && (!isLibrary || !isClient(f)) {
		w.lost[c.node] = true
	}
	w.followed[c.node] = true
	if isLibrary && leavesRoutesAlone(f) {
		return nil
	}
	for _, arg := range c.reachable() {
		if r, ok := arg.(*router); ok {
			r.escaped = true
			r.add(entry{paths: []string{hole}, reason: "the router is handed to code that could not be read", place: c.place})
		}
	}
	return nil
}

func (w *web) create(f *foreign, c *call) value {
	switch name := f.module + ":" + f.name; name {
	case "express:":
		return w.newRouter(express, true)
	case "express:Router", "express-promise-router:", "router:":
		return w.newRouter(express, false)
	case "fastify:", "fastify:fastify":
		return w.newRouter(fastify, true)
	case "fastify-plugin:", "fastify-plugin:fastifyPlugin":
		return &sharedPlugin{plugin: c.arg(0), encapsulated: isTrue(option(c.arg(1), "encapsulate"))}
	case "@awaitjs/express:addAsync", "express-ws:":
		return c.arg(0)
	case "http:createServer", "https:createServer":
		if handler, ok := c.arg(len(c.args) - 1).(*function); ok && strings.Contains(handler.node.Text, "url") {
			w.gap(c.place, "a plain HTTP server chooses its routes in code")
		}
	}
	return w.createNest(f, c)
}

func isClient(f *foreign) bool {
	return slices.Contains([]string{"axios", "supertest", "superagent", "got", "ky", "request", "nock", "msw", "miragejs"}, f.module)
}

var harmless = lazy.Regexp(`^(https?2?|spdy|util|events|ws|socket\.io|debug|vhost|supertest|vite|webpack.*|pino.*|winston|firebase-functions.*|` +
	`@nestjs/.*|@sentry/.*|@godaddy/terminus|@opentelemetry/.*|@?apollo.*|@as-integrations/.*|.*(serverless|lambda|swagger|list-|passport|helmet|session|nunjucks|graceful|terminator|stoppable).*)$`)

// leavesRoutesAlone reports whether a library, given an application, only serves, watches or describes it.
func leavesRoutesAlone(f *foreign) bool {
	global, _, _ := strings.Cut(f.name, ".")
	return harmless().MatchString(f.module) || f.module == "" && slices.Contains([]string{"console", "Object", "JSON", "process", "resolve"}, global)
}

// serve lists what the applications answer, and what might be theirs.
func (w *web) serve(files []string) {
	for _, app := range w.nests {
		app.serve()
	}
	for _, r := range w.routers {
		if r.application && !r.mounted {
			w.walk(r, "")
		}
	}
	w.uncertain = w.uncertain || !w.hasApplication()
	for _, r := range w.routers {
		if !r.application && !r.mounted && (w.uncertain || r.escaped) {
			w.walk(r, hole)
		}
	}
	w.strayControllers()
	for _, file := range files {
		w.strayCalls(w.load(file))
	}
}

func (w *web) walk(r *router, prefix string) {
	if r.walking {
		return
	}
	r.walking = true
	defer func() { r.walking = false }()
	for _, e := range r.entries {
		for _, tail := range e.paths {
			if w.visits++; w.visits > maxRoutes {
				if w.visits == maxRoutes+1 {
					w.gap(e.place, "there are too many routes to list")
				}
				return
			}
			if full := r.join(prefix, tail); e.child != nil {
				w.walk(e.child, full)
			} else {
				w.emit(e.method, full, e.reason, e.place)
			}
		}
	}
}

// emit records a route, or a gap with what is known of it.
func (w *web) emit(method, route, reason string, place contract.Place) {
	if !strings.Contains(method+route, hole) {
		w.routes = append(w.routes, contract.Route{Method: method, Path: "/" + strings.Trim(route, "/"), Place: place})
		return
	}
	gap := contract.Gap{Kind: contract.Routes, Reason: reason, Place: place}
	if reason == "" {
		gap.Reason = "a part of this route is known only at run time, or where it is mounted could not be seen"
	}
	if method != hole && method != contract.AnyMethod {
		gap.Method = method
	}
	gap.Prefix, _, _ = strings.Cut(route, hole)
	gap.Suffix = strings.TrimSuffix(route[strings.LastIndex(route, hole)+1:], "/")
	gap.Prefix = strings.TrimSuffix(gap.Prefix, "/")
	w.gaps = append(w.gaps, gap)
}

// strayCalls reports what reads as a route's registration, on a router that was not found.
func (w *web) strayCalls(in *module) {
	in.tree.Root.Walk(func(n *node) bool {
		if !n.Is("call_expression") || !w.lost[n] && (w.followed[n] || !w.uncertain) {
			return true
		}
		callee, args := n.Field("function"), n.Field("arguments").Named()
		method := methodNamed(callee.Field("property").String())
		if method == "" || len(args) < 2 || !routerName().MatchString(callee.Field("object").String()) || args[len(args)-1].Is("object", "string") {
			return true
		}
		if route := spell(w.eval(args[0], in.scope)); args[0].Is("string", "template_string") && strings.HasPrefix(strings.TrimPrefix(route, hole), "/") {
			w.emit(method, hole+route, "the router that this route is added to could not be followed", in.place(n))
		}
		return true
	})
}
