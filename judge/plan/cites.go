package plan

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

var story = lazy.Regexp(`\[(US\d+)\]`)

// citing returns the text that says which criteria the task is for. Where a
// field lists them, the rest may mention others: "leaves AC-3 to T2".
func (t Task) citing() []string {
	if listed := t.Fields[Covers].Text; listed != "" {
		return strings.Split(listed, "\n")
	}
	return t.body
}

// Citations maps the line of each task to what it says of one spec's criteria.
type Citations map[int]Cited

// Cited holds the ids that a task names. Unknown are those that the spec lacks.
type Cited struct{ Known, Unknown []string }

// Of returns the ids of the criteria that a task names.
func (c Citations) Of(t Task) []string { return c[t.Line].Known }

// Cites reads every task's references in the spec's dialect: AC-1, Kiro's
// "Requirements: 1.1", Spec Kit's [US1] for a whole story, an OpenSpec scenario's name.
// A heading task also has those of its parts.
func (p *Plan) Cites(s *spec.Spec) Citations {
	specs := []*spec.Spec{s}
	vocabulary, all := cite.New(specs), Citations{}
	for _, t := range slices.Backward(p.Tasks) {
		var cited Cited
		for _, text := range t.citing() {
			found := false
			for _, citation := range vocabulary.Citations("", text) {
				if id := vocabulary.Resolve(s, citation.Key); id != "" {
					cited.Known, found = append(cited.Known, id), true
				} else if citation.Fits(s) {
					cited.Unknown = append(cited.Unknown, citation.Written())
				}
			}
			var lists []string
			if t.Fields[Covers].Text != "" && s.Dialect != spec.Lattice {
				lists = []string{text}
			} else if s.Dialect == spec.SpecKit && !found {
				for _, tag := range story().FindAllStringSubmatch(spec.Fold(text), -1) {
					lists = append(lists, tag[1])
				}
			}
			for _, list := range lists {
				chosen, _ := cite.Select(list, specs)
				for _, choice := range chosen {
					cited.Known = append(cited.Known, choice.ID)
				}
			}
		}
		for _, part := range t.parts {
			if !part.Optional {
				cited.Known = append(cited.Known, all.Of(part)...)
			}
		}
		all[t.Line] = Cited{distinct(cited.Known), distinct(cited.Unknown)}
	}
	return all
}

// Claimed maps each criterion that the ticks say is built to the ticked tasks
// that name it. In plan.md, a tick claims all of its task's criteria. Other
// tools spread a criterion over many small tasks, so there it takes the last tick.
func (p *Plan) Claimed(s *spec.Spec) map[string][]Task {
	cites, claimed := p.Cites(s), map[string][]Task{}
	for _, t := range p.Tasks {
		if t.Done && t.Kind == Implementation {
			for _, id := range cites.Of(t) {
				claimed[id] = append(claimed[id], t)
			}
		}
	}
	if s.TaskList() != "" {
		for _, t := range p.unfinished() {
			for _, id := range cites.Of(t) {
				delete(claimed, id)
			}
		}
	}
	for _, c := range s.Criteria {
		if c.Deprecated {
			delete(claimed, c.ID)
		}
	}
	return claimed
}

// Sharing returns the other open tasks of a kind that name any of a task's criteria.
func (p *Plan) Sharing(cites Citations, t Task, kind Kind) []Task {
	return slices.DeleteFunc(p.Open(), func(other Task) bool {
		return other.Line == t.Line || other.Kind != kind ||
			!slices.ContainsFunc(cites.Of(other), func(id string) bool { return slices.Contains(cites.Of(t), id) })
	})
}
