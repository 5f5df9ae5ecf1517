package manifest

import (
	"encoding/json"
	"maps"

	"gopkg.in/yaml.v3"
)

// SchemaPath is where lattice init keeps the manifest's JSON Schema.
const SchemaPath = "lattice/manifest.schema.json"

// schema is the part of JSON Schema that a shape needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Above       *int               `json:"exclusiveMinimum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      *schema            `json:"additionalProperties,omitempty"`
	Not         *schema            `json:"not,omitempty"`
}

// Schema is the manifest's JSON Schema, for editors. Names is as for Parse.
func Schema(names []string) ([]byte, error) {
	root := rootShape.schema()
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	levels := map[string]*schema{}
	for _, name := range names {
		// Listed only so that an editor offers it.
		levels[name] = &schema{Enum: levelShape.words}
	}
	maps.Copy(root.Properties["judge"].Properties, levels)
	content, err := json.MarshalIndent(root, "", "  ")
	return append(content, '\n'), err
}

func (s shape) schema() *schema {
	out := &schema{Description: s.doc, Enum: s.words, Pattern: s.pattern, Required: s.required}
	switch {
	case s.kind == yaml.MappingNode, s.keys != nil:
		out.Type, out.Properties = []string{"object", "null"}, map[string]*schema{}
		if s.kind == 0 {
			out.Type = []string{"object", "string"}
		}
		for key, value := range s.keys {
			out.Properties[key] = value.schema()
		}
		if s.others != nil {
			out.Others = s.others.schema()
		} else if s.refusesOthers {
			out.Others = &schema{Not: &schema{}}
		}
	case s.kind == yaml.SequenceNode:
		out.Type, out.Items = []string{"array", "null"}, s.item.schema()
	case s.kind != yaml.ScalarNode:
		out.Type, out.Items = []string{"string", "array", "null"}, &schema{Type: []string{"string"}}
	case s.jsonType == "integer":
		out.Type, out.Minimum = []string{s.jsonType}, new(int)
	case s.jsonType == "number":
		out.Type, out.Above = []string{s.jsonType, "string"}, new(int)
	case s.jsonType != "":
		out.Type = []string{s.jsonType}
	case s.words == nil:
		// The parser takes a value's text, whatever YAML would make of it.
		out.Type = []string{"string", "number", "boolean", "null"}
	}
	return out
}
