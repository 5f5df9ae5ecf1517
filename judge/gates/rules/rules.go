// Package rules chooses the manifest that judges a change, and reports on that choice.
package rules

import (
	"bytes"
	"errors"
	"fmt"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/loop"
	"lattice/judge/manifest"
	"lattice/judge/shell"
	"lattice/judge/workspace"
)

// The findings of the manifest step.
const (
	invalid = "manifest-invalid"
	adopted = "manifest-adopted"
	changed = "manifest-changed"
	// Unreadable is a commit that cannot be judged at all.
	Unreadable = "commit-unreadable"
)

// Gate describes the manifest step, whose outcome comes from Choose.
var Gate = gate.Gate{
	Name: manifest.StepManifest,
	Doc:  "Reads the rules from the base branch.",
	Rules: []gate.Rule{
		{Code: invalid, Doc: "The manifest cannot be read."},
		{Code: adopted, Doc: "The change supplies the rules that judge it, since the base has no usable ones."},
		{Code: changed, Doc: "The change edits the manifest, which takes effect once merged."},
		{Code: loop.CategoriesInvalid, Doc: "The file of failure categories has a fault, so the defaults apply."},
		{Code: Unreadable, Doc: "The commit is over a size limit, or shares no history with the base."},
	},
}

// Errors of Choose.
var (
	ErrNoManifest = errors.New("there is no " + manifest.Path + " on the base or in the change\n" +
		"Run `lattice init` to write one for this repository (if it is there, git ignores it)")
	ErrBaseBroken = errors.New("the base's manifest is invalid")
)

// Choice is the rules for one run.
type Choice struct {
	// Manifest is nil when there is no usable one.
	Manifest *manifest.Manifest
	// Source is the commit that supplies the manifest and its scripts.
	Source  *workspace.Tree
	Outcome gate.Outcome
}

// Choose takes the base's manifest. Only when the base has no usable one does
// the change's own apply, and then a person must agree, except in a preview.
// Names is as for manifest.Parse.
func Choose(commits change.Commits, names []string, preview bool) (Choice, error) {
	base, err := read(commits.Base, names)
	if err != nil {
		return Choice{}, err
	}
	var head reading
	if commits.Head.ID(manifest.Path) != commits.MergeBase.ID(manifest.Path) {
		if head, err = read(commits.Head, names); err != nil {
			return Choice{}, err
		}
	}

	switch {
	case base.manifest != nil:
		choice := Choice{base.manifest, commits.Base, gate.Checked("rules from the base branch" + leftOut(commits.Head))}
		if head.fault != nil {
			choice.Outcome.Findings = []evidence.Finding{invalidFinding(head.fault, "Correct it: once merged, it would stop every later check.")}
		} else if head.manifest != nil {
			choice.Outcome.Findings = []evidence.Finding{{
				Rule: changed, Severity: evidence.Advice, Place: evidence.Place{File: manifest.Path},
				Message: "The edit to the manifest takes effect once merged", Seen: "This run used the base branch's manifest.",
			}}
		}
		return choice, nil
	case head.manifest != nil:
		finding := adoption(base, preview)
		finding.Content, err = contentOf(commits.Head, head.manifest)
		return Choice{head.manifest, commits.Head, gate.Checked("rules from this change", finding)}, err
	case head.fault != nil:
		finding := invalidFinding(head.fault, "Correct it.")
		return Choice{Outcome: gate.Checked("no usable rules", finding)}, nil //nolint:nilerr // The author's fault is a finding.
	case base.fault != nil:
		finding := invalidFinding(base.fault, "Correct it on the base branch. A pull request that does so is judged under the corrected file.")
		return Choice{Outcome: gate.Checked("no usable rules", finding)}, fmt.Errorf("%w: %w", ErrBaseBroken, base.fault)
	default:
		return Choice{}, ErrNoManifest
	}
}

// reading is empty for a commit with no manifest.
type reading struct {
	manifest *manifest.Manifest
	fault    *manifest.Error
}

func read(tree *workspace.Tree, names []string) (reading, error) {
	if tree.ID(manifest.Path) == "" {
		return reading{}, nil
	}
	content, err := tree.Read(manifest.Path)
	if errors.Is(err, workspace.ErrTooLarge) {
		return reading{fault: &manifest.Error{Cause: err.Error()}}, nil
	} else if err != nil {
		return reading{}, err
	}
	parsed, err := manifest.Parse(content, names)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return reading{fault: fault}, nil
	}
	return reading{manifest: parsed}, err
}

func invalidFinding(fault *manifest.Error, next string) evidence.Finding {
	return evidence.Finding{
		Rule: invalid, Severity: evidence.Failure, Place: evidence.Place{File: manifest.Path, Line: fault.Line},
		Message: "The manifest is invalid: " + fault.Cause, Next: next,
	}
}

// contentOf identifies a manifest together with the scripts that it names.
func contentOf(tree *workspace.Tree, m *manifest.Manifest) (string, error) {
	content := tree.ID(manifest.Path)
	for _, command := range m.Commands() {
		scripts, err := shell.NamedScripts(tree, command.Run)
		if err != nil {
			return "", err
		}
		for _, script := range scripts {
			content += tree.ID(script)
		}
	}
	return content, nil
}

func adoption(base reading, preview bool) evidence.Finding {
	finding := evidence.Finding{
		Rule: adopted, Severity: evidence.NeedsHuman, Place: evidence.Place{File: manifest.Path},
		Message: "This change supplies the rules that judge it", Expected: "a manifest on the base branch", Seen: "The base has none.",
		Next: "A maintainer reads the manifest and the scripts that it names, and approves.",
	}
	if base.fault != nil {
		finding.Seen = "The base's is invalid: " + base.fault.Cause
	}
	if preview {
		finding.Severity, finding.Next = evidence.Advice, "On the pull request, a maintainer will have to approve."
	}
	return finding
}

// leftOut names what a checkout lacks, which explains many a missing file.
func leftOut(head *workspace.Tree) string {
	var note string
	if len(head.Submodules) > 0 {
		note += "; submodules are not checked out"
	}
	if attributes, _ := head.Read(".gitattributes"); bytes.Contains(attributes, []byte("filter=lfs")) {
		note += "; Git LFS files are pointers"
	}
	return note
}
