package contract

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
)

// description is the part of an OpenAPI document that describes requests.
// Responses make up most of GitHub's, and most of the time to load it.
type description struct {
	OpenAPI string `json:"openapi"`
	Paths   map[string]map[string]struct {
		Parameters  json.RawMessage `json:"parameters,omitempty"`
		RequestBody json.RawMessage `json:"requestBody,omitempty"`
	} `json:"paths"`
	Components components `json:"components"`
}

// components maps a kind, such as "schemas", and a name to a definition.
type components map[string]map[string]json.RawMessage

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)

// copyReferenced adds to kept all that source refers to, directly or not.
func (c components) copyReferenced(kept components, source []byte) {
	for _, found := range reference.FindAllSubmatch(source, -1) {
		kind, name := string(found[1]), string(found[2])
		if kept[kind] == nil {
			kept[kind] = map[string]json.RawMessage{}
		}
		if _, done := kept[kind][name]; !done {
			kept[kind][name] = c[kind][name]
			c.copyReferenced(kept, c[kind][name])
		}
	}
}

func loadDescription() (*openapi3.T, error) {
	document, err := readFetched[description]("api.github.com.json")
	if err != nil {
		return nil, err
	}
	kept := components{}
	for _, methods := range document.Paths {
		for _, request := range methods {
			document.Components.copyReferenced(kept, slices.Concat(request.Parameters, request.RequestBody))
		}
	}
	document.Components = kept
	pruned, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(pruned)
}

// operation matches paths itself, since kin-openapi's routers do not know that
// some of GitHub's parameters span several segments.
type operation struct {
	route      *routers.Route
	pattern    *regexp.Regexp
	parameters []string
	// literal counts the path's fixed characters.
	literal int
}

var placeholder = regexp.MustCompile(`\{([^}]+)\}`)

var loadOperations = sync.OnceValues(func() ([]operation, error) {
	document, err := loadDescription()
	if err != nil {
		return nil, err
	}
	var operations []operation
	for path, item := range document.Paths.Map() {
		for method, details := range item.Operations() {
			operations = append(operations, newOperation(&routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: details}))
		}
	}
	// Of two paths that match, GitHub takes the more specific.
	slices.SortFunc(operations, func(a, b operation) int {
		if a.literal != b.literal {
			return b.literal - a.literal
		}
		return strings.Compare(a.route.Path, b.route.Path)
	})
	return operations, nil
})

func newOperation(route *routers.Route) operation {
	o := operation{route: route, literal: len(placeholder.ReplaceAllString(route.Path, ""))}
	pattern := placeholder.ReplaceAllStringFunc(route.Path, func(braced string) string {
		name := strings.Trim(braced, "{}")
		o.parameters = append(o.parameters, name)
		if p := route.Operation.Parameters.GetByInAndName(openapi3.ParameterInPath, name); p != nil && p.Extensions["x-multi-segment"] == true {
			return "(.+)"
		}
		return "([^/]+)"
	})
	o.pattern = regexp.MustCompile(fmt.Sprintf("^%s %s$", route.Method, pattern))
	return o
}

func match(operations []operation, method, path string) (*routers.Route, map[string]string) {
	for _, o := range operations {
		if values := o.pattern.FindStringSubmatch(method + " " + path); values != nil {
			parameters := map[string]string{}
			for i, name := range o.parameters {
				parameters[name] = values[i+1]
			}
			return o.route, parameters
		}
	}
	return nil, nil
}
