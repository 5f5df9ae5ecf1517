package adopt

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/gates"
	"lattice/judge/lazy"
	"lattice/judge/manifest"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

//go:embed templates
var templates embed.FS

// Templates lists what NewSpec takes, the default first.
var Templates = []string{"feature", "bugfix", "api", "minimal", "yaml-assertions", "yaml-module"}

// Languages lists those that the templates are written in, the default first.
var Languages = []string{"en", "zh"}

var specID = lazy.Regexp(`^[\pL\pN][\pL\pN._-]*$`)

const maxIDLength = 80

// Draft asks for a spec. Title, Mode and Owner may be empty.
type Draft struct{ ID, Template, Language, Title, Mode, Owner string }

// Drafted is a new spec. Its paths start at the top of the repository.
type Drafted struct {
	Host     string `json:"host"`
	SpecID   string `json:"spec_id"`
	Template string `json:"template"`
	Mode     string `json:"mode"`
	SpecDir  string `json:"spec_dir"`
	SpecFile string `json:"spec_file"`
}

// NewSpec writes a spec from a template into the repository at dir.
func NewSpec(dir string, draft Draft) (Drafted, error) {
	id, template, language := draft.ID, draft.Template, draft.Language
	switch {
	case !specID().MatchString(id) || utf8.RuneCountInString(id) > maxIDLength:
		return Drafted{}, fmt.Errorf("%q cannot be a spec's id: use up to 80 letters, digits and hyphens, as in password-reset", id)
	case !slices.Contains(Templates, template):
		return Drafted{}, fmt.Errorf("there is no template %q%s; the templates are %s", template, manifest.Suggest(template, Templates), strings.Join(Templates, ", "))
	case !slices.Contains(Languages, language):
		return Drafted{}, fmt.Errorf("the templates are not written in %q, only in %s", language, strings.Join(Languages, " and "))
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Drafted{}, err
	}
	defer root.Close()
	rules, err := manifest.Load(dir, gates.Adjustable())
	if err != nil {
		return Drafted{}, err
	}
	specs := manifest.SpecsOf(rules).Dir
	markdown, yaml := path.Join(specs, id, "spec.md"), path.Join(specs, id+".yaml")
	for _, taken := range []string{markdown, yaml} {
		if _, err := root.Lstat(taken); err == nil {
			return Drafted{}, fmt.Errorf("%s already exists: edit it, or choose another id", taken)
		}
	}
	file := markdown
	if strings.HasPrefix(template, "yaml-") {
		file = yaml
	}
	content, err := templates.ReadFile("templates/" + template + "." + language + path.Ext(file) + ".tmpl")
	if err != nil {
		return Drafted{}, err
	}
	if content, err = draft.fill(file, content); err != nil {
		return Drafted{}, err
	}
	written, err := spec.Parse(file, content)
	if err != nil {
		return Drafted{}, err
	}
	_, err = create(root, file, content)
	return Drafted{"lattice", id, template, new(plan.Plan).ModeFor(written), path.Dir(file), file}, err
}

func (d Draft) fill(file string, template []byte) ([]byte, error) {
	mode, err := plan.ReadMode(d.Mode)
	if err != nil {
		return nil, err
	}
	content, title := bytes.ReplaceAll(template, []byte("$ID"), []byte(d.ID)), strings.Join(strings.Fields(d.Title), " ")
	for _, field := range [][2]string{{"title", title}, {"execution_mode", mode}, {"owner", strings.Join(strings.Fields(d.Owner), " ")}} {
		if field[1] == "" {
			continue
		} else if spec.IsYAMLFile(file) {
			return nil, errors.New("a YAML template takes no title, mode or owner: write them in the file")
		}
		if content, err = plan.SetField(content, field[0], field[1]); err != nil {
			return nil, err
		}
	}
	return bytes.Replace(content, []byte("\n# "+d.ID+"\n"), []byte("\n# "+cmp.Or(title, d.ID)+"\n"), 1), nil
}
