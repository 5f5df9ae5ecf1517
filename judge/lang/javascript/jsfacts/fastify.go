package jsfacts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// sharedPlugin is wrapped in fastify-plugin: it runs in its parent's context, and takes no prefix.
type sharedPlugin struct {
	composite
	plugin       value
	encapsulated bool
}

func (r *router) fastifyMember(name string) value {
	switch {
	case name == "register":
		return r.web.chained(r, func(c *call) { r.register(defaultOf(c.arg(0)), c.arg(1), c) })
	case name == "route":
		return r.web.chained(r, func(c *call) { r.route(c.arg(0), c.place) })
	case name == "decorate":
		return r.web.chained(r, func(c *call) { r.props.set(spell(c.arg(0)), c.arg(1)) })
	case name == "withTypeProvider", strings.HasPrefix(name, "add"), strings.HasPrefix(name, "set"), strings.HasPrefix(name, "decorate"):
		return r.web.chained(r, func(*call) {})
	case r.parent != nil:
		return r.web.member(r.parent, name)
	}
	return &foreign{module: "fastify", name: "instance." + name}
}

func (r *router) route(options value, place contract.Place) {
	url, methods := option(options, "url"), flatten(option(options, "method"))
	if isAbsent(url) {
		url = option(options, "path")
	} else if at := options.(*object).find("url").place; at.File != place.File && at.File != "" {
		place = at
	}
	if len(methods) == 0 {
		methods = []value{nil}
	}
	for _, method := range methods {
		r.add(entry{method: strings.ToUpper(spell(method)), paths: []string{spell(url)}, place: place})
	}
}

var servesRoutes = lazy.Regexp(`openapi|glue|rout|crud|proxy|now`)

func (r *router) register(plugin, options value, c *call) {
	w := r.web
	if f, ok := options.(*function); ok {
		options = w.enter(f, c.with(r))
	} else if isAbsent(options) {
		options = &object{}
	}
	prefix := spellOr(option(options, "prefix"), "")
	if isUnknown(options) {
		prefix = hole
	}
	unknown := func(reason string) {
		r.add(entry{paths: []string{joinPaths(prefix, hole)}, reason: reason, place: c.place})
	}
	switch plugin := plugin.(type) {
	case *choice:
		for _, candidate := range plugin.options {
			r.register(candidate, options, c)
		}
	case *sharedPlugin:
		if _, isOwn := plugin.plugin.(*function); plugin.encapsulated || !isOwn {
			r.register(plugin.plugin, options, c)
		} else {
			w.invoke(plugin.plugin, c.with(r, options, builtin(func(*call) value { return nil })))
		}
	case *function, builtin:
		child := w.newRouter(fastify, false)
		child.parent = r
		r.add(entry{paths: []string{prefixOf(prefix)}, child: child, place: c.place})
		w.invoke(plugin, &call{this: child, args: []value{child, options, builtin(func(*call) value { return nil })}, place: c.place})
	case *foreign:
		switch {
		case plugin.module == "@fastify/autoload", plugin.module == "fastify-autoload":
			loader := autoloader{r, options, c}
			loader.load(relative(spell(option(options, "dir"))), "", 0)
		case plugin.module == "@fastify/env", plugin.module == "fastify-env":
			r.props.set(spellOr(option(options, "confKey"), "config"), w.schemaSettings(options, c))
		case plugin.module == "" || isContainer(plugin), servesRoutes().MatchString(plugin.module):
			unknown("a plugin that may add routes could not be read")
		}
	case unread:
		unknown(plugin.reason)
	default:
		unknown("a plugin could not be followed")
	}
}

func prefixOf(prefix string) string {
	if prefix == "" {
		return ""
	}
	return "/" + strings.TrimPrefix(prefix, "/")
}

// startFromCommandLine does as `fastify start` does, which takes a plugin for the application.
func (w *web) startFromCommandLine() {
	for _, file := range w.Paths {
		name := path.Base(stem(file))
		if name != "app" && name != "server" && (name != "index" || !w.mentions(file, "autoload")) || !w.mentions(file, "astify") {
			continue
		}
		switch plugin := defaultOf(w.load(file).exports()); plugin.(type) {
		case *function, *sharedPlugin:
			w.newRouter(fastify, true).register(plugin, &object{}, &call{place: contract.Place{File: file, Line: 1}})
		}
	}
}

// autoloader does what @fastify/autoload does with a folder.
type autoloader struct {
	into    *router
	options value
	call    *call
}

var (
	indexFile = lazy.Regexp(`^index\.[cm]?[jt]s$`)
	hooksFile = lazy.Regexp(`^[_.]?auto_?hooks\.[cm]?[jt]s$`)
)

// matches applies one of the options that choose files.
func (a autoloader) matches(key, name string, fallback bool) bool {
	switch test := option(a.options, key).(type) {
	case absent:
		return fallback
	case text:
		return strings.Contains(name, string(test))
	case *pattern:
		if result := test.test(text(name)); result != nil {
			return isTrue(result)
		}
	case *function:
		if truthy, certain := truth(a.into.web.enter(test, a.call.with(text(name)))); certain {
			return truthy
		}
	}
	a.into.web.gap(a.call.place, "autoload's "+key+" could not be worked out")
	return false
}

func (a autoloader) load(folder, prefix string, depth int) {
	w := a.into.web
	if w.folders[folder] == nil {
		if strings.Contains(folder, hole) || !strings.Contains(folder, "plugins") {
			w.emit("", joinPaths(spellOr(option(option(a.options, "options"), "prefix"), ""), hole), "the folder that is autoloaded could not be found", a.call.place)
		}
		return
	}
	isIndex := func(name string) bool { return a.matches("indexPattern", name, indexFile().MatchString(name)) }
	hasIndex := slices.ContainsFunc(w.folders[folder], isIndex)
	for _, name := range w.folders[folder] {
		file, limit := path.Join(folder, name), option(a.options, "maxDepth")
		within := "/" + strings.TrimPrefix(file, relative(spell(option(a.options, "dir")))+"/")
		switch {
		case a.matches("ignorePattern", name, strings.HasPrefix(name, ".")):
		case w.folders[file] != nil:
			if isAbsent(limit) || depth < integer(limit) {
				a.load(file, cmp.Or(joinPaths(prefix, a.segment(folder, name)), "/"), depth+1)
			}
		case !w.isSource[file], hasIndex && !isIndex(name), !a.matches("scriptPattern", name, true):
		case isTrue(option(a.options, "autoHooks")) && a.matches("autoHooksPattern", name, hooksFile().MatchString(name)):
		case a.matches("matchFilter", within, true) && !a.matches("ignoreFilter", within, false):
			a.register(file, prefix)
		}
	}
}

func (a autoloader) segment(parent, name string) string {
	switch rule := option(a.options, "dirNameRoutePrefix").(type) {
	case boolean:
		if !rule {
			return ""
		}
	case *function:
		chosen := a.into.web.enter(rule, a.call.with(text(absolute(parent)), text(name)))
		if isFalse(chosen) {
			return ""
		} else if chosen != boolean(true) {
			name = spell(chosen)
		}
	}
	if isTrue(option(a.options, "routeParams")) {
		if strings.Contains(name, "__") {
			return strings.ReplaceAll(name, "__", ":")
		} else if rest, ok := strings.CutPrefix(name, "_"); ok {
			return ":" + rest
		}
	}
	return name
}

func (a autoloader) register(file, prefix string) {
	w := a.into.web
	exports := w.load(file).exports()
	plugin := defaultOf(exports)
	setting := func(key string) value {
		if v := option(propertiesOrNone(plugin), key); !isAbsent(v) {
			return v
		}
		return option(propertiesOrNone(exports), key)
	}
	if setting("autoload") == boolean(false) {
		return
	}
	options := (&object{}).merge(w.resolved(setting("autoConfig"))).merge(option(a.options, "options"))
	prefix = strings.TrimSuffix(spellOr(option(options, "prefix"), ""), "/") + prefixOf(spellOr(setting("autoPrefix"), prefix))
	options.set("prefix", text(spellOr(setting("prefixOverride"), prefix)))
	switch routes := plugin.(type) {
	case *object, *list:
		plugin = builtin(func(c *call) value {
			for _, route := range flatten(routes) {
				if !isAbsent(option(route, "method")) {
					c.arg(0).(*router).route(route, contract.Place{File: file, Line: 1})
				}
			}
			return nil
		})
	}
	a.into.register(plugin, options, a.call)
}

func propertiesOrNone(v value) *object {
	if props := propertiesOf(v); props != nil {
		return props
	}
	return &object{}
}
