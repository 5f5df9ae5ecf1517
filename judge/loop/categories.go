package loop

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/lazy"
	"lattice/judge/manifest"
)

const (
	categoriesSchema   = "lattice.failure-categories.v1"
	maxCategoriesBytes = 64 << 10
	maxRules           = 200
)

var (
	ruleName  = lazy.Regexp(`^[a-z][a-z0-9_-]*$`)
	className = lazy.Regexp(`^[a-z][a-z0-9_]*$`)
)

// Categories are a repository's rules for classifying failures. The zero value
// applies the defaults alone.
type Categories struct {
	rules []rule
	// fallback is for a failure that neither a rule nor a default fits.
	fallback Class
}

type rule struct {
	Class
	step                string
	stepPattern, output *regexp.Regexp
}

// Fault is a mistake in a file of categories. Line is 0 for the whole file.
type Fault struct {
	Line  int
	Cause string
}

// ParseCategories reads a failure-categories.yaml. With any fault it returns the defaults.
func ParseCategories(content []byte) (Categories, []Fault) {
	if len(content) > maxCategoriesBytes {
		return Categories{}, []Fault{{Cause: fmt.Sprintf("the file is over the limit of %d KiB", maxCategoriesBytes>>10)}}
	}
	var root yaml.Node
	if err := yaml.Unmarshal(content, &root); err != nil {
		return Categories{}, []Fault{{Cause: "it is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: ")}}
	} else if len(root.Content) == 0 {
		return Categories{}, []Fault{{Cause: "the file is empty"}}
	}
	var l linter
	categories := l.file(root.Content[0])
	if len(l.faults) > 0 {
		return Categories{}, l.faults
	}
	return categories, nil
}

// linter reads on past a fault, so that one run shows them all.
type linter struct{ faults []Fault }

func (l *linter) fault(line int, format string, names ...any) {
	l.faults = append(l.faults, Fault{line, fmt.Sprintf(format, names...)})
}

// section is a YAML mapping, and what messages call it.
type section struct {
	name   string
	line   int
	fields map[string]yaml.Node
}

func (l *linter) section(node yaml.Node, name string) (section, bool) {
	s := section{name: name, line: node.Line}
	err := node.Decode(&s.fields)
	if err != nil || s.fields == nil {
		l.fault(node.Line, "%s must be keys and values, with each key once", name)
	}
	return s, err == nil && s.fields != nil
}

func (l *linter) text(s section, key string) string {
	var value string
	if node, ok := s.fields[key]; ok && node.Decode(&value) != nil {
		l.fault(node.Line, "%s of %s must be a single value", key, s.name)
	}
	return value
}

func (l *linter) word(s section, key string, form *regexp.Regexp) string {
	value := l.text(s, key)
	if value != "" && !form.MatchString(value) {
		l.fault(s.fields[key].Line, "%s of %s is %q, and must match %s", key, s.name, value, form)
	}
	return value
}

func (l *linter) pattern(s section, key, flags string) *regexp.Regexp {
	source := l.text(s, key)
	if source == "" {
		return nil
	}
	pattern, err := regexp.Compile(flags + source)
	if err != nil {
		l.fault(s.fields[key].Line, "%s of %s is invalid: %s", key, s.name, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return pattern
}

func (l *linter) class(s section) Class {
	return Class{l.word(s, "category", className()), l.word(s, "default_action", className())}
}

func (l *linter) file(root *yaml.Node) Categories {
	var categories Categories
	file, ok := l.section(*root, "the file")
	if !ok {
		return categories
	}
	if l.text(file, "schema_version") != categoriesSchema {
		l.fault(file.fields["schema_version"].Line, "schema_version must be %s", categoriesSchema)
	}
	if node, given := file.fields["default"]; !given {
		l.fault(file.line, "default is missing: add `default: {category: unknown, default_action: escalate}`")
	} else if fallback, ok := l.section(node, "default"); ok {
		if categories.fallback = l.class(fallback); categories.fallback.Category == "" || categories.fallback.Action == "" {
			l.fault(fallback.line, "default needs both category and default_action")
		}
	}
	rules := file.fields["rules"]
	if rules.Kind != yaml.SequenceNode || len(rules.Content) == 0 || len(rules.Content) > maxRules {
		l.fault(rules.Line, "rules must be a list of 1 to %d rules", maxRules)
		return categories
	}
	for i, node := range rules.Content {
		if entry, ok := l.section(*node, fmt.Sprintf("rule %d", i+1)); ok {
			categories.rules = append(categories.rules, l.rule(entry))
		}
	}
	return categories
}

func (l *linter) rule(entry section) rule {
	if name := l.word(entry, "name", ruleName()); name != "" {
		entry.name = "rule " + name
	}
	faults := len(l.faults)
	r := rule{step: l.text(entry, "step"), stepPattern: l.pattern(entry, "step_regex", ""), output: l.pattern(entry, "output_regex", "(?i)")}
	if len(l.faults) == faults && r.step == "" && r.stepPattern == nil && r.output == nil {
		l.fault(entry.line, "%s needs a step, step_regex or output_regex", entry.name)
	}
	// Other keys are accepted, but a slip of a known one would silently widen the rule.
	known := []string{"name", "step", "step_regex", "output_regex", "category", "default_action"}
	for _, key := range slices.Sorted(maps.Keys(entry.fields)) {
		if hint := manifest.Suggest(key, known); hint != "" && !slices.Contains(known, key) {
			l.fault(entry.fields[key].Line, "%s has the unknown key %q%s", entry.name, key, hint)
		}
	}
	r.Class = l.class(entry)
	r.Category = cmp.Or(r.Category, unknown.Category)
	if i := slices.IndexFunc(stock, func(c Class) bool { return c.Category == r.Category }); i >= 0 {
		r.Action = cmp.Or(r.Action, stock[i].Action)
	}
	r.Action = cmp.Or(r.Action, unknown.Action)
	return r
}
