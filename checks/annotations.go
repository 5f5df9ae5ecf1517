package checks

import (
	"cmp"
	"strings"

	"github.com/google/go-github/v62/github"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// maxAnnotations keeps a run to two requests.
const maxAnnotations = 2 * AnnotationsPerRequest

// annotate marks the lines of the first findings, and returns a note on the
// rest. A finding about the whole change has no line to mark.
func annotate(findings []evidence.Finding) (annotations []*github.CheckRunAnnotation, note string) {
	omitted := 0
	for _, finding := range findings {
		switch {
		case finding.File == "":
		case len(annotations) == maxAnnotations, !addressable(finding.File):
			omitted++
		default:
			annotations = append(annotations, annotation(finding))
		}
	}
	if omitted > 0 {
		note = plain.Count(len(annotations), "annotation", "") + " shown, blocking findings first. " + plain.LeftOut(omitted, "annotation", "")
	}
	return annotations, note
}

// addressable refuses a name that would have to be cleaned, and so point elsewhere.
func addressable(file string) bool {
	return markdown.InRepository(file) && plain.Line(file, len(file)) == file
}

// annotation is plain text: GitHub renders no Markdown in it.
func annotation(f evidence.Finding) *github.CheckRunAnnotation {
	level := "notice"
	if effect := f.Effect(); effect == evidence.StatusFail {
		level = "failure"
	} else if effect == evidence.StatusNeedsHuman {
		level = "warning"
	}
	title := cmp.Or(plain.Line(f.Message, titleBytes), "Finding")
	line := max(1, f.Line)
	return &github.CheckRunAnnotation{
		Path: &f.File, StartLine: &line, EndLine: &line, AnnotationLevel: &level,
		Title: &title, Message: github.String(cmp.Or(strings.Join(plain.Details(f), "\n"), title)),
	}
}
