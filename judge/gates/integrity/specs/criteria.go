package specs

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/spec"
)

// criteria gathers a spec's weakened criteria in one finding.
func (r revision) criteria() []evidence.Finding {
	var before, after, what []string
	place := evidence.Place{File: r.after.Path}
	for _, old := range r.before.Criteria {
		now, kept := r.after.Criterion(old.ID)
		marks := strings.Join(now.Beyond(old.Marks), " and ")
		switch {
		case old.Deprecated:
			continue
		case !kept:
			what, after = append(what, old.ID+" is removed"), append(after, old.ID+": removed")
		case marks != "":
			what, after = append(what, old.ID+" is marked "+marks), append(after, fmt.Sprintf("%s (%s): %s", old.ID, marks, now.Text))
		case meaning(old.Text) != meaning(now.Text):
			what, after = append(what, old.ID+" is reworded"), append(after, old.ID+": "+now.Text)
		default:
			continue
		}
		before = append(before, old.ID+": "+old.Text)
		if place.Line == 0 {
			place.Line = now.Line
		}
	}
	if len(what) == 0 {
		return nil
	}
	message := "The agreed criterion " + r.before.ID + "/" + what[0]
	if len(what) > 1 {
		message = fmt.Sprintf("%s of %s are changed", english.Plural(len(what), "agreed criterion", "agreed criteria"), r.before.ID)
	}
	return []evidence.Finding{{
		Rule: criteriaChanged, Severity: evidence.NeedsHuman, Place: place, Subject: r.before.ID, Message: message,
		Expected: strings.Join(before, "\n"), Seen: strings.Join(after, "\n"),
		Next: "Keep what was agreed and add new criteria at the end, or a maintainer approves.",
	}}
}

// meaning drops what editors and formatters change: case, spacing, quotes and
// the punctuation of a sentence. Signs such as < and -, and the point in 1.5, stay.
func meaning(text string) string {
	runes := []rune(strings.ToLower(spec.Fold(text)))
	var kept strings.Builder
	for i, r := range runes {
		inNumber := i+1 < len(runes) && unicode.IsDigit(runes[i+1]) && (r == '.' || (i > 0 && unicode.IsDigit(runes[i-1])))
		if inNumber || (!unicode.IsSpace(r) && !strings.ContainsRune("`\"'“”‘’.,;:。、", r)) {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}
