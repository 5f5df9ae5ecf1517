package promise

import (
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

const (
	method  = `(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|ANY|ALL)`
	methods = method + `(?:(?:\s*(?:[/|,、+&]|or|and)\s*|\s+)` + method + `)*`
	// A bracket may hold anything, as {id:[0-9]+} does. Parentheses count only around a named group.
	pathText = `/(?:\{[^\s{}]*(?:\{[^\s{}]*\}[^\s{}]*)*\}|<[^\s<>]+>|\[+[^\s\[\]]+\]+|\(\?P?<[^\s()]+\)|[\w/.:*@%$=+~-])*`
	query    = `(?:\?[^\s|)]*)?`
	route    = `\[?\b(` + methods + `)\]?:?\s+(` + pathText + `)` + query
)

var (
	routeAnywhere = lazy.Regexp(route)
	routeAtStart  = lazy.Regexp(`^(?:\[[ xX]\]|HTTP|REST|[^\pL\pN\[])*` + route)
	onlyMethods   = lazy.Regexp(`(?i)^` + methods + `$`)
	oneMethod     = lazy.Regexp(method)
	pathAtStart   = lazy.Regexp(`^` + pathText)
	relativePath  = lazy.Regexp(`^[\w:{-]+(/\S*)?$`)
	// separated is what may follow a route in a line that defines it.
	separated = lazy.Regexp(`^~*\s*($|[-—:(\[|#→=]|//|[.。,;]$|HTTP/)`)

	methodHeader = lazy.Regexp(`^(http |请求)?(methods?|verbs?|方法|方式)$|^http (方法|方式)$`)
	pathHeader   = lazy.Regexp(`^(http |api |rest |request |new |请求|接口)?(paths?|urls?|uris?|endpoints?|routes?|路径|路徑|地址|端点|路由)$`)
	routeHeader  = lazy.Regexp(`\b(endpoints?|routes?|apis?|paths?|url|uri|interface|operation|method)\b|接口|端点|路由|路径`)
	otherHeader  = lazy.Regexp(`^(given|then|pages?|screens?|provider|vendor|upstream|third party|external \w+|前置条件|页面|提供方)$`)
	resultHeader = lazy.Regexp(`^(when|expected( \w+)?|(期望|预期)(结果|响应))$`)
	refused      = lazy.Regexp(`\b[45]\d\d\b`)
	routeLabel   = lazy.Regexp(`^((new|http|rest|api) )?(endpoints?|routes?|api|request|url|path|(请求|新增)?(接口|端点|路由|路径|地址)|接口(地址|路径)|调用方式)( \d+)?$`)
	// concrete is a segment such as 42 or abc123, and not v2, oauth2 or a dated version.
	concrete = lazy.Regexp(`/(\d+|[A-Za-z_-]+\d{3,}\w*|[0-9a-f]{8}-[0-9a-f-]+)(/|$)`)
	numeric  = lazy.Regexp(`/\d{2,}$`)
	// ownHost stands for the service itself. Any other host is another service's.
	ownHost = lazy.Regexp(`^(https?://(localhost|127\.0\.0\.1|[{<]+\w+[}>]+)(:\d+)?|\{\{\w+\}\}|\$\{?\w+\}?)/`)
	// sample is a segment such as TEN or o-1, which may be a parameter's value.
	sample = lazy.Regexp(`/([A-Z][A-Z0-9_-]+|[\w-]*-\d+)(/|$)`)
	// These are the other ways in which an item of an interface writes a route.
	pathFirst  = lazy.Regexp(`^(` + pathText + `)\s*[(\[](` + methods + `)[)\]]`)
	lowerCase  = lazy.Regexp(`^(?i:` + method + `) /`)
	namedFirst = lazy.Regexp(`^([^/:]+?) ?(?:—+|–| - ) ?(` + route + `.*)`)
	replaces   = lazy.Regexp(`(?i:replaces|supersedes|instead of|renamed from|moved from|取代|替代|替换)\s*:?\s*` + route)
)

// mention is a route as a line writes it, before any base path.
type mention struct {
	methods, path string
	line          line
	retired       bool
	// full means that no base path applies.
	full bool
	// described means that OpenAPI has it, so it is no sample.
	described bool
}

func (s *Set) readRoutes(lines []line) {
	var mentions []mention
	var pending mention
	for _, l := range lines {
		if l.isAside() {
			continue
		}
		if l.section != pending.line.section {
			pending = mention{}
		}
		found := l.routes()
		if len(found) == 0 && pending.take(l) {
			found, pending = []mention{pending}, mention{}
		}
		for _, m := range found {
			m.retired = l.isRetired()
			mentions = append(mentions, m)
		}
		for _, match := range replaces().FindAllStringSubmatch(plain(l.written()), -1) {
			mentions = append(mentions, mention{methods: match[1], path: match[2], line: l, retired: true})
		}
	}
	bases := readBases(s.Spec, lines, mentions)
	// A mark on every route sets none apart.
	differ := slices.ContainsFunc(mentions, func(m mention) bool { return !m.retired && !m.line.says(plannedMark()) })
	for _, m := range mentions {
		path, planned := bases.complete(m), differ && m.line.says(plannedMark())
		for _, name := range oneMethod().FindAllString(strings.ToUpper(m.methods), -1) {
			r := contract.Route{Method: strings.Replace(name, "ALL", contract.AnyMethod, 1), Path: path, Planned: planned, Place: m.line.place()}
			if m.retired {
				s.Gone = append(s.Gone, contract.Term{Part: contract.OfRoute, Route: r, Gone: true, Place: r.Place})
			} else if m.described || m.line.block == nil && !sample().MatchString(path) || !s.exemplifies(r) {
				s.Routes = append(s.Routes, r)
			}
		}
	}
	s.dropRepeatedRoutes()
}

// dropRepeatedRoutes keeps the first of each route, unless the spec also retires it.
func (s *Set) dropRepeatedRoutes() {
	seen := map[string]bool{}
	for _, term := range s.Gone {
		seen[term.ID()] = true
	}
	s.Routes = slices.DeleteFunc(s.Routes, func(r contract.Route) bool {
		id := contract.Term{Part: contract.OfRoute, Route: r}.ID()
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// exemplifies reports whether a request fills in a route that
// the text above has defined.
func (s *Set) exemplifies(request contract.Route) bool {
	segments := contract.ReadPath(request.Path).Segments
	const lookBack = 50
	return slices.ContainsFunc(s.Routes[max(0, len(s.Routes)-lookBack):], func(r contract.Route) bool {
		return r.Method == request.Method && (r.File != request.File || r.Line < request.Line-1) && slices.EqualFunc(contract.ReadPath(r.Path).Segments, segments, func(defined, given string) bool {
			return defined == given || defined == contract.Parameter
		})
	})
}

// take collects a method and a path that stand on lines of their own, and reports whether it has both.
func (m *mention) take(l line) bool {
	label, value := l.labelled()
	switch value = plain(value); {
	case methodHeader().MatchString(label) && onlyMethods().MatchString(value):
		m.methods, m.line.section = value, l.section
	case pathHeader().MatchString(label) && pathAtStart().MatchString(value):
		m.path, m.line = pathAtStart().FindString(value), l
	}
	return m.methods != "" && m.path != ""
}

func (l line) routes() []mention {
	switch {
	case l.block != nil:
		return l.blockRoutes()
	case l.Cells != nil:
		if found := l.rowRoutes(); found != nil || len(l.Cells) != 2 {
			return found
		}
	}
	text := plain(l.Text)
	label, value := l.labelled()
	if l.Item && l.setting.api {
		text = methodFirst(text)
		if match := namedFirst().FindStringSubmatch(text); match != nil {
			label, value = spec.Words(match[1]), match[2]
		}
	}
	switch {
	case routeLabel().MatchString(label):
		return l.leading(plain(value), true)
	case l.Cells != nil:
		return nil
	case l.Level > 0:
		if at := routeAnywhere().FindStringIndex(text); at != nil {
			return l.leading(text[at[0]:], true)
		}
	case l.Item && l.setting.api && label != "" && !routeAtStart().MatchString(text) && !l.setting.under(label).aside:
		return l.leading(plain(value), false)
	}
	// A list outside the interface may be the steps of a story, which mention routes of all sorts.
	isStep := l.Item && !l.setting.api && !l.setting.retired && !strings.HasPrefix(strings.TrimLeft(l.Text, "~"), "`")
	if found := l.leading(text, l.Item && l.setting.api); !isStep || len(found) > 0 && !strings.ContainsAny(text, "→=") {
		return found
	}
	return nil
}

// methodFirst respells "/a (GET)" and "get /a" as "GET /a".
func methodFirst(text string) string {
	return lowerCase().ReplaceAllStringFunc(pathFirst().ReplaceAllString(text, "$2 $1"), strings.ToUpper)
}

// leading reads the routes that open a text. Unless a sentence is allowed, they must stand apart from what follows.
func (l line) leading(text string, sentence bool) []mention {
	var found []mention
	for {
		match := routeAtStart().FindStringSubmatch(text)
		if match == nil {
			break
		}
		text = text[len(match[0]):]
		if path := strings.TrimRight(match[2], ".:~"); !concrete().MatchString(path) {
			found = append(found, mention{methods: match[1], path: path, line: l})
		}
		if strings.HasSuffix(match[0], ":") {
			return found
		}
		if !strings.HasPrefix(text, ",") && !strings.HasPrefix(text, "、") && !routeAtStart().MatchString(text) || strings.ContainsAny(text[:min(len(text), 4)], "→>") {
			break
		}
	}
	if sentence || separated().MatchString(text) {
		return found
	}
	return nil
}

// sketchLanguages are those of the blocks in which a design writes a route above its request and response.
var sketchLanguages = strings.Fields("typescript ts javascript js json jsonc yaml yml")

func (l line) blockRoutes() []mention {
	if d, ok := l.description(); ok {
		return d.mentions(l)
	}
	isSketch := l.setting.api && slices.Contains(sketchLanguages, l.block.Language)
	if l.block.Language != "http" && !isPlain(l.block.Language) && !isSketch {
		return nil
	}
	var found []mention
	l.Line.Line--
	for text := range strings.Lines(spec.Fold(l.block.Text)) {
		l.Line.Line++
		text = strings.TrimSpace(text)
		// An arrow or a box before a route makes it part of a diagram, and a comment in code may be about any call.
		if at := oneMethod().FindStringIndex(text[:min(len(text), len("OPTIONS"))]); at != nil && (at[0] == 0 || !isSketch) {
			found = append(found, l.leading(text, l.setting.api)...)
		}
	}
	return found
}

// rowRoutes finds the columns by what they hold, and asks the header only to choose among them.
func (l line) rowRoutes() []mention {
	if !l.heard && l.listsOthers() {
		return nil
	}
	cells := make([]string, len(l.Cells))
	for i, cell := range l.Cells {
		cells[i] = ownHost().ReplaceAllString(strings.Trim(plain(cell), "~"), "/")
	}
	path := l.column(pathHeader())
	if verbs := slices.IndexFunc(cells, onlyMethods().MatchString); verbs >= 0 {
		if path >= 0 && path != verbs && relativePath().MatchString(cells[path]) && strings.Contains(cells[path], "/") && !strings.Contains(cells[path], "://") {
			cells[path] = "/" + cells[path]
		}
		if path < 0 || !strings.HasPrefix(cells[path], "/") {
			path = slices.IndexFunc(cells, pathAtStart().MatchString)
		}
		if path >= 0 && !numeric().MatchString(cells[path]) {
			return []mention{{methods: cells[verbs], path: pathAtStart().FindString(cells[path]), line: l}}
		}
	}
	if path >= 0 && routeAtStart().MatchString(cells[path]) {
		return l.leading(cells[path], true)
	}
	for i, cell := range cells {
		named := i < len(l.Header) && routeHeader().MatchString(spec.Words(l.Header[i]))
		if found := l.leading(cell, named); found != nil && (named || l.setting.api && i < 2) {
			return found
		}
	}
	return nil
}

// listsOthers holds for a row of pages, of another service's routes, or of trial requests.
func (l line) listsOthers() bool {
	if l.column(otherHeader()) >= 0 || len(l.Cells) == 2 && l.setting.under(l.Cells[0]).aside {
		return true
	}
	// Conditions and expected results make a table one of trial requests, except in an interface's own table.
	i := l.column(resultHeader())
	return i >= 0 && (!l.setting.api || l.column(methodHeader()) < 0 || refused().MatchString(l.Cells[i]))
}
