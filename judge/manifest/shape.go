package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/width"
	"gopkg.in/yaml.v3"
)

// shape is the kind of value that a key takes, and the keys that the judge
// reads in it or, for a list, in each item.
type shape struct {
	kind yaml.Kind
	item *shape
	keys map[string]shape
}

type keys = map[string]shape

func mapping(k keys) shape  { return shape{kind: yaml.MappingNode, keys: k} }
func listOf(of shape) shape { return shape{kind: yaml.SequenceNode, item: &of} }

var (
	scalar    = shape{kind: yaml.ScalarNode}
	toolShape = listOf(mapping(keys{"name": scalar, "check": scalar}))
	rootShape = mapping(keys{
		"project":  mapping(keys{"name": scalar, "language": scalar}),
		"tools":    mapping(keys{"required": toolShape, "optional": toolShape}),
		"commands": mapping(keys{"build": scalar, "lint": scalar, "test": scalar, "integration_test": scalar}),
		"specs": mapping(keys{
			"dir": scalar, "active": scalar, "paths": listOf(scalar),
			"required_sections": listOf(scalar), "risk_categories": listOf(scalar), "required_for": listOf(scalar),
		}),
		"drift": mapping(keys{"routes": mapping(nil), "plugins": listOf(mapping(keys{"name": scalar, "run": scalar, "timeout": scalar}))}),
		"pipeline": mapping(keys{"steps": listOf(mapping(keys{
			"name": scalar, "run": scalar, "skip_when": scalar, "timeout": scalar, "protocol": scalar,
		}))}),
		"judge": mapping(nil),
	})
	kindNames = map[yaml.Kind]string{yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "keys and values"}
)

// maxNodes bounds the document with its aliases expanded.
const maxNodes = 100_000

// checkShape explains a value of the wrong kind in the manifest's own terms,
// and refuses a slip of a known key: unknown keys are accepted, so the slip
// would silently drop a rule.
func checkShape(root *yaml.Node) error {
	if budget := maxNodes; !fits(root, &budget) {
		return &Error{Cause: fmt.Sprintf("with its aliases expanded, the file is over the limit of %d values", maxNodes)}
	}
	if root.Tag == "!!null" {
		return &Error{Cause: "the file is empty"}
	}
	return rootShape.check(root, "the manifest")
}

func fits(node *yaml.Node, budget *int) bool {
	if *budget--; *budget < 0 {
		return false
	}
	if node.Alias != nil {
		return fits(node.Alias, budget)
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !fits(child, budget) })
}

func (s shape) check(node *yaml.Node, name string) error {
	if node.Alias != nil {
		node = node.Alias
	}
	if node.Tag == "!!null" {
		return nil
	}
	if node.Kind != s.kind {
		return &Error{node.Line, fmt.Sprintf("%s must be %s, not %s", name, kindNames[s.kind], kindNames[node.Kind])}
	}
	if s.item != nil {
		for _, item := range node.Content {
			if err := s.item.check(item, "each item of "+name); err != nil {
				return err
			}
		}
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if known, ok := s.keys[key.Value]; ok {
			if err := known.check(value, key.Value); err != nil {
				return err
			}
		} else if meant := s.slipOf(key.Value, node); meant != "" {
			return &Error{key.Line, fmt.Sprintf("unknown key %q: did you mean %q?", key.Value, meant+": ")}
		}
	}
	return nil
}

// slipOf returns the absent known key that an unknown one was meant to be.
func (s shape) slipOf(key string, within *yaml.Node) string {
	// In a flow mapping, "run：make" and "run:make" are keys with no value.
	typed, _, _ := strings.Cut(strings.ToLower(width.Fold.String(key)), ":")
	typed = strings.ReplaceAll(strings.TrimSpace(typed), "-", "_")
	present := map[string]bool{}
	for pair := range slices.Chunk(within.Content, 2) {
		present[pair[0].Value] = true
	}
	for known := range s.keys {
		if typed == known || (!present[known] && oneSlipApart(typed, known)) {
			return known
		}
	}
	return ""
}

// oneSlipApart is true for one letter added, dropped or changed, or two swapped.
func oneSlipApart(a, b string) bool {
	if len(a) > len(b)+1 {
		return false
	}
	distance := levenshtein.ComputeDistance(a, b)
	swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
	return distance == 1 || swapped
}

// Suggest returns a hint that names the known name nearest to an unknown one,
// or nothing when none is near.
func Suggest(unknown string, known []string) string {
	const longestName = 200
	if len(known) == 0 || len(unknown) > longestName {
		return ""
	}
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(unknown), strings.ToLower(name))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(nearest)/3) {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", nearest)
}
