package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

// readDjango lists the routes below ROOT_URLCONF, or without one, those of the outermost URL modules.
func (r *routing) readDjango(modules []*module) {
	rooted := false
	for _, settings := range r.settings {
		for _, declared := range r.run(settings).scope.members {
			if declared.name == "ROOT_URLCONF" {
				rooted = true
				r.patterns(declared.value, "", declared.Place)
			}
		}
	}
	if rooted {
		return
	}
	r.rootless = true
	for _, one := range modules {
		if _, ok := one.scope.vars["urlpatterns"]; ok && !r.served[one] {
			r.patterns(one, "", contract.Place{File: one.scope.file, Line: 1})
		}
	}
}

// patterns lists the routes of whatever include takes.
func (r *routing) patterns(v value, prefix string, place contract.Place) {
	switch v := r.force(v).(type) {
	case text:
		r.patterns(r.load(string(v), place.File), prefix, place)
	case *module:
		r.visit(v, place, func() { r.patterns(r.attribute(v, "urlpatterns"), prefix, place) })
	case *list:
		r.visit(v, place, func() {
			for i, item := range r.items(v) {
				if item = r.force(item); i == 0 || !is[text](item) && !is[none](item) { // These are the names of a namespace.
					r.patterns(item, prefix, place)
				}
			}
		})
	case *foreign:
		r.visit(v, place, func() { r.libraryPatterns(v, prefix, place) })
	default:
		r.unknownPatterns(prefix, place)
	}
}

func (r *routing) unknownPatterns(prefix string, place contract.Place) {
	r.gap("/"+prefix+hole, "", "these URL patterns come from a library or are built at run time", place)
}

// libraryURLs are the routes of Django's own URL modules, which are often included at the root.
var libraryURLs = map[string]map[string]string{
	"django.contrib.auth.urls": {
		"login/": "LoginView", "logout/": "LogoutView", "password_change/": "PasswordChangeView", "password_change/done/": "TemplateView",
		"password_reset/": "PasswordResetView", "password_reset/done/": "TemplateView", "reset/<uidb64>/<token>/": "PasswordResetConfirmView", "reset/done/": "TemplateView",
	},
	"django.conf.urls.i18n": {"setlang/": "FormView"},
	"rest_framework.urls":   {"login/": "LoginView", "logout/": "LogoutView"},
}

func (r *routing) libraryPatterns(f *foreign, prefix string, place contract.Place) {
	c := f.call
	owner, _ := f.owner.(*foreign)
	switch {
	case libraryURLs[f.path] != nil:
		for route, view := range libraryURLs[f.path] {
			r.add(prefix+route, strings.Fields(libraryViews[view]), place)
		}
	case among(f.name, "urls get_urls") && isViewSetRouter(owner):
		r.viewSets(owner, prefix)
	case c == nil:
		r.unknownPatterns(prefix, place)
	case f.from("django", "path re_path url"):
		route := spell(r.arg(c, 0, "route"))
		if f.name != "path" {
			route = unanchor(route)
		}
		r.pattern(prefix+route, r.arg(c, 1, "view"), c.Place)
	case f.from("django rest_framework", "include format_suffix_patterns"):
		r.patterns(r.arg(c, 0, "arg"), prefix, c.Place)
	case f.from("django", "i18n_patterns"):
		if r.arg(c, byName, "prefix_default_language") != boolean(false) {
			prefix += "<language>/"
		}
		r.patterns(&list{c.args}, prefix, c.Place)
	case f.from("django debug_toolbar", "static staticfiles_urlpatterns debug_toolbar_urls"):
	default:
		r.unknownPatterns(prefix, c.Place)
	}
}

// unanchor makes a regular expression read as a path, but for its groups.
func unanchor(pattern string) string {
	pattern = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$"), `\Z`)
	if strings.HasSuffix(pattern, "/?") {
		return strings.TrimSuffix(pattern, "?")
	}
	return pattern
}

func (r *routing) pattern(route string, view value, place contract.Place) {
	if f := r.object(view); is[*list](view) || f != nil && among(f.name, "include urls") {
		r.patterns(view, route, place)
	} else if view == nil || f != nil && f.path == "" {
		r.unknownPatterns(route, place)
	} else {
		r.add(route, r.viewMethods(view), place)
	}
}

func isViewSetRouter(f *foreign) bool {
	return f != nil && f.call != nil && strings.HasPrefix(f.path, "rest_framework") && strings.HasSuffix(f.name, "Router")
}

// viewSets lists the routes of a Django REST framework router, without their format suffixes.
func (r *routing) viewSets(router *foreign, prefix string) {
	if custom, ok := router.owner.(*instance); ok && slices.ContainsFunc([]string{"routes", "get_routes"}, func(name string) bool {
		return !is[none](r.declared(name, custom.class.lineage()...))
	}) {
		r.unknownPatterns(prefix, router.call.Place)
	}
	slash := "/"
	if r.arg(router.call, byName, "trailing_slash") == boolean(false) || router.attrs["trailing_slash"] == text("") {
		slash = ""
	}
	if router.name == "DefaultRouter" && router.attrs["include_root_view"] != boolean(false) {
		r.add(prefix, []string{"GET"}, router.call.Place)
	}
	prefix += r.nesting(router, 0)
	for _, made := range r.registered(router, 0) {
		view, ok := r.arg(made.call, 1, "viewset").(*class)
		base := prefix + spell(r.arg(made.call, 0, "prefix"))
		if !ok {
			r.unknownPatterns(base, made.call.Place)
			continue
		}
		r.viewSet(view, base, slash, made.call.Place)
	}
}

// maxNesting bounds how deep routers nest or copy one another.
const maxNesting = 6

// registered lists the calls of register on a router, and on those whose registries it copies.
func (r *routing) registered(router *foreign, depth int) []*foreign {
	calls := slices.DeleteFunc(r.registrations(router), func(made *foreign) bool { return made.name != "register" })
	if registry, ok := router.attrs["registry"].(*foreign); ok {
		for _, edit := range registry.calls {
			if copied := r.object(r.arg(edit.call, 0, "")); copied != nil && isViewSetRouter(r.object(copied.owner)) && depth < maxNesting && r.spend(edit.call.Place) {
				calls = append(calls, r.registered(r.object(copied.owner), depth+1)...)
			} else {
				r.unknownPatterns("", edit.call.Place)
			}
		}
	}
	return calls
}

// nesting is the path of the parent's item, for a router of drf-nested-routers.
func (r *routing) nesting(router *foreign, depth int) string {
	if !strings.HasPrefix(router.name, "Nested") {
		return ""
	}
	outer := r.object(r.arg(router.call, 0, "parent_router"))
	if !isViewSetRouter(outer) || depth > maxNesting {
		return hole
	}
	return r.nesting(outer, depth+1) + spell(r.arg(router.call, 1, "parent_prefix")) + "/<" + spellOr(r.arg(router.call, byName, "lookup"), "nested") + "_pk>/"
}
