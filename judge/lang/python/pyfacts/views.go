package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

// libraryViews has the handlers that the classes of Django, Django REST framework and their
// usual companions give. The PUT that Django's forms alias to POST is as implicit as HEAD.
var libraryViews = spread(map[string]string{
	"View APIView GenericAPIView ViewSet GenericViewSet": "",
	"TemplateView ListView DetailView BaseListView BaseDetailView ArchiveIndexView YearArchiveView MonthArchiveView DayArchiveView DateDetailView " +
		"ListAPIView RetrieveAPIView PasswordChangeDoneView PasswordResetDoneView PasswordResetCompleteView JavaScriptCatalog JSONCatalog FilterView " +
		"SpectacularAPIView SpectacularSwaggerView SpectacularRedocView": "get",
	"FormView CreateView UpdateView ProcessFormView BaseFormView BaseCreateView BaseUpdateView ListCreateAPIView " +
		"LoginView PasswordChangeView PasswordResetView PasswordResetConfirmView": "get post",
	"DeleteView BaseDeleteView": "get post delete",
	"DeletionMixin":             "post delete",
	"RedirectView":              "get post put patch delete",
	"CreateAPIView LogoutView ObtainAuthToken TokenObtainPairView TokenRefreshView TokenVerifyView TokenBlacklistView": "post",
	"UpdateAPIView":                "put patch",
	"DestroyAPIView":               "delete",
	"RetrieveUpdateAPIView":        "get put patch",
	"RetrieveDestroyAPIView":       "get delete",
	"RetrieveUpdateDestroyAPIView": "get put patch delete",
	"ListModelMixin":               "list",
	"CreateModelMixin":             "create",
	"RetrieveModelMixin":           "retrieve",
	"UpdateModelMixin":             "update partial_update",
	"DestroyModelMixin":            "destroy",
	"ReadOnlyModelViewSet":         "list retrieve",
	"ModelViewSet":                 "list create retrieve update partial_update destroy",
})

// handlers lists the handlers that a view gets from libraries, with a hole for a base that is not known.
func handlers(bases ...*foreign) []string {
	var names []string
	for _, base := range bases {
		if given, ok := libraryViews[base.name]; ok {
			names = append(names, strings.Fields(given)...)
		} else if !strings.HasSuffix(base.name, "Mixin") {
			names = append(names, hole)
		}
	}
	return names
}

// viewMethods lists the methods that a Django view answers.
func (r *routing) viewMethods(view value) []string {
	for range maxAncestors {
		switch v := r.force(view).(type) {
		case *function:
			if view = r.wrapped(v); view != nil {
				continue
			}
			return r.required(v.decorators)
		case *foreign:
			switch {
			case v.name == "as_view" && v.call != nil:
				return r.classMethods(v)
			case v.name == "obtain_auth_token":
				return []string{"POST"}
			case v.from("rest_framework", "get_schema_view"):
				return []string{"GET"}
			case v.call != nil && len(v.call.args) > 0:
				if methods := r.required([]value{v.owner, library(v.path)}); !slices.Contains(methods, contract.AnyMethod) {
					return methods
				}
				view = v.call.args[0]
				continue
			case v.library() != "django":
				return []string{hole}
			}
		case text, *dict, none:
			return []string{hole}
		}
		break
	}
	return []string{contract.AnyMethod}
}

// required lists the methods that a function's decorators let through.
func (r *routing) required(decorators []value) []string {
	switch found := decorator(decorators, "require_GET require_safe require_POST require_http_methods api_view"); {
	case found == nil:
		return []string{contract.AnyMethod}
	case found.name == "require_POST":
		return []string{"POST"}
	case found.name == "require_http_methods":
		return r.methods(r.arg(found.call, 0, "request_method_list"), hole)
	default:
		return r.methods(r.arg(found.call, 0, "http_method_names"), "GET")
	}
}

func (r *routing) classMethods(asView *foreign) []string {
	var methods []string
	view, _ := asView.owner.(*class)
	if actions := r.arg(asView.call, 0, "actions"); is[*dict](actions) {
		methods = r.texts(actions)
	} else if base, ok := asView.owner.(*foreign); ok {
		methods = handlers(base)
	} else if view != nil {
		methods = append(r.handled(view), handlers(view.libraryBases()...)...)
		if len(methods) == 0 && is[*function](r.declared("dispatch", view.lineage()...)) {
			return []string{contract.AnyMethod}
		}
		methods = slices.DeleteFunc(methods, func(name string) bool { return name != hole && !among(name, verbs) })
	}
	if view == nil {
		return methods
	}
	return r.allowed(view, methods)
}

// allowed applies a class's http_method_names.
func (r *routing) allowed(view *class, methods []string) []string {
	names := r.methods(r.declared("http_method_names", view.lineage()...), hole)
	return slices.DeleteFunc(methods, func(method string) bool {
		return method != hole && !slices.Contains(names, hole) && !slices.Contains(names, strings.ToLower(method))
	})
}

// standardActions are the routes that a router gives to each view set that has their handlers.
var standardActions = []struct {
	name, method string
	detail       bool
}{
	{"list", "get", false}, {"create", "post", false},
	{"retrieve", "get", true}, {"update", "put", true}, {"partial_update", "patch", true}, {"destroy", "delete", true},
}

func (r *routing) viewSet(view *class, base, slash string, place contract.Place) {
	lineage := view.lineage()
	lookup := spellOr(r.declared("lookup_url_kwarg", lineage...), spellOr(r.declared("lookup_field", lineage...), "pk"))
	add := func(detail bool, tail string, methods []string, place contract.Place) {
		full := strings.TrimSuffix(base, "/")
		if detail {
			full += "/<" + lookup + ">"
		}
		r.add(full+tail+slash, r.allowed(view, methods), place)
	}
	given := handlers(view.libraryBases()...)
	if slices.Contains(given, hole) {
		r.gap("/"+base+hole, "", view.name+" inherits from a class that could not be read", place)
	}
	for _, action := range standardActions {
		if slices.Contains(given, action.name) || !is[none](r.declared(action.name, lineage...)) {
			add(action.detail, "", []string{action.method}, place)
		}
	}
	for _, ancestor := range lineage {
		for _, declared := range ancestor.scope.members {
			handler, ok := declared.value.(*function)
			if !ok || r.declared(declared.name, lineage...) != declared.value {
				continue
			}
			// In @other.mapping.delete, a handler takes one more method of another's action.
			var methods []string
			if extra := decorator(handler.decorators, verbs); extra != nil && r.object(extra.owner) != nil {
				if other, ok := r.object(extra.owner).owner.(*function); ok {
					handler, methods = other, []string{extra.name}
				}
			}
			if action := decorator(handler.decorators, "action detail_route list_route"); action != nil && action.call != nil {
				if methods == nil {
					methods = r.methods(r.arg(action.call, 0, "methods"), "GET")
				}
				tail := spellOr(r.arg(action.call, 2, "url_path"), handler.name())
				add(action.name == "detail_route" || isTrue(r.arg(action.call, 1, "detail")), "/"+tail, methods, action.call.Place)
			}
		}
	}
}
