package change

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// shelf parses each version of each spec once.
type shelf struct {
	dir string
	// extra are spec files outside the usual place, named by path.
	extra  []string
	parsed map[string]parsedSpec
}

type parsedSpec struct {
	spec *spec.Spec
	hash string
	// err says why the file is not a readable spec.
	err error
}

func (s *shelf) paths(tree *workspace.Tree) []string {
	var paths []string
	for _, file := range tree.Under(s.dir) {
		if spec.IsFile(file) {
			paths = append(paths, file)
		}
	}
	for _, file := range s.extra {
		if tree.ID(file) != "" && !slices.Contains(paths, file) {
			paths = append(paths, file)
		}
	}
	return paths
}

// read returns the zero value when there is no such file. Its error is git's.
func (s *shelf) read(tree *workspace.Tree, file string) (parsedSpec, error) {
	key := tree.ID(file) + file
	if known, ok := s.parsed[key]; ok || tree.ID(file) == "" {
		return known, nil
	}
	content, err := tree.Read(file)
	parsed := parsedSpec{hash: fmt.Sprintf("sha256:%x", sha256.Sum256(content))}
	switch {
	case errors.Is(err, workspace.ErrTooLarge):
		parsed.err = &spec.Error{Cause: err.Error()}
	case err != nil:
		return parsed, err
	default:
		parsed.spec, parsed.err = spec.Parse(file, content)
	}
	s.parsed[key] = parsed
	return parsed, nil
}

// readable lists the specs of a commit that parse.
func (s *shelf) readable(tree *workspace.Tree) ([]*spec.Spec, error) {
	var specs []*spec.Spec
	for _, file := range s.paths(tree) {
		parsed, err := s.read(tree, file)
		if err != nil {
			return nil, err
		}
		if parsed.err == nil {
			specs = append(specs, parsed.spec)
		}
	}
	return specs, nil
}
