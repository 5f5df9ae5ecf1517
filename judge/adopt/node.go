package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/projects"
	"lattice/judge/script"
)

// nodeProjects leaves out a package that is only another language's tooling,
// and takes a workspace's members unless its root runs the tests itself.
func (t toolbox) nodeProjects(others []*Project) []*Project {
	dirs := t.folders("package.json")
	var found []*Project
	for _, dir := range dirs {
		workspace := projects.NodeWorkspace(t.Tree, dir)
		if slices.ContainsFunc(found, func(p *Project) bool { return p.Dir == workspace }) {
			continue
		}
		p := t.nodeProject(dir, workspace, dirs)
		members := slices.DeleteFunc(slices.Clone(dirs), func(inner string) bool { return inner == dir || projects.NodeWorkspace(t.Tree, inner) != dir })
		membersTest := slices.ContainsFunc(members, func(member string) bool { return projects.ReadNodePackage(t.Tree, member).Scripts["test"] != "" })
		testsItself := slices.ContainsFunc(t.reached(dir, p.Test), func(step script.Step) bool {
			_, words := runnerOf(step)
			return words != nil && step.Dir == dir
		})
		isTooling := p.Test == "" && slices.ContainsFunc(others, func(other *Project) bool {
			return other.holds(dir) && (other.Dir == dir || p.Build == "") || dir == "."
		})
		if !isTooling && (len(members) == 0 || testsItself || p.Test != "" && !membersTest) {
			found = append(found, p)
		}
	}
	return found
}

func (t toolbox) nodeProject(dir, workspace string, dirs []string) *Project {
	p := &Project{Dir: dir, Language: "node"}
	manager, scripts := t.packageManager(p, workspace), projects.ReadNodePackage(t.Tree, dir).Scripts
	run := func(names ...string) []string {
		var commands []string
		for _, name := range names {
			switch text := scripts[name]; {
			case strings.TrimSpace(text) == "" || strings.Contains(text, "no test specified"):
			case name == "test" && manager != "bun":
				commands = append(commands, manager+" test")
			default:
				commands = append(commands, manager+" run "+name)
			}
		}
		return commands
	}
	p.Build = t.first(p, run("build", "typecheck", "type-check", "check-types")...)
	p.Lint = t.first(p, run("lint:ci", "lint:check", "lint")...)
	candidates := run("test", "test:ci", "test:run", "test:unit", "test:once", "unit")
	if p.Test = t.first(p, candidates...); p.Test == "" {
		p.Test = t.bareRunner(p, candidates, own(catalog.TestFiles(t.Tree), dir, dirs))
	}
	if slices.ContainsFunc(t.reached(dir, p.Test), func(step script.Step) bool { return watchesOutsideCI(step.Command()) }) {
		p.Test = "CI=true " + p.Test
	}
	return p
}

// bareRunner starts a test runner directly, for a package with no script that will do.
func (t toolbox) bareRunner(p *Project, rejected, tests []string) string {
	for _, command := range rejected {
		for _, step := range t.reached(p.Dir, command) {
			words := step.Command()
			if _, runs := runnerOf(step); runs == nil && !starts(words, "mocha ava tap") || step.Dir != p.Dir {
				continue
			}
			var bare []string
			if words[0] != "node" {
				bare = []string{"npx", "--no-install"}
			}
			for _, word := range words {
				if !asksToWatch(words[0], word) {
					bare = append(bare, quoteArgument(word))
				}
			}
			if command := t.first(p, strings.Join(bare, " ")); command != "" {
				return command
			}
		}
	}
	tests = slices.DeleteFunc(tests, func(file string) bool {
		return !slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}, path.Ext(file))
	})
	switch installed := t.nodeDependencies(p.Dir); {
	case len(tests) == 0:
		return ""
	case slices.Contains(installed, "vitest"):
		return "npx --no-install vitest run"
	case slices.Contains(installed, "jest"):
		return "npx --no-install jest"
	case slices.ContainsFunc(tests, func(file string) bool { return strings.Contains(t.Text(file), "node:test") }):
		return "node --test"
	default:
		return ""
	}
}

// quoteArgument leaves a flag's = and a glob for the shell, as the script had them.
func quoteArgument(word string) string {
	if strings.ContainsAny(word, " '\"()|&;") || strings.Contains(word, "**") {
		return lang.Quote(word)
	}
	return word
}

// packageManager also sets the project's Setup, where the default one would not do.
func (t toolbox) packageManager(p *Project, workspace string) string {
	manager, _, _ := strings.Cut(projects.ReadNodePackage(t.Tree, workspace).PackageManager, "@")
	for _, lock := range [][2]string{{"package-lock.json", "npm"}, {"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}} {
		if t.hasAny(workspace, lock[0]) {
			manager = cmp.Or(manager, lock[1])
		}
	}
	if !slices.Contains([]string{"pnpm", "yarn", "bun"}, manager) {
		return "npm"
	}
	if !t.has(p.Dir, manager) {
		p.note("%s is not installed, so npm runs the scripts.", manager)
		return "npm"
	}
	if manager == "bun" {
		p.Setup = "bun install --frozen-lockfile --ignore-scripts"
	} else if manager == "yarn" && t.hasAny(workspace, ".yarnrc.yml") {
		p.Setup = "yarn install --immutable --mode=skip-build"
	}
	return manager
}
