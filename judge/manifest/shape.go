package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/width"
	"gopkg.in/yaml.v3"
)

// shape is the kind of value that a key takes, and the keys that the judge
// reads in it or, for a list, in each item.
type shape struct {
	// kind is zero for a value that may be single, or else a list or its keys.
	kind yaml.Kind
	doc  string
	item *shape
	keys map[string]shape
	// others is the shape of the values of unknown keys.
	others        *shape
	refusesOthers bool

	// The rest is for the schema. The code that reads a value enforces it, with a better message.
	required, words   []string
	pattern, jsonType string
}

type keys = map[string]shape

func text(doc string) shape             { return shape{kind: yaml.ScalarNode, doc: doc} }
func oneOrList(doc string) shape        { return shape{doc: doc} }
func mapping(doc string, k keys) shape  { return shape{kind: yaml.MappingNode, doc: doc, keys: k} }
func listOf(doc string, of shape) shape { return shape{kind: yaml.SequenceNode, doc: doc, item: &of} }

func (s shape) withOthers(of shape) shape       { s.others = &of; return s }
func (s shape) orText(doc string) shape         { s.kind, s.doc = 0, doc; return s }
func (s shape) closed() shape                   { s.refusesOthers = true; return s }
func (s shape) requiring(names ...string) shape { s.required = names; return s }
func (s shape) oneOf(words ...string) shape     { s.words = words; return s }
func (s shape) matching(pattern string) shape   { s.pattern = pattern; return s }
func (s shape) typed(jsonType string) shape     { s.jsonType = jsonType; return s }

var kindNames = map[yaml.Kind]string{yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "keys and values"}

// resolved follows an alias.
func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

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
	if node = resolved(node); node.Tag == "!!null" || s.kind == 0 {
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
		} else if meant := s.slipOf(key.Value, node); meant != "" && name != "judge" {
			// Under judge:, a step may be named much like a setting, and unknown keys are refused anyway.
			return &Error{key.Line, fmt.Sprintf("unknown key %q: did you mean %q?", key.Value, meant+": ")}
		} else if s.refusesOthers && key.Tag != "!!merge" {
			return &Error{key.Line, fmt.Sprintf("unknown key %q in %s%s", key.Value, name, Suggest(key.Value, slices.Sorted(maps.Keys(s.keys))))}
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
