package java

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/magiconair/properties"
	"gopkg.in/yaml.v3"
)

// maxPlaceholders bounds the work on one text, whose settings may refer to each other.
const maxPlaceholders = 200

// settings are an application's properties, by their relaxed names.
type settings map[string]string

// document is a file of settings, or one part of it.
type document struct {
	// profile is empty when the document always applies.
	profile string
	values  settings
}

var separators = strings.NewReplacer("-", "", "_", "")

// relaxed makes one of context-path, contextPath and context_path.
func relaxed(key string) string { return separators.Replace(strings.ToLower(key)) }

// expand fills in ${key} and ${key:default}.
func (s settings) expand(text string) string {
	for range maxPlaceholders {
		start := strings.Index(text, "${")
		if start < 0 {
			if before, _, computed := strings.Cut(text, "#{"); computed {
				return before + hole
			}
			return text
		}
		inside, rest, closed := cutBraces(text[start+len("${"):])
		if !closed || len(text) > maxText {
			return text[:start] + hole
		}
		key, fallback, hasFallback := strings.Cut(inside, ":")
		filling, isSet := s[relaxed(key)]
		switch {
		case strings.Contains(key, "${") || !isExact(key) || !isSet && !hasFallback:
			filling = hole
		case !isSet:
			filling = fallback
		}
		text = text[:start] + filling + rest
	}
	return hole
}

// cutBraces cuts at the brace that closes one already open.
func cutBraces(text string) (inside, rest string, closed bool) {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return text[:i], text[i+1:], true
			}
		}
	}
	return "", "", false
}

// merge gives the settings of an application that is started with no arguments.
func merge(documents []document) settings {
	merged, profiles := settings{}, map[string]settings{}
	for _, d := range documents {
		for _, name := range list(d.profile) {
			if profiles[name] == nil {
				profiles[name] = settings{}
			}
			maps.Copy(profiles[name], d.values)
		}
		if d.profile == "" {
			maps.Copy(merged, d.values)
		}
	}
	active := merged.expand(merged["spring.profiles.active"])
	isOpen := !isExact(active)
	if active == "" && profiles["default"] != nil {
		active = "default"
	}
	for _, name := range append(list(merged.expand(merged["spring.profiles.include"])), list(active)...) {
		for _, member := range append([]string{name}, list(merged[relaxed("spring.profiles.group."+name)])...) {
			maps.Copy(merged, profiles[member])
		}
	}
	if isOpen || active == "" {
		merged.addUnchosen(profiles, isOpen)
	}
	return merged
}

// addUnchosen takes what the profiles agree on, when none is named. When one is
// to be chosen at build or run time, what they disagree on is unknown.
func (s settings) addUnchosen(profiles map[string]settings, isOpen bool) {
	stated := map[string][]string{}
	for _, profile := range profiles {
		for key, text := range profile {
			stated[key] = append(stated[key], text)
		}
	}
	for key, texts := range stated {
		base, isSet := s[key]
		if len(texts) < len(profiles) {
			texts = append(texts, base)
		}
		switch agreed := slices.Min(texts) == slices.Max(texts); {
		case agreed && (isOpen || !isSet && len(profiles) > 1):
			s[key] = texts[0]
		case isOpen:
			s[key] = hole
		}
	}
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '|' })
}

// parseSettings reads a file whose documents belong to a profile unless they name their own.
func parseSettings(name string, content []byte, profile string) ([]document, error) {
	parse := parseYAML
	if path.Ext(name) == ".properties" {
		parse = parseProperties
	}
	parts, err := parse(markBuildTokens(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
	var documents []document
	for _, values := range parts {
		d := document{profile, values}
		for key, text := range values {
			values[key] = strings.ReplaceAll(strings.TrimSpace(text), buildValue, hole)
			if key == "spring.config.activate.onprofile" || key == "spring.profiles" {
				d.profile = text
			}
		}
		documents = append(documents, d)
	}
	return documents, err
}

func parseProperties(content []byte) ([]settings, error) {
	var parts []settings
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	for part := range bytes.SplitSeq(content, []byte("\n#---\n")) {
		loaded, err := loader.LoadBytes(part)
		if err != nil {
			return parts, err
		}
		values := settings{}
		for _, key := range loaded.Keys() {
			values[relaxed(key)], _ = loaded.Get(key)
		}
		parts = append(parts, values)
	}
	return parts, nil
}

func parseYAML(content []byte) ([]settings, error) {
	var parts []settings
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return parts, err
		}
		values := settings{}
		for _, top := range root.Content {
			values.flatten("", top)
		}
		parts = append(parts, values)
	}
}

func (s settings) flatten(key string, node *yaml.Node) {
	switch {
	case len(key) > maxText:
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			s.flatten(strings.TrimPrefix(key+"."+relaxed(pair[0].Value), "."), pair[1])
		}
	case node.Kind == yaml.SequenceNode:
		var texts []string
		for _, item := range node.Content {
			texts = append(texts, item.Value)
		}
		s[key] = strings.Join(texts, ",")
	case node.Kind == yaml.AliasNode:
		s[key] = node.Alias.Value
	default:
		s[key] = node.Value
	}
}
