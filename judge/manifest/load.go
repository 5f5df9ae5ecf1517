package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Load reads the manifest of a working tree, as Parse does. It is nil when there is none.
func Load(root string, names []string) (*Manifest, error) {
	content, err := os.ReadFile(filepath.Join(root, Path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m, err := Parse(content, names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Path, err)
	}
	return m, nil
}

// SpecsOf is a manifest's rules for specs, or the defaults when it is nil.
func SpecsOf(m *Manifest) Specs {
	if m == nil {
		return Specs{Dir: DefaultSpecsDir}
	}
	return m.Specs
}
