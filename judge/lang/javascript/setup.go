package javascript

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"lattice/judge/lang"
)

type packageFile struct {
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	Workspaces           json.RawMessage
}

// setups installs for every package that has a lock file. Without one, it
// installs for the root and, unless they are its workspaces, the folders directly below.
func setups(src lang.Source) []lang.Setup {
	root, _ := readPackage(src, "package.json")
	var found []lang.Setup
	for _, file := range src.Paths() {
		if path.Base(file) != "package.json" || lang.Incidental(file) {
			continue
		}
		// npm says what is wrong with a file that cannot be read.
		if p, err := readPackage(src, file); err == nil && p.Workspaces == nil &&
			len(p.Dependencies)+len(p.DevDependencies)+len(p.OptionalDependencies) == 0 {
			continue
		}
		folder, script := path.Dir(file), "npm ci"
		if src.ID(path.Join(folder, "package-lock.json")) == "" && src.ID(path.Join(folder, "npm-shrinkwrap.json")) == "" {
			if folder != "." && (root.Workspaces != nil || strings.Contains(folder, "/")) {
				continue
			}
			script = "npm install --no-package-lock"
		}
		found = append(found, lang.Setup{
			Script:   lang.InFolder(folder, script+" --ignore-scripts --no-audit --no-fund"),
			Installs: path.Join(folder, "node_modules"),
		})
	}
	return found
}

func readPackage(src lang.Source, file string) (packageFile, error) {
	var p packageFile
	content, err := src.Read(file)
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &p)
	return p, err
}
