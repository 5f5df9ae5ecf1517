package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"lattice/judge/gates/integrity/project/ci"
	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/deps"
	"lattice/judge/gates/integrity/project/tools"
	"lattice/judge/lang"
	"lattice/judge/manifest"
)

func (r *review) workflows() {
	before, after := ci.Side{Files: r.before, Follow: r.follower(r.before).Follow}, ci.Side{Files: r.after, Follow: r.follower(r.after).Follow}
	for _, file := range r.changed {
		if ci.Defines(file) {
			after.RaisesMinimum = minimums(r.before) != minimums(r.after)
			r.report(ciWeakened, file, file+" weakens continuous integration", ci.Weakened(before, after, file, r.changed))
		}
	}
	if i := slices.IndexFunc(ci.OwnersFiles, r.isChanged); i >= 0 {
		r.report(ownersChanged, ci.OwnersFiles[i], "The code owners change", ci.ChangedOwners(r.before, r.after))
	}
}

// minimums is the oldest toolchains that a project says it supports.
func minimums(files *config.Files) [3]string {
	versions := [3]string{
		files.Value("pyproject.toml").Get("project", "requires-python").String(),
		files.Value("package.json").Get("engines").String(),
	}
	if directive := deps.Module(files, "go.mod").Go; directive != nil {
		versions[2] = directive.Version
	}
	return versions
}

// governsCode is false for the settings of a folder that is removed, or of a
// new package, which weaken nothing.
func (r *review) governsCode(file string) bool {
	dir := path.Dir(file)
	if slices.Contains([]string{".cargo", ".mvn", ".config"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	isNewPackage := len(r.before.Under(dir)) == 0 && slices.ContainsFunc([]string{"package.json", "pyproject.toml", "setup.py", "go.mod", "tsconfig.json", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}, func(name string) bool {
		return r.after.Has(path.Join(dir, name))
	})
	return len(r.after.Under(dir)) > 0 && !isNewPackage
}

func (r *review) tools() {
	lint, runners := byFile{}, byFile{}
	for _, file := range r.changed {
		if lang.Incidental(file) {
			continue
		}
		for _, tool := range tools.All {
			if !tool.Reads(file) || !r.governsCode(file) {
				continue
			}
			before, after := tool.For(r.before, file), tool.For(r.after, file)
			if before.Value == nil {
				before.Value = tool.Inherited(r.before, file).Value
				if after.Value.Get("extend") != nil {
					after.Value = config.Merge(before.Value, after.Value)
				}
			}
			if after.Value == nil {
				after.Value = tool.Inherited(r.after, file).Value
			}
			sides := tools.Sides{Before: r.before, After: r.after}
			loosened := tool.Loosened(tool.Shared(sides, file, before.Value), tool.Shared(sides, file, after.Value))
			if len(loosened) == 0 || (before.Value == nil || tool.Guest) && !r.wasInUse(tool, file) {
				continue
			}
			place := file
			if settled := cmp.Or(after.File, before.File); r.isChanged(settled) {
				place = settled
			}
			if tool.Runner {
				runners.add(place, loosened...)
			} else {
				lint.add(place, loosened...)
			}
		}
	}
	r.reportEach(lintLoosened, "loosens lint, type or coverage settings", lint)
	r.reportEach(runnerReconfigured, "can drop tests or change their outcomes", runners)
}

// wasInUse tells a tool that ran on its defaults, which first settings can
// loosen, from one that the change adopts.
func (r *review) wasInUse(tool tools.Tool, file string) bool {
	// Nothing reads a tsconfig of another name until a command says so.
	if name := path.Base(file); strings.HasPrefix(name, "tsconfig") && name != "tsconfig.json" {
		return false
	}
	program, _, _ := strings.Cut(tool.Name, " ")
	mentions := func(text string) bool { return strings.Contains(text, program) }
	return slices.Contains([]string{"npm", "cargo", "maven", "gradle"}, program) || slices.ContainsFunc(slices.Collect(maps.Values(r.pinned)), mentions) || slices.ContainsFunc(r.before.Paths(), func(other string) bool {
		runsTools := slices.Contains([]string{"package.json", "Makefile", "pyproject.toml", "tox.ini", ".pre-commit-config.yaml"}, path.Base(other)) &&
			(path.Dir(other) == "." || path.Dir(other) == path.Dir(file))
		return (runsTools || other == manifest.Path || ci.Defines(other)) && mentions(r.before.Text(other))
	})
}

// goLayout finds the changes to modules that take tests out of ./... .
func (r *review) goLayout() {
	found := byFile{}
	for _, file := range r.changed {
		switch name := path.Base(file); {
		case lang.Foreign(file) || !r.after.Has(file):
		case name == "go.mod" && !r.before.Has(file):
			parent := deps.ModuleOf(r.before, file)
			if i := slices.IndexFunc(r.after.Under(path.Dir(file)), func(test string) bool {
				return strings.HasSuffix(test, "_test.go") && parent != "" && r.after.Has(parent) && r.before.Has(test) && deps.ModuleOf(r.before, test) == parent
			}); i >= 0 {
				found.add(file, config.Difference{Key: path.Dir(file), Before: "tested as part of " + parent, After: "a module of its own, which ./... leaves out"})
			}
		case name == "go.mod":
			old := deps.Module(r.before, file).Ignore
			for _, ignored := range deps.Module(r.after, file).Ignore {
				isNew := !slices.ContainsFunc(old, func(was *modfile.Ignore) bool { return was.Path == ignored.Path })
				if isNew && slices.ContainsFunc(r.after.Paths(), func(test string) bool {
					return strings.HasSuffix(test, "_test.go") && strings.Contains("/"+test, "/"+path.Clean(ignored.Path)+"/")
				}) {
					found.add(file, config.Difference{Key: "ignore", After: ignored.Path})
				}
			}
		case name == "go.work":
			now := usedBy(r.after, file)
			for _, dir := range usedBy(r.before, file) {
				if !slices.Contains(now, dir) && r.after.Has(path.Join(dir, "go.mod")) {
					found.add(file, config.Difference{Key: "use", Before: dir})
				}
			}
		}
	}
	r.reportEach(runnerReconfigured, "takes tests out of ./...", found)
}

// usedBy lists the folders of a workspace. Without one, go uses the folder that it is in.
func usedBy(files *config.Files, work string) []string {
	if !files.Has(work) {
		return []string{path.Dir(work)}
	}
	var dirs []string
	for _, use := range deps.Workspace(files, work).Use {
		dirs = append(dirs, path.Join(path.Dir(work), use.Path))
	}
	return dirs
}
