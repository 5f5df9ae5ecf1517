package compliance

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// library is the head's files, as things to cite.
type library struct {
	tree  *workspace.Tree
	dir   string
	pages map[string]*page
}

// page is a Markdown file.
type page struct {
	spec.Document
	anchors map[string]bool
	// fault says why it cannot be read.
	fault error
}

func newLibrary(tree *workspace.Tree, dir string) *library {
	return &library{tree: tree, dir: dir, pages: map[string]*page{}}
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
	case c.anchor == "" || lineAnchor.MatchString(c.anchor) || l.tree.ID(file) == "":
		return finding, true, nil
	}
	p, err := l.page(file)
	if err != nil || p.has(c) {
		return finding, true, err
	}
	finding = evidence.Finding{
		Rule: noAnchor, Place: c.Place, Message: fmt.Sprintf("%s has no heading #%.200s", file, c.anchor), Expected: fmt.Sprintf("a heading whose anchor is #%.200s", slug(c.anchor)),
		Seen: "no such heading" + suggest(slug(c.anchor), p.headingAnchors()), Next: "Cite a heading that the file has, or add it in this change.",
	}
	if p.fault != nil {
		finding.Seen, finding.Next = "the file cannot be read: "+p.fault.Error(), "Repair the file, or cite it without an anchor."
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
	name, isMarkdown := c.path, markdownPath.MatchString(c.path)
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
	candidates = append(candidates, path.Join(l.dir, name), path.Join(l.dir, c.path))
	if i := slices.IndexFunc(candidates, func(file string) bool { return l.tree.ID(file) != "" }); i >= 0 {
		return candidates[i], c.inBasis || strings.HasPrefix(candidates[i], l.dir+"/")
	}
	if inside >= 0 {
		return candidates[inside], true
	}
	if !strings.Contains(name, "/") && c.asKnowledge {
		return path.Join(l.dir, name), c.inBasis
	}
	return candidates[0], strings.Contains("/"+name, "/knowledge/") || c.inBasis && (c.asKnowledge || c.anchor != "")
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

var (
	lineAnchor = regexp.MustCompile(`^L\d+(-L?\d+)?$`)
	htmlAnchor = regexp.MustCompile(`(?i)<[a-z][^<>]*\s(?:id|name)\s*=\s*["']?([^"'\s>]+)`)
)

// page's error is git's.
func (l *library) page(file string) (*page, error) {
	if known := l.pages[file]; known != nil {
		return known, nil
	}
	p := &page{anchors: map[string]bool{}}
	content, err := l.tree.Read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		return nil, err
	}
	if p.fault = err; err == nil {
		p.Document, p.fault = spec.ParseDocument(content)
	}
	for _, anchor := range p.headingAnchors() {
		p.anchors[anchor] = true
	}
	for _, match := range htmlAnchor.FindAllSubmatch(content, -1) {
		p.anchors[slug(string(match[1]))] = true
	}
	l.pages[file] = p
	return p, nil
}

// headingAnchors numbers a repeated heading from -1, as GitHub does.
func (p *page) headingAnchors() []string {
	var anchors []string
	repeats := map[string]int{}
	for _, line := range p.Lines {
		if line.Level == 0 {
			continue
		}
		plain := slug(line.Text)
		anchor := plain
		for repeats[anchor] > 0 {
			anchor = fmt.Sprintf("%s-%d", plain, repeats[plain])
			repeats[plain]++
		}
		repeats[anchor]++
		anchors = append(anchors, anchor)
	}
	return anchors
}

func (p *page) has(c citation) bool {
	const longestHeading = 300
	wanted := slug(c.anchor)
	// In Chinese prose the sentence runs on after the anchor.
	for i, r := range wanted {
		if !c.delimited && i > 0 && i < longestHeading && isHan(r) && p.anchors[wanted[:i]] {
			return true
		}
	}
	return p.anchors[wanted]
}

// slug is GitHub's anchor for a heading: lower case, hyphens for spaces, and no punctuation or symbols.
func slug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, strings.TrimSpace(heading))
}
