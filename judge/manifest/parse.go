package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/width"
	"gopkg.in/yaml.v3"
)

const maxBytes = 256 << 10

// document is the part of the file that the judge reads. Outside judge:, other
// keys are accepted, since the shell Lattice writes many that change nothing.
type document struct {
	Project struct {
		Name     string `yaml:"name"`
		Language string `yaml:"language"`
	} `yaml:"project"`
	Tools struct {
		Required []located[toolEntry] `yaml:"required"`
		Optional []located[toolEntry] `yaml:"optional"`
	} `yaml:"tools"`
	Services struct {
		Local []located[serviceEntry] `yaml:"local"`
		Test  []located[serviceEntry] `yaml:"test"`
	} `yaml:"services"`
	Commands map[string]located[string] `yaml:"commands"`
	Specs    located[Specs]             `yaml:"specs"`
	Drift    struct {
		Plugins []located[commandEntry] `yaml:"plugins"`
		Routes  struct {
			OpenAPI paths `yaml:"openapi"`
		} `yaml:"routes"`
	} `yaml:"drift"`
	Pipeline struct {
		Steps          []located[stepEntry] `yaml:"steps"`
		CategoriesFile string               `yaml:"failure_categories_file"`
	} `yaml:"pipeline"`
	Context struct {
		Knowledge struct {
			Dir string `yaml:"dir"`
		} `yaml:"knowledge"`
		Central struct {
			Repo     string `yaml:"repo"`
			CacheDir string `yaml:"cache_dir"`
			Mode     string `yaml:"mode"`
			Conflict string `yaml:"conflict"`
		} `yaml:"central"`
	} `yaml:"context"`
	Judge yaml.Node `yaml:"judge"`

	root     scope
	projects []scope
}

type toolEntry struct {
	Name  string `yaml:"name"`
	Check string `yaml:"check"`
}

// paths is written as one path, or as a list.
type paths []string

func (p *paths) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return &Error{node.Line, "openapi must be a path or a list of paths"}
	}
	for _, item := range append(slices.Clone(node.Content), node) {
		if item.Value != "" {
			*p = append(*p, path.Clean(item.Value))
		}
	}
	return nil
}

// located is a value and the line that it starts on.
type located[T any] struct {
	value T
	line  int
}

func (l *located[T]) UnmarshalYAML(node *yaml.Node) error {
	l.line = node.Line
	return node.Decode(&l.value)
}

// Parse reads a manifest. Names lists the gates and rules that it may set to
// block, warn or off, beside its own steps. Every error is an *Error.
func Parse(content []byte, names []string) (*Manifest, error) {
	doc, err := decode(content)
	if err != nil {
		return nil, err
	}
	m := &Manifest{Name: doc.Project.Name, Language: keyword(doc.Project.Language)}
	if m.Specs, err = checkSpecs(doc.Specs); err != nil {
		return nil, err
	}
	m.KnowledgeDir = path.Join(".", cmp.Or(doc.Context.Knowledge.Dir, DefaultKnowledgeDir))
	m.CentralRepo = doc.Context.Central.Repo
	m.CentralDir, m.CentralMode, m.CentralConflict = doc.Context.Central.CacheDir, doc.Context.Central.Mode, doc.Context.Central.Conflict
	m.CategoriesFile = path.Join(".", cmp.Or(doc.Pipeline.CategoriesFile, DefaultCategoriesFile))
	m.Specs.OpenAPI = doc.Drift.Routes.OpenAPI
	doc.root = newScope(Project{Dir: "."}, doc.Commands)
	if doc.projects, err = doc.readProjects(); err != nil {
		return nil, err
	}
	if m.Steps, err = doc.steps(); err != nil {
		return nil, err
	}
	for _, s := range doc.projects {
		if err := s.checkUsed(); err != nil {
			return nil, err
		}
		m.Projects = append(m.Projects, s.project)
	}
	for _, entry := range doc.Drift.Plugins {
		plugin, err := doc.root.command(entry.value, entry.line)
		if err != nil {
			return nil, err
		}
		if plugin.Run == "" {
			return nil, &Error{entry.line, fmt.Sprintf("drift plugin %q has no run", plugin.Name)}
		}
		m.Plugins = append(m.Plugins, plugin)
	}
	m.Tools = append(tools(doc.Tools.Required, true), tools(doc.Tools.Optional, false)...)
	if m.Judge, err = doc.judge(m.Steps, names); err != nil {
		return nil, err
	}
	if m.Services, err = doc.root.services(doc.Services.Local, m.Judge.Timeout); err != nil {
		return nil, err
	}
	if m.TestServices, err = doc.root.services(doc.Services.Test, m.Judge.Timeout); err != nil {
		return nil, err
	}
	m.addReview()
	m.applyDefaultTimeout()
	return m, nil
}

func decode(content []byte) (*document, error) {
	if len(content) > maxBytes {
		return nil, &Error{Cause: fmt.Sprintf("the file is over the limit of %d KiB", maxBytes>>10)}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var root, second yaml.Node
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, &Error{Cause: "the file is empty"}
	} else if err != nil {
		return nil, withLookalikes(fromYAML(err), content)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return nil, &Error{second.Line, "a second YAML document starts here, and would be ignored"}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, fromYAML(err)
	}
	if err := checkShape(root.Content[0]); err != nil {
		return nil, withLookalikes(fromYAML(err), content)
	}
	doc := new(document)
	if err := root.Decode(doc); err != nil {
		return nil, fromYAML(err)
	}
	return doc, nil
}

// fromYAML recovers the line, which yaml.v3 gives only inside its messages.
func fromYAML(err error) *Error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = mismatch.Errors[0]
	}
	where, cause, _ := strings.Cut(message, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
		return &Error{line, cause}
	}
	return &Error{Cause: message}
}

// withLookalikes names the characters that break YAML and cannot be seen to.
func withLookalikes(fault *Error, content []byte) *Error {
	number := 0
	for line := range strings.Lines(string(content)) {
		if number++; fault.Line == 0 && strings.HasPrefix(line, "```") {
			return &Error{number, fault.Cause + "; this line is a Markdown fence, which does not belong in the file"}
		}
		for lookalike, name := range map[string]string{"\t": "a tab", "\u00a0": "a no-break space", "：": "a full-width colon", "\u3000": "a full-width space"} {
			// The parser notices up to a line late.
			if (number == fault.Line || number == fault.Line-1) && strings.Contains(line, lookalike) {
				return &Error{number, fault.Cause + "; this line has " + name}
			}
		}
	}
	return fault
}

// keyword reads one of a few known words, however it was typed.
func keyword(text string) string {
	return strings.Trim(strings.ToLower(width.Fold.String(text)), " .,;。")
}

func checkSpecs(entry located[Specs]) (Specs, error) {
	specs := entry.value
	specs.Dir = path.Clean(cmp.Or(specs.Dir, DefaultSpecsDir))
	if !filepath.IsLocal(specs.Dir) {
		return specs, &Error{entry.line, fmt.Sprintf("specs.dir %q is outside the repository", specs.Dir)}
	}
	if err := cleanGlobs(specs.RequiredFor, "specs.required_for", entry.line); err != nil {
		return specs, err
	}
	return specs, cleanGlobs(specs.Paths, "specs.paths", entry.line)
}

// cleanGlobs rewrites each glob as one that matches paths from the root.
func cleanGlobs(globs []string, key string, line int) error {
	for i, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return &Error{line, fmt.Sprintf("%s: %q is not a valid glob", key, glob)}
		}
		globs[i] = strings.TrimPrefix(path.Clean(glob), "/")
	}
	return nil
}

func tools(entries []located[toolEntry], required bool) []Tool {
	var list []Tool
	for _, entry := range entries {
		// The shell Lattice lists yq, which only its own scripts needed.
		if entry.value.Name != "yq" {
			list = append(list, Tool{Command{Name: entry.value.Name, Run: entry.value.Check, Timeout: toolTimeout, Line: entry.line}, required})
		}
	}
	return list
}

func (m *Manifest) applyDefaultTimeout() {
	for i := range m.Steps {
		m.Steps[i].Timeout = cmp.Or(m.Steps[i].Timeout, m.Judge.Timeout)
	}
	lists := [][]Command{m.Plugins, m.Judge.Setup}
	for _, project := range m.Projects {
		lists = append(lists, project.Setup)
	}
	for _, commands := range lists {
		for i := range commands {
			commands[i].Timeout = cmp.Or(commands[i].Timeout, m.Judge.Timeout)
		}
	}
}
