package spec

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

var (
	// A key needs no space after its colon here, so that the slip is reported.
	lineKey = lazy.Regexp(`^([ \t]*(?:- +)?)["']?([A-Za-z_][\w -]*?)["']?[ \t]*[:：]`)
	flowKey = lazy.Regexp(`[{,]\s*["']?([A-Za-z_][\w-]*)["']?\s*:`)
	ruleID  = lazy.Regexp(`\b[RA]-\d+\b`)
	// otherFormats are top-level keys of OpenAPI, AsyncAPI, JSON Schema and Kubernetes files.
	otherFormats = []string{"openapi", "swagger", "asyncapi", "apiversion", "properties"}
)

// MayBeYAML reports whether a YAML file is meant as a spec. It goes by the keys
// alone, so that a broken or incomplete spec is reported and not ignored.
func MayBeYAML(content []byte) bool {
	source, err := decode(content)
	if err != nil {
		source = strings.TrimPrefix(string(content), "\ufeff")
	}
	indents, outermost := keysOf(source)
	anywhere := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { _, ok := indents[key]; return ok })
	}
	atTop := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return anywhere(key) && indents[key] == outermost })
	}
	switch {
	case atTop("acceptanceassertions"), atTop("specid", "module") && atTop("businessrules", "acceptance", "inputcontract"):
		return true
	case atTop(otherFormats...):
		return false
	case anywhere("acceptanceassertions"), atTop("inputcontract") && atTop("outputcontract", "preconditions"):
		return true
	case atTop("specid"):
		// A plan or a task list may point at its spec with this key.
		return atTop("preconditions", "outputcontract") || !atTop("tasks", "steps", "results")
	case atTop("module"):
		return anywhere("interfaces", "businessrules", "acceptance", "acceptancecriteria") || anywhere("id") && anywhere("version", "dependson") && !atTop("version")
	default:
		return atTop("businessrules", "acceptance") && ruleID().MatchString(source)
	}
}

// keysOf returns the least indentation of each key, by NameKey, and of them all.
func keysOf(source string) (indents map[string]int, outermost int) {
	indents, outermost = map[string]int{}, len(source)
	add := func(key string, indent int) {
		if known, seen := indents[NameKey(key)]; !seen || indent < known {
			indents[NameKey(key)], outermost = indent, min(outermost, indent)
		}
	}
	for line := range strings.Lines(source) {
		nested := len(line)
		if match := lineKey().FindStringSubmatch(line); match != nil {
			add(match[2], len(match[1]))
		} else if strings.HasPrefix(strings.TrimPrefix(line, "--- "), "{") {
			nested = 0
		}
		if strings.Contains(line, "{") && !strings.HasPrefix(line, "#") {
			for _, match := range flowKey().FindAllStringSubmatch(line, -1) {
				add(match[1], nested)
			}
		}
	}
	return indents, outermost
}
