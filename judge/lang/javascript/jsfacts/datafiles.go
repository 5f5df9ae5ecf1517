package jsfacts

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
)

// contents is what the program reads from a file: one of several, when the environment chooses its name.
type contents struct {
	composite
	files []string
}

// readFile finds a file from the checkout, or from a folder above the code, which may be where the program starts.
func (m *machine) readFile(name string, from contract.Place) value {
	folder, base := path.Split(relative(name))
	if strings.HasPrefix(name, hole) || strings.HasSuffix(name, hole) {
		return nil
	}
	for above := from.File; above != path.Dir(above); {
		above = path.Dir(above)
		found := &contents{}
		for _, file := range m.dataFiles[path.Join(above, folder)] {
			if matches, _ := path.Match(strings.ReplaceAll(base, hole, "*"), path.Base(file)); m.step(from, 1) && matches {
				found.files = append(found.files, file)
			}
		}
		if len(found.files) > 0 && len(found.files) <= maxOptions {
			return found
		}
	}
	return nil
}

// parseData reads YAML or JSON settings, and knows those on which all the files agree.
func (m *machine) parseData(read value, at contract.Place) value {
	const maxSize = 256 << 10
	source, ok := read.(*contents)
	if !ok {
		return nil
	}
	var versions []*yaml.Node
	for _, file := range source.files {
		var document yaml.Node
		content := m.content(file)
		if len(content) > maxSize || !m.step(at, len(content)/stepsPerByte) || yaml.Unmarshal(content, &document) != nil || len(document.Content) == 0 {
			return nil
		}
		versions = append(versions, document.Content[0])
	}
	return agreed(versions)
}

// agreed works out a mapping's values on first use, because aliases may make a document endless.
func agreed(versions []*yaml.Node) value {
	first := versions[0]
	if slices.ContainsFunc(versions, func(n *yaml.Node) bool { return n.Kind != first.Kind || n.Value != first.Value }) {
		return nil
	}
	switch {
	case first.Kind == yaml.MappingNode:
		o, parts := &object{open: true}, map[string][]*yaml.Node{}
		for _, version := range versions {
			for pair := range slices.Chunk(version.Content, 2) {
				key := pair[0].Value
				parts[key] = append(parts[key], pair[1])
				o.put(key, &slot{pending: func() value { return agreed(parts[key]) }})
			}
		}
		return o
	// A flag stays unknown, so that a feature which is off still counts.
	case first.Kind == yaml.ScalarNode && (first.Tag == "!!str" || first.Tag == "!!int"):
		return presetTo(first.Value)
	}
	return nil
}
