package compare

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

type routeIndex struct {
	byShape map[string][]contract.Route
	// belowPrefix holds routes by what follows their /api, their version, or both.
	belowPrefix map[string][]contract.Route
	// subtrees holds, by their fixed start, the routes that answer all paths below it.
	subtrees map[string][]contract.Route
}

func indexRoutes(routes []contract.Route) routeIndex {
	index := routeIndex{map[string][]contract.Route{}, map[string][]contract.Route{}, map[string][]contract.Route{}}
	for _, route := range routes {
		pattern := contract.ReadPath(route.Path)
		for _, shape := range pattern.Shapes() {
			index.byShape[shape] = append(index.byShape[shape], route)
			for n := 0; n < min(2, len(pattern.Segments)) && isPrefix(pattern.Segments[n]); n++ {
				shape = strings.TrimPrefix(shape, "/"+pattern.Segments[n])
				index.belowPrefix[shape] = append(index.belowPrefix[shape], route)
			}
		}
		if pattern.Open {
			pattern.Segments = pattern.Segments[:len(pattern.Segments)-1]
		}
		// To net/http, a final slash means a subtree.
		if pattern.Open || route.Method == contract.AnyMethod && strings.HasSuffix(route.Path, "/") && strings.HasSuffix(route.File, ".go") {
			index.subtrees[pattern.String()] = append(index.subtrees[pattern.String()], route)
		}
	}
	return index
}

func isPrefix(segment string) bool {
	return segment == "api" || len(segment) > 1 && segment[0] == 'v' && strings.Trim(segment[1:], "0123456789") == ""
}

func answers(method, wanted string) bool {
	return method == wanted || method == contract.AnyMethod || wanted == contract.AnyMethod
}

func (c *Code) checkRoute(promise contract.Route) Result {
	pattern := contract.ReadPath(promise.Path)
	shape := pattern.String()
	candidates := c.routes.byShape[shape]
	if promise.Relative {
		candidates = slices.Concat(candidates, c.routes.belowPrefix[shape])
	}
	for _, route := range candidates {
		if answers(route.Method, promise.Method) {
			return Result{State: Kept, Found: contract.Term{Part: contract.OfRoute, Route: route, Place: route.Place}}
		}
	}
	// A spec's bare star stands for the routes below it, as in a rule of access.
	if above, ok := strings.CutSuffix(strings.TrimRight(promise.Path, "*"), "/"); ok && strings.HasSuffix(promise.Path, "*") {
		start := fragment(above) + "/"
		for _, term := range c.terms[contract.OfRoute] {
			if answers(term.Route.Method, promise.Method) && strings.HasPrefix(fragment(term.Route.Path), start) {
				return Result{State: Kept, Found: term}
			}
		}
	}
	// A catch-all at the root is a fallback page, and explains nothing.
	for n := len(pattern.Segments) - 1; n > 0; n-- {
		for _, route := range c.routes.subtrees[contract.Pattern{Segments: pattern.Segments[:n]}.String()] {
			if answers(route.Method, promise.Method) {
				return Result{State: Unknown, Gap: contract.Gap{Kind: contract.Routes, Reason: "one handler takes every path below " + route.Path, Place: route.Place}}
			}
		}
	}
	return c.absentUnless(func(gap contract.Gap) bool {
		return gap.Kind == contract.Routes && (gap.Method == "" || answers(gap.Method, promise.Method)) &&
			strings.HasPrefix(shape, fragment(gap.Prefix)) && strings.HasSuffix(shape, strings.TrimPrefix(fragment(gap.Suffix), "/"))
	})
}

// fragment is the shape of a part of a path.
func fragment(path string) string { return strings.TrimSuffix(contract.ReadPath(path).String(), "/") }

// isMoved reports whether two routes differ only in a prefix that one of them lacks.
func isMoved(a, b contract.Route) bool {
	first, second := fragment(a.Path), fragment(b.Path)
	return a.Method == b.Method && first != "" && second != "" && (strings.HasSuffix(first, second) || strings.HasSuffix(second, first))
}
