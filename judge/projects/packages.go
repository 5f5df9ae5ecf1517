package projects

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
	"gopkg.in/yaml.v3"

	"lattice/judge/lang"
)

// Content is a file without its byte order mark. One that cannot be read is
// empty: the tool that needs it will say what is wrong.
func Content(src lang.Source, file string) []byte {
	content, _ := src.Read(file)
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}

// NodePackage is a package.json.
type NodePackage struct {
	Name            string
	PackageManager  string
	Scripts         map[string]string
	Dependencies    map[string]string
	DevDependencies map[string]string
	Workspaces      json.RawMessage
}

// ReadNodePackage reads what it can of a folder's package.json.
func ReadNodePackage(src lang.Source, dir string) NodePackage {
	var p NodePackage
	_ = json.Unmarshal(Content(src, path.Join(dir, "package.json")), &p)
	return p
}

// NodeWorkspace is the folder where a package's dependencies are installed:
// that of the workspace which lists it, or else its own.
func NodeWorkspace(src lang.Source, dir string) string {
	for root := dir; root != "."; {
		root = path.Dir(root)
		var members struct{ Packages []string }
		listed := ReadNodePackage(src, root).Workspaces
		if json.Unmarshal(listed, &members.Packages) != nil && json.Unmarshal(listed, &members) != nil {
			_ = yaml.Unmarshal(Content(src, path.Join(root, "pnpm-workspace.yaml")), &members)
		}
		member := false
		for _, glob := range members.Packages {
			glob, negated := strings.CutPrefix(glob, "!")
			if doublestar.MatchUnvalidated(path.Join(root, glob), dir) {
				member = !negated
			}
		}
		if member {
			return root
		}
	}
	return dir
}

// ecosystem is how the projects of one language name each other.
type ecosystem struct {
	languages, extensions []string
	// buildFiles name their dependencies as plain words. Source files quote them, except Python's.
	buildFiles []string
	// publishes gives the name by which others would use what a file defines.
	publishes func(src lang.Source, file string) string
}

var (
	python     = &ecosystem{[]string{"python"}, []string{".py", ".pyi"}, []string{"pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "*requirements*.txt"}, pythonName}
	ecosystems = []*ecosystem{
		python,
		{[]string{"go", "golang"}, []string{".go"}, []string{"go.mod"}, goName},
		{
			[]string{"node", "javascript", "typescript"},
			[]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".json"}, nil, nodeName,
		},
		{[]string{"rust"}, []string{".rs"}, []string{"Cargo.toml"}, crateName},
		{[]string{"java", "kotlin"}, []string{".java", ".kt"}, []string{"pom.xml", "*.gradle", "*.gradle.kts"}, artifactName},
	}
)

func (e *ecosystem) builds(file string) bool {
	return slices.ContainsFunc(e.buildFiles, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path.Base(file)) })
}

func goName(src lang.Source, file string) string {
	if path.Base(file) != "go.mod" {
		return ""
	}
	return modfile.ModulePath(Content(src, file))
}

func nodeName(src lang.Source, file string) string {
	if path.Base(file) != "package.json" {
		return ""
	}
	return ReadNodePackage(src, path.Dir(file)).Name
}

func pythonName(src lang.Source, file string) string {
	switch dir := path.Dir(file); path.Base(file) {
	case "pyproject.toml":
		var p struct {
			Project struct{ Name string }
			Tool    struct{ Poetry struct{ Name string } }
		}
		_ = toml.Unmarshal(Content(src, file), &p)
		return cmp.Or(p.Project.Name, p.Tool.Poetry.Name)
	case "__init__.py":
		if src.ID(path.Join(dir, "../__init__.py")) == "" && !lang.InTestFolder(file) {
			return path.Base(dir)
		}
	}
	return ""
}

func crateName(src lang.Source, file string) string {
	var p struct{ Package struct{ Name string } }
	if path.Base(file) == "Cargo.toml" {
		_ = toml.Unmarshal(Content(src, file), &p)
	}
	return p.Package.Name
}

func artifactName(src lang.Source, file string) string {
	if strings.HasPrefix(path.Base(file), "build.gradle") {
		return path.Base(path.Dir(file))
	}
	var p struct {
		ArtifactID string `xml:"artifactId"`
	}
	if path.Base(file) == "pom.xml" {
		_ = xml.Unmarshal(Content(src, file), &p)
	}
	return strings.TrimSpace(p.ArtifactID)
}
