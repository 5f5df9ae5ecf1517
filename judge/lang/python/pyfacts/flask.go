package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

const (
	flasks   = "flask quart apiflask flask_smorest"
	restfuls = "flask_restful flask_restx flask_restplus"
)

func joinRule(prefix, rule string) string {
	if prefix == "" || rule == "" {
		return prefix + rule
	}
	return strings.TrimRight(prefix, "/") + "/" + strings.TrimLeft(rule, "/")
}

// blueprint lists the routes of an application or a blueprint. A prefix given at registration replaces its own.
func (r *routing) blueprint(router *foreign, prefix string, override value, place contract.Place) {
	if is[none](override) && !isApplication(router) {
		override = r.arg(router.call, 5, "url_prefix")
		if assigned, ok := router.attrs["url_prefix"]; ok && !is[*foreign](assigned) {
			override = r.force(assigned)
		}
	}
	prefix = joinRule(prefix, spellOr(override, ""))
	r.visit(router, place, func() {
		for _, made := range r.registrations(router) {
			r.flaskCall(made, prefix)
		}
		for _, api := range r.apis[router] {
			r.resources(api, prefix+spellOr(r.arg(api.call, byName, "prefix"), ""))
		}
	})
}

func (r *routing) flaskCall(made *foreign, prefix string) {
	c := made.call
	full := func() string { return joinRule(prefix, spell(r.arg(c, 0, "rule"))) }
	switch {
	case among(made.name, verbs) && len(made.applied) > 0:
		r.add(full(), []string{made.name}, c.Place)
	case made.name == "route":
		for _, view := range made.applied {
			r.add(full(), r.methods(r.arg(c, byName, "methods"), r.flaskMethods(view)...), c.Place)
		}
	case made.name == "add_url_rule" && !isTrue(r.arg(c, byName, "build_only")):
		r.add(full(), r.methods(r.arg(c, byName, "methods"), r.flaskMethods(r.arg(c, 2, "view_func"))...), c.Place)
	case made.name == "register_blueprint":
		override := r.arg(c, byName, "url_prefix")
		if child := r.object(r.arg(c, 0, "blueprint")); isRouter(child) {
			r.blueprint(child, prefix, override, c.Place)
		} else {
			r.serve(nil, joinRule(prefix, spellOr(override, "")), c.Place)
		}
	}
}

// flaskMethods are those of a view whose rule names none.
func (r *routing) flaskMethods(view value) []string {
	switch view := r.unwrap(view).(type) {
	case *foreign:
		if owner, ok := view.owner.(*class); ok {
			return r.flaskMethods(owner)
		}
		return []string{hole}
	case *class:
		methods := r.methods(r.declared("methods", view.lineage()...), r.handled(view)...)
		if slices.ContainsFunc(view.libraryBases(), func(base *foreign) bool { return !among(base.library(), flasks+" "+restfuls) }) {
			return append(methods, hole)
		}
		if len(methods) > 0 || !view.extends(flasks, "View") {
			return methods
		}
	case nil:
		return []string{hole}
	}
	return []string{"GET"}
}

// unwrap takes a view out of the calls of decorators around it.
func (r *routing) unwrap(view value) value {
	for range maxAncestors {
		view = r.force(view)
		if inner := r.wrapped(view); inner != nil {
			view = inner
			continue
		}
		wrapper, ok := view.(*foreign)
		if !ok || wrapper.call == nil || wrapper.name == "as_view" || len(wrapper.call.args) == 0 {
			break
		}
		view = wrapper.call.args[0]
	}
	return view
}

// wrapped is the view that a function of the project stands in for by functools.wraps, or nil.
func (r *routing) wrapped(view value) value {
	if f, ok := view.(*function); ok {
		if wraps := decorator(f.decorators, "wraps"); wraps != nil && wraps.call != nil {
			return r.arg(wraps.call, 0, "wrapped")
		}
	}
	return nil
}

func (r *routing) attachAPI(api *foreign) {
	hosts := []value{r.arg(api.call, 0, "app")}
	for _, made := range api.calls {
		if made.name == "init_app" {
			hosts = append(hosts, r.arg(made.call, 0, "app"))
		}
	}
	for _, host := range hosts {
		if router := r.object(host); isRouter(router) {
			r.apis[router] = append(r.apis[router], api)
		} else if !is[none](host) {
			r.resources(api, hole)
		}
	}
}

// resources lists the routes of a Flask-RESTful Api, or of a namespace in one.
func (r *routing) resources(api *foreign, prefix string) {
	for _, made := range r.registrations(api) {
		c := made.call
		switch made.name {
		case "add_resource":
			r.resource(r.arg(c, 0, "resource"), c.args[min(1, len(c.args)):], prefix, c)
		case "resource", "route":
			for _, view := range made.applied {
				r.resource(view, c.args, prefix, c)
			}
		case "register_blueprint":
			r.flaskCall(made, prefix)
		case "namespace":
			r.namespace(made, none{}, prefix, c.Place)
		case "add_namespace":
			r.namespace(r.object(r.arg(c, 0, "ns")), r.arg(c, 1, "path"), prefix, c.Place)
		}
	}
}

func (r *routing) resource(view value, rules []value, prefix string, c *call) {
	for _, rule := range rules {
		r.add(prefix+spell(r.force(rule)), r.methods(r.arg(c, byName, "methods"), r.flaskMethods(view)...), c.Place)
	}
}

func (r *routing) namespace(space *foreign, override value, prefix string, place contract.Place) {
	if !space.from(restfuls, "Namespace namespace") || space.call == nil {
		r.serve(nil, prefix+spellOr(override, ""), place)
		return
	}
	own := spellOr(r.arg(space.call, 2, "path"), "/"+spell(r.arg(space.call, 0, "name")))
	r.visit(space, place, func() { r.resources(space, prefix+strings.TrimRight(spellOr(override, own), "/")) })
}
