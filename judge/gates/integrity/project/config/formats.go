package config

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/pretty"
	"gopkg.in/ini.v1"
	"gopkg.in/yaml.v3"
)

// maxDepth is far above the nesting of any real configuration.
const maxDepth = 100

var errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)

// YAML reads a document, with its aliases and merge keys resolved.
func YAML(content []byte) (*Value, error) { return decode(content, yaml.Unmarshal) }

// TOML reads a document.
func TOML(content []byte) (*Value, error) { return decode(content, toml.Unmarshal) }

// JSON reads a document, which may have comments and trailing commas.
func JSON(content []byte) (*Value, error) { return decode(pretty.Spec(content), json.Unmarshal) }

func decode(content []byte, unmarshal func([]byte, any) error) (*Value, error) {
	var document any
	if err := unmarshal(content, &document); err != nil {
		return nil, err
	}
	if document == nil {
		return Map(), nil
	}
	return convert(document, 0)
}

func convert(decoded any, depth int) (value *Value, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch decoded := decoded.(type) {
	case nil:
		return &Value{}, nil
	case []any:
		value = &Value{Items: make([]*Value, len(decoded))}
		for i, item := range decoded {
			if value.Items[i], err = convert(item, depth+1); err != nil {
				return nil, err
			}
		}
		return value, nil
	case map[string]any:
		return convertMap(decoded, depth)
	case map[any]any:
		return convertMap(decoded, depth)
	}
	return &Value{Text: fmt.Sprint(decoded)}, nil
}

func convertMap[Key comparable](decoded map[Key]any, depth int) (value *Value, err error) {
	value = Map()
	for key, field := range decoded {
		if value.Fields[fmt.Sprint(key)], err = convert(field, depth+1); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// INI reads sections as Python's configparser does. Keys before the first
// section are the root's own.
func INI(content []byte) (*Value, error) {
	// The library ends a value at a blank or comment line, and configparser goes on.
	var lines []byte
	for line := range strings.Lines(string(content)) {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' && text[0] != ';' {
			lines = append(lines, line...)
		}
	}
	file, err := ini.LoadSources(ini.LoadOptions{
		AllowPythonMultilineValues: true, IgnoreInlineComment: true, AllowBooleanKeys: true, IgnoreContinuation: true,
		PreserveSurroundedQuote: true, ReaderBufferSize: len(lines) + 1,
	}, lines)
	if err != nil {
		return nil, err
	}
	root := Map()
	for _, section := range file.Sections() {
		into := root
		if section.Name() != ini.DefaultSection {
			into = Map()
			root.Fields[section.Name()] = into
		}
		for _, key := range section.Keys() {
			into.Fields[key.Name()] = &Value{Text: strings.Join(Lines(key.Value()), "\n")}
		}
	}
	return root, nil
}

// Lines lists the lines of a text that say something, without their # comments.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+strings.Join(strings.Fields(line), " "), " #")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
