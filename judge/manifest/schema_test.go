package manifest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

func validator(t *testing.T) func(content string) error {
	published, err := Schema([]string{"some-rule"})
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(published))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("manifest.json", document))
	compiled, err := compiler.Compile("manifest.json")
	require.NoError(t, err)
	return func(content string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(content), &value))
		asJSON, err := json.Marshal(value)
		require.NoError(t, err)
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		require.NoError(t, err)
		return compiled.Validate(instance)
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	const ok = "commands: { test: make }\n"
	project := func(fields string) string { return "judge: { projects: [{ " + fields + " }] }" }
	validate := validator(t)
	for valid, manifests := range map[bool][]string{
		true: {
			generated, severalProjects, ok, ok + "specs:\njudge:\n", "commands: { test: make, e2e: true, lint: }",
			ok + "judge: { checks: per-gate, self_approval: true, timeout: 1h30m, proof_budget: 1.5, max_lines_without_spec: 0, setup: off, lint: warn, some-rule: strict }",
			ok + "judge: { setup: [a, b], timeout: 500ms }", ok + "drift: { routes: { openapi: [a.yaml] } }", ok + "drift: { routes: { openapi: } }",
			"pipeline: { steps: [{ name: a, run: make, protocol: lattice, timeout: 90, notes: x }] }",
		},
		false: {
			"- a", "commands: [make]", "commands: { test: [make] }", "commands: { e2e: { run: make } }", ok + "judge: strict", ok + "specs: { paths: docs }",
			ok + "judge: { checks: all }", ok + "judge: { self_approval: maybe }", ok + "judge: { timeout: soon }", ok + "judge: { lint: false }",
			ok + "judge: { timeout: 0 }", ok + "judge: { timeout: true }", ok + "judge: { self-approval: true }", ok + "judge: { some-rule: loud }",
			ok + "judge: { max_lines_without_spec: -1 }", ok + "judge: { max_lines_without_spec: many }", ok + "judge: { setup: { run: a } }",
			ok + "drift: { plugins: [{ name: a }] }", ok + "drift: { routes: { openapi: { file: a } } }", ok + "tools: { required: [go] }",
			"pipeline: { steps: [{ run: make }] }", "pipeline: { steps: [{ name: a, run: make, protocol: other }] }",
			project("commands: { test: make }"), project("dir: a"), project("dir: a, commands: { test: make }, needs: [b]"),
			project("dir: a, name: a/b, commands: { test: make }"), ok + "judge: { projects: { a: { dir: a } } }",
		},
	} {
		for _, content := range manifests {
			_, err := Parse([]byte(content), []string{"some-rule"})
			assert.Equal(t, valid, err == nil, "the parser on %s: %v", content, err)
			err = validate(content)
			assert.Equal(t, valid, err == nil, "the schema on %s: %v", content, err)
		}
	}
}

// A key that the parser decodes and the description lacks would be missing from the schema.
func TestEveryDecodedKeyIsDescribed(t *testing.T) {
	var compare func(decoded reflect.Type, described shape)
	compare = func(decoded reflect.Type, described shape) {
		switch {
		case decoded.Kind() == reflect.Slice && described.item != nil:
			compare(decoded.Elem(), *described.item)
		case decoded.Kind() != reflect.Struct || decoded == reflect.TypeFor[yaml.Node]():
		case strings.HasPrefix(decoded.Name(), "located["):
			compare(decoded.Field(0).Type, described)
		default:
			for _, field := range reflect.VisibleFields(decoded) {
				if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
					assert.Contains(t, described.keys, key)
					compare(field.Type, described.keys[key])
				}
			}
		}
	}
	compare(reflect.TypeFor[document](), rootShape)
	compare(reflect.TypeFor[projectEntry](), projectShape)
}
