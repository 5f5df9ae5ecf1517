package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

const fastAPIs = "fastapi starlette"

// fastAPI lists the routes of an application or an APIRouter.
func (r *routing) fastAPI(router *foreign, prefix string) {
	if router.name == "APIRouter" {
		prefix += spellOr(r.arg(router.call, byName, "prefix"), "")
	}
	calls := r.registrations(router)
	if inner, ok := router.attrs["router"].(*foreign); ok {
		calls = append(calls, inner.calls...)
	}
	if routes, ok := router.attrs["routes"].(*foreign); ok {
		for _, edit := range routes.calls {
			if among(edit.name, "append extend insert") {
				r.gap(prefix+hole, "", "the list of routes is changed directly", edit.call.Place)
			}
		}
	}
	if router.call.named.has(text("routes")) {
		r.starletteRoutes(r.arg(router.call, byName, "routes"), prefix, router.call.Place)
	}
	for _, made := range calls {
		r.fastAPICall(made, prefix)
	}
}

func (r *routing) starletteRoutes(routes value, prefix string, place contract.Place) {
	r.visit(routes, place, func() {
		for _, item := range r.items(routes) {
			if made := r.object(item); made != nil && made.call != nil && among(made.library(), fastAPIs) {
				r.fastAPICall(made, prefix)
			} else {
				r.gap(prefix+hole, "", "a list of routes could not be followed", place)
			}
		}
	})
}

func (r *routing) fastAPICall(made *foreign, prefix string) {
	c := made.call
	full := func() string { return prefix + spell(r.arg(c, 0, "path")) }
	switch {
	case among(made.name, verbs) && len(made.applied) > 0:
		r.add(full(), []string{made.name}, c.Place)
	case among(made.name, "api_route route") && len(made.applied) > 0:
		r.add(full(), r.methods(r.arg(c, 1, "methods"), "GET"), c.Place)
	case among(made.name, "add_api_route add_route Route APIRoute"):
		fallback := []string{"GET"}
		if endpoint, ok := r.arg(c, 1, "endpoint").(*class); ok {
			fallback = r.handled(endpoint)
		}
		r.add(full(), r.methods(r.arg(c, 2, "methods"), fallback...), c.Place)
	case made.name == "include_router":
		r.serve(r.arg(c, 0, "router"), prefix+spellOr(r.arg(c, byName, "prefix"), ""), c.Place)
	case among(made.name, "mount Mount"):
		below, mounted := strings.TrimSuffix(full(), "/"), r.arg(c, 1, "app")
		if wrapper := r.object(mounted); wrapper != nil && strings.HasSuffix(wrapper.name, "Middleware") {
			mounted = r.arg(wrapper.call, 0, "app")
		}
		if is[none](mounted) {
			r.starletteRoutes(r.arg(c, 2, "routes"), below, c.Place)
		} else if !r.object(mounted).from(fastAPIs, "StaticFiles") {
			r.serve(mounted, below, c.Place)
		}
	}
}

// handled lists the HTTP methods for which a class or its ancestors in the project have a handler.
func (r *routing) handled(view *class) []string {
	return slices.DeleteFunc(strings.Fields(verbs), func(verb string) bool { return is[none](r.declared(verb, view.lineage()...)) })
}
