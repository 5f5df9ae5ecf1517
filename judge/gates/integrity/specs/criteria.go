package specs

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/spec"
)

// criteria gathers a spec's weakened criteria in one finding.
func (r revision) criteria() []evidence.Finding {
	var before, after, what []string
	place := evidence.Place{File: r.after.Path}
	successors, later := spec.Successors(r.after.Dialect, r.agreed, r.inForce), map[string]spec.Criterion{}
	for _, criterion := range r.inForce {
		later[criterion.ID] = criterion
	}
	for _, old := range r.agreed {
		now, kept := later[successors[old.ID]]
		marks := strings.Join(now.Beyond(old.Marks), " and ")
		switch {
		case old.Deprecated:
			continue
		case !kept:
			what, after = append(what, old.ID+" is removed"), append(after, old.ID+": removed"+r.reasonFor(old))
		case marks != "":
			what, after = append(what, old.ID+" is marked "+marks), append(after, fmt.Sprintf("%s (%s): %s", old.ID, marks, now.Text))
		case spec.Meaning(old.Text) != spec.Meaning(now.Text):
			what, after = append(what, old.ID+" is reworded"), append(after, now.ID+": "+now.Text)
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
		Next: "A maintainer approves, or you keep what was agreed and add new criteria beside it.",
	}}
}

// reasonFor quotes what an OpenSpec change gives for removing a requirement.
func (r revision) reasonFor(old spec.Criterion) string {
	if r.after.Delta != nil {
		for _, removal := range r.after.Delta.Removed {
			if spec.Meaning(removal.Text) == spec.Meaning(old.Group) && removal.Reason != "" {
				return " (" + removal.Reason + ")"
			}
		}
	}
	return ""
}
