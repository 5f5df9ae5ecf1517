// Package makefile works out, without running make, what a target would run.
package makefile

import (
	"slices"
	"strings"
)

// Makefile is the rules and variables of a file and those that it includes.
type Makefile struct {
	variables map[string]string
	rules     map[string]*rule
	patterns  []string
	// first is the default goal.
	first string
	// immediate is the text that make evaluates as it reads, whatever the goal.
	immediate []Line
	read      func(file string) string
	included  map[string]bool
	// room is how much more text expansions may produce.
	room int
}

type rule struct {
	prerequisites []string
	recipe        []Line
	// settings are its own assignments.
	settings []string
}

// Line is one command.
type Line struct {
	Text, File string
	// Guards are the conditions and settings that it runs under.
	Guards []string
}

const maxExpansion = 4 << 20

// Parse reads makefiles through a function that gives "" for a missing file.
// Overrides are the NAME=value words of the command line.
func Parse(file string, overrides []string, read func(file string) string) *Makefile {
	m := &Makefile{variables: map[string]string{"MAKE": "make", "CURDIR": "."}, rules: map[string]*rule{}, read: read, included: map[string]bool{}, room: maxExpansion}
	m.include(file, nil)
	for _, override := range overrides {
		name, value, _ := strings.Cut(override, "=")
		m.variables[name] = value
	}
	return m
}

// reader is the state of one file.
type reader struct {
	*Makefile
	file       string
	conditions []string
	// current are the rules that recipe lines belong to, and replaces says that
	// the next such line starts their recipe afresh.
	current  []*rule
	replaces bool
}

func (m *Makefile) include(file string, conditions []string) {
	if m.included[file] {
		return
	}
	m.included[file] = true
	r := &reader{Makefile: m, file: file, conditions: slices.Clone(conditions)}
	lines := strings.Split(strings.ReplaceAll(m.read(file), "\\\n", " "), "\n")
	for i := 0; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "\t") && r.current != nil {
			r.command(lines[i])
			continue
		}
		line, _, _ := strings.Cut(strings.ReplaceAll(lines[i], `\#`, "＃"), "#")
		line = strings.Join(strings.Fields(line), " ")
		for _, modifier := range []string{"override ", "export ", "private "} {
			line = strings.TrimPrefix(line, modifier)
		}
		if name, defines := strings.CutPrefix(line, "define "); defines {
			start := i + 1
			for i < len(lines) && strings.TrimSpace(lines[i]) != "endef" {
				i++
			}
			r.assign(strings.TrimRight(name, " :="), "", strings.Join(lines[start:i], "\n"))
		} else if line != "" {
			r.directive(line)
		}
	}
}

func (r *reader) command(text string) {
	for _, rule := range r.current {
		if r.replaces && len(r.conditions) == 0 {
			rule.recipe = nil
		}
		guards := slices.Clone(r.conditions)
		if r.replaces && len(rule.recipe) > 0 {
			rule.settings = append(rule.settings, "redefined "+strings.Join(guards, ", "))
		}
		rule.recipe = append(rule.recipe, Line{Text: text, File: r.file, Guards: guards})
	}
	r.replaces = false
}

func (r *reader) directive(line string) {
	word, rest, _ := strings.Cut(line, " ")
	last := len(r.conditions) - 1
	switch {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		if strings.HasSuffix(word, "def") {
			rest += " [$(" + rest + ")]"
		}
		r.conditions = append(r.conditions, word+" "+r.expand(rest, 0))
	case word == "else" && last >= 0:
		r.conditions[last] = strings.TrimSpace("not " + r.conditions[last] + " " + r.expand(rest, 0))
	case word == "endif" && last >= 0:
		r.conditions = r.conditions[:last]
	case word == "include", word == "-include", word == "sinclude":
		for _, file := range strings.Fields(r.expand(rest, 0)) {
			r.include(file, r.conditions)
		}
	default:
		r.current = nil
		r.definition(line)
	}
}

func (r *reader) definition(line string) {
	at := indexOutside(line, ":=")
	if at < 0 {
		r.immediate = append(r.immediate, Line{Text: r.expand(line, 0), File: r.file})
		return
	}
	rest := strings.TrimLeft(line[at:], ":")
	if value, assigns := strings.CutPrefix(rest, "="); assigns {
		left := line[:len(line)-len(rest)]
		name := strings.TrimRight(left, ":+?! ")
		r.assign(r.expand(name, 0), strings.TrimSpace(left[len(name):]), strings.TrimSpace(value))
		return
	}
	prerequisites, inline, hasInline := strings.Cut(rest, ";")
	isSetting := indexOutside(prerequisites, "=") >= 0
	r.replaces = !strings.HasPrefix(line[at:], "::")
	for _, target := range strings.Fields(r.expand(line[:at], 0)) {
		if r.rules[target] == nil {
			r.rules[target] = &rule{}
			if strings.Contains(target, "%") {
				r.patterns = append(r.patterns, target)
			} else if r.first == "" && !strings.HasPrefix(target, ".") {
				r.first = target
			}
		}
		if rule := r.rules[target]; isSetting {
			rule.settings = append(rule.settings, strings.TrimSpace(rest))
		} else {
			rule.prerequisites = append(rule.prerequisites, strings.Fields(r.expand(prerequisites, 0))...)
			r.current = append(r.current, rule)
		}
	}
	if hasInline {
		r.command(inline)
	}
}

func (r *reader) assign(name, operator, value string) {
	old, defined := r.variables[name]
	switch {
	case operator == "?" && defined:
		return
	case operator == "+":
		value = strings.TrimSpace(old + " " + value)
	case operator == "!":
		value = "$(shell " + value + ")"
		fallthrough
	case strings.HasPrefix(operator, ":"):
		value = r.expand(value, 0)
		r.immediate = append(r.immediate, Line{Text: value, File: r.file})
	}
	if len(r.conditions) > 0 {
		value = "$(when '" + strings.Join(r.conditions, ", ") + "' " + value + " else " + old + ")"
	}
	if r.room -= len(value); r.room >= 0 {
		r.variables[name] = value
	}
}

// indexOutside finds one of the characters outside any $(reference).
func indexOutside(text, characters string) int {
	depth := 0
	for i, r := range text {
		switch {
		case depth == 0 && strings.ContainsRune(characters, r):
			return i
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth--
		}
	}
	return -1
}
