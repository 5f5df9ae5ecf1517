package adopt

import (
	"bytes"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/manifest"
)

// These are the parts of a manifest that init writes.
type (
	draft struct {
		Project struct {
			Name     string    `yaml:"name"`
			Language yaml.Node `yaml:"language,omitempty"`
		} `yaml:"project"`
		Commands *draftCommands `yaml:"commands,omitempty"`
		Judge    struct {
			Setup    string         `yaml:"setup,omitempty"`
			Projects []draftProject `yaml:"projects,omitempty"`
		} `yaml:"judge,omitempty"`
	}
	draftProject struct {
		Name     string         `yaml:"name"`
		Dir      string         `yaml:"dir"`
		Language yaml.Node      `yaml:"language,omitempty"`
		Setup    string         `yaml:"setup,omitempty"`
		Commands *draftCommands `yaml:"commands"`
	}
	draftCommands struct {
		Build string `yaml:"build,omitempty"`
		Lint  string `yaml:"lint,omitempty"`
		Test  string `yaml:"test"`
	}
)

func renderManifest(name string, projects []*Project) ([]byte, error) {
	var d draft
	d.Project.Name = name
	for _, p := range projects {
		entry := draftProject{Name: p.Name, Dir: p.Dir, Setup: p.Setup, Commands: &draftCommands{p.Build, p.Lint, p.Test}}
		if p.Language != "" {
			entry.Language = yaml.Node{Kind: yaml.ScalarNode, Value: p.Language, LineComment: strings.Join(p.Frameworks, ", ")}
		}
		if len(projects) == 1 && p.Dir == "." {
			d.Project.Language, d.Commands, d.Judge.Setup = entry.Language, entry.Commands, p.Setup
		} else {
			d.Judge.Projects = append(d.Judge.Projects, entry)
		}
	}
	out := bytes.NewBufferString("# yaml-language-server: $schema=./" + path.Base(manifest.SchemaPath) + "\n" +
		"# The rules by which Lattice judges pull requests. An edit takes effect once merged.\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(d); err != nil {
		return nil, err
	}
	return out.Bytes(), encoder.Close()
}
