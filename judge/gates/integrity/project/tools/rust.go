package tools

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

const runTimeChecks = "profile.test.debug-assertions profile.test.overflow-checks profile.dev.debug-assertions profile.dev.overflow-checks"

var rustTools = []Tool{
	{Name: "cargo", Runner: true, sources: "Cargo.toml", shared: cargoTargets, rules: []rule{
		{onByDefault, "package.autotests package.autobins package.autolib lib.test lib.doctest lib.harness test.*.test test.*.harness bin.*.test bin.*.harness"},
		{onByDefault, runTimeChecks},
		{exclusions, "test.*.required-features bin.*.required-features workspace.exclude"}, {gained, "test.*.path"}, {required, "test.*.listed"},
		{inclusions, "workspace.members features.default"}, {selection, "workspace.default-members"},
	}},
	{Name: "cargo", Runner: true, folder: ".cargo", sources: "config config.toml", rules: []rule{
		{gained, "*.runner build.rustc build.rustdoc build.rustc-workspace-wrapper build.target include"}, {compilerWrapper, "build.rustc-wrapper"},
		{conditions, "*.rustflags"}, {kept, "alias.*"},
		{onByDefault, runTimeChecks},
	}},
	{Name: "nextest", Runner: true, folder: ".config", sources: "nextest.toml", rules: []rule{{gained, "*.default-filter"}, {lax, "*.retries *.retries.count"}}},
}

func compilerWrapper(before, after *config.Value) bool {
	return gained(before, after) && path.Base(after.String()) != "sccache" || strings.Contains(after.String(), "./")
}

// conditions is for rustc's flags, of which --cfg decides what is compiled.
func conditions(before, after *config.Value) bool {
	named := func(flags *config.Value) (names []string) {
		words := strings.Fields(strings.ReplaceAll(strings.Join(flags.Strings(), " "), "--cfg=", "--cfg "))
		for i, word := range words {
			if i > 0 && words[i-1] == "--cfg" {
				names = append(names, word)
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	return !slices.Equal(named(before), named(after))
}

// cargoTargets keys tests and programs by name, and spells out a workspace's members.
func cargoTargets(sides Sides, file string, manifest *config.Value) *config.Value {
	dir, settings := path.Dir(file), manifest.Without()
	exists := func(name string) bool { return name != "" && sides.have(path.Join(dir, name)) }
	for kind, folder := range map[string]string{"test": "tests/", "bin": "src/bin/"} {
		settings.Fields[kind] = config.Map()
		for _, target := range manifest.Get(kind).Elements() {
			name, source := target.Get("name").String(), target.Get("path").String()
			isMain := kind == "bin" && source == "" && name == manifest.Get("package", "name").String()
			if !isMain && !exists(source) && !exists(folder+name+".rs") && !exists(folder+name+"/main.rs") {
				continue
			}
			own := target.Without()
			isUsual := source == "" || slices.Contains([]string{folder + name + ".rs", folder + name + "/main.rs"}, path.Clean(source))
			if isUsual {
				delete(own.Fields, "path")
			}
			// Cargo would not find such a test by itself.
			if manifest.Get("package", "autotests").String() == "false" || !isUsual && path.Dir(source) != "tests" {
				own.Fields["listed"] = &config.Value{Text: "true"}
			}
			settings.Fields[kind].Fields[name] = own
		}
	}
	if workspace := manifest.Get("workspace"); workspace != nil {
		settings.Fields["workspace"] = workspace.Without()
		for _, key := range []string{"members", "exclude"} {
			crates := config.List()
			for _, other := range sides.Before.Paths() {
				crate := strings.TrimPrefix(path.Dir(other), dir+"/")
				if path.Base(other) == "Cargo.toml" && other != file && sides.have(other) && script.Covered(crate, workspace.Get(key).Strings()) {
					crates.Items = append(crates.Items, &config.Value{Text: crate})
				}
			}
			settings.Fields["workspace"].Fields[key] = crates
		}
	}
	return settings
}
