package tools

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/gates/integrity/project/config"
)

// The names of Surefire's, Failsafe's and the compiler's settings, and of their properties.
const (
	mavenSwitches   = "*.skip *.skiptests *.skipits *.skipexec *.skip.exec *.testfailureignore *.failure.ignore *.rerunfailingtestscount"
	mavenExclusions = "*.excludes *.excludesfile *.excludedgroups *.testexcludes *.excludejunit5engines"
	mavenSelections = "*.includesfile *.groups *.test *.testincludes *.suitexmlfiles *.includejunit5engines"
	mavenProperties = "skiptests skipits maven.test.skip* maven.test.failure.ignore surefire.* failsafe.* test it.test groups excludedgroups"
)

var mavenRules = []rule{
	{lax, mavenSwitches}, {exclusions, mavenExclusions}, {selection, mavenSelections}, {testClasses, "*.includes"},
	{inclusions, "*modules *.goals"}, {unbound, "*.phase"}, {kept, "*.activation"},
	{pinned, "*testsourcedirectory *.testclassesdirectory *.jvm"}, {gained, "arguments"},
}

var javaTools = []Tool{
	{Name: "maven", Runner: true, sources: "pom.xml", shared: mavenProject, rules: mavenRules},
	{Name: "maven", Runner: true, folder: ".mvn", sources: "maven.config jvm.config", read: mavenArguments, rules: mavenRules},
	gradle,
}

func unbound(before, after *config.Value) bool {
	return after != nil && !slices.Contains([]string{"test", "integration-test", "verify"}, after.String()) && pinned(before, after)
}

// testClasses is selection, where the default is the names that Surefire looks for.
func testClasses(before, after *config.Value) bool {
	return patterns("**/*Test.java")(before, after)
}

// mavenProject keeps what decides which tests run, with properties put in.
func mavenProject(sides Sides, file string, pom *config.Value) *config.Value {
	settings := mavenBuild(sides, file, pom, pom)
	named := sync.OnceValue(func() map[string]bool { return commandWords(sides) })
	for _, profile := range pom.Get("profiles", "profile").Elements() {
		id, activation := profile.Get("id").String(), profile.Get("activation")
		own := mavenBuild(sides, file, profile, pom)
		if len(own.Fields) == 0 || activation == nil && !named()[id] {
			continue
		}
		if len(Tool{rules: mavenRules}.Loosened(nil, own)) > 0 {
			own.Fields["activation"] = &config.Value{Text: cmp.Or(activation.String(), "by name")}
		}
		settings.Fields["profile "+id] = own
	}
	return settings
}

// commandWords has the words, on either side, of the files that may name a profile to Maven.
func commandWords(sides Sides) map[string]bool {
	words := map[string]bool{}
	for _, files := range []*config.Files{sides.Before, sides.After} {
		for _, file := range files.Paths() {
			if !matches("manifest.yaml Makefile *.mk *.sh maven.config settings.xml", path.Base(file)) {
				continue
			}
			// What is too large to read is no command.
			content, _ := files.Read(file)
			for word := range strings.FieldsFuncSeq(string(content), func(r rune) bool { return strings.ContainsRune(" \t\r\n,=<>\"'}", r) }) {
				words[strings.TrimPrefix(word, "-P")] = true
			}
		}
	}
	return words
}

// mavenBuild reads a project or a profile.
func mavenBuild(sides Sides, file string, holder, pom *config.Value) *config.Value {
	properties := func(name string) *config.Value {
		return cmp.Or(holder.Get("properties", name), pom.Get("properties", name))
	}
	settings := config.Map()
	put := func(key string, value *config.Value) {
		if value != nil {
			settings.Fields[key] = resolved(value, properties)
		}
	}
	for _, name := range config.Keys(holder.Get("properties")) {
		if matches(mavenProperties, strings.ToLower(name)) {
			put("properties."+name, holder.Get("properties", name))
		}
	}
	if modules := holder.Get("modules", "module"); modules != nil {
		put("modules", config.List(slices.DeleteFunc(slices.Clone(modules.Elements()), func(module *config.Value) bool {
			return !sides.have(path.Join(path.Dir(file), module.String()))
		})...))
	}
	if folder := holder.Get("build", "testSourceDirectory"); !strings.HasSuffix(folder.String(), "src/test/java") {
		put("testSourceDirectory", folder)
	}
	for _, plugin := range slices.Concat(holder.Get("build", "pluginManagement", "plugins", "plugin").Elements(), holder.Get("build", "plugins", "plugin").Elements()) {
		name := plugin.Get("artifactId").String()
		if !matches("maven-surefire-plugin maven-failsafe-plugin maven-compiler-plugin", name) {
			continue
		}
		configure := func(prefix string, configuration *config.Value) {
			for _, key := range config.Keys(configuration) {
				// The compiler's other lists are of production code.
				if name != "maven-compiler-plugin" || matches("skip testExcludes testIncludes", key) {
					put(prefix+"."+key, configuration.Get(key))
				}
			}
		}
		configure(name, plugin.Get("configuration"))
		goals := settings.Get(name + ".goals").Elements()
		for _, execution := range plugin.Get("executions", "execution").Elements() {
			id := cmp.Or(execution.Get("id").String(), "default")
			configure(name+"."+id, execution.Get("configuration"))
			if name != "maven-compiler-plugin" {
				put(name+"."+id+".phase", execution.Get("phase"))
				goals = append(goals, execution.Get("goals", "goal").Elements()...)
			}
		}
		if name == "maven-failsafe-plugin" {
			put(name+".goals", config.List(goals...))
		}
	}
	return settings
}

// resolved gives a setting's texts, whatever elements hold them, with the file's own properties put in.
func resolved(value *config.Value, properties func(name string) *config.Value) *config.Value {
	if value.IsMap() || value.IsList() {
		texts := config.List()
		parts := slices.Clone(value.Items)
		for _, key := range config.Keys(value) {
			parts = append(parts, value.Get(key))
		}
		for _, part := range parts {
			texts.Items = append(texts.Items, resolved(part, properties).Elements()...)
		}
		return texts
	}
	const mostSteps, longest = 4, 4 << 10
	text := value.Text
	for range mostSteps {
		room := longest
		text = os.Expand(text, func(name string) string {
			property := properties(name)
			if room -= len(property.String()); property == nil || room < 0 {
				return "${" + name + "}"
			}
			return property.String()
		})
	}
	return &config.Value{Text: text}
}

// mavenArguments reads a file of options that Maven adds to every command.
func mavenArguments(files *config.Files, file string) *config.Value {
	if !files.Has(file) {
		return nil
	}
	settings := config.Map()
	words := strings.Join(config.Lines(files.Text(file)), " ")
	for word := range strings.FieldsSeq(strings.NewReplacer("--define=", "-D", "--define ", "-D", "-D ", "-D").Replace(words)) {
		name, value, _ := strings.Cut(word, "=")
		if property, defines := strings.CutPrefix(name, "-D"); defines && matches(mavenProperties, strings.ToLower(property)) {
			settings.Fields["properties."+property] = &config.Value{Text: cmp.Or(value, "true")}
		} else if matches("-fn --fail-never -pl --projects -N --non-recursive -rf --resume-from -f --file -P* --activate-profiles", name) {
			settings.Fields["arguments"] = &config.Value{Text: words}
		}
	}
	return settings
}
