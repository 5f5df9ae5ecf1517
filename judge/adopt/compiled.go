package adopt

import (
	"path"
	"slices"

	"lattice/judge/gates/integrity/project/deps"
	"lattice/judge/lang"
)

func (t toolbox) goProjects() []*Project {
	var found []*Project
	modules := t.folders("go.mod")
	for _, dir := range modules {
		// A module with no code only pins tools, and go vet would fail in it.
		if !slices.ContainsFunc(own(t.Under(dir), dir, modules), func(file string) bool {
			return path.Ext(file) == ".go" && path.Base(file) != "tools.go" && deps.ModuleOf(t.Files, file) == path.Join(dir, "go.mod")
		}) {
			continue
		}
		// With a single main package, go build would write a binary, or trip over a folder of its name.
		p := &Project{Dir: dir, Language: "go", Build: "go build -o /dev/null ./...", Lint: "go vet ./...", Test: "go test ./..."}
		if t.hasAny(dir, ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") {
			p.Lint = t.first(p, "golangci-lint run", p.Lint)
		}
		found = append(found, p)
	}
	return found
}

func (t toolbox) cargoProjects() []*Project {
	var found []*Project
	for _, dir := range t.outermost("Cargo.toml") {
		p := &Project{Dir: dir, Language: "rust", Test: "cargo test"}
		if t.mentions(dir, "[workspace", "Cargo.toml") {
			p.Test += " --workspace"
		}
		found = append(found, p)
	}
	return found
}

func (t toolbox) javaProjects() []*Project {
	var found []*Project
	for _, dir := range t.outermost("pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts") {
		program, wrapper, arguments := "gradle", "gradlew", " --no-daemon test"
		if t.hasAny(dir, "pom.xml") {
			program, wrapper, arguments = "mvn", "mvnw", " --batch-mode test"
		}
		if t.Executable(path.Join(dir, wrapper)) {
			program = "./" + wrapper
		} else if t.hasAny(dir, wrapper) {
			program = "bash ./" + wrapper
		}
		found = append(found, &Project{Dir: dir, Language: "java", Test: program + arguments})
	}
	return found
}

// outermost lists the folders of builds that take in the modules below them.
func (t toolbox) outermost(names ...string) []string {
	candidates := t.folders(names...)
	return slices.DeleteFunc(lang.Roots(t.Tree, names...), func(dir string) bool { return !slices.Contains(candidates, dir) })
}
