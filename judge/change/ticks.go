package change

import (
	"bytes"
	"slices"

	"lattice/judge/plan"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Tick is a task that the change marks as done, or that it makes claim more.
type Tick struct {
	plan.Task
	// Claims are the criteria that it newly says are built or, for a red task, tested.
	Claims []string
	// Unknown are those that it names and the spec lacks.
	Unknown []string
}

// Artifact reads a file beside a spec, or returns nil when there is none.
func Artifact[T any](tree *workspace.Tree, file string, parse func([]byte) *T) (*T, error) {
	if tree.ID(file) == "" {
		return nil, nil
	}
	content, err := tree.Read(file)
	if err != nil {
		return nil, err
	}
	return parse(content), nil
}

// readTicked passes over a plan that cannot hold a tick, whatever else is wrong with it.
func readTicked(content []byte) *plan.Plan {
	if tasks := plan.Parse(content); tasks.Err == nil || bytes.Contains(bytes.ToLower(content), []byte("[x]")) {
		return tasks
	}
	return nil
}

// progress is what a change does to one spec's plan.
type progress struct {
	plan  *plan.Plan
	ticks []Tick
}

// findTicked adds the specs whose tasks the change ticks.
func (r *specReader) findTicked() error {
	for _, entry := range r.head {
		if entry.Spec == nil || entry.Spec.Status == spec.Deprecated || r.formerly[plan.Path(entry.Spec)] == "" {
			continue
		}
		file := plan.Path(entry.Spec)
		now, err := Artifact(r.Head, file, readTicked)
		if err != nil {
			return err
		}
		before, err := Artifact(r.MergeBase, r.formerly[file], plan.Parse)
		if err != nil {
			return err
		}
		if now == nil {
			continue
		}
		ticks := newTicks(entry.Spec, before, now)
		if r.progress[entry.Path] = (progress{now, ticks}); r.why[entry.Path] == "" && (len(ticks) > 0 || now.Err != nil) {
			r.why[entry.Path] = "ticks its tasks"
		}
	}
	return nil
}

func newTicks(s *spec.Spec, before, now *plan.Plan) []Tick {
	if before == nil {
		before = &plan.Plan{}
	}
	cites, citedBefore := now.Cites(s), before.Cites(s)
	claimed, claimedBefore := now.Claimed(s), before.Claimed(s)
	planned := plannedIn(now, cites)
	var ticks []Tick
	for _, task := range now.Tasks {
		if !task.Done {
			continue
		}
		tick := Tick{Task: task}
		for _, id := range cites.Of(task) {
			if task.Kind == plan.Implementation && claimed[id] != nil && claimedBefore[id] == nil {
				tick.Claims = append(tick.Claims, id)
			}
		}
		former, known := before.Task(task.ID)
		// Tasks are renumbered, so one that was done may be known only by its title.
		wasDone := slices.ContainsFunc(before.Tasks, func(old plan.Task) bool { return old.Done && old.Title == task.Title })
		wasDone = wasDone || known && former.Done
		isOwn := s.TaskList() == ""
		if isOwn && !wasDone {
			tick.Claims, tick.Unknown = slices.Clone(cites.Of(task)), cites[task.Line].Unknown
		}
		// Striking a criterion out does not finish it, though handing it to another task may. Other tools rewrite their lists whole.
		for _, id := range citedBefore.Of(former) {
			isStruck := task.Kind == plan.Implementation && !planned[id] || isOwn && len(cites.Of(task)) == 0
			if isStruck && !wasDone && (isOwn || former.Title == task.Title) {
				tick.Claims = append(tick.Claims, id)
			}
		}
		if len(tick.Claims) == 0 && (wasDone || !isOwn) {
			continue
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

// plannedIn has the criteria that some task builds.
func plannedIn(p *plan.Plan, cites plan.Citations) map[string]bool {
	planned := map[string]bool{}
	for _, task := range p.Tasks {
		for _, id := range cites.Of(task) {
			planned[id] = planned[id] || task.Kind == plan.Implementation
		}
	}
	return planned
}

// oweTicked makes a tick a promise, whatever a Criteria: line leaves out, and
// whether or not any code changes.
func (s *Spec) oweTicked() {
	for _, tick := range s.Ticks {
		for _, id := range tick.Claims {
			if tick.Kind == plan.Red {
				break
			}
			if !s.Owed {
				s.Owed, s.Promised = true, map[string]bool{}
			}
			if s.Promised != nil {
				s.promise(id)
			}
		}
	}
}

// TickedFor returns a task whose tick says that a criterion is built.
func (s *Spec) TickedFor(id string) (Tick, bool) {
	i := slices.IndexFunc(s.Ticks, func(t Tick) bool { return t.Kind != plan.Red && slices.Contains(t.Claims, id) })
	if i < 0 {
		return Tick{}, false
	}
	return s.Ticks[i], true
}
