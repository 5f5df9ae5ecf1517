package spec

import (
	"cmp"
	"slices"
	"strings"
)

// Interfaces lists a module's interfaces, each with its name, if any, as its Key.
func (y *YAML) Interfaces() []Node {
	var all []Node
	for _, n := range y.Root.At("interfaces").Children {
		if n.Key == "" && len(n.Entries()) == 1 && n.Children[0].Shape == Mapping && n.At("request", "response").Shape == Absent {
			n = n.Children[0]
		}
		n.Key = cmp.Or(n.Key, n.At("name").Text, n.Text)
		all = append(all, n)
	}
	return all
}

// ChangedInterfaces names the interfaces that a module adds, alters or drops
// since an earlier version. Order, layout and descriptions do not count.
func (s *Spec) ChangedInterfaces(before *Spec) []string {
	if before == nil || before.Dialect != Module {
		return nil
	}
	was, now := before.signatures(), s.signatures()
	var names []string
	for _, side := range []map[string]string{was, now} {
		for name := range side {
			if was[name] != now[name] {
				names = append(names, cmp.Or(name, "an unnamed one"))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Spec) signatures() map[string]string {
	if s.Dialect != Module {
		return nil
	}
	overloads := map[string][]string{}
	for _, n := range s.YAML.Interfaces() {
		n.Children = slices.DeleteFunc(slices.Clone(n.Children), func(part Node) bool { return describes(part) || NameKey(part.Key) == "name" })
		overloads[n.Key] = append(overloads[n.Key], n.signature(0))
	}
	all := map[string]string{}
	for name, signatures := range overloads {
		all[name] = strings.Join(slices.Sorted(slices.Values(signatures)), "\n")
	}
	return all
}

func describes(n Node) bool {
	return slices.Contains([]string{"desc", "description", "summary", "note", "notes", "example", "examples", "描述"}, NameKey(n.Key))
}

// signature spells what a caller can rely on. Depth is 0 for an interface, and 1 for its request.
func (n Node) signature(depth int) string {
	// In a request, type and description are fields. Deeper down they define one.
	isDefinition := depth > 1 && n.At("type", "code").Shape == Scalar
	var parts []string
	for _, child := range n.Children {
		if !isDefinition || !describes(child) {
			parts = append(parts, child.signature(depth+1))
		}
	}
	slices.Sort(parts)
	if depth == 1 {
		n.Key = NameKey(n.Key)
	}
	return n.Key + "(" + strings.Join(strings.Fields(Fold(n.Text)), "") + strings.Join(parts, ",") + ")"
}
