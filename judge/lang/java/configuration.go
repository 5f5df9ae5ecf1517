package java

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/treesitter"
)

// prefixRule is a path that configuration puts before some controllers.
type prefixRule struct {
	where  *class
	prefix string
	// predicate chooses the controllers. It is nil when it is not known.
	predicate *treesitter.Node
}

// pathTakers are calls that have something other than a controller answer a path, and which argument that is.
var pathTakers = map[string]int{
	"addViewController": 0, "addRedirectViewController": 0, "addStatusController": 0, "addUrlMappings": 0,
	"loginProcessingUrl": 0, "logoutUrl": 0, "setFilterProcessesUrl": 0, "ServletRegistrationBean": 1,
}

var prefixSetters = []string{"addPathPrefix", "setPathPrefixes", "setContextPath"}

func bearsOnRoutes(c call) bool {
	_, takesPath := pathTakers[c.name]
	return takesPath || slices.Contains(prefixSetters, c.name) || c.name == "registerMapping"
}

// readConfiguration finds the beans, prefixes and paths that are set up in code.
func (r *router) readConfiguration() {
	words := slices.Concat(slices.Collect(maps.Keys(pathTakers)), prefixSetters,
		[]string{"@Bean", "@Import", "registerMapping", "RequestMappingHandlerMapping", "getServletMappings", "WebServlet", "ServerEndpoint"})
	for _, c := range r.classesWith(r.out, words...) {
		for _, m := range c.methods {
			if has(m.annotations, "Bean") {
				r.registered[lastPart(m.result)] = true
			}
			if m.name == "getMappingForMethod" || m.name == "registerHandlerMethod" || m.name == "getServletMappings" && !c.file.mentions(`"/"`) {
				r.out.gap(contract.Gap{Reason: c.name + " may change the paths of controllers", Place: contract.Place{File: c.file.path, Line: c.line}})
			}
		}
		if imported, ok := named(c.annotations, "Import"); ok {
			for _, literal := range items(imported.argument("value")) {
				r.registered[className(literal)] = true
			}
		}
		if servlet, ok := named(c.annotations, "WebServlet", "ServerEndpoint"); ok {
			for _, path := range items(servlet.argument("value", "urlPatterns")) {
				r.reportTaken(c, "@"+servlet.name, path)
			}
		}
		for _, found := range c.calls {
			r.readCall(c, found)
		}
	}
}

// readDescriptors finds what the build and web.xml have served.
func (r *router) readDescriptors() {
	for _, app := range r.applications {
		if place, found := app.build.find("starter-actuator"); found {
			paths := []string{app.settings.expand("${management.endpoints.web.base-path:/actuator}")}
			if strings.Trim(paths[0], "/") == "" {
				paths = []string{"/health", "/info", "/metrics", "/prometheus"}
			}
			for _, path := range paths {
				r.pathGap("the actuator's endpoints are not read", "", join(app.base, path)+hole, place)
			}
		}
	}
	for _, name := range r.source.Paths() {
		if !strings.HasSuffix(name, "src/main/webapp/WEB-INF/web.xml") {
			continue
		}
		var descriptor struct {
			Patterns []string `xml:"servlet-mapping>url-pattern"`
		}
		content, err := readText(r.source, name)
		if err != nil || xml.Unmarshal(content, &descriptor) != nil {
			descriptor.Patterns = []string{"*"}
		}
		for _, pattern := range descriptor.Patterns {
			if pattern = strings.TrimSpace(pattern); pattern != "/" {
				r.pathGap("the servlets of web.xml are not read", "", strings.ReplaceAll(pattern, "*", hole), contract.Place{File: name, Line: 1})
			}
		}
	}
}

func (r *router) readCall(c *class, found call) {
	arguments := found.arguments()
	position, takesPath := pathTakers[found.name]
	switch {
	case takesPath:
		for _, path := range arguments[min(position, len(arguments)):] {
			r.reportTaken(c, found.name, path)
			if strings.HasSuffix(found.name, "Controller") {
				break
			}
		}
	case found.name == "addPathPrefix" && len(arguments) == 2:
		r.prefixes = append(r.prefixes, prefixRule{c, r.in(c).evaluate(arguments[0]).text, arguments[1]})
	case found.name == "setPathPrefixes", found.name == "setContextPath" && c.file.mentions("WebServerFactory"):
		r.prefixes = append(r.prefixes, prefixRule{where: c})
	case found.name == "registerMapping" && c.file.mentions("RequestMappingInfo"):
		r.out.gap(contract.Gap{Reason: "routes are registered at run time", Place: c.file.place(found.node)})
	}
}

func (r *router) reportTaken(c *class, by string, argument *treesitter.Node) {
	for _, app := range r.hostsOf(c.file.module) {
		path := join(app.base, strings.ReplaceAll(app.settings.expand(r.in(c).evaluate(argument).text), "*", hole))
		// A home page or a fallback page explains no other path.
		if isPage := strings.HasSuffix(by, "Controller"); !isPage || strings.Trim(strings.TrimPrefix(path, app.base), "/"+hole) != "" || path == app.base+"/"+hole {
			r.pathGap("what "+by+" serves is not read", "", path, c.file.place(argument))
		}
	}
}

// prefixOf applies the first rule that chooses a controller.
func (r *router) prefixOf(c *class, app *application) string {
	for _, rule := range r.prefixes {
		if !slices.Contains(r.hostsOf(rule.where.file.module), app) {
			continue
		}
		switch chosen, known := r.chooses(rule.where, rule.predicate, c); {
		case !known:
			return hole
		case chosen:
			return rule.prefix
		}
	}
	return ""
}

// chooses decides the usual predicates on a controller's class.
func (r *router) chooses(where *class, predicate *treesitter.Node, c *class) (chosen, known bool) {
	switch {
	case predicate.Is("lambda_expression"):
		return r.chooses(where, predicate.Field("body"), c)
	case predicate.Is("true"):
		return true, true
	case predicate.Is("binary_expression") && predicate.Field("operator").Is("&&", "||"):
		left, known := r.chooses(where, predicate.Field("left"), c)
		if !known || left == predicate.Field("operator").Is("||") {
			return left, known
		}
		return r.chooses(where, predicate.Field("right"), c)
	case !predicate.Is("method_invocation"):
		return false, false
	}
	name, receiver := predicate.Field("name").String(), dotted(predicate.Field("object"))
	if name == "forAnyHandlerType" {
		return true, true
	}
	for _, argument := range predicate.Field("arguments").Named() {
		text := r.in(where).evaluate(argument).text
		switch {
		case name == "isAnnotationPresent":
			chosen = has(c.annotations, className(argument))
		case name == "forAnnotation":
			chosen = chosen || has(c.annotations, className(argument)) || r.carries(c.annotations, map[*class]bool{}, className(argument)) ||
				className(argument) == "Controller"
		case name == "forAssignableType":
			chosen = chosen || slices.ContainsFunc(r.lineageOf(c).classes, func(ancestor *class) bool { return ancestor.name == className(argument) })
		case name == "forBasePackage" && isExact(text):
			chosen = chosen || isInPackage(c, strings.TrimSuffix(text, "."))
		case name == "startsWith" && isExact(text) && (strings.HasSuffix(receiver, ".getPackageName()") || strings.HasSuffix(receiver, ".getPackage().getName()")):
			chosen = strings.HasPrefix(c.file.pack, text)
		default:
			return false, false
		}
		known = true
	}
	return chosen, known
}

// className is the Order of Order.class.
func className(literal *treesitter.Node) string { return lastPart(dotted(literal.First())) }
