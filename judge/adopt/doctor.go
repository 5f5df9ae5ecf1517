package adopt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/judge/spec"
	"lattice/judge/spec/shelf"
	"lattice/judge/workspace"
)

// examination gathers the checks of one repository.
type examination struct {
	toolbox
	// rules is nil when there is no usable manifest.
	rules  *manifest.Manifest
	checks []Check
}

func (e *examination) add(name string, status Status, message, fix string) {
	e.checks = append(e.checks, Check{name, status, message, fix})
}

func (e *examination) failed() []Check {
	return slices.DeleteFunc(slices.Clone(e.checks), func(c Check) bool { return c.Status != Fail })
}

// Doctor explains what the repository around dir, and this machine, lack for
// judging. Of the repository's commands it runs only the checks under tools.
func Doctor(ctx context.Context, dir string) (Diagnosis, error) {
	e := new(examination)
	scratch, err := os.MkdirTemp("", "lattice-doctor-")
	if err != nil {
		return Diagnosis{}, err
	}
	defer os.RemoveAll(scratch)
	if repo, absent := workspace.OpenLocal(ctx, dir); absent != nil {
		e.add("git", Fail, absent.Error(), "Install git, and run this in a repository. For a new one: git init")
	} else if err := errors.Join(e.repository(ctx, repo, scratch), repo.Close()); err != nil {
		return Diagnosis{}, err
	}
	if _, err := sandbox.NewBubblewrap(ctx, sandbox.Config{}, sandbox.Dirs{Cache: filepath.Join(scratch, "sandbox")}); err != nil {
		e.add("sandbox", Warn, err.Error(), "Only lattice serve and lattice judge --sandbox need it: Linux, with bubblewrap 0.11 or later and user namespaces.")
	} else {
		e.add("sandbox", OK, "bubblewrap works", "")
	}
	return Diagnosis{Ready: len(e.failed()) == 0, Checks: e.checks}, ctx.Err()
}

func (e *examination) repository(ctx context.Context, repo *workspace.Local, scratch string) error {
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	e.toolbox = newToolbox(repo.Root, tree)
	base, baseName := e.history(ctx, repo)
	if e.manifest(); e.rules != nil && base != nil {
		e.compareRules(base, baseName)
	}
	e.commands()
	e.runners()
	return errors.Join(e.tools(ctx, scratch), e.specs(), e.Err)
}

// history returns the base, or nil when there is none to judge against.
func (e *examination) history(ctx context.Context, repo *workspace.Local) (*workspace.Tree, string) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		e.add("git", Fail, "this branch has no commit yet", "Commit once: a change is judged against a base.")
		return nil, ""
	}
	name, err := repo.DefaultBranch(ctx)
	if err != nil {
		e.add("git", Fail, "there is no default branch to judge against", "Fetch it and run: git remote set-head origin --auto. Or name one each time: lattice judge --base REF")
		return nil, ""
	}
	var base *workspace.Tree
	commit, err := repo.Resolve(ctx, name)
	if err == nil {
		_, err = repo.MergeBase(ctx, commit, head)
	}
	if err == nil {
		base, err = repo.Tree(ctx, commit)
	}
	if err != nil {
		e.add("git", Fail, "this branch cannot be compared with "+name+": "+err.Error(), "Start the branch from the base, and fetch all of their history: git fetch --unshallow")
		return nil, ""
	}
	e.add("git", OK, "changes are judged against "+name, "")
	return base, name
}

func (e *examination) manifest() {
	content, err := e.Read(manifest.Path)
	switch {
	case e.ID(manifest.Path) != "":
		if err == nil {
			e.rules, err = manifest.Parse(content, gates.Adjustable())
		}
		if err != nil {
			e.add("manifest", Fail, err.Error(), "Correct it. `lattice schema` prints every key.")
		} else {
			e.add("manifest", OK, manifest.Path+" is valid", "")
		}
	case e.Has(manifest.Path) || e.Has("lattice"):
		e.add("manifest", Fail, manifest.Path+" is behind a link, which the judge does not follow", "Put the file itself there.")
	case exists(filepath.Join(e.root, manifest.Path)):
		e.add("manifest", Fail, "git ignores "+manifest.Path, "Find the pattern with `git check-ignore -v "+manifest.Path+"`, and narrow it.")
	default:
		e.add("manifest", Fail, "there is no "+manifest.Path, "Run: lattice init")
	}
}

func (e *examination) compareRules(base *workspace.Tree, name string) {
	switch base.ID(manifest.Path) {
	case e.ID(manifest.Path):
	case "":
		e.add("manifest", Warn, name+" has no manifest yet", "Commit and merge this one. Until then other pull requests get no check.")
	default:
		e.add("manifest", Warn, name+" has another manifest, and that one is in force", "Merge this one, or bring this branch up to date.")
	}
	schema, err := manifest.Schema(gates.Adjustable())
	if kept := e.Text(manifest.SchemaPath); err == nil && kept != "" && kept != string(schema) {
		e.add("manifest", Warn, manifest.SchemaPath+" is from another version of Lattice", "Run: lattice schema > "+manifest.SchemaPath)
	}
}

func (e *examination) commands() {
	if e.rules == nil {
		return
	}
	for _, project := range e.rules.Projects {
		if len(e.Under(project.Dir)) == 0 {
			e.add("projects", Fail, "the project "+project.Name+" has no files in "+project.Dir, fmt.Sprintf("Correct its dir at %s:%d.", manifest.Path, project.Line))
		}
	}
	for _, command := range e.rules.Commands() {
		if command.Run == "" || slices.ContainsFunc(e.rules.Tools, func(tool manifest.Tool) bool { return tool.Command == command }) {
			continue
		}
		status, place := Fail, fmt.Sprintf("%s:%d", manifest.Path, command.Line)
		if e.mayBeSkipped(command) {
			status = Warn
		}
		switch missing, scripts := e.missing(".", command.Run), e.absentScripts(command.Run); {
		case len(missing) > 0 && e.rules.Judge.Image == "":
			e.add("commands", status, command.Name+" needs "+strings.Join(missing, ", ")+", not found here", "Install what is missing, or change the command at "+place+".")
		case len(scripts) > 0:
			e.add("commands", status, command.Name+" runs a script that package.json lacks: "+strings.Join(scripts, ", "), "Add the script, or change the command at "+place+".")
		case slices.ContainsFunc(e.reached(".", command.Run), isWatching):
			e.add("commands", status, command.Name+" watches for changes, and would run until its timeout", "Give it a command that runs once, at "+place+".")
		case len(missing) > 0:
			e.add("commands", Warn, command.Name+" needs "+strings.Join(missing, ", ")+", not found here", e.inImage())
		default:
			e.add("commands", OK, command.Name+" has its programs", "")
		}
	}
}

// inImage is the advice for what this machine lacks, when the App does not use a machine's programs.
func (e *examination) inImage() string {
	return "The App runs it in the image " + e.rules.Judge.Image + ", which was not examined. Install it here only to judge on this machine."
}

// mayBeSkipped is true of a step whose failure need not block.
func (e *examination) mayBeSkipped(command manifest.Command) bool {
	return slices.ContainsFunc(e.rules.Steps, func(step manifest.Step) bool {
		level := e.rules.Judge.LevelOf(step)
		return step.Command == command && (level == manifest.Off || level == manifest.Warn || step.SkipWhen == manifest.NoIntegration)
	})
}

func (e *examination) runners() {
	if e.rules == nil {
		return
	}
	tested := false
	for _, step := range e.rules.Steps {
		if step.Builtin != "" || step.Run == "" {
			continue
		}
		found := runnersOf(e.reached(".", step.Run))
		for _, r := range found {
			if r.proves {
				e.add("runners", OK, step.Name+" runs "+r.name+": results are read, and criteria are proven", "")
			} else if step.RunsTests() {
				e.add("runners", Warn, step.Name+" runs "+r.name+": results are read, and there is no proof", "A maintainer approves the criteria that a change adds.")
			}
		}
		if len(found) == 0 && step.RunsTests() {
			e.add("runners", Warn, step.Name+" starts no test runner that Lattice recognises", "Have it write JUnit XML. Without results, a person checks each criterion.")
		}
		tested = tested || step.RunsTests() || len(found) > 0
	}
	if !tested {
		e.add("runners", Warn, "no step runs tests", "Set commands.test in "+manifest.Path+".")
	}
}

func (e *examination) tools(ctx context.Context, scratch string) error {
	if e.rules == nil || len(e.rules.Tools) == 0 {
		return nil
	}
	session, err := sandbox.Host{}.Open(ctx, sandbox.Workspace{Checkout: e.root, Scratch: scratch})
	if err != nil {
		return err
	}
	defer session.Close()
	for _, tool := range e.rules.Tools {
		if tool.Run == "" {
			continue
		}
		exit, err := session.Run(ctx, sandbox.Command{Script: tool.Run, Timeout: tool.Timeout, Output: io.Discard})
		switch {
		case err != nil:
			return err
		case exit.Code == 0:
			e.add("tools", OK, tool.Name+" is installed", "")
		case e.rules.Judge.Image != "":
			e.add("tools", Warn, "the tool "+tool.Name+" fails its check here: "+tool.Run, e.inImage())
		case tool.Required:
			e.add("tools", Fail, "the required tool "+tool.Name+" fails its check: "+tool.Run, "Install "+tool.Name+".")
		default:
			e.add("tools", Warn, "the optional tool "+tool.Name+" fails its check: "+tool.Run, "Install "+tool.Name+" if you need it.")
		}
	}
	return nil
}

func (e *examination) specRules() manifest.Specs {
	if e.rules == nil {
		return manifest.Specs{Dir: manifest.DefaultSpecsDir}
	}
	return e.rules.Specs
}

func (e *examination) specs() error {
	entries, err := shelf.Find(e.Tree, e.specRules())
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		e.add("specs", Warn, describeSpecs(entries), "Write one with `lattice spec new NAME`, or list yours under specs.paths.")
	} else {
		e.add("specs", OK, describeSpecs(entries), "")
	}
	for _, entry := range entries {
		if entry.Err != nil {
			e.add("specs", Fail, entry.Path+" cannot be read: "+entry.Err.Error(), "Repair the file. Nothing in it is judged until then.")
		} else if len(entry.Spec.Criteria) == 0 && entry.Spec.Status != spec.Deprecated && entry.Spec.Delta == nil {
			e.add("specs", Warn, entry.Path+" defines no criteria", "Add some, and see what is read with `lattice inspect`.")
		}
	}
	for _, glob := range e.specRules().Paths {
		if !slices.ContainsFunc(entries, func(entry shelf.Entry) bool { return spec.Covers(glob, entry.Path) }) {
			e.add("specs", Warn, "specs.paths: "+glob+" matches no spec", "Correct the glob, which starts at the repository's root.")
		}
	}
	return nil
}

func describeSpecs(entries []shelf.Entry) string {
	if len(entries) == 0 {
		return "no specs, so no criteria are judged yet"
	}
	counts, criteria := map[string]int{}, 0
	for _, entry := range entries {
		if entry.Spec == nil {
			counts["unreadable"]++
		} else {
			counts[string(entry.Spec.Dialect)]++
			criteria += len(entry.Spec.Criteria)
		}
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	return fmt.Sprintf("%s (%s) with %s", english.Plural(len(entries), "spec", ""), strings.Join(kinds, ", "), english.Plural(criteria, "criterion", "criteria"))
}
