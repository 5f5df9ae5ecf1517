package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// changes compares the blocking findings and the criteria of two reports.
func changes(now, before *evidence.Report) string {
	if before == nil {
		return ""
	}
	title := "Since the last push (" + markdown.Code(plain.Commit(before.HeadSHA), plain.NameBytes) + ")"
	if before.HeadSHA == now.HeadSHA {
		title = "Since the last run"
	}
	return markdown.Section(title, markdown.Join("\n", findingChanges(now, before), criterionChanges(now, before)))
}

func findingChanges(now, before *evidence.Report) string {
	current := map[string]evidence.Status{}
	for _, finding := range now.Findings {
		current[finding.ID] = finding.Effect()
	}
	steps := map[string]evidence.Result{}
	for _, step := range now.Steps {
		steps[step.Name] = step
	}

	var fixed, cleared, unknown, added, remaining []evidence.Finding
	blocked := map[string]bool{}
	for _, finding := range before.Blocking() {
		blocked[finding.ID] = true
		effect, present := current[finding.ID]
		switch step := steps[finding.Step]; {
		case effect == evidence.StatusWarn:
			cleared = append(cleared, finding)
		case present:
		// A finding that nobody looked for again is not known to be fixed.
		case step.Unchecked != "", now.Error != nil && !step.Checked:
			unknown = append(unknown, finding)
		default:
			fixed = append(fixed, finding)
		}
	}
	for _, finding := range now.Blocking() {
		if blocked[finding.ID] {
			remaining = append(remaining, finding)
		} else {
			added = append(added, finding)
		}
	}
	message := func(f evidence.Finding) string { return markdown.Text(f.Message, plain.NameBytes) }
	return markdown.Join("\n",
		changeLine("Fixed", fixed, message),
		changeLine("New", added, message),
		changeLine("Remaining", remaining, message),
		changeLine("No longer blocking", cleared, message),
		changeLine("Not checked again", unknown, message),
	)
}

func criterionChanges(now, before *evidence.Report) string {
	// A run that broke off has no criteria to compare.
	if now.Error != nil || before.Error != nil {
		return ""
	}
	type key struct{ spec, id string }
	type change struct {
		evidence.Criterion
		from, to string
	}
	const absent = "not listed"
	earlier := map[key]evidence.Criterion{}
	for _, criterion := range before.Criteria {
		earlier[key{criterion.Spec, criterion.ID}] = criterion
	}
	var changed []change
	for _, criterion := range now.Criteria {
		id, from := key{criterion.Spec, criterion.ID}, absent
		if old, ok := earlier[id]; ok {
			from = plain.State(old).Word
		}
		delete(earlier, id)
		if to := plain.State(criterion).Word; to != from {
			changed = append(changed, change{criterion, from, to})
		}
	}
	for _, criterion := range before.Criteria {
		if _, gone := earlier[key{criterion.Spec, criterion.ID}]; gone {
			changed = append(changed, change{criterion, plain.State(criterion).Word, absent})
		}
	}
	name := plain.CriterionNames(slices.Concat(now.Criteria, before.Criteria))
	return changeLine("Criteria", changed, func(c change) string {
		return markdown.Text(name(c.Criterion)+" "+c.from+" → "+c.to, plain.SentenceBytes)
	})
}

func changeLine[T any](title string, items []T, render func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	list := markdown.List[T]{Items: items, Render: render, Separator: "; ", Singular: "change"}.Within(changeBytes)
	list = markdown.Join("; ", strings.Split(list, "\n\n")...)
	return fmt.Sprintf("- **%s (%s):** %s", title, humanize.Comma(int64(len(items))), list)
}
