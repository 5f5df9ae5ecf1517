package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang/catalog"
	"lattice/judge/lang/treesitter"
	"lattice/judge/workspace"
)

// Files reads the configuration of one commit, each file once. A file that
// cannot be read counts as absent, and is recorded in Faults.
type Files struct {
	*workspace.Tree
	Parser *catalog.Parser
	// Faults says, by path, why a file could not be read.
	Faults map[string]error
	// Err is a failure of git, which is the judge's own.
	Err    error
	values map[string]*Value
}

// NewFiles returns the Files of a commit.
func NewFiles(tree *workspace.Tree, parser *catalog.Parser) *Files {
	return &Files{Tree: tree, Parser: parser, Faults: map[string]error{}, values: map[string]*Value{}}
}

// Has reports whether there is a file or a link at a path.
func (f *Files) Has(file string) bool { return f.ID(file) != "" || slices.Contains(f.Links, file) }

// Text is a file's content without a byte order mark or carriage returns.
func (f *Files) Text(file string) string {
	if f.ID(file) == "" {
		if f.Has(file) {
			f.Faults[file] = errors.New("it is a symbolic link")
		}
		return ""
	}
	content, err := f.Read(file)
	if errors.Is(err, workspace.ErrTooLarge) {
		f.Faults[file] = err
	} else if err != nil {
		f.Err = err
	}
	return string(bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n")))
}

// Value reads a file in the format that its name implies.
func (f *Files) Value(file string) *Value {
	value, known := f.values[file]
	if known || !f.Has(file) {
		return value
	}
	if text := f.Text(file); f.Faults[file] == nil {
		var err error
		if value, err = f.parse(file, []byte(text)); err != nil {
			f.Faults[file] = fmt.Errorf("it does not parse: %w", err)
		}
	}
	f.values[file] = value
	return value
}

func (f *Files) parse(file string, content []byte) (*Value, error) {
	name := path.Base(file)
	switch extension := path.Ext(name); {
	case slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"}, extension):
		source, err := f.Parser.Parse(f.Tree, file)
		if err != nil {
			return nil, err
		}
		return javaScript(treesitter.Of(source))
	case extension == ".json", extension == ".jsonc", name == "bun.lock", name == "Pipfile.lock":
		return JSON(content)
	case extension == ".yml", extension == ".yaml", name == "yarn.lock":
		return YAML(content)
	case extension == ".toml", extension == ".lock", name == "Pipfile", strings.HasSuffix("/"+file, "/.cargo/config"):
		return TOML(content)
	case extension == ".xml":
		return XML(content)
	case extension == ".gradle", extension == ".kts":
		return Gradle(content)
	case slices.Contains([]string{".eslintrc", ".nycrc", ".c8rc"}, name):
		if value, err := JSON(content); err == nil {
			return value, nil
		}
		return YAML(content)
	case strings.HasSuffix(name, "ignore"), name == ".npmrc", name == ".yarnrc":
		return settingLines(string(content)), nil
	}
	return INI(content)
}

// settingLines reads "key=value" or "key value" lines, whose keys may hold colons.
func settingLines(text string) *Value {
	settings := Map()
	for _, line := range Lines(text) {
		key, value, assigns := strings.Cut(line, "=")
		if !assigns {
			key, value, _ = strings.Cut(line, " ")
		}
		if !strings.HasPrefix(key, ";") {
			settings.Fields[strings.Trim(key, ` "'`)] = &Value{Text: cmp.Or(strings.Trim(value, ` "'`), "true")}
		}
	}
	return settings
}
