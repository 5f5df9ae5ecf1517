package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/lazy"
)

// The limits on a YAML spec. All but the first apply once its aliases are followed.
const (
	maxYAMLBytes  = 1 << 20
	maxYAMLValues = 100_000
	maxYAMLText   = 4 << 20
	maxYAMLDepth  = 32
)

// Shape is the kind of a Node.
type Shape int

// The shapes. Empty is a key with no value.
const (
	Absent Shape = iota
	Empty
	Scalar
	List
	Mapping
)

// Node is a YAML value, with aliases and merge keys resolved.
type Node struct {
	Shape Shape
	// Key is set in a mapping's entry, whose Line is then the key's.
	Key string
	// Passage has a scalar as it is written, so 1.10 keeps its zero.
	Passage
	Children []Node
	// remark is the comment at the end of the line.
	remark string
}

var keyPunctuation = strings.NewReplacer("_", "", "-", "", " ", "")

// NameKey is the same for a name in snake, kebab, camel and Pascal case.
func NameKey(name string) string { return strings.ToLower(keyPunctuation.Replace(name)) }

// At returns the entry of the first of some keys that a mapping has, in any case.
func (n Node) At(keys ...string) Node {
	for _, key := range keys {
		key = NameKey(key)
		for _, entry := range n.Entries() {
			if NameKey(entry.Key) == key {
				return entry
			}
		}
	}
	return Node{}
}

// Or returns n, unless it is absent.
func (n Node) Or(other Node) Node {
	if n.Shape == Absent {
		return other
	}
	return n
}

// Items is nil unless n is a list.
func (n Node) Items() []Node { return n.childrenOf(List) }

// Entries is nil unless n is a mapping.
func (n Node) Entries() []Node { return n.childrenOf(Mapping) }

func (n Node) childrenOf(shape Shape) []Node {
	if n.Shape != shape {
		return nil
	}
	return n.Children
}

// Walk visits n and everything in it, in the order of the file.
func (n Node) Walk(visit func(Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Flat spells a value and all that it holds on one line.
func (n Node) Flat() string {
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.labelled()
	}
	return strings.Join(strings.Fields(n.Text+strings.Join(parts, "; ")), " ")
}

func (n Node) labelled() string {
	if n.Key == "" {
		return n.Flat()
	}
	return strings.TrimSpace(n.Key + ": " + n.Flat())
}

// decodeYAML returns the documents of a file that are not empty.
func decodeYAML(source string) ([]Node, error) {
	var documents []Node
	budget := expansion{values: maxYAMLValues, text: maxYAMLText}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(err)
		}
		root, err := budget.expand(document.Content[0], 1)
		if err != nil {
			return nil, err
		}
		if root.Shape != Empty {
			documents = append(documents, root)
		}
	}
}

var (
	libraryError = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	tooDeep      = fmt.Sprintf("with its aliases the file nests deeper than %d levels", maxYAMLDepth)
)

func syntaxError(err error) *Error {
	match := libraryError().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	if strings.Contains(match[2], "exceeded max depth") {
		return &Error{Line: line, Cause: tooDeep}
	}
	return &Error{Line: line, Cause: "the YAML is not valid here or just below: " + match[2] + `. Indent with spaces, and quote a text that holds ": " or starts with punctuation`}
}

// expansion is what a file may still grow by as its aliases are followed.
type expansion struct{ values, text int }

func (e *expansion) expand(from *yaml.Node, depth int) (Node, error) {
	n := Node{Passage: Passage{Line: from.Line}, remark: from.LineComment}
	from = cmp.Or(from.Alias, from)
	e.values, e.text = e.values-1, e.text-len(from.Value)-len(from.LineComment)
	switch {
	case e.values < 0 || e.text < 0:
		return n, &Error{Line: n.Line, Cause: fmt.Sprintf("with its aliases the file has more than %d values or %d MiB of text", maxYAMLValues, maxYAMLText>>20)}
	case depth > maxYAMLDepth:
		return n, &Error{Line: n.Line, Cause: tooDeep}
	case from.Tag == "!!null":
		n.Shape = Empty
	case from.Kind == yaml.ScalarNode:
		n.Shape, n.Text = Scalar, strings.TrimSpace(from.Value)
	default:
		n.Shape = List
	}
	for _, child := range from.Content {
		value, err := e.expand(child, depth+1)
		if err != nil {
			return n, err
		}
		n.Children = append(n.Children, value)
	}
	if from.Kind == yaml.MappingNode {
		return n.paired()
	}
	return n, nil
}

// paired turns alternating keys and values into a mapping, with what it merges and does not override.
func (n Node) paired() (Node, error) {
	var own, merged []Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Children, 2) {
		entry := pair[1]
		entry.Key, entry.Line, entry.remark = pair[0].Flat(), pair[0].Line, cmp.Or(entry.remark, pair[0].remark)
		if entry.Key == "<<" {
			for _, source := range append([]Node{entry}, entry.Items()...) {
				merged = append(merged, source.Entries()...)
			}
			continue
		}
		if first := lines[entry.Key]; first > 0 {
			return n, repeatedKey(entry, first)
		}
		own, lines[entry.Key] = append(own, entry), entry.Line
	}
	for _, entry := range merged {
		if lines[entry.Key] == 0 {
			own, lines[entry.Key] = append(own, entry), entry.Line
		}
	}
	n.Shape, n.Children = Mapping, own
	return n, nil
}

func repeatedKey(entry Node, first int) *Error {
	return &Error{Line: entry.Line, Cause: fmt.Sprintf("the key %.60q is already on line %d", entry.Key, first)}
}
