package plan

import "strings"

// link gives each task its parts: the tasks after it whose ids extend its own, as 2.1 does 2.
// Among lettered tasks, T4.1 is only one that was put in later.
func (p *Plan) link() {
	for i := range p.Tasks {
		end := i + 1
		for !p.Tasks[i].isLettered() && end < len(p.Tasks) && strings.HasPrefix(p.Tasks[end].ID, p.Tasks[i].ID+".") {
			end++
		}
		p.Tasks[i].parts = p.Tasks[i+1 : end]
	}
}

// OpenParts returns the tasks under a heading task that must be done before it.
func (t Task) OpenParts() []Task { return (&Plan{Tasks: t.parts}).Open() }

// WithWholes adds to some tasks' ids those of the heading tasks above them.
func (p *Plan) WithWholes(ids []string) []string {
	all := append([]string{}, ids...)
	for _, t := range p.Tasks {
		for _, id := range ids {
			if _, isPart := (&Plan{Tasks: t.parts}).Task(id); isPart {
				all = append(all, t.ID)
			}
		}
	}
	return distinct(all)
}

// unfinished returns the open tasks that hold their criteria back. A heading
// task is no work of its own, and its tick speaks for all its parts.
func (p *Plan) unfinished() (tasks []Task) {
	for i := 0; i < len(p.Tasks); i++ {
		if t := p.Tasks[i]; t.Done {
			i += len(t.parts)
		} else if !t.Optional && len(t.parts) == 0 {
			tasks = append(tasks, t)
		}
	}
	return tasks
}
