package binding

import (
	"path"
	"strings"
)

// Refers reports whether a name, as in "Spec: name", means the spec with this
// id and file: by the id, the file or its folder.
func Refers(name, id, file string) bool {
	name = path.Clean(name)
	return strings.EqualFold(name, id) || name == file || name == path.Dir(file) || strings.HasSuffix(name, "/"+file)
}

// Qualifies reports whether the text before a citation ends in a spec's id.
func Qualifies(before, id string) bool {
	parts, wanted := words(before), squash(id)
	for start := range parts {
		if strings.Join(parts[start:], "") == wanted {
			return true
		}
	}
	return false
}
