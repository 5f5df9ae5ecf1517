package adopt

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/reach"
	"lattice/judge/lang/catalog"
	"lattice/judge/projects"
	"lattice/judge/script"
	"lattice/judge/workspace"
)

// toolbox says what a command would run, and whether this machine has it. It runs nothing.
type toolbox struct {
	*config.Files
	root string
}

func newToolbox(root string, tree *workspace.Tree) toolbox {
	return toolbox{config.NewFiles(tree, catalog.NewParser()), root}
}

// reached follows a command through make targets, package scripts and shell scripts.
func (t toolbox) reached(dir, command string) []script.Step {
	return (&reach.Follower{Files: t.Files}).Follow(stepsIn(dir, command))
}

func stepsIn(dir, command string) []script.Step {
	steps := script.Steps(command, false)
	for i := range steps {
		steps[i].Dir = path.Join(dir, steps[i].Dir)
	}
	return steps
}

var shellWords = strings.Fields(`. : [ cd command echo eval exec exit export false local printf pushd popd read return set shift source test trap true type ulimit umask unset wait`)

// missing lists the programs that a command starts and that are not there to run.
func (t toolbox) missing(dir, command string) []string {
	var programs []string
	follower := reach.Follower{Files: t.Files}
	reached := follower.Follow(stepsIn(dir, command))
	for _, step := range slices.Concat(follower.Callers, reached) {
		// A make variable that nothing defines looks to a shell like a command.
		if len(step.Words) == 1 && slices.Contains(step.Guards, script.FailureIgnored) {
			continue
		}
		needed := []string{step.Words[0]}
		if step.Words[0] == "npx" {
			needed = append(needed, step.Command()[0])
		}
		for _, program := range needed {
			// A word with a variable, or a whole loop, names no program that we could look for.
			opaque := strings.ContainsAny(program, "$ \n>(`") || strings.HasPrefix(program, "-")
			if !opaque && !slices.Contains(shellWords, program) && !slices.Contains(programs, program) && !t.has(step.Dir, program) {
				programs = append(programs, program)
			}
		}
	}
	return programs
}

// packageOf names the npm packages whose programs are called something else.
var packageOf = map[string]string{
	"tsc": "typescript", "ng": "@angular/cli", "nest": "@nestjs/cli", "vue-cli-service": "@vue/cli-service", "svelte-kit": "@sveltejs/kit",
	"run-s": "npm-run-all", "run-p": "npm-run-all", "_mocha": "mocha", "attw": "@arethetypeswrong/cli", "tsgo": "@typescript/native-preview",
}

// has counts a program that is installed, or that setup will install with the project's npm packages.
func (t toolbox) has(dir, program string) bool {
	if strings.Contains(program, "node_modules/.bin/") {
		program = path.Base(program)
	} else if path.IsAbs(program) {
		return exists(program)
	} else if strings.Contains(program, "/") {
		return t.Has(path.Join(dir, program))
	}
	for _, folder := range []string{dir, projects.NodeWorkspace(t.Tree, dir), "."} {
		for _, bin := range []string{"node_modules/.bin", ".venv/bin"} {
			if exists(filepath.Join(t.root, folder, bin, program)) {
				return true
			}
		}
		if slices.ContainsFunc(t.nodeDependencies(folder), func(name string) bool {
			return name == packageOf[program] || strings.Contains("/"+strings.NewReplacer("@", "", "-cli", "").Replace(name)+"/", "/"+program+"/")
		}) && !exists(filepath.Join(t.root, folder, "node_modules")) {
			return true
		}
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func (t toolbox) nodeDependencies(dir string) []string {
	file := t.Value(path.Join(dir, "package.json"))
	return slices.Concat(config.Keys(file.Get("dependencies")), config.Keys(file.Get("devDependencies")))
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// objection says why init should not write a command, or is empty.
func (t toolbox) objection(dir, command string) string {
	for _, step := range t.reached(dir, command) {
		if reason := unfit(step.Command()); reason != "" {
			return reason
		}
	}
	if missing := t.missing(dir, command); len(missing) > 0 {
		return "needs " + strings.Join(missing, ", ") + ", which is not installed"
	}
	return ""
}

// absentScripts lists the package scripts that a command runs and package.json lacks.
func (t toolbox) absentScripts(command string) []string {
	var names []string
	for _, step := range t.reached(".", command) {
		words := step.Command()
		plain := !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
		if starts(words, "npm:test npm:run") && plain && len(words) <= 3 {
			names = append(names, words[len(words)-1])
		}
	}
	return names
}
