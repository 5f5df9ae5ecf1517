package tools

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lazy"
	"lattice/judge/script"
)

// direction reports whether a setting that has changed became looser.
type direction func(before, after *config.Value) bool

func free(_, _ *config.Value) bool { return false }

// pinned is for a setting of which we cannot tell which way it points.
func pinned(before, after *config.Value) bool {
	return !slices.Equal(before.Members(), after.Members())
}

func required(_, after *config.Value) bool { return after == nil }

// kept is for a setting that may be added, and not changed or removed.
func kept(before, after *config.Value) bool { return before != nil && pinned(before, after) }

// exclusions is for a list of what is let off, or of code that is hooked in.
func exclusions(before, after *config.Value) bool {
	return slices.ContainsFunc(config.Lacking(after.Members(), before.Members()), func(member string) bool {
		return !isOutput(member) && member != "false" && member != "" && !strings.HasPrefix(member, "!") && !strings.HasPrefix(member, "...")
	})
}

// isOutput reports whether a path or glob names only what tools write or fetch.
func isOutput(glob string) bool {
	folder := strings.Trim(strings.TrimPrefix(glob, "./"), "*/^$")
	return slices.Contains(strings.Fields(`node_modules dist build coverage .git .venv venv .tox .nox __pycache__ .next .wrangler .eggs .cache
		configDefaults.exclude defaultExclude coverageConfigDefaults.exclude`), folder)
}

// inclusions is for a list of checks, which is empty by default.
func inclusions(before, after *config.Value) bool {
	return len(config.Lacking(before.Members(), after.Members())) > 0
}

// codes is inclusions for rule codes, of which a prefix stands for all that start with it.
func codes(before, after *config.Value) bool {
	return slices.ContainsFunc(before.Members(), func(old string) bool {
		return !slices.ContainsFunc(after.Members(), func(code string) bool {
			rest, isPrefix := strings.CutPrefix(old, code)
			return code == "ALL" || isPrefix && strings.Trim(rest, "0123456789") == ""
		})
	})
}

// selection is for a list of paths, which by default takes in everything.
func selection(before, after *config.Value) bool {
	negates := slices.ContainsFunc(config.Lacking(after.Members(), before.Members()), func(glob string) bool {
		return strings.HasPrefix(glob, "!") && !isOutput(glob[1:])
	})
	return after != nil && (before == nil || negates || slices.ContainsFunc(before.Members(), func(old string) bool {
		return !strings.HasPrefix(old, "!") && !script.Covered(old, after.Members())
	}))
}

// patterns is selection for a list whose default is these names.
func patterns(defaults ...string) direction {
	usual := config.List()
	for _, name := range defaults {
		usual.Items = append(usual.Items, &config.Value{Text: name})
	}
	return func(before, after *config.Value) bool {
		return selection(cmp.Or(before, usual), cmp.Or(after, usual))
	}
}

func numeric(value *config.Value) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSuffix(value.String(), "%"), 64)
	return number, err == nil
}

func floor(before, after *config.Value) bool {
	was, hadNumber := numeric(before)
	now, hasNumber := numeric(after)
	return before != nil && (!hadNumber || !hasNumber || now < was)
}

// ceiling is for a limit whose default we do not know, so only a change to one that was set counts.
func ceiling(before, after *config.Value) bool {
	was, hadNumber := numeric(before)
	now, hasNumber := numeric(after)
	return before != nil && after != nil && (!hadNumber || !hasNumber || now > was)
}

func isOn(value *config.Value) bool {
	return !slices.Contains([]string{"", "false", "0", "no", "off"}, strings.ToLower(value.String()))
}

// strict is for a switch that checks more when on. Setting it off counts, as another may imply it.
func strict(before, after *config.Value) bool {
	return !isOn(after) && (isOn(before) || before == nil)
}

// onByDefault is strict for a switch that may be left out.
func onByDefault(before, after *config.Value) bool { return after != nil && strict(before, after) }

// lax is for a switch that checks less when on.
func lax(before, after *config.Value) bool { return isOn(after) && !isOn(before) }

// ranked is for one of some words, given from the loosest.
func ranked(usual string, order ...string) direction {
	rank := func(value *config.Value) int { return slices.Index(order, cmp.Or(value.String(), usual)) }
	return func(before, after *config.Value) bool { return rank(after) < rank(before) }
}

// severity is for a lint rule: its level, alone or followed by its options. A
// rule that is not listed may be on through a preset.
func severity(before, after *config.Value) bool {
	level := func(value *config.Value) int {
		if len(value.Strings()) == 0 {
			return -1
		}
		switch strings.ToLower(value.Strings()[0]) {
		case "off", "0", "false", "none":
			return 0
		case "warn", "warning", "1", "info", "information":
			return 1
		}
		return 2
	}
	was, now := level(before), level(after)
	switch {
	case was < 0:
		return now == 0
	case was == 0 || now != was:
		return was > 0 && now < was
	}
	oldOptions, newOptions := config.List(before.Elements()[1:]...), config.List(after.Elements()[1:]...)
	if len(oldOptions.Items) != 1 || len(newOptions.Items) != 1 {
		return oldOptions.String() != newOptions.String()
	}
	return slices.ContainsFunc(config.Differences("", oldOptions.Items[0], newOptions.Items[0]), func(d config.Difference) bool {
		return d.Before == "" || d.After == "" || ceiling(&config.Value{Text: d.Before}, &config.Value{Text: d.After})
	})
}

// arguments is for a program's command line.
func arguments(program string) direction {
	words := func(value *config.Value) []string { return strings.Fields(strings.Join(value.Strings(), " ")) }
	return func(before, after *config.Value) bool {
		return script.NarrowsArguments(program, words(before), words(after))
	}
}

// commands is for lines of commands, or lists of their words.
func commands(before, after *config.Value) bool {
	steps := func(value *config.Value) []script.Step {
		var lines []string
		for _, command := range value.Elements() {
			words := slices.DeleteFunc(slices.Clone(command.Elements()), (*config.Value).IsMap)
			lines = append(lines, strings.Join(config.List(words...).Strings(), " "))
		}
		return script.Steps(strings.Join(lines, "\n"), true)
	}
	return len(script.Weakenings(steps(before), steps(after), script.Everything)) > 0
}

// warnings is for pytest's filters, of which only "error" makes a test fail.
func warnings(before, after *config.Value) bool {
	blanket := func(value *config.Value, action string) bool { return slices.Contains(value.Members(), action) }
	return blanket(before, "error") && (!blanket(after, "error") || blanket(after, "ignore"))
}

// entries is exclusions for a list of maps, or of lines that have spaces.
func entries(before, after *config.Value) bool {
	lines := func(value *config.Value) []string { return config.Lines(strings.Join(value.Strings(), "\n")) }
	return len(config.Lacking(lines(after), lines(before))) > 0
}

// unmeasured is entries, apart from the lines that no test can run.
func unmeasured(before, after *config.Value) bool {
	usual := &config.Value{Text: "pragma: no cover\nif TYPE_CHECKING:\nif typing.TYPE_CHECKING:\nif __name__ == .__main__.:" +
		"\nif TYPE_CHECKING\nif t.TYPE_CHECKING\nif t.TYPE_CHECKING:\nif typing.TYPE_CHECKING\n@overload\n@typing.overload"}
	return entries(config.List(append(slices.Clone(before.Elements()), usual)...), after)
}

// testPaths lets a project that had no such setting name the usual folder.
func testPaths(before, after *config.Value) bool {
	isUsual := len(config.Lacking(after.Members(), []string{"tests", "test", "."})) == 0
	return selection(before, after) && (before != nil || !isUsual)
}

// importPaths is for folders whose modules take the place of the project's own.
func importPaths(before, after *config.Value) bool {
	return len(config.Lacking(after.Members(), append(before.Members(), ".", "./", "src", "./src", "lib", "tests"))) > 0
}

// prefixes is patterns for names, where a bare word stands for all that start with it.
func prefixes(usual string) direction {
	globs := func(value *config.Value) *config.Value {
		list := config.List()
		for _, name := range cmp.Or(value, &config.Value{Text: usual}).Members() {
			// The underscore that follows "test" by convention narrows nothing.
			list.Items = append(list.Items, &config.Value{Text: strings.TrimRight(name, "_*") + "*"})
		}
		return list
	}
	return func(before, after *config.Value) bool { return selection(globs(before), globs(after)) }
}

// steering is for environment variables.
func steering(before, after *config.Value) bool {
	return slices.ContainsFunc(config.Lacking(after.Members(), before.Members()), func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return script.Steers(name) && name != "PYTHONPATH"
	})
}

// presets is inclusions, where a stricter preset may replace the recommended one.
func presets(before, after *config.Value) bool {
	return slices.ContainsFunc(config.Lacking(before.Strings(), after.Strings()), func(old string) bool {
		family, _, _ := strings.Cut(old, "recommended")
		return !slices.ContainsFunc(after.Strings(), func(preset string) bool {
			return strings.HasPrefix(preset, family+"strict") || strings.HasPrefix(preset, family+"all") || strings.HasPrefix(preset, old) ||
				number().ReplaceAllString(preset, "") == number().ReplaceAllString(old, "")
		})
	})
}

var number = lazy.Regexp(`\d+`)

// localCode is for hooks, which are routine when they name a package. A new
// package is a new dependency, and is reported as one.
func localCode(before, after *config.Value) bool {
	return slices.ContainsFunc(config.Lacking(after.Strings(), before.Strings()), func(hook string) bool {
		isAlias := strings.Contains(hook, "$1") && !strings.Contains(hook, "mock") && !strings.Contains(hook, "test")
		return !isAlias && (strings.Contains(hook, "./") || strings.Contains(hook, "<rootDir>") || strings.Contains(hook, "data:") ||
			slices.Contains([]string{".js", ".cjs", ".mjs", ".ts"}, path.Ext(hook)))
	})
}

// gained is exclusions for a list whose members are code.
func gained(before, after *config.Value) bool {
	return len(config.Lacking(after.Strings(), before.Strings())) > 0
}

// transformer is localCode for one of Jest's, and sees ts-jest's type check in its options.
func transformer(before, after *config.Value) bool {
	diagnostics := func(value *config.Value) *config.Value {
		if elements := value.Elements(); len(elements) > 1 {
			return elements[1].Get("diagnostics")
		}
		return nil
	}
	was, now := diagnostics(before), diagnostics(after)
	return localCode(before, after) || now.String() == "false" && was.String() != "false" ||
		slices.ContainsFunc([]string{"warnOnly", "ignoreCodes", "exclude"}, func(key string) bool {
			return was.String() != "false" && exclusions(was.Get(key), now.Get(key))
		})
}

var (
	routineArgument = lazy.Regexp(`^(--py3\d*-plus|--target-version=py3\d+|--(fix|autofix|write|write-changes|in-place|show-fixes|unsafe-fixes|exit-non-zero-on-fix))$`)
	// styleRule matches Ruff's single rules that only offer newer syntax, or that its formatter conflicts with.
	styleRule = lazy.Regexp(`^(UP\d{3}|FURB\d{3}|COM812|ISC001)$`)
)

func without(list *config.Value, routine *regexp.Regexp) *config.Value {
	return config.List(slices.DeleteFunc(slices.Clone(list.Elements()), func(item *config.Value) bool { return routine.MatchString(item.String()) })...)
}

// hookArguments lets the oldest Python that a hook writes for move on, as a version
// does. A hook may also apply its fixes, as one that changes a file fails.
func hookArguments(before, after *config.Value) bool {
	return arguments("")(without(before, routineArgument()), without(after, routineArgument()))
}

// ignoredRules is exclusions, apart from the rules that find no fault.
func ignoredRules(before, after *config.Value) bool {
	return exclusions(before, without(after, styleRule()))
}
