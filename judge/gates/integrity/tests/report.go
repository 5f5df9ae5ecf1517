package tests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gates/integrity/contrast"
)

// How much one finding shows, and in how many files a kind is reported apart.
const (
	maxShown = 6
	maxWidth = 200
	maxFiles = 3
)

// report makes one finding for each file and kind, or one for a kind that is in many files.
func report(losses []loss) []evidence.Finding {
	var findings []evidence.Finding
	for _, k := range kinds {
		var files []string
		byFile := map[string][]loss{}
		ofKind := slices.DeleteFunc(slices.Clone(losses), func(l loss) bool { return l.kind != k })
		for _, l := range ofKind {
			if byFile[l.File] == nil {
				files = append(files, l.File)
			}
			byFile[l.File] = append(byFile[l.File], l)
		}
		if len(files) > maxFiles {
			findings = append(findings, finding(ofKind, len(files)))
			continue
		}
		for _, file := range files {
			findings = append(findings, finding(byFile[file], 1))
		}
	}
	return findings
}

func finding(losses []loss, files int) evidence.Finding {
	first := losses[0]
	var content, before, after []string
	subjects, shown := map[string]bool{}, map[[2]string]bool{}
	for _, l := range losses {
		subjects[l.File+" "+l.test] = true
		content = append(content, fmt.Sprintf("%q", []string{l.File, l.test, l.before, l.after, l.content}))
		key := [2]string{l.before, l.after}
		if l.kind == deleted {
			key[1] = l.test
		}
		if !shown[key] {
			shown[key] = true
			label := cmp.Or(l.test, l.File)
			was, is := contrast.Shorten(cmp.Or(l.before, "as it was"), cmp.Or(l.after, "(removed)"))
			before, after = append(before, labelled(label, was)...), append(after, labelled(label, is)...)
		}
	}
	message := cmp.Or(first.test, first.File) + " " + first.kind.one
	switch {
	case len(subjects) > 1 && first.test == "":
		message = english.Plural(files, "file", "") + " of the tests " + first.kind.many
	case files > 1:
		message = fmt.Sprintf("%d existing tests in %d files %s", len(subjects), files, first.kind.many)
	case len(subjects) > 1:
		message = fmt.Sprintf("%d existing tests %s", len(subjects), first.kind.many)
	}
	slices.Sort(content)
	return evidence.Finding{
		Rule: first.kind.Code, Severity: evidence.NeedsHuman, Place: first.Place, Message: message,
		Expected: excerpt(before), Seen: excerpt(after), Next: first.kind.next,
		Subject: first.kind.Code, Content: strings.Join(slices.Compact(content), "\n"),
	}
}

func labelled(label, text string) []string {
	return strings.Split(ansi.Truncate(label, maxWidth/2, "…")+": "+text, "\n")
}

func excerpt(lines []string) string {
	var shown []string
	for _, line := range lines[:min(maxShown, len(lines))] {
		shown = append(shown, ansi.Truncate(line, 2*maxWidth, "…"))
	}
	if more := len(lines) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, "\n")
}
