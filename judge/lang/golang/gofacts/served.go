package gofacts

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// standing ranks the evidence that a route is served. Of one framework's
// routes, those count that have the best evidence that any has.
type standing int

const (
	// neverCalled is in code that nothing calls, or on a router that no caller was seen to pass.
	neverCalled standing = iota
	// neverServed is on a router that is neither mounted nor handed on.
	neverServed
	// exported is on an application that no main leads to.
	exported
	running
)

// report gives the routes of the routers that are served.
func (w *web) report(out *report) {
	best, hasServer := map[string]standing{}, map[string]bool{}
	consider := func(r *router, reached reach) {
		for _, where := range r.positions(0) {
			root := where.root
			best[root.from] = max(best[root.from], root.standing(reached))
			hasServer[root.from] = hasServer[root.from] || root.served && root.reach == fromMain
		}
	}
	for _, made := range w.created {
		consider(made, made.reach)
	}
	for _, one := range w.routes {
		if one.doubt == "" {
			consider(one.router, one.reach)
		}
	}
	for _, one := range w.routes {
		for _, where := range one.router.positions(0) {
			root := where.root
			switch counts := root.standing(one.reach) >= best[root.from]; {
			case counts && root.returned && !root.served && !root.isMadeToRun() && hasServer[root.from]:
				where.stripped, where.root = unknownText.plus(where.stripped), &router{loose: true}
				one.report(where, out)
			case counts:
				one.report(where, out)
			case root.isMadeToRun() && max(one.reach, root.reach) == fromMain:
				doubted := one
				doubted.doubt = "nothing is seen to serve this route's router"
				doubted.report(where, out)
			}
		}
	}
	dropOptionalBases(out.facts)
}

// isMadeToRun is false for the frameworks whose routers are as often made to be mounted.
func (r *router) isMadeToRun() bool { return r.from == ginPath || r.from == echoPath }

// standing is that of a route which some code registers below this root.
func (r *router) standing(reached reach) standing {
	handedOn := r.served || r.returned
	switch reached = max(reached, r.reach); {
	case reached == fromMain && (handedOn || r.assumed):
		return running
	case reached == fromMain && r.isMadeToRun():
		return exported
	case r.assumed || reached == fromNowhere:
		return neverCalled
	case handedOn:
		return exported
	}
	return neverServed
}

func (r route) report(where position, out *report) {
	path := r.router.below(where.base, r.path)
	if r.router.from == chiPath && asExact(r.path) == exactly("/") && asExact(where.base) != (text{}) {
		path = where.base // chi serves a subrouter's root with and without the slash.
	}
	if path = where.stripped.plus(path); !path.open || path.head != "" {
		path = exactly("/").plus(path)
	}
	path = path.withSingleSlashes()
	path.head = strings.TrimSuffix(path.head, "{$}")
	for _, method := range where.methods(r.method) {
		name := strings.ToUpper(method.head)
		switch {
		case !path.open && !where.admits(path.head):
		case !path.open && !method.open && r.doubt == "":
			out.facts.Routes = append(out.facts.Routes, contract.Route{Method: name, Path: path.head, Place: r.place()})
		default:
			if method.open || name == contract.AnyMethod {
				name = ""
			}
			reason := "the route's path or method is only known at run time"
			if where.root.loose {
				reason = "where this route's router is mounted could not be followed"
			}
			out.gap(contract.Gap{Reason: cmp.Or(r.doubt, reason), Prefix: path.head, Suffix: path.tail, Method: name, Place: r.place()})
		}
	}
}

// dropOptionalBases leaves a route at its default, the top, where a setting can move it below a base path.
func dropOptionalBases(facts *contract.Facts) {
	found := map[contract.Route]bool{}
	for _, one := range facts.Routes {
		found[one] = true
	}
	facts.Gaps = slices.DeleteFunc(facts.Gaps, func(gap contract.Gap) bool {
		path := "/" + strings.TrimPrefix(strings.TrimSuffix(gap.Suffix, "{$}"), "/")
		return gap.Prefix == "" && gap.Suffix != "" && found[contract.Route{Method: cmp.Or(gap.Method, contract.AnyMethod), Path: path, Place: gap.Place}]
	})
}
