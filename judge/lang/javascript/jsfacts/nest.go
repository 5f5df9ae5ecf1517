package jsfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

const (
	nestCommon = "@nestjs/common"
	nestCore   = "@nestjs/core"
)

// nestApp is what NestFactory.create returns.
type nestApp struct {
	composite
	web    *web
	root   value
	place  contract.Place
	prefix string
	// excluded are the routes that take no global prefix.
	excluded []value
	// versioning holds the options of versions in the path, and is nil without them.
	versioning value
	adapter    *router
	// modulePaths come from RouterModule, and controllers has each controller's modules.
	modulePaths map[*class]string
	controllers map[*class][]*class
	seen        map[value]bool
	started     bool
}

func (w *web) createNest(f *foreign, c *call) value {
	switch f.module + ":" + f.name {
	case nestCore + ":NestFactory.create":
		app := &nestApp{
			web: w, root: c.arg(0), place: c.place, adapter: w.newRouter(express, true),
			modulePaths: map[*class]string{}, controllers: map[*class][]*class{}, seen: map[value]bool{},
		}
		app.adapter.props.set("getInstance", builtin(func(*call) value { return app.adapter }))
		w.nests = append(w.nests, app)
		// The modules load the settings that the rest of start-up reads.
		app.visit(app.root)
		w.uncertain = w.uncertain || isUnknown(app.root)
		return app
	case "@nestjs/config:registerAs":
		w.settings.put(spell(c.arg(0)), &slot{pending: func() value { return w.resolved(c.arg(1)) }})
	case "@nestjs/config:ConfigModule.forRoot":
		for _, loader := range flatten(option(c.arg(0), "load")) {
			w.settings.merge(w.resolved(loader))
		}
		if schema, ok := option(c.arg(0), "validationSchema").(*foreign); ok {
			w.settings.merge(schema.fallback)
		}
	}
	return nil
}

func (app *nestApp) member(name string) value {
	w := app.web
	switch name {
	case "setGlobalPrefix":
		return w.chained(app, func(c *call) { app.prefix, app.excluded = spell(c.arg(0)), flatten(option(c.arg(1), "exclude")) })
	case "enableVersioning":
		return w.chained(app, func(c *call) {
			if kind, ok := option(c.arg(0), "type").(*foreign); !ok || lastName(kind.name) == "URI" {
				app.versioning = (&object{}).merge(c.arg(0))
			}
		})
	case "get":
		return builtin(func(c *call) value {
			if service, ok := c.arg(0).(*foreign); ok && service.name == "ConfigService" {
				return (&object{open: true}).set("get", builtin(w.setting)).set("getOrThrow", builtin(w.setting))
			}
			return &foreign{module: nestCore, name: "get()"}
		})
	case "listen", "init":
		return w.chained(app, func(*call) { app.started = true })
	case "use":
		return w.chained(app, app.adapter.use)
	case "getHttpAdapter":
		return builtin(func(*call) value { return app.adapter })
	case "then", "catch", "finally":
		return nil
	}
	return w.chained(app, func(*call) {})
}

// runNestHooks runs the start-up hooks of the classes that are given the HTTP adapter.
func (w *web) runNestHooks() {
	for _, c := range slices.Clone(w.classes) {
		constructor, ok := option(&c.methods, "constructor").(*function)
		if !ok || len(w.nests) == 0 {
			continue
		}
		at := slices.IndexFunc(constructor.parameters(), func(p *node) bool { return strings.Contains(p.Field("type").String(), "HttpAdapterHost") })
		if at < 0 {
			continue
		}
		args := make([]value, len(constructor.parameters()))
		args[at] = (&object{open: true}).set("httpAdapter", w.nests[0].adapter)
		this := w.construct(c, &call{args: args, place: c.place()})
		for _, name := range []string{"onModuleInit", "onApplicationBootstrap"} {
			w.invoke(w.member(this, name), &call{this: this, place: c.place()})
		}
	}
}

func (w *web) setting(c *call) value {
	var found value = &w.settings
	for key := range strings.SplitSeq(spell(c.arg(0)), ".") {
		if found = option(found, key); found == nil {
			return nil
		}
	}
	if isAbsent(found) {
		found = w.variableOf(c.place.File, spell(c.arg(0)))
	}
	if isSetting(found) && isPrimitive(c.arg(1)) {
		return orDefault(found, c.arg(1))
	}
	return found
}

// visit follows one of a module's imports.
func (app *nestApp) visit(imported value) {
	w := app.web
	switch imported := imported.(type) {
	case *choice:
		for _, module := range imported.options {
			app.visit(module)
		}
	case *class:
		if declared, ok := w.classDecorators(imported).find(nestCommon, "Module"); ok && !app.seen[imported] {
			app.seen[imported] = true
			app.include(declared.arg(0), imported)
		}
	case *object:
		if !app.seen[imported] {
			app.seen[imported] = true
			dynamic, _ := option(imported, "module").(*class)
			app.visit(option(imported, "module"))
			app.include(imported, dynamic)
		}
	case *foreign:
		switch {
		case imported.is(nestCommon, "forwardRef"):
			if !app.seen[imported] {
				app.seen[imported] = true
				app.visit(w.resolved(imported.call.arg(0)))
			}
		case strings.HasPrefix(imported.name, "RouterModule.") && imported.call != nil:
			app.placeModules(imported.call.arg(0), "", 0)
		case imported.call != nil:
			// A module of the project may inherit its forRoot from a library, or be an argument of one.
			for _, v := range append(flatten(option(imported.call.arg(0), "imports")), imported.call.this, imported.call.arg(0)) {
				if c, ok := v.(*class); ok {
					app.visit(c)
				}
			}
		}
	case unread:
		w.gap(app.place, imported.reason)
		w.uncertain = true
	case nil:
		w.uncertain = true
	}
}

func (app *nestApp) include(metadata value, module *class) {
	if o, ok := metadata.(*object); !ok || o.open {
		app.web.uncertain = true
	}
	for _, v := range flatten(option(metadata, "controllers")) {
		if controller, ok := v.(*class); ok {
			app.controllers[controller] = append(app.controllers[controller], module)
		} else if missing, ok := v.(unread); ok {
			app.web.gap(app.place, missing.reason)
		} else if v == nil {
			app.web.uncertain = true
		}
	}
	for _, imported := range flatten(option(metadata, "imports")) {
		app.visit(imported)
	}
}

func (app *nestApp) placeModules(routes value, prefix string, depth int) {
	for _, route := range flatten(routes) {
		if !app.web.step(app.place, 1) || depth > maxCallDepth {
			return
		}
		full := joinPaths(prefix, spellOr(option(route, "path"), ""))
		if module, ok := option(route, "module").(*class); ok {
			app.modulePaths[module] = full
		} else if module, ok := route.(*class); ok {
			app.modulePaths[module] = prefix
		} else if isUnknown(route) {
			app.web.gap(app.place, "the routes of RouterModule could not be worked out")
		}
		app.placeModules(option(route, "children"), full, depth+1)
	}
}

// handler is a route as its controller declares it.
type handler struct {
	method, path string
	version      value
	place        contract.Place
}

func (w *web) handlersOf(controller *class) []handler {
	lineage, _ := controller.lineage()
	var declared decorator
	var ok bool
	for i := 0; i < len(lineage) && !ok; i++ {
		declared, ok = w.classDecorators(lineage[i]).find(nestCommon, "Controller")
	}
	if !ok {
		return nil
	}
	base := declared.arg(0)
	if _, ok := base.(*object); ok {
		base = option(base, "path")
	}
	var handlers []handler
	for _, member := range controller.allMembers() {
		applied := w.memberDecorators(member)
		route, ok := applied.find(nestCommon, "Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "All", "Search", "Sse")
		if !ok {
			continue
		}
		found := handler{method: methodNamed(strings.ToLower(strings.Replace(route.name, "Sse", "Get", 1))), version: option(declared.arg(0), "version"), place: route.place}
		if own, ok := applied.find(nestCommon, "Version"); ok {
			found.version = own.arg(0)
		}
		for _, prefix := range pathsOrRoot(base) {
			for _, tail := range pathsOrRoot(route.arg(0)) {
				if found.path = joinPaths(prefix, tail); w.step(route.place, 1) {
					handlers = append(handlers, found)
				}
			}
		}
	}
	return handlers
}

func pathsOrRoot(v value) []string {
	if paths := pathsOf(v); len(paths) > 0 {
		return paths
	}
	return []string{""}
}

func (app *nestApp) serve() {
	// A second copy that never starts is made only to read settings, or to write documents.
	root, isClass := app.root.(*class)
	if isClass && !app.started && slices.ContainsFunc(app.web.nests, func(other *nestApp) bool { return other.started && other.root == value(root) }) {
		return
	}
	for _, controller := range slices.Clone(app.web.classes) {
		for _, module := range app.controllers[controller] {
			for _, h := range app.web.handlersOf(controller) {
				route, prefix := joinPaths(app.modulePaths[module], h.path), app.prefix
				for _, excluded := range app.excluded {
					if isUnknown(excluded) {
						prefix = hole
					} else if excludes(excluded, h.method, route) {
						prefix = ""
						break
					}
				}
				for _, version := range app.versionsOf(h) {
					app.web.emit(h.method, joinPaths(prefix, version, route), "", h.place)
				}
			}
		}
	}
}

func (app *nestApp) versionsOf(h handler) []string {
	if isAbsent(h.version) {
		h.version = option(app.versioning, "defaultVersion")
	}
	if app.versioning == nil || isAbsent(h.version) {
		return []string{""}
	}
	prefix := spellOr(option(app.versioning, "prefix"), "v")
	if option(app.versioning, "prefix") == boolean(false) {
		prefix = ""
	}
	var segments []string
	for _, version := range flatten(h.version) {
		if f, ok := version.(*foreign); ok && f.name == "VERSION_NEUTRAL" {
			segments = append(segments, "")
		} else {
			segments = append(segments, prefix+spell(version))
		}
	}
	return segments
}

func excludes(rule value, method, route string) bool {
	if only, ok := option(rule, "method").(*foreign); ok && lastName(only.name) != "ALL" && lastName(only.name) != method {
		return false
	}
	if _, ok := rule.(*object); ok {
		rule = option(rule, "path")
	}
	excluded, segments := contract.ReadPath(spell(rule)), contract.ReadPath(route).Segments
	if len(segments) < excluded.Required || len(segments) > len(excluded.Segments) && !excluded.Open {
		return false
	}
	for i, want := range excluded.Segments[:min(len(segments), len(excluded.Segments))] {
		if start, wild := strings.CutSuffix(want, contract.Parameter); !strings.HasPrefix(segments[i], start) || !wild && segments[i] != want {
			return false
		}
	}
	return true
}

// strayControllers reports the controllers that a module which could not be read may hold.
func (w *web) strayControllers() {
	for _, controller := range slices.Clone(w.classes) {
		if w.uncertain && !slices.ContainsFunc(w.nests, func(app *nestApp) bool { return app.controllers[controller] != nil }) {
			for _, h := range w.handlersOf(controller) {
				w.emit(h.method, hole+h.path, "the module that holds this controller could not be followed", h.place)
			}
		}
	}
}
