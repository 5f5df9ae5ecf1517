package shell

import (
	"slices"

	"lattice/judge/lang"
)

// mixture is one commit with some files taken from another.
type mixture struct {
	most, other lang.Source
	taken       map[string]bool
	paths       []string
}

func mixed(most, other lang.Source, taken []string) lang.Source {
	m := &mixture{most: most, other: other, taken: map[string]bool{}}
	for _, file := range taken {
		m.taken[file] = true
	}
	m.paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(most.Paths(), taken))))
	m.paths = slices.DeleteFunc(m.paths, func(file string) bool { return m.ID(file) == "" })
	return m
}

func (m *mixture) from(file string) lang.Source {
	if m.taken[file] {
		return m.other
	}
	return m.most
}

func (m *mixture) Paths() []string                  { return m.paths }
func (m *mixture) ID(file string) string            { return m.from(file).ID(file) }
func (m *mixture) Read(file string) ([]byte, error) { return m.from(file).Read(file) }
