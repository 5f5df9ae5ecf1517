package gofacts

import (
	"go/ast"
	"maps"
	"slices"

	"lattice/judge/contract"
)

// stripper is a handler made by http.StripPrefix.
type stripper struct {
	known
	prefix, handler value
}

// fixed is a library's handler that has none of the project's routes, such as a file server.
type fixed struct{ known }

// target is a router that a handler passes its requests to, with strips taken off their paths.
type target struct {
	router *router
	strips text
}

// targetsOf looks through a handler's middleware for routers.
func (w *web) targetsOf(handler value, at site) []target {
	outer := w.dispatched
	var found []target
	w.dispatched = &found
	w.passOn(handler, at)
	w.dispatched = outer
	return found
}

// dispatch notes that a router is given a request.
func (w *web) dispatch(r *router) {
	// gorilla's subrouter matches whole paths, as its root does.
	for depth := 0; depth < maxNesting && r.from == gorillaPath && r.parents != nil && !r.parents[0].forwards; depth++ {
		r = r.parents[0].parent
	}
	if w.dispatched == nil {
		r.served = true
	} else if one := (target{router: r}); !slices.Contains(*w.dispatched, one) {
		*w.dispatched = append(*w.dispatched, one)
	}
}

// passOn follows a request into a handler.
func (w *web) passOn(handler value, at site) {
	defer w.leave()
	if !w.enter(at.node, &scope{file: at.file}) {
		return
	}
	switch handler := handler.(type) {
	case *router:
		w.dispatch(handler)
	case *choice:
		for _, one := range handler.among {
			w.passOn(one, at)
		}
	case *stripper:
		for _, inner := range w.targetsOf(handler.handler, at) {
			for _, prefix := range texts(handler.prefix) {
				if w.dispatched != nil && len(*w.dispatched) < maxPositions {
					*w.dispatched = append(*w.dispatched, target{inner.router, prefix.plus(inner.strips)})
				}
			}
		}
	case foreign:
		if handler.path == httpPath && handler.name == "DefaultServeMux" {
			w.dispatch(w.defaultMux)
		}
		for _, held := range handler.held() {
			w.passOn(held, at)
		}
	case bound:
		if serves(handler.name) {
			w.passOn(handler.receiver, at)
		}
	case *object:
		w.passOn(w.member(handler, "ServeHTTP"), at)
	case *function:
		if past := w.historyOf(handler); past.active < maxRecursion && selects(handler.body, "ServeHTTP") {
			w.walk(handler, &call{site: at})
		}
	}
}

// handOn notes that unseen code gets a handler, or a struct with one in its fields to some depth.
func (w *web) handOn(v value, to caller, at site, depth int) {
	if holder, ok := v.(*object); ok && depth > 0 {
		for _, name := range slices.Sorted(maps.Keys(holder.fields)) {
			w.handOn(holder.fields[name].value, to, at, depth-1)
		}
	}
	for _, target := range w.targetsOf(v, at) {
		target.router.served = target.router.served || !to.ofFunction
		target.router.returned = target.router.returned || to.ofFunction
	}
}

// serve notes that a server answers with a handler.
func (w *web) serve(handler value, at site) {
	targets := w.targetsOf(handler, at)
	for _, target := range targets {
		if target.strips == (text{}) {
			target.router.served, target.router.listens = true, true
		} else {
			target.router.parents = append(target.router.parents, link{parent: w.defaultMux, forwards: true, strips: target.strips})
		}
	}
	if fn := w.handlerFunction(handler); targets == nil && fn != nil && selects(fn.body, "URL") {
		w.routes = append(w.routes, route{
			router: w.defaultMux, method: exactly(contract.AnyMethod), path: unknownText, site: at,
			doubt: "this handler routes requests by itself",
		})
	}
}

func (w *web) handlerFunction(handler value) *function {
	if is[*object](handler) {
		handler = w.member(handler, "ServeHTTP")
	}
	fn, _ := handler.(*function)
	return fn
}

// mayRoute reports whether the handler of a subtree may tell its paths apart.
// At the top, where a page or files are served for any path, that takes a switch.
func (w *web) mayRoute(handler value, nested bool) bool {
	if fn := w.handlerFunction(handler); fn != nil {
		found := false
		ast.Inspect(fn.body, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.SwitchStmt:
				found = found || selects(node, "Path")
			case *ast.SelectorExpr:
				found = found || nested && node.Sel.Name == "Path" && lastName(node.X) == "URL"
			}
			return !found
		})
		return found
	}
	switch handler := handler.(type) {
	case *stripper:
		return w.mayRoute(handler.handler, nested)
	case foreign:
		return handler.made && (handler.holds == nil || w.mayRoute(lastOf(handler.held()), nested))
	case fixed:
		return false
	case *choice:
		return slices.ContainsFunc(handler.among, func(one value) bool { return w.mayRoute(one, nested) })
	}
	return true
}

// selects reports whether code uses a field or method of a name.
func selects(code ast.Node, name string) bool {
	for node := range ast.Preorder(code) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Name == name {
			return true
		}
	}
	return false
}
