package promise

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

var (
	dataLanguages = []string{"yaml", "yml", "json"}
	origin        = lazy.Regexp(`^([\w{}]+:)?//[^/]*|^\{\w+\}`)
	// declared finds what only OpenAPI says, and pathKey what a part of it has.
	declared = lazy.Regexp(`(?m)(^\x{feff}?|[{,\s]")(openapi|swagger)"?\s*:\s*["']?\d|^paths:\s+["']?/`)
	pathKey  = lazy.Regexp(`(^|[\s"'])/[^\s"']*["']?\s*:`)
)

// description is what OpenAPI 3 and Swagger 2 say of routes. A library's model would lose the lines.
type description struct {
	BasePath string `yaml:"basePath"`
	Servers  []server
	Paths    yaml.Node

	routes []contract.Route
	gaps   []contract.Gap
}

type server struct {
	URL       string
	Variables map[string]struct{ Default string }
}

func (d *description) base() string {
	if len(d.Servers) == 0 {
		return strings.TrimSuffix(d.BasePath, "/")
	}
	url := d.Servers[0].URL
	for name, variable := range d.Servers[0].Variables {
		url = strings.ReplaceAll(url, "{"+name+"}", variable.Default)
	}
	return strings.TrimSuffix(origin().ReplaceAllString(url, ""), "/")
}

// describe reads a document, or a mapping of paths alone, that starts at a place.
func describe(content []byte, start contract.Place) *description {
	d := &description{}
	place := func(line int) contract.Place { return contract.Place{File: start.File, Line: start.Line + line - 1} }
	gap := func(line int, reason string) {
		d.gaps = append(d.gaps, contract.Gap{Kind: contract.Routes, Reason: reason, Place: place(line)})
	}
	var root yaml.Node
	err := yaml.Unmarshal(content, &root)
	if err == nil && len(root.Content) > 0 {
		d.Paths = *root.Content[0]
		err = root.Decode(d)
	}
	if err != nil {
		gap(1, err.Error())
	}
	prefix := d.base()
	for entry := range slices.Chunk(d.Paths.Content, 2) {
		if len(entry) < 2 || !strings.HasPrefix(entry[0].Value, "/") {
			continue
		}
		item := entry[1]
		if item.Alias != nil {
			item = item.Alias
		}
		for operation := range slices.Chunk(item.Content, 2) {
			switch key := operation[0]; {
			case key.Value == "$ref":
				gap(key.Line, "the operations of "+entry[0].Value+" are behind a $ref")
			case onlyMethods().MatchString(key.Value):
				d.routes = append(d.routes, contract.Route{Method: strings.ToUpper(key.Value), Path: prefix + entry[0].Value, Place: place(key.Line)})
			}
		}
	}
	return d
}

// description reads a code block that is written in OpenAPI.
func (l line) description() (*description, bool) {
	if l.block == nil {
		return nil, false
	}
	language := l.block.Language
	if !isPlain(language) && !slices.Contains(dataLanguages, language) && !saysAPI().MatchString(language) {
		return nil, false
	}
	return recognise([]byte(l.block.Text), l.place())
}

// recognise reads YAML or JSON that may be about something else.
func recognise(content []byte, start contract.Place) (*description, bool) {
	isDeclared := declared().Match(content)
	if !isDeclared && !pathKey().Match(content) {
		return nil, false
	}
	d := describe(content, start)
	return d, isDeclared || len(d.routes) > 0
}

// mentions lets the spec's base path apply, unless the description has its own.
func (d *description) mentions(l line) []mention {
	var found []mention
	full := d.base() != ""
	for _, r := range d.routes {
		l.Line.Line = r.Line
		found = append(found, mention{methods: r.Method, path: r.Path, line: l, full: full, described: true})
	}
	return found
}
