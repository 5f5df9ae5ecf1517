package adopt

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"lattice/judge/gates"
	"lattice/judge/lazy"
	"lattice/judge/manifest"
)

//go:embed templates
var templates embed.FS

// Templates lists what NewSpec takes, the default first.
var Templates = []string{"feature", "bugfix", "api", "minimal", "yaml-assertions", "yaml-module"}

// Languages lists those that the templates are written in, the default first.
var Languages = []string{"en", "zh"}

var specID = lazy.Regexp(`^[\pL\pN][\pL\pN._-]*$`)

const maxIDLength = 80

// NewSpec writes a spec from a template into the repository at dir, and returns its path there.
func NewSpec(dir, id, template, language string) (string, error) {
	switch {
	case !specID().MatchString(id) || utf8.RuneCountInString(id) > maxIDLength:
		return "", fmt.Errorf("%q cannot be a spec's id: use up to 80 letters, digits and hyphens, as in password-reset", id)
	case !slices.Contains(Templates, template):
		return "", fmt.Errorf("there is no template %q%s; the templates are %s", template, manifest.Suggest(template, Templates), strings.Join(Templates, ", "))
	case !slices.Contains(Languages, language):
		return "", fmt.Errorf("the templates are not written in %q, only in %s", language, strings.Join(Languages, " and "))
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	rules, err := manifest.Load(dir, gates.Adjustable())
	if err != nil {
		return "", err
	}
	specs := manifest.SpecsOf(rules).Dir
	markdown, yaml := path.Join(specs, id, "spec.md"), path.Join(specs, id+".yaml")
	for _, taken := range []string{markdown, yaml} {
		if _, err := root.Lstat(taken); err == nil {
			return "", fmt.Errorf("%s already exists: edit it, or choose another id", taken)
		}
	}
	file := markdown
	if strings.HasPrefix(template, "yaml-") {
		file = yaml
	}
	content, err := templates.ReadFile("templates/" + template + "." + language + path.Ext(file) + ".tmpl")
	if err != nil {
		return "", err
	}
	_, err = create(root, file, bytes.ReplaceAll(content, []byte("$ID"), []byte(id)))
	return file, err
}
