package tools

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

var gradle = Tool{Name: "gradle", Runner: true, sources: "*.gradle *.gradle.kts", read: gradleScript, shared: gradleTests, rules: []rule{
	{gained, "*.exclude* *.onlyif *.testclassesdirs *.executable"}, {selection, "*.include*"}, {inclusions, "projects"}, {required, "*.usejunitplatform *.usetestng"},
	{setBesides("true"), "*.enabled *.scanfortestclasses *.failonnomatchingtests *.failonnodiscoveredtests"},
	{setBesides("false", "0"), "*.ignorefailures *.dryrun *.maxretries"},
}}

// setBesides is for a setting that is safe only at some values.
func setBesides(safe ...string) direction {
	return func(before, after *config.Value) bool {
		return len(config.Lacking(after.Strings(), append(before.Strings(), safe...))) > 0
	}
}

// gradleScript follows a script from Groovy to Kotlin, or back.
func gradleScript(files *config.Files, file string) *config.Value {
	groovy := strings.TrimSuffix(file, ".kts")
	return cmp.Or(files.Value(file), files.Value(groovy), files.Value(groovy+".kts"))
}

// gradleTests gathers what a script sets on test tasks, by task and setting, and its list of projects.
func gradleTests(sides Sides, file string, script *config.Value) *config.Value {
	settings := gradleSettings{config.Map(), map[string]bool{}}
	settings.read(script, nil, "")
	old := gradleSettings{config.Map(), map[string]bool{}}
	old.read(gradleScript(sides.Before, file), nil, "")
	// A new task runs more tests, whichever it leaves out.
	for task := range settings.registered {
		if !old.registered[task] {
			delete(settings.Fields, task)
		}
	}
	if projects := settings.Get("projects"); projects != nil {
		projects.Items = slices.DeleteFunc(projects.Items, func(project *config.Value) bool {
			project.Text = strings.Trim(strings.ReplaceAll(project.Text, ":", "/"), "/")
			return !sides.have(path.Join(path.Dir(file), project.Text))
		})
	}
	return settings.Value
}

type gradleSettings struct {
	*config.Value
	// registered has the tasks that the script adds.
	registered map[string]bool
}

// read takes the tokens of the statements around a block, and its conditions.
func (g gradleSettings) read(block *config.Value, around []string, condition string) {
	for _, statement := range block.Elements() {
		tokens, inner := statement.Get(config.Tokens).Strings(), statement.Get(config.Block)
		if len(around) == 0 && len(tokens) > 0 && tokens[0] == "include" {
			g.Fields["projects"] = config.List(append(g.Get("projects").Elements(), literals(tokens)...)...)
			continue
		}
		here, when := slices.Concat(around, tokens), condition
		if len(tokens) > 0 && (tokens[0] == "if" || tokens[0] == "else") {
			when += spelled(tokens) + ": "
		}
		for i, token := range tokens {
			if name := gradleSetting(token); name != "" {
				g.set(g.taskOf(here[:len(around)+i], name), name, when, tokens[i+1:], inner)
			}
		}
		g.taskOf(here, "")
		g.read(inner, here, when)
	}
}

// gradleSetting gives the setting that a word names or sets, if it is one that matters.
func gradleSetting(word string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(word), "set"), "is")
	if !matches("enabled ignorefailures onlyif dryrun maxretries scanfortestclasses failonno*tests testclassesdirs executable usejunitplatform usetestng "+
		"excludedtasknames [ie][nx]clude [ie][nx]cludes [ie][nx]cludetest* [ie][nx]cludetags [ie][nx]cludecategories [ie][nx]cludegroups [ie][nx]cludeengines [ie][nx]cludepatterns", name) {
		return ""
	}
	if name == "includes" || name == "excludes" {
		return strings.TrimSuffix(name, "s")
	}
	return name
}

// taskOf names the test task that the tokens before a setting lead to. It is
// "test" for all that the script does not add, and empty for anything else.
func (g gradleSettings) taskOf(tokens []string, setting string) string {
	has := func(patterns string) bool {
		return slices.ContainsFunc(tokens, func(token string) bool { return matches(patterns, strings.TrimLeft(token, `":`)) })
	}
	isAnyTask := has("tasks taskGraph") && has("all configureEach each forEach whenTaskAdded whenReady") && !has("withType")
	switch {
	case setting == "excludedtasknames":
		return "test"
	case has("dependencies configurations reports testLogging jacoco* Jacoco* kover* resources") || !isAnyTask && !has("test *Test *:test testing check compileTest*"):
		return ""
	}
	i := slices.IndexFunc(tokens, func(token string) bool { return matches("register create task val", token) })
	for _, token := range tokens[i+1:] {
		name := strings.TrimPrefix(token, `"`)
		switch {
		case name == "test":
			return name
		case g.registered[name] || i >= 0 && (tokens[i] != "val" || has("registering creating")) && !matches("( < > Test", name):
			g.registered[name] = true
			return name
		}
	}
	return "test"
}

func (g gradleSettings) set(task, name, condition string, rest []string, block *config.Value) {
	if task == "" {
		return
	}
	values := literals(rest)
	if len(values) == 0 || condition != "" || len(block.Elements()) > 0 || !strings.Contains(name, "clude") {
		values = []*config.Value{{Text: cmp.Or(condition+spelled(rest)+spelledBlock(block), "on")}}
	}
	if g.Fields[task] == nil {
		g.Fields[task] = config.Map()
	}
	g.Fields[task].Fields[name] = &config.Value{Items: append(g.Get(task, name).Elements(), values...)}
}

func literals(tokens []string) (texts []*config.Value) {
	for _, token := range tokens {
		if text, isString := strings.CutPrefix(token, `"`); isString {
			texts = append(texts, &config.Value{Text: text})
		}
	}
	return texts
}

// spelled leaves out the signs in which Groovy and Kotlin differ.
func spelled(tokens []string) string {
	var words []string
	for i, token := range tokens {
		if !matches(`( ) . set`, token) && (token != "=" || i > 0) {
			words = append(words, strings.TrimPrefix(token, `"`))
		}
	}
	return strings.Join(words, " ")
}

func spelledBlock(block *config.Value) string {
	var text strings.Builder
	for _, statement := range block.Elements() {
		text.WriteString("{" + spelled(statement.Get(config.Tokens).Strings()) + spelledBlock(statement.Get(config.Block)) + "}")
	}
	return text.String()
}
