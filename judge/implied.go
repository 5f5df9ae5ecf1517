package judge

import (
	"slices"

	"lattice/judge/gates/knowledgelint"
	"lattice/judge/manifest"
)

// implyLint adds the lint of knowledge to a manifest that does not list it. Once
// the change is known, settle takes it out again if it has nothing to do.
func (p *pipeline) implyLint() (settle func()) {
	name, m := knowledgelint.Gate.Name, p.rules.Manifest
	if slices.ContainsFunc(m.Steps, func(s manifest.Step) bool { return s.Builtin == name }) {
		return func() {}
	}
	step := manifest.Step{Command: manifest.Command{Name: name}, Builtin: name}
	if slices.ContainsFunc(m.Steps, func(s manifest.Step) bool { return s.Name == name }) {
		step.Name = "lattice-" + name
	}
	m.Steps = append(m.Steps, step)
	return func() {
		if arranged := p.rules.Manifest; !lists(p.preview.Only, step) && !knowledgelint.Concerns(p.change, arranged) {
			arranged.Steps = slices.DeleteFunc(arranged.Steps, func(s manifest.Step) bool { return s.Builtin == name })
		}
	}
}
