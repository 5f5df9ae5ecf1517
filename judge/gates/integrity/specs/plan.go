package specs

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// largestTask is about what a reviewer can take in at once.
const largestTask = 300

func planAdvice(pass *gate.Pass) ([]evidence.Finding, error) {
	c := pass.Change
	var findings []evidence.Finding
	var listed []string
	for _, s := range c.Owed() {
		file := path.Join(path.Dir(s.Path), "plan.md")
		tasks, err := tasksOf(c.Head, file)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			listed = append(listed, task.Files...)
		}
		findings = append(findings, largeTasks(c, file, tasks)...)
	}
	unlisted := slices.DeleteFunc(c.Production(), func(file change.File) bool { return covered(listed, file.Path) })
	if len(listed) > 0 && len(unlisted) > 0 {
		findings = append(findings, evidence.Finding{
			Rule: outsidePlan, Severity: evidence.Advice, Place: evidence.Place{File: unlisted[0].Path}, Subject: outsidePlan,
			Message: "No task of the plan lists " + english.Plural(len(unlisted), "changed file", ""), Seen: names(unlisted),
			Next: "Add them to a task, or leave them out of this change.",
		})
	}
	return findings, nil
}

// tasksOf finds none in a plan that cannot be read, which is the lint's to report.
func tasksOf(tree *workspace.Tree, file string) ([]spec.Task, error) {
	if tree.ID(file) == "" {
		return nil, nil
	}
	content, err := tree.Read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		return nil, err
	}
	plan, _ := spec.ParseDocument(content)
	return plan.Tasks(), nil
}

// largeTasks shares a file's lines evenly among the tasks that list it.
func largeTasks(c *change.Change, plan string, tasks []spec.Task) []evidence.Finding {
	lines := make([]int, len(tasks))
	for _, file := range c.Production() {
		var owners []int
		for i, task := range tasks {
			if covered(task.Files, file.Path) {
				owners = append(owners, i)
			}
		}
		for _, i := range owners {
			lines[i] += file.Lines / len(owners)
		}
	}
	var findings []evidence.Finding
	for i, task := range tasks {
		if lines[i] > largestTask {
			findings = append(findings, evidence.Finding{
				Rule: largeTask, Severity: evidence.Advice, Place: evidence.Place{File: plan, Line: task.Line}, Subject: task.ID,
				Message: fmt.Sprintf("Task %s changes about %d lines", task.ID, lines[i]),
				Next:    fmt.Sprintf("Split it into tasks of up to %d lines.", largestTask),
			})
		}
	}
	return findings
}
