package lint

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/rulebook"
)

func (l *linter) topLevel() {
	allowed := []string{"profile.md", "index.md", ".initialized.json", "domain/", "business/", "engineering/", ".gitkeep", ".DS_Store"}
	for _, file := range l.files.Under(rulebook.AppDir) {
		name := strings.SplitAfterN(strings.TrimPrefix(file, rulebook.AppDir+"/"), "/", 2)[0]
		if slices.Contains(allowed, name) {
			continue
		}
		l.report(file, 1, Finding{
			Code: ClosedTopLevel, Level: Error, Message: quoted(name) + " does not belong at the top of " + rulebook.AppDir,
			Next: "Move it into domain/, business/ or engineering/. Beside those, only profile.md, index.md and .initialized.json may be there.",
		})
	}
}

func (l *linter) routePage(e *rulebook.Entry) {
	if isTeamLayout(e) && e.HasFrontMatter {
		l.report(e.Path, 1, Finding{
			Code: RouteFrontMatter, Level: Error, Message: "A route page has front matter",
			Next: "Remove it. If the page states rules, move them to a focused rule and list that here.",
		})
	}
}

func (l *linter) unlisted(entries []*rulebook.Entry) {
	for _, e := range entries {
		if e.Kind != rulebook.FocusedRule || e.Path == profile || l.listed[e.Path] {
			continue
		}
		index := path.Join(path.Dir(e.Path), "index.md")
		if route := l.book.Entry(index); route == nil || route.Page().Fault == nil {
			l.report(e.Path, 1, Finding{
				Code: UnlistedRule, Message: "No route page lists this rule", Next: "Add its path to " + index + ", and say there when to use it.",
			})
		}
	}
}
