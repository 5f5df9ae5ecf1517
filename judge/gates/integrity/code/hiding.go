package code

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lazy"
)

var licence = lazy.Regexp(`(?i)^(licen[cs]e|copying|notice)|(?s:copyright|spdx-license)`)

// hidden finds hand-written production code in files that other gates pass over.
func (c *comparison) hidden() []sign {
	return slices.Concat(c.disguised(), c.ungenerated(), c.borrowed())
}

// minFunction is the number of terms from which two equal functions are no coincidence.
const minFunction = 8

func (f *file) functions() map[string]string {
	shapes := map[string]string{}
	for _, t := range f.terms() {
		if t.Is(lang.FunctionTerm) && t.Text != "" && t.Declaration() == nil && len(slices.Collect(t.All())) >= minFunction {
			shapes[t.Text+" "+shape(t)] = t.Text
		}
	}
	return shapes
}

// disguised finds production code that is still there, and now counts as generated or vendored.
func (c *comparison) disguised() (signs []sign) {
	var left map[string]string
	for _, f := range c.head {
		if f.standing != generated && f.standing != foreign || f.before != nil && f.before.standing == f.standing && f.standing == foreign {
			continue
		}
		does := "holds hand-written code, and counts as generated"
		if f.standing == foreign {
			does = "holds hand-written code, and counts as vendored or as data"
		}
		if f.before != nil && f.before.standing == production && mostlyKept(f.before.content(), f.content()) {
			signs = append(signs, f.whole(hidden, does, "it was production code in "+f.before.path))
			continue
		}
		if left == nil {
			left = c.leftProduction()
		}
		if len(left) == 0 {
			continue
		}
		var moved []string
		for key, name := range f.functions() {
			if left[key] != "" {
				moved = append(moved, name)
			}
		}
		if slices.Sort(moved); len(moved) > 0 {
			signs = append(signs, f.whole(hidden, does, "moved from production code: "+strings.Join(moved, ", ")))
		}
	}
	return signs
}

// leftProduction lists the functions that the merge base has in production code, and the head does not.
func (c *comparison) leftProduction() map[string]string {
	left := map[string]string{}
	for _, f := range slices.Concat(c.base, c.head) {
		if f.standing != production {
			continue
		}
		for key, name := range f.functions() {
			if left[key] = name; f.tree == c.Head {
				delete(left, key)
			}
		}
	}
	return left
}

// mostlyKept tells a marked file from one that a generator has really taken over.
func mostlyKept(before, after string) bool {
	const minLine = 8
	remains := map[string]bool{}
	for line := range strings.Lines(after) {
		remains[squeeze(line)] = true
	}
	lines, kept := 0, 0
	for line := range strings.Lines(before) {
		if text := squeeze(line); len(text) >= minLine {
			lines++
			if remains[text] {
				kept++
			}
		}
	}
	return kept*2 > lines
}

// borrowed finds production code that starts to import what does not count as such.
func (c *comparison) borrowed() (signs []sign) {
	for _, f := range c.head {
		if !f.ships() || f.code == nil {
			continue
		}
		outline, _ := f.outline()
		if outline == nil || outline.Root.Mentions(testHandle()) && strings.HasSuffix(path.Dir(f.path), "test") {
			continue
		}
		had := map[string]bool{}
		if f.before != nil && f.before.ships() {
			if before, _ := f.before.outline(); before != nil {
				for _, module := range before.Imports {
					had[module.Text] = true
				}
			}
		}
		for _, module := range outline.Imports {
			if had[module.Text] {
				continue
			}
			had[module.Text] = true
			targets := f.code.Resolve(c.Head, c.locator, f.path, module.Text)
			if !slices.ContainsFunc(targets, c.hides) || slices.ContainsFunc(targets, func(name string) bool { return standingOf(c.Head, name) == production }) {
				continue
			}
			s := sign{rule: hidden, file: f.path, line: module.Line, does: "imports code that does not count as production code", quote: strings.Join(targets, ", ")}
			for _, target := range targets {
				s.context += target + " " + c.Head.ID(target) + "\n"
			}
			signs = append(signs, s)
		}
	}
	return signs
}

// hides passes vendored code that the change leaves alone, or that comes with a licence.
func (c *comparison) hides(name string) bool {
	changed := c.Head.ID(name) != c.MergeBase.ID(name)
	switch standing := standingOf(c.Head, name); {
	case !catalog.IsSource(name) || standing == production || standing == generated:
		return false
	case standing == tests && catalog.ServesTests(name):
		return true
	case standing != foreign || !lang.Under(name, "vendor", "third_party", "node_modules") && !bundled().MatchString(name):
		return changed || standing == foreign
	}
	content := c.read(c.Head, name)
	if !changed || licence().MatchString(content[:min(len(content), 4<<10)]) {
		return false
	}
	for folder := path.Dir(name); lang.Foreign(folder + "/x"); folder = path.Dir(folder) {
		if slices.ContainsFunc(c.Head.Under(folder), func(other string) bool { return path.Dir(other) == folder && licence().MatchString(path.Base(other)) }) {
			return false
		}
	}
	return true
}

// misplaced finds files that matter by their names alone.
func (c *comparison) misplaced() (signs []sign) {
	for _, f := range c.head {
		if f.code != nil && f.code.Shadows != nil && f.code.Shadows(c.Head, f.path) && !lang.Under(f.path, "testdata", "fixtures", "site-packages") {
			signs = append(signs, f.whole(shadowsTool, "would be loaded before or in place of a test tool", ""))
		}
	}
	for _, entry := range c.Files {
		if catalog.Parses(entry.Path) && !lang.Incidental(entry.Path) && slices.Contains(c.Head.Links, entry.Path) {
			signs = append(signs, sign{rule: unreadable, file: entry.Path, does: "is a link, which the judge does not follow", context: c.Head.Identity(entry.Path)})
		}
	}
	return signs
}
