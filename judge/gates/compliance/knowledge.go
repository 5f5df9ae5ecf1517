package compliance

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/rulebook"
	"lattice/judge/spec/anchor"
	"lattice/judge/workspace"
)

// library is the head's files, as things to cite.
type library struct {
	tree  *workspace.Tree
	dir   string
	pages map[string]*anchor.Page
}

func newLibrary(tree *workspace.Tree, dir string) *library {
	return &library{tree: tree, dir: dir, pages: map[string]*anchor.Page{}}
}

// count is the number of knowledge files, as the shell Lattice counts them.
func (l *library) count() int {
	return len(slices.DeleteFunc(slices.Clone(l.tree.Under(l.dir)), func(file string) bool { return path.Ext(file) != ".md" || path.Base(file) == "README.md" }))
}

// verify returns a finding with no rule for a citation that holds, or that is not of knowledge.
func (l *library) verify(c citation) (finding evidence.Finding, isKnowledge bool, err error) {
	file, isKnowledge := l.resolve(c)
	switch {
	case !isKnowledge:
		return finding, false, nil
	case l.tree.ID(file) == "" && len(l.tree.Under(file)) == 0:
		return evidence.Finding{
			Rule: noFile, Place: c.Place, Message: fmt.Sprintf("The cited file %.200s does not exist", c.path), Expected: fmt.Sprintf("%.300s", file),
			Seen: "no such file" + suggest(file, l.tree.Under(l.dir)), Next: "Correct the path, or add the file in this change.",
		}, true, nil
	case c.anchor == "" || anchor.IsLines(c.anchor) || l.tree.ID(file) == "":
		return finding, true, nil
	}
	p, err := l.page(file)
	if err != nil || has(p, c) {
		return finding, true, err
	}
	finding = evidence.Finding{
		Rule: noAnchor, Place: c.Place, Message: fmt.Sprintf("%s has no heading #%.200s", file, c.anchor), Expected: fmt.Sprintf("a heading whose anchor is #%.200s", anchor.Slug(c.anchor)),
		Seen: "no such heading" + suggest(anchor.Slug(c.anchor), p.Headings), Next: "Cite a heading that the file has, or add it in this change.",
	}
	if p.Fault != nil {
		finding.Seen, finding.Next = "the file cannot be read: "+p.Fault.Error(), "Repair the file, or cite it without an anchor."
	}
	return finding, true, nil
}

func suggest(wrong string, known []string) string {
	const longest = 300
	if len(wrong) > longest {
		return ""
	}
	return manifest.Suggest(wrong, known)
}

// resolve returns the file that a citation means, whether or not it exists.
func (l *library) resolve(c citation) (file string, isKnowledge bool) {
	name, isMarkdown := c.path, markdownPath().MatchString(c.path)
	if !c.delimited {
		// Chinese puts no space between a word and a path.
		if rest := strings.TrimLeftFunc(name, isHan); rest != "" && unicode.IsLetter(rune(rest[0])) {
			name = rest
		}
	}
	beside := path.Join(path.Dir(c.File), name)
	candidates := []string{beside}
	if !strings.HasPrefix(name, "../") {
		candidates = []string{path.Join(".", name), beside}
		// The knowledge folder's own path may be cut short, or left out.
		for dir := path.Dir(l.dir); dir != "." && dir != "/"; dir = path.Dir(dir) {
			candidates = append(candidates, path.Join(dir, name))
		}
	}
	inside := slices.IndexFunc(candidates, func(file string) bool { return strings.HasPrefix(file, l.dir+"/") })
	if !isMarkdown {
		// Prose such as "knowledge/tests" is no path.
		if inside < 0 || path.Ext(name) == "" && !strings.HasPrefix(name, l.dir) || !c.delimited && strings.ContainsFunc(name, isHan) {
			return "", false
		}
		return candidates[inside], true
	}
	candidates = append(candidates, path.Join(l.dir, name), path.Join(l.dir, c.path), path.Join(rulebook.SpecDir, name), path.Join(rulebook.AppDir, name))
	if i := slices.IndexFunc(candidates, func(file string) bool { return l.tree.ID(file) != "" }); i >= 0 {
		return candidates[i], c.inBasis || strings.HasPrefix(candidates[i], l.dir+"/")
	}
	if inside >= 0 {
		return candidates[inside], true
	}
	if !strings.Contains(name, "/") && c.asKnowledge {
		return path.Join(l.dir, name), c.inBasis
	}
	return candidates[0], strings.Contains("/"+name, "/knowledge/") || c.inBasis && (c.asKnowledge || strings.HasPrefix(name, rulebook.SpecDir+"/") || c.anchor != "")
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

// page's error is git's.
func (l *library) page(file string) (p *anchor.Page, err error) {
	if p = l.pages[file]; p == nil {
		p, err = anchor.Read(l.tree.Read, file)
		l.pages[file] = p
	}
	return p, err
}

func has(p *anchor.Page, c citation) bool {
	const longestHeading = 300
	wanted := anchor.Slug(c.anchor)
	// In Chinese prose the sentence runs on after the anchor.
	for i, r := range wanted {
		if !c.delimited && i > 0 && i < longestHeading && isHan(r) && p.Has(wanted[:i]) {
			return true
		}
	}
	return p.Has(wanted)
}
