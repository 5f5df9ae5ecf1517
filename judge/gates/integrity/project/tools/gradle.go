package tools

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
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
	settings.read(script, gradleScope{})
	old := gradleSettings{config.Map(), map[string]bool{}}
	old.read(gradleScript(sides.Before, file), gradleScope{})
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

// gradleScope is what the words that lead to a setting have shown of its owner.
type gradleScope struct {
	tests, other, tasks, every, typed bool
	// adds is true until a new task is named, and task is the name of one that the script adds.
	adds            bool
	task, condition string
}

func (g gradleSettings) enter(scope *gradleScope, token string) {
	word := strings.TrimLeft(token, `":`)
	scope.tests = scope.tests || matches("test *Test *:test testing check compileTest* excludedTaskNames", word)
	scope.other = scope.other || matches("dependencies configurations reports testLogging jacoco* Jacoco* kover* resources", word)
	scope.tasks = scope.tasks || matches("tasks taskGraph", token)
	scope.every = scope.every || matches("all configureEach each forEach whenTaskAdded whenReady", token)
	scope.typed = scope.typed || token == "withType"
	switch {
	case token == "test" || word == "test" && scope.task == "":
		scope.task = word
	case scope.task != "":
	case g.registered[word] || scope.adds && !matches("( < > Test", token):
		g.registered[word], scope.task = true, word
	}
}

// owner names the test task of a scope. It is "test" for all that the script does not add, and empty for anything else.
func (s gradleScope) owner() string {
	if s.other || !s.tests && (!s.tasks || !s.every || s.typed) {
		return ""
	}
	return cmp.Or(s.task, "test")
}

func (g gradleSettings) read(block *config.Value, around gradleScope) {
	const longestCondition = 200
	for _, statement := range block.Elements() {
		tokens, inner, scope := statement.Get(config.Tokens).Strings(), statement.Get(config.Block), around
		switch {
		case len(tokens) == 0:
		case tokens[0] == "include" && around == gradleScope{}:
			g.Fields["projects"] = &config.Value{Items: append(g.Get("projects").Elements(), literals(tokens)...)}
			continue
		case tokens[0] == "if" || tokens[0] == "else":
			if scope.condition += spelled(tokens) + ": "; len(scope.condition) > longestCondition {
				scope.condition = "if " + lang.Fingerprint(scope.condition) + ": "
			}
		}
		isDelegated := slices.Contains(tokens, "registering") || slices.Contains(tokens, "creating")
		for i, token := range tokens {
			g.enter(&scope, token)
			// What a condition mentions is not the owner of what follows it.
			if token == ")" && scope.condition != around.condition {
				scope.other = around.other
			}
			scope.adds = scope.adds || matches("register create", token) || i == 0 && (token == "task" || token == "val" && isDelegated)
			if name := gradleSetting(token); name != "" && scope.owner() != "" {
				// The first setting's value takes in the rest of the statement.
				g.set(scope.owner(), name, scope.condition, tokens[i+1:], inner)
				break
			}
		}
		scope.adds = false
		g.read(inner, scope)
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

func (g gradleSettings) set(task, name, condition string, rest []string, block *config.Value) {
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
