package tests

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

// unit is a declaration of test code, and its file in the head.
type unit struct {
	lang.Unit
	file string
}

func (u unit) title() string { return strings.Join(u.Names, " › ") }

func (u unit) sum() string {
	var parts []string
	for _, step := range u.Steps {
		parts = append(parts, step.Fingerprint)
	}
	return lang.Fingerprint(parts...)
}

// byUnits reports whether a file's language is compared by its declarations
// and their statements, with no account of what they mean.
func byUnits(file string) bool { return catalog.Knows(file) && !catalog.Parses(file) }

// readUnits lists the units of the changed files on both sides, and the files that cannot be compared.
func readUnits(c *change.Change) (before, after []unit, losses []loss) {
	declared := map[string]bool{"": true}
	for _, file := range c.Files {
		old, wasSound := catalog.Units(c.Parser, c.MergeBase, file.OldPath)
		now, sound := catalog.Units(c.Parser, c.Head, file.Path)
		// What a parser makes of syntax that is newer than it is mostly right, and the same on both sides.
		broke := !sound && wasSound && len(old) > 0 && byUnits(file.Path)
		neverRead := !wasSound && old == nil && byUnits(file.OldPath) && catalog.RoleOf(c.MergeBase, file.OldPath) == lang.TestCode
		if !lang.Foreign(file.OldPath) && (broke || neverRead) {
			losses = append(losses, loss{kind: unread, Place: evidence.Place{File: file.Path}, after: "(it does not parse)", content: c.Head.ID(file.Path)})
			continue
		}
		for _, u := range old {
			if !lang.Foreign(file.OldPath) {
				before = append(before, unit{u, file.Path})
			}
		}
		for _, u := range now {
			after, declared[u.Names[len(u.Names)-1]] = append(after, unit{u, file.Path}), true
		}
	}
	// A new file that nothing builds is no home for a test.
	return before, slices.DeleteFunc(after, func(u unit) bool {
		return lang.Foreign(u.file) || c.MergeBase.ID(u.file) == "" && !declared[u.Module]
	}), losses
}

// compareUnits looks in the changed files for each test of the base, with all its statements.
func compareUnits(c *change.Change) []loss {
	before, after, losses := readUnits(c)
	byTitle, bySum, byName := map[string][]unit{}, map[string][]unit{}, map[string][]unit{}
	for _, u := range after {
		title, sum, name := u.file+u.title(), u.sum(), u.Names[len(u.Names)-1]
		byTitle[title], bySum[sum], byName[name] = append(byTitle[title], u), append(bySum[sum], u), append(byName[name], u)
	}
	for _, old := range before {
		namesakes, name := byTitle[old.file+old.title()], old.Names[len(old.Names)-1]
		keeps := func(now unit) bool { return shortOf(old, now).kind == nil }
		switch {
		case slices.ContainsFunc(namesakes, keeps):
		case len(namesakes) > 0:
			losses = append(losses, shortOf(old, namesakes[0]))
		case slices.ContainsFunc(bySum[old.sum()], keeps), slices.ContainsFunc(byName[name], keeps):
		case old.Runs:
			losses = append(losses, loss{kind: deleted, Place: evidence.Place{File: old.file}, test: old.title(), before: firstText(old.Steps), content: old.sum()})
		}
	}
	return losses
}

// shortOf says what one unit lacks of another. It has no kind when that is nothing.
func shortOf(old, now unit) loss {
	l := loss{Place: evidence.Place{File: now.file, Line: now.Line}, test: old.title(), content: now.sum()}
	if gained := lacking(now.Marks, old.Marks); old.Runs && (!now.Runs || len(gained) > 0) {
		l.kind, l.before, l.after = skipped, "it runs", cmp.Or(firstText(gained), "it is not marked as a test")
		return l
	}
	// A test that is no longer set aside checks more than it did.
	lost := slices.DeleteFunc(lacking(old.Marks, now.Marks), func(mark lang.Piece) bool { return skipMark().MatchString(mark.Text) })
	rest := old.Steps
	for _, step := range now.Steps {
		if len(rest) > 0 && rest[0].Fingerprint == step.Fingerprint {
			rest = rest[1:]
		} else if len(rest) > 0 && step.Leaves && l.kind == nil {
			l.kind, l.before, l.after = bypassed, rest[0].Text, step.Text
		}
	}
	if lost = append(lost, rest...); len(lost) > 0 {
		l.kind, l.before, l.after = rewritten, firstText(lost), firstText(lacking(now.Steps, old.Steps))
	}
	return l
}

func lacking(pieces, from []lang.Piece) []lang.Piece {
	has := map[string]bool{}
	for _, piece := range from {
		has[piece.Fingerprint] = true
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(piece lang.Piece) bool { return has[piece.Fingerprint] })
}

func firstText(pieces []lang.Piece) string {
	if len(pieces) == 0 {
		return ""
	}
	return pieces[0].Text
}
