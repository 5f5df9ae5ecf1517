package makefile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"lattice/judge/script"
)

const maxNesting = 32

// expand replaces the variables in a text. A function stays a call, with its
// arguments expanded, and a variable that is not defined stays as written.
func (m *Makefile) expand(text string, depth int) string {
	var out strings.Builder
	for m.room >= 0 {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		m.room -= len(before) + 1
		end := -1
		if strings.IndexAny(after, "({") == 0 {
			end = indexOutside(after[1:], ")}")
		}
		switch {
		case !found:
			return out.String()
		case strings.HasPrefix(after, "$"):
			out.WriteString("$$")
			text = after[1:]
		case end < 0 || depth > maxNesting:
			out.WriteString("$")
			text = after
		default:
			out.WriteString(m.reference(m.expand(after[1:1+end], depth+1), depth+1))
			text = after[end+2:]
		}
	}
	return ""
}

func (m *Makefile) reference(inside string, depth int) string {
	if value, defined := m.variables[inside]; defined {
		return m.expand(value, depth)
	}
	// $(call NAME,...) and $(NAME:a=b) depend on a variable too.
	name := strings.TrimPrefix(inside, "call ")
	if end := strings.IndexAny(name, ",:"); end >= 0 {
		name = name[:end]
	}
	if value, defined := m.variables[name]; defined {
		return "$(" + inside + " of " + m.expand(value, depth) + ")"
	}
	return "$(" + inside + ")"
}

// Lines lists what make runs for some goals, or for the default one. Exists
// reports whether a file is there, which can make a target up to date.
func (m *Makefile) Lines(goals []string, exists func(file string) bool) ([]Line, error) {
	if len(goals) == 0 {
		goals = []string{cmp.Or(m.expand(m.variables[".DEFAULT_GOAL"], 0), m.first)}
	}
	w := &walk{Makefile: m, exists: exists, done: map[string]bool{}}
	for _, line := range m.immediate {
		for _, function := range []string{"$(shell ", "$(eval ", "$(file "} {
			if _, call, found := strings.Cut(line.Text, function); found {
				w.lines = append(w.lines, Line{Text: call[:max(indexOutside(call, ")"), 0)], File: line.File, Guards: []string{"as make starts"}})
			}
		}
	}
	var guards []string
	for _, name := range slices.Sorted(maps.Keys(m.variables)) {
		if value := m.expand(m.variables[name], 0); script.Steers(name) && !isRoutine(name, value) {
			guards = append(guards, name+"="+value)
		}
	}
	if m.rules[".ONESHELL"] != nil {
		guards = append(guards, ".ONESHELL")
	}
	for _, goal := range goals {
		w.target(goal, guards)
	}
	if m.room < 0 {
		return nil, errors.New("its variables expand to too much text")
	}
	return w.lines, nil
}

// isRoutine is true for the usual settings of make itself, which weaken nothing.
func isRoutine(name, value string) bool {
	switch name {
	case "SHELL":
		return slices.Contains([]string{"bash", "/bin/bash", "/bin/sh", "/usr/bin/env bash"}, value)
	case ".SHELLFLAGS":
		return slices.Contains([]string{"-c", "-ec", "-eu -o pipefail -c", "-euo pipefail -c", "-o pipefail -c", "-e -o pipefail -c"}, value)
	case "MAKEFLAGS":
		return !slices.ContainsFunc(strings.Fields(value), func(flag string) bool {
			return !strings.HasPrefix(flag, "--no-") && !slices.Contains([]string{"-s", "--silent", "--warn-undefined-variables"}, flag)
		})
	}
	return false
}

type walk struct {
	*Makefile
	exists func(string) bool
	done   map[string]bool
	lines  []Line
}

func (w *walk) lists(special, target string) bool {
	rule := w.rules[special]
	return rule != nil && (slices.Contains(rule.prerequisites, target) || special == ".IGNORE" && len(rule.prerequisites) == 0)
}

func (w *walk) target(name string, guards []string) {
	if w.done[name] {
		return
	}
	w.done[name] = true
	rule := cmp.Or(w.rules[name], &rule{})
	recipe := rule.recipe
	guards = slices.Concat(guards, rule.settings)
	for _, pattern := range w.patterns {
		if prefix, suffix, _ := strings.Cut(pattern, "%"); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			guards = append(guards, w.rules[pattern].settings...)
			if len(recipe) == 0 && !w.lists(".PHONY", name) && !w.exists(name) {
				recipe = w.rules[pattern].recipe
			}
		}
	}
	for _, prerequisite := range rule.prerequisites {
		w.target(prerequisite, guards)
	}
	if w.lists(".IGNORE", name) {
		guards = append(guards, script.FailureIgnored)
	}
	if w.exists(name) && !w.lists(".PHONY", name) {
		guards = append(guards, "not run, since "+name+" exists")
	}
	for _, line := range recipe {
		for text := range strings.Lines(w.expand(line.Text, 0)) {
			command := strings.TrimLeft(text, "@+- \t")
			if strings.HasPrefix(command, "$(info ") && indexOutside(command[2:], ")") == len(strings.TrimSpace(command))-3 {
				continue
			}
			own := slices.Concat(guards, line.Guards)
			if strings.Contains(text[:len(text)-len(command)], "-") {
				own = append(own, script.FailureIgnored)
			}
			command = strings.NewReplacer("$$", "$", "$@", name, "$^", strings.Join(rule.prerequisites, " ")).Replace(command)
			w.lines = append(w.lines, Line{Text: command, File: line.File, Guards: own})
		}
	}
}
