package specs

import (
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
)

func (r revision) scope() []evidence.Finding {
	// A glob is inside another when the other matches its very text. "a/*" matches the text "a/**", though.
	agreed := func(glob string) bool {
		return slices.Contains(r.before.Scope, glob) ||
			(!strings.ContainsAny(glob, "{") && covered(r.before.Scope, strings.ReplaceAll(glob, "**", "*/*/*")))
	}
	narrower := len(r.after.Scope) > 0 && !slices.ContainsFunc(r.after.Scope, func(glob string) bool { return !agreed(glob) })
	if len(r.before.Scope) == 0 || narrower {
		return nil
	}
	return []evidence.Finding{{
		Rule: scopeWidened, Severity: evidence.NeedsHuman, Place: evidence.Place{File: r.after.Path, Line: r.after.Fields["scope"].Line},
		Message:  "The scope of the spec " + r.before.ID + " is widened",
		Expected: "scope: " + strings.Join(r.before.Scope, ", "), Seen: "scope: " + strings.Join(r.after.Scope, ", "),
		Next: "Keep to the agreed scope, or a maintainer approves.",
	}}
}

func covered(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return spec.Covers(glob, file) })
}

func filesOutsideScope(pass *gate.Pass) []evidence.Finding {
	c := pass.Change
	var globs []string
	for _, s := range slices.DeleteFunc(c.Owed(), (*change.Spec).OnlyDepends) {
		scope := scopeOf(c, s)
		// Naming a finished spec that has no scope is no way out of another's.
		if delivering := !s.WasBuilt(); len(scope) == 0 && delivering {
			return nil
		}
		globs = append(globs, scope...)
	}
	if len(globs) == 0 {
		return nil
	}
	outside := slices.DeleteFunc(slices.Clone(c.Files), func(file change.File) bool {
		allowed := func(name string) bool {
			return covered(globs, name) || catalog.ServesTests(name) || strings.HasPrefix(name, pass.Manifest.Specs.Dir+"/") ||
				slices.ContainsFunc(c.Specs, func(s *change.Spec) bool {
					return name == s.Path || spec.OwnsFolder(s.Path) && path.Dir(name) == path.Dir(s.Path) && path.Ext(name) == ".md"
				})
		}
		return allowed(file.Path) && allowed(file.OldPath)
	})
	if len(outside) == 0 {
		return nil
	}
	message := outside[0].Path + " is outside the spec's scope"
	if len(outside) > 1 {
		message = english.Plural(len(outside), "file", "") + " are outside the spec's scope"
	}
	return []evidence.Finding{{
		Rule: outsideScope, Severity: evidence.NeedsHuman, Place: evidence.Place{File: outside[0].Path}, Subject: outsideScope,
		Message: message, Expected: "changes within " + strings.Join(globs, ", "), Seen: names(outside), Content: c.Content(outside),
		Next: "Move those changes to a pull request of their own, or a maintainer approves.",
	}}
}

// scopeOf is the head's scope, since widening it is a finding of its own. Words
// that are no glob and name no file, as in "scope: backend", are a label.
func scopeOf(c *change.Change, s *change.Spec) []string {
	if s.Head == nil {
		return nil
	}
	isPath := func(glob string) bool {
		return strings.ContainsAny(glob, "*/") || path.Ext(glob) != "" || c.Head.ID(glob) != "" || len(c.Head.Under(glob))+len(c.MergeBase.Under(glob)) > 0
	}
	if !slices.ContainsFunc(s.Head.Scope, isPath) {
		return nil
	}
	return s.Head.Scope
}

func names(files []change.File) string {
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.Path + "\n")
	}
	return strings.TrimSpace(lines.String())
}
