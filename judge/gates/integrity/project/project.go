// Package project is the part of the integrity gate that looks at how a project
// is checked and what it is built from: its rules, CI, tools and dependencies.
package project

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/gates/integrity/project/reach"
)

// The rules of this part.
const (
	rulesChanged         = "rules-changed"
	scriptChanged        = "script-changed"
	commandWeakened      = "command-weakened"
	ciWeakened           = "ci-weakened"
	ownersChanged        = "owners-changed"
	lintLoosened         = "lint-loosened"
	runnerReconfigured   = "runner-reconfigured"
	checkoutAltered      = "checkout-altered"
	dependencyAdded      = "dependency-added"
	dependencyRedirected = "dependency-redirected"
	configUnreadable     = "config-unreadable"
)

// Rules lists what Check can find.
var Rules = []gate.Rule{
	{Code: rulesChanged, Doc: "The manifest or the failure categories changed in meaning."},
	{Code: scriptChanged, Doc: "A script that the manifest's commands run was changed, added or removed."},
	{Code: commandWeakened, Doc: "A make target or package script that the manifest's commands reach checks less, or a file takes the place of a tool."},
	{Code: ciWeakened, Doc: "A CI job or step was removed, narrowed or allowed to fail."},
	{Code: ownersChanged, Doc: "Files that had code owners have others, or none."},
	{Code: lintLoosened, Doc: "Lint, type or coverage settings were loosened or removed."},
	{Code: runnerReconfigured, Doc: "A test runner's settings changed in a way that can drop tests or rewrite their outcomes."},
	{Code: checkoutAltered, Doc: "An attribute, link or submodule makes the code that runs differ from the code that is reviewed."},
	{Code: dependencyAdded, Doc: "The change adds direct dependencies."},
	{Code: dependencyRedirected, Doc: "A dependency comes from another source, or its content changed while its version did not."},
	{Code: configUnreadable, Doc: "A changed configuration file could not be compared with the base's."},
}

// review is one comparison of the merge base with the head.
type review struct {
	pass          *gate.Pass
	before, after *config.Files
	// changed holds both names of a file that was renamed.
	changed []string
	// pinned has the base's text of each script that the manifest names.
	pinned   map[string]string
	findings []evidence.Finding
}

// Check compares the merge base with the head.
func Check(_ context.Context, pass *gate.Pass) ([]evidence.Finding, error) {
	c := pass.Change
	r := &review{pass: pass, before: config.NewFiles(c.MergeBase, c.Parser), after: config.NewFiles(c.Head, c.Parser), pinned: map[string]string{}}
	for _, file := range c.Files {
		r.changed = append(r.changed, file.OldPath, file.Path)
	}
	slices.Sort(r.changed)
	r.changed = slices.Compact(r.changed)

	r.rules()
	if err := r.commands(); err != nil {
		return nil, err
	}
	r.workflows()
	r.tools()
	r.goLayout()
	r.checkout()
	r.dependencies()
	r.unreadable()
	return r.findings, cmp.Or(r.before.Err, r.after.Err)
}

func (r *review) isChanged(file string) bool {
	_, found := slices.BinarySearch(r.changed, file)
	return found
}

func (r *review) follower(files *config.Files) *reach.Follower {
	return &reach.Follower{Files: files, Pinned: r.pinned}
}

// unreadable reports the changed files that were needed and could not be read.
// Whatever else was found in one rests on a misreading, and is dropped.
func (r *review) unreadable() {
	faults := maps.Clone(r.before.Faults)
	maps.Copy(faults, r.after.Faults)
	for _, file := range slices.Sorted(maps.Keys(faults)) {
		if !r.isChanged(file) {
			continue
		}
		side := "In this change, "
		if r.after.Faults[file] == nil {
			side = "On the base, "
		}
		r.findings = slices.DeleteFunc(r.findings, func(f evidence.Finding) bool { return f.File == file && f.Rule != dependencyAdded })
		r.findings = append(r.findings, evidence.Finding{
			Rule: configUnreadable, Severity: evidence.NeedsHuman, Place: evidence.Place{File: file},
			Message: file + " could not be compared with the base", Seen: side + faults[file].Error(),
			Next: "Make it a regular file that parses, or have a maintainer read it and approve.", Subject: file, Content: r.identity(file),
		})
	}
}

// identity stands for all that a path holds.
func (r *review) identity(file string) string { return cmp.Or(r.after.Identity(file), "removed") }
