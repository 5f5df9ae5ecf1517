package lint

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/knowledge"
	"lattice/judge/manifest"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
	"lattice/judge/spec/anchor"
)

// maxSuggestions bounds the names that are compared with a dead one.
const maxSuggestions = 200

func (l *linter) links(e *rulebook.Entry) {
	lines := map[int]spec.Line{}
	for _, line := range e.Page().Lines {
		lines[line.Line] = line
	}
	seen := map[string]bool{}
	for _, link := range e.Links() {
		candidates := l.candidates(link)
		i := slices.IndexFunc(candidates, func(file string) bool { return !strings.HasPrefix(file+"/", "../") && l.files.Has(file) })
		if i >= 0 && e.Kind == rulebook.RoutePage {
			l.listed[candidates[i]] = true
		}
		switch {
		case seen[link.Target]:
		case i >= 0:
			seen[link.Target] = true
			l.anchor(e, link, candidates[i])
		case l.mustExist(e, link, lines[link.Line]):
			seen[link.Target] = true
			l.dead(e, link)
		}
	}
}

// candidates lets a path that is no link start at any folder of the layouts.
func (l *linter) candidates(link rulebook.Link) []string {
	if link.Inline {
		return link.Paths
	}
	all := slices.Clone(link.Paths)
	for _, dir := range []string{rulebook.AppDir, rulebook.SpecDir, path.Dir(rulebook.SpecDir), l.book.Layout.KnowledgeDir, rulebook.ContextDir} {
		all = append(all, path.Join(dir, written(link)))
	}
	return all
}

func written(link rulebook.Link) string {
	file, _, _ := strings.Cut(link.Target, "#")
	return file
}

// mustExist tells a reference from a mention, such as of the design.md that each task has.
func (l *linter) mustExist(e *rulebook.Entry, link rulebook.Link, line spec.Line) bool {
	file := written(link)
	isBelow := func(dir string) bool {
		return slices.ContainsFunc(link.Paths, func(p string) bool { return strings.HasPrefix(p, dir+"/") })
	}
	switch {
	// A commit may lack the central copy, and above the top are the repository's pages on GitHub.
	case isBelow(l.book.Layout.CentralDir), strings.HasPrefix(link.Paths[0]+"/", "../"), strings.ContainsAny(file, "{}<>$"):
		return false
	case link.Inline:
		return true
	case isBelow(knowledge.DraftsDir):
		return false
	case strings.HasPrefix(file, rulebook.SpecDir+"/") && e.Kind == rulebook.RoutePage:
		return true
	case path.Ext(file) != ".md":
		return false
	case strings.HasPrefix(file, rulebook.SpecDir+"/"), strings.HasPrefix(file, rulebook.ContextDir+"/"), strings.HasPrefix(file, l.book.Layout.KnowledgeDir+"/"):
		return true
	case e.Kind != rulebook.RoutePage, slices.Contains([]string{"prd.md", "spec.md", "design.md", "plan.md", "review.md", "verify.md", "summary.md"}, file):
		return false
	default:
		opens := func(text string) bool { return strings.HasPrefix(strings.TrimPrefix(text, "`"), link.Target) }
		return slices.ContainsFunc(line.Cells, opens) || line.Item && (opens(line.Text) || strings.HasSuffix(line.Text, ": `"+link.Target+"`"))
	}
}

func (l *linter) dead(e *rulebook.Entry, link rulebook.Link) {
	missing := link.Paths[0]
	if whole := link.Paths[len(link.Paths)-1]; strings.HasPrefix(whole, rulebook.SpecDir) || strings.HasPrefix(whole, rulebook.ContextDir) {
		missing = whole
	}
	f := Finding{
		Code: DeadLink, Subject: written(link), Message: "The link to " + quoted(written(link)) + " leads to no file" + l.nearest(missing),
		Next: "Correct the path, put the file back, or remove the link.",
	}
	if e.Kind == rulebook.RoutePage && strings.HasPrefix(missing, rulebook.SpecDir+"/") {
		f.Code, f.Level, f.Message = DeadRoute, Error, "The route to "+quoted(written(link))+" leads to no page"+l.nearest(missing)
	}
	l.report(e.Path, link.Line, f)
}

// nearest suggests a page of the same folder.
func (l *linter) nearest(missing string) string {
	if len(l.findings) > maxSuggestions {
		return ""
	}
	var names []string
	for _, e := range l.book.Entries {
		if len(names) < maxSuggestions && path.Dir(e.Path) == path.Dir(missing) {
			names = append(names, path.Base(e.Path))
		}
	}
	return manifest.Suggest(path.Base(missing), names)
}

func (l *linter) anchor(e *rulebook.Entry, link rulebook.Link, file string) {
	if link.Anchor == "" || link.Anchor == "top" || anchor.IsLines(link.Anchor) || !strings.EqualFold(path.Ext(file), ".md") {
		return
	}
	target, known := l.targets[file]
	if !known {
		// What is there and cannot be read, such as a link to another file, is given the benefit of the doubt.
		target, _ = anchor.Read(l.files.Read, file)
		l.targets[file] = target
	}
	if target == nil || target.Fault != nil || target.Has(link.Anchor) {
		return
	}
	l.report(e.Path, link.Line, Finding{
		Code: DeadAnchor, Subject: link.Anchor, Next: "Link to a heading that the file has, or put the heading back.",
		Message: file + " has no heading " + quoted("#"+link.Anchor) + manifest.Suggest(anchor.Slug(link.Anchor), target.Headings[:min(len(target.Headings), maxSuggestions)]),
	})
}
