// Package tools knows which way each setting of a linter, a coverage tool or a
// test runner points, and finds those that a change loosens.
package tools

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

// Tool is one program's configuration.
type Tool struct {
	Name string
	// Runner is true when it decides which tests run, and what they report.
	Runner bool
	// Guest is true when the files are another program's, and may be there without the tool.
	Guest bool
	// sources are where it looks in a folder, in its order: a file name, and
	// after a # the keys that lead to its section.
	sources string
	// folder, when set, is the name of the folder that holds them.
	folder string
	// read, when set, gives the settings of each file by itself.
	read func(files *config.Files, file string) *config.Value
	// shared, when set, leaves out the settings of code that only one side has.
	shared func(sides Sides, file string, settings *config.Value) *config.Value
	// nearest means that a folder's own configuration replaces its parent's.
	nearest bool
	// additive are the keys under which a new entry only adds a check.
	additive string
	// modernise, when set, rewrites the keys that the tool has renamed.
	modernise func(*config.Value) *config.Value
	rules     []rule
}

// rule gives the direction of the keys that match one of its patterns. Keys are
// joined by dots, in lower case, with - for _.
type rule struct {
	loosens  direction
	patterns string
}

func matches(patterns, key string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, key); matched {
			return true
		}
	}
	return false
}

// Reads reports whether the tool takes settings from a file.
func (t Tool) Reads(file string) bool {
	for source := range strings.FieldsSeq(t.sources) {
		if pattern, _, _ := strings.Cut(source, "#"); matches(pattern, path.Base(file)) {
			return t.folder == "" || t.folder == path.Base(path.Dir(file))
		}
	}
	return false
}

// Settings are a tool's settings, and the file that they come from.
type Settings struct {
	File  string
	Value *config.Value
}

var extensions = map[string][]string{
	"*s":  {"js", "mjs", "cjs", "ts", "mts", "cts"},
	"*ml": {"yml", "yaml", "toml"},
}

// For returns the settings that hold in the folder of a file that the tool Reads.
func (t Tool) For(files *config.Files, file string) Settings {
	if t.read != nil {
		return Settings{file, t.read(files, file)}
	}
	for source := range strings.FieldsSeq(t.sources) {
		name, section, hasSection := strings.Cut(source, "#")
		names := []string{name}
		if endings := extensions[strings.TrimPrefix(path.Ext(name), ".")]; endings != nil {
			names = nil
			for _, ending := range endings {
				names = append(names, strings.TrimSuffix(name, path.Ext(name))+"."+ending)
			}
		}
		for _, name := range names {
			candidate := path.Join(path.Dir(file), name)
			value := files.Value(candidate)
			if hasSection {
				value = sectionOf(value, section)
			}
			if value != nil {
				return Settings{candidate, value}
			}
		}
	}
	return Settings{}
}

// Sides are the files of the merge base and of the head.
type Sides struct{ Before, After *config.Files }

// have reports whether both sides have a file, or files in a folder.
func (s Sides) have(name string) bool {
	has := func(files *config.Files) bool { return files.Has(name) || len(files.Under(name)) > 0 }
	return has(s.Before) && has(s.After)
}

// Shared leaves out the settings of code that is new or gone, which weaken nothing.
func (t Tool) Shared(sides Sides, file string, settings *config.Value) *config.Value {
	if t.shared == nil || settings == nil {
		return settings
	}
	return t.shared(sides, file, settings)
}

// sectionOf follows keys that are joined by slashes. A key that ends in * gathers
// the INI sections that start with it, and a final ? makes the file count without its section.
func sectionOf(value *config.Value, section string) *config.Value {
	if section, optional := strings.CutSuffix(section, "?"); optional && value != nil {
		return config.Merge(config.Map(), sectionOf(value, section))
	}
	prefix, gathers := strings.CutSuffix(section, "*")
	if !gathers {
		return value.Get(strings.Split(section, "/")...)
	}
	var gathered *config.Value
	for _, key := range config.Keys(value) {
		if key == prefix {
			gathered = config.Merge(gathered, value.Get(key))
		} else if rest, found := strings.CutPrefix(key, prefix); found {
			gathered = config.Merge(gathered, &config.Value{Fields: map[string]*config.Value{strings.TrimLeft(rest, ":-"): value.Get(key)}})
		}
	}
	return gathered
}

func tsconfig(files *config.Files, file string) *config.Value { return extended(files, file, 0) }

// extended lays a tsconfig over the one of this repository that it extends.
func extended(files *config.Files, file string, depth int) *config.Value {
	value := files.Value(file)
	parent := value.Get("extends").String()
	if !strings.HasPrefix(parent, ".") || depth > 8 {
		return value
	}
	return config.Merge(extended(files, path.Join(path.Dir(file), strings.TrimSuffix(parent, ".json")+".json"), depth+1), value.Without("extends"))
}

// Inherited returns the settings of the nearest folder above, if a file of the
// tool's would replace them.
func (t Tool) Inherited(files *config.Files, file string) Settings {
	for dir := path.Dir(file); t.nearest && dir != "."; {
		dir = path.Dir(dir)
		if settings := t.For(files, path.Join(dir, path.Base(file))); settings.Value != nil {
			return settings
		}
	}
	return Settings{}
}

// Loosened lists the settings under which the tool notices less.
func (t Tool) Loosened(before, after *config.Value) []config.Difference {
	if t.modernise != nil {
		before, after = t.modernise(before), t.modernise(after)
	}
	return t.compare("", "", before, after)
}

// compare takes the key that rules see, and the one that people do.
func (t Tool) compare(key, shown string, before, after *config.Value) []config.Difference {
	if before.String() == after.String() || before == nil && matches(t.additive, key) {
		return nil
	}
	var found []config.Difference
	if before.IsMap() || after.IsMap() {
		for _, field := range config.Keys(before, after) {
			normal := strings.NewReplacer("_", "-", "/", "|").Replace(strings.ToLower(field))
			found = append(found, t.compare(join(key, normal), join(shown, field), before.Get(field), after.Get(field))...)
		}
		// A setting may be written either as one word or as a map.
		if before, after = scalarOrList(before), scalarOrList(after); found != nil || before == nil && after == nil {
			return found
		}
	}
	if i := slices.IndexFunc(t.rules, func(r rule) bool { return matches(r.patterns, key) }); i >= 0 {
		if !t.rules[i].loosens(before, after) {
			return nil
		}
		return []config.Difference{brief(shown, before, after)}
	}
	if strings.HasSuffix(key, presetsKey) {
		return nil
	}
	was, now := scoped(before), scoped(after)
	for _, scope := range config.Keys(was, now) {
		found = append(found, t.compare(key, shown+scope, was.Get(scope), now.Get(scope))...)
	}
	return found
}

const presetsKey = "(presets)"

func join(parent, key string) string { return strings.TrimPrefix(parent+"."+key, ".") }

func scalarOrList(value *config.Value) *config.Value {
	if value.IsMap() {
		return nil
	}
	return value
}

// brief leaves out the members that two long lists share.
func brief(key string, before, after *config.Value) config.Difference {
	if len(before.Members())+len(after.Members()) <= 12 || !before.IsList() || !after.IsList() {
		return config.Difference{Key: key, Before: before.String(), After: after.String()}
	}
	rest := func(of, other *config.Value) string {
		return "[" + strings.Join(append([]string{"…"}, config.Lacking(of.Strings(), other.Strings())...), ", ") + "]"
	}
	return config.Difference{Key: key, Before: rest(before, after), After: rest(after, before)}
}

// scoped keys the blocks of a list by each thing that they apply to, so that
// their order and grouping do not count. Its other items go under presetsKey.
func scoped(list *config.Value) *config.Value {
	if !list.IsList() {
		return nil
	}
	scopes, presets := config.Map(), config.List()
	for _, block := range list.Items {
		if !block.IsMap() {
			presets.Items = append(presets.Items, block)
			continue
		}
		names := []string{""}
		for _, identity := range []*config.Value{block.Get("files"), block.Get("module"), block.Get("includes"), block.Get("id"), block.Get("repo"), block.Get("test", "name")} {
			if identity != nil {
				names = nil
				for _, name := range identity.Strings() {
					// Ruff's hook is called both "ruff" and "ruff-check".
					names = append(names, "["+strings.TrimSuffix(name, "-check")+"]")
				}
			}
		}
		for _, name := range names {
			merged := config.Merge(scopes.Get(name), block)
			if earlier := scopes.Get(name, "ignores"); earlier != nil && block.Get("ignores") != nil {
				merged.Fields["ignores"] = config.List(slices.Concat(earlier.Elements(), block.Get("ignores").Elements())...)
			}
			scopes.Fields[name] = merged
		}
	}
	if len(presets.Items) > 0 {
		scopes.Fields[""] = config.Merge(scopes.Get(""), &config.Value{Fields: map[string]*config.Value{presetsKey: presets}})
	}
	return scopes
}
