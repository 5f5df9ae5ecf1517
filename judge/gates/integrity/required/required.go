// Package required is the part of the integrity gate that guards the rules which every agent is given.
package required

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/teamrules"
	"lattice/judge/rulebook"
)

const ruleChanged = "required-rule-changed"

// Rules lists what Check can find.
var Rules = []gate.Rule{{Code: ruleChanged, Doc: "A rule whose mode is required was added, edited, moved, overridden or removed."}}

const undoOrApprove = "Undo it, or have a maintainer read it and approve."

// Check compares the merge base with the head. A rule is required if either says so, or the tip of the base does.
func Check(_ context.Context, pass *gate.Pass) ([]evidence.Finding, error) {
	c, layout := pass.Change, rulebook.LayoutOf(pass.Manifest)
	edited := teamrules.Edited(c, layout)
	if len(edited) == 0 {
		return nil, nil
	}
	before, errBefore := teamrules.Load(c.MergeBase, layout)
	after, errAfter := teamrules.Load(c.Head, layout)
	tip, errTip := before, errBefore
	if c.Base.Commit != c.MergeBase.Commit {
		tip, errTip = teamrules.Load(c.Base, layout)
	}
	if err := cmp.Or(errBefore, errAfter, errTip); errors.Is(err, teamrules.ErrOverLimit) {
		return []evidence.Finding{{
			Rule: ruleChanged, Severity: evidence.NeedsHuman, Message: "The changed rules could not be compared with the base", Seen: err.Error(),
			Next: "Keep the rules within the limit, or have a maintainer read them and approve.", Content: c.Content(edited),
		}}, nil
	} else if err != nil {
		return nil, err
	}
	var findings []evidence.Finding
	for _, file := range edited {
		was, is := before.Entry(file.OldPath), after.Entry(file.Path)
		if !isRequired(was) && !isRequired(is) && !isRequired(tip.Entry(file.OldPath)) || was == nil && is == nil {
			continue
		}
		if what, seen := difference(was, is); what != "" {
			findings = append(findings, finding(c, file, cmp.Or(was, is), what, seen))
		}
	}
	for _, e := range after.Entries {
		if was := before.Entry(e.Path); isRequired(e) && e.OverriddenBy != "" && was != nil && was.OverriddenBy == "" {
			var file change.File
			file.OldPath, file.Path = e.OverriddenBy, e.OverriddenBy
			findings = append(findings, finding(c, file, e, "was overridden", e.OverriddenBy+" now counts in the place of "+e.Path))
		}
	}
	return findings, nil
}

func isRequired(e *rulebook.Entry) bool { return e != nil && e.Mode == rulebook.Required }

func finding(c *change.Change, file change.File, rule *rulebook.Entry, what, seen string) evidence.Finding {
	return evidence.Finding{
		Rule: ruleChanged, Severity: evidence.NeedsHuman, Place: evidence.Place{File: file.Path}, Subject: file.OldPath, Content: c.Content([]change.File{file}),
		Message: fmt.Sprintf("The required rule %.120q %s", rule.Page().Title, what), Seen: seen, Next: undoOrApprove,
	}
}

// difference is empty when only white space has changed.
func difference(was, is *rulebook.Entry) (what, seen string) {
	switch {
	case was == nil:
		return "was added", changedLines(nil, is.Page().Raw)
	case is == nil:
		return "was removed", changedLines(was.Page().Raw, nil)
	case is.Page().Fault != nil:
		return "can no longer be read", is.Page().Fault.Error()
	}
	seen = changedLines(was.Page().Raw, is.Page().Raw)
	switch {
	case isRequired(was) && !isRequired(is):
		return "is no longer required", seen
	case isRequired(is) && !isRequired(was):
		return "was not required before", seen
	case !slices.Equal(was.Phases, is.Phases):
		return "has other phases", seen
	case !slices.Equal(was.Agents, is.Agents):
		return "has other agents", seen
	case was.Path != is.Path:
		return "was moved from " + was.Path, seen
	case wording(was.Page()) != wording(is.Page()):
		return "was edited", seen
	default:
		return "", ""
	}
}

// changedLines lists the lines that only one side has, as a diff marks them.
func changedLines(before, after []string) string {
	const most = 12
	only := func(mark string, lines, others []string) (marked []string) {
		has := map[string]bool{"": true}
		for _, line := range others {
			has[tight(line)] = true
		}
		for _, line := range lines {
			if len(marked) < most && !has[tight(line)] {
				marked = append(marked, fmt.Sprintf("%s %.300s", mark, line))
			}
		}
		return marked
	}
	return strings.Join(slices.Concat(only("-", before, after), only("+", after, before)), "\n")
}
