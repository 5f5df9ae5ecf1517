package comment

import (
	"fmt"
	"strings"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Overlap is another open pull request, and what both change.
type Overlap struct {
	Number   int
	Subjects []evidence.Subject
}

func overlaps(all []Overlap, repoURL string) string {
	const subjectsShown = 4
	render := func(o Overlap) string {
		var names []string
		for _, s := range o.Subjects[:min(len(o.Subjects), subjectsShown)] {
			names = append(names, markdown.Join(" ", markdown.Text(string(s.Kind), plain.NameBytes), markdown.Code(s.Name, plain.NameBytes)))
		}
		if rest := len(o.Subjects) - len(names); rest > 0 {
			names = append(names, plain.Count(rest, "other", ""))
		}
		return "- Open " + quietLink(repoURL, o.Number) + " also changes " + strings.Join(names, ", ") + "."
	}
	return markdown.Section("Other pull requests", markdown.List[Overlap]{Items: all, Render: render, Separator: "\n", Singular: "pull request"}.Within(overlapsBytes))
}

// quietLink leads to a pull request without adding a mention to its timeline.
// Only github.com has a host for that, so elsewhere it leads to a search for the number.
func quietLink(repoURL string, number int) string {
	label := fmt.Sprintf("pull request %d", number)
	repoURL = strings.TrimSuffix(repoURL, "/")
	if repoURL == "" {
		return label
	}
	if name, public := strings.CutPrefix(repoURL, "https://github.com/"); public {
		return fmt.Sprintf("[%s](https://redirect.github.com/%s/pull/%d)", label, name, number)
	}
	return fmt.Sprintf("[%s](%s/pulls?q=is%%3Apr+%d)", label, repoURL, number)
}
