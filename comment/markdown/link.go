package markdown

import (
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Links points at the files of one commit. The zero value makes no links.
type Links struct {
	RepoURL string
	SHA     string

	baseSHA string
	cited   plain.Lessons
}

// LinksOf points at a report's commits, and shows its lessons beside their findings.
func LinksOf(r *evidence.Report, repoURL string) Links {
	return Links{RepoURL: repoURL, SHA: r.HeadSHA, baseSHA: r.BaseSHA, cited: plain.Cite(r.Lessons)}
}

// To links a label, which is Markdown, to a place. It returns the label alone
// when the place is not a path inside the repository. A link must not open a
// paragraph, where its label could be read as a link definition.
func (l Links) To(label string, place evidence.Place) string {
	target := l.URL(place)
	if label == "" || target == "" {
		return label
	}
	return "[" + label + "](" + target + ")"
}

// URL is a place's page, or nothing when it has none.
func (l Links) URL(place evidence.Place) string {
	if l.RepoURL == "" || l.SHA == "" || !InRepository(place.File) {
		return ""
	}
	target := strings.TrimSuffix(l.RepoURL, "/") + "/blob/" + l.SHA
	for segment := range strings.SplitSeq(place.File, "/") {
		target += "/" + url.PathEscape(segment)
	}
	if place.Line > 0 {
		// GitHub shows Markdown rendered, with no lines to point at, unless asked for the source.
		if ext := strings.ToLower(path.Ext(place.File)); ext == ".md" || ext == ".markdown" {
			target += "?plain=1"
		}
		target += "#L" + strconv.Itoa(place.Line)
	}
	return target
}

// Place shows file:line as a link.
func (l Links) Place(place evidence.Place) string {
	return l.To(Code(plain.Place(place), plain.SentenceBytes), place)
}

// InRepository reports whether GitHub can be pointed at a file of this name.
func InRepository(file string) bool {
	const maxBytes = 1024
	return len(file) <= maxBytes && file != "." && fs.ValidPath(file)
}
