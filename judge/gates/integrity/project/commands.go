package project

import (
	"cmp"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/ci"
	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/reach"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/treesitter"
	"lattice/judge/manifest"
	"lattice/judge/script"
	"lattice/judge/shell"
)

// commands compares what the manifest's commands run.
func (r *review) commands() error {
	commands := r.pass.Manifest.Commands()
	var scripts []string
	for _, command := range commands {
		for _, files := range []*config.Files{r.before, r.after} {
			named, err := shell.NamedScripts(files.Tree, command.Run)
			if err != nil {
				return err
			}
			scripts = append(scripts, named...)
		}
	}
	for _, file := range scripts {
		if r.before.ID(file) != "" {
			r.pinned[file] = r.before.Text(file)
		}
	}
	was, now := r.follower(r.before), r.follower(r.after)
	weakened := byFile{}
	for _, command := range commands {
		steps := script.Steps(command.Run, false)
		for i := range steps {
			steps[i].File = manifest.Path
		}
		before, after := was.Follow(steps), now.Follow(steps)
		for _, weakening := range script.Weakenings(before, after, script.Everything) {
			weakened.add(r.culprit(weakening, slices.Concat(after, before)), ci.Describe(command.Name, []script.Weakening{weakening})...)
		}
		r.shadows(after, weakened)
		scripts = append(scripts, r.packagedTools(before)...)
	}
	// The pull request that brings the first manifest also brings what it runs.
	if !r.before.Has(manifest.Path) && r.pass.Change.Base.ID(manifest.Path) == "" {
		return nil
	}
	for _, file := range was.Scripts {
		if catalog.RoleOf(r.before.Tree, file) != lang.TestCode {
			scripts = append(scripts, file)
		}
	}
	scripts = r.withParts(scripts)
	slices.Sort(scripts)
	for _, file := range slices.Compact(scripts) {
		if r.isChanged(file) && meaning(r.before, file) != meaning(r.after, file) {
			r.report(scriptChanged, file, file+", which the manifest's commands run, is changed", r.changedLines(file), r.identity(file))
			delete(weakened, file)
		}
	}
	r.reportEach(commandWeakened, "weakens what the manifest's commands check", weakened)
	return nil
}

// culprit is the changed file that is most likely to have caused a weakening.
func (r *review) culprit(weakening script.Weakening, others []script.Step) string {
	own := cmp.Or(weakening.After, weakening.Before)
	for _, step := range slices.Concat([]script.Step{*own, *cmp.Or(weakening.Before, own)}, others) {
		if step.File != manifest.Path && r.isChanged(step.File) {
			return step.File
		}
	}
	return own.File
}

// meaning is a script without its comments and layout, where we can parse it.
func meaning(files *config.Files, file string) string {
	text := files.Text(file)
	if files.ID(file) == "" || reach.IsShell(file, text) {
		return script.Canonical(text)
	}
	source, err := files.Parser.Parse(files.Tree, file)
	if err != nil || source == nil || source.Syntax.HasErrors() {
		return files.ID(file)
	}
	if tree, ok := source.Syntax.(*treesitter.Tree); ok {
		shebang, _, _ := strings.Cut(text, "\n")
		if !strings.HasPrefix(shebang, "#!") {
			shebang = ""
		}
		return shebang + tree.Root.Fingerprint()
	}
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile(file, -1, len(source.Content)), source.Content, nil, 0)
	var parts []string
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		parts = append(parts, kind.String(), literal)
	}
	return lang.Fingerprint(parts...)
}

// changedLines is what lies between the lines that two versions start and end with.
func (r *review) changedLines(file string) []config.Difference {
	before, after := strings.Split(r.before.Text(file), "\n"), strings.Split(r.after.Text(file), "\n")
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return []config.Difference{{Before: strings.Join(before, " ⏎ "), After: strings.Join(after, " ⏎ ")}}
}

// shadows finds the changed files that would run in place of a command's tools.
func (r *review) shadows(steps []script.Step, found byFile) {
	folders := []string{"node_modules/.bin", ".venv/bin", "venv/bin"}
	for _, step := range steps {
		for _, word := range slices.Concat(step.Words, step.Guards) {
			if list, setsPath := strings.CutPrefix(word, "PATH="); setsPath {
				folders = append(folders, strings.Split(strings.NewReplacer("$PWD", ".", "$(pwd)", ".", "$PROJECT_ROOT", ".").Replace(list), ":")...)
			}
		}
		program := step.Command()[0]
		var candidates []string
		for _, folder := range folders {
			for _, name := range []string{program, step.Words[0], "node", "sh"} {
				candidates = append(candidates, path.Join(step.Dir, folder, name), path.Join(folder, name))
			}
		}
		// Python looks for a module in the current folder first.
		if module := pythonModule(step); module != "" {
			candidates = append(candidates, slices.DeleteFunc([]string{module + ".py", module + "/__main__.py", module + "/__init__.py"}, r.before.Has)...)
		}
		for _, file := range candidates {
			if r.isChanged(file) && r.after.Has(file) {
				found.add(file, config.Difference{Key: path.Base(file), Before: "the installed tool", After: "this file (" + r.identity(file) + ")"})
			}
		}
	}
}
