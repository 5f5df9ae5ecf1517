package javascript

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// outline finds the declarations of one file's results.
type outline struct {
	// tests are in the order of their lines.
	tests  []*lang.Test
	byName map[string][]*lang.Test
	// computed are the tests whose names are made at run time.
	computed []*lang.Test
	// seen counts the results so far that had no line, by their names.
	seen map[string]int
}

func newOutline(declared []*lang.Test) *outline {
	o := &outline{byName: map[string][]*lang.Test{}, seen: map[string]int{}}
	for _, test := range declared {
		o.byName[test.Name] = append(o.byName[test.Name], test)
		if !test.Group {
			o.tests = append(o.tests, test)
			if isComputed(test) {
				o.computed = append(o.computed, test)
			}
		}
	}
	slices.SortStableFunc(o.tests, func(a, b *lang.Test) int { return cmp.Compare(a.Line, b.Line) })
	return o
}

// declaration goes by line where the names agree, else by the names alone, and
// else gives the innermost block that the names show.
func (o *outline) declaration(names []string, line int) *lang.Test {
	after, _ := slices.BinarySearchFunc(o.tests, line+1, func(test *lang.Test, line int) int { return test.Line - line })
	for i := after - 1; i >= 0 && o.tests[i].Line == o.tests[after-1].Line; i-- {
		// A wrapper around the runner's function may add to the name.
		if test := o.tests[i]; fits(test, names) || test.Line == line && strings.Contains(names[len(names)-1], test.Name) && isWithin(test, names) {
			return test
		}
	}
	exactly := func(candidates []*lang.Test, names []string, group bool) []*lang.Test {
		return slices.DeleteFunc(slices.Clone(candidates), func(test *lang.Test) bool {
			return test.Group != group || test.Depth() != len(names) || !fits(test, names)
		})
	}
	if named := exactly(o.byName[names[len(names)-1]], names, false); len(named) > 0 {
		// Each project runs the file anew.
		key := strings.Join(names, "\x00")
		o.seen[key]++
		return named[(o.seen[key]-1)%len(named)]
	}
	if computed := exactly(o.computed, names, false); len(computed) == 1 && line == 0 {
		return computed[0]
	}
	for depth := len(names) - 1; depth > 0; depth-- {
		if groups := exactly(o.byName[names[depth-1]], names[:depth], true); len(groups) == 1 {
			return groups[0]
		}
	}
	return nil
}

// fits reports whether a declaration could have given a result its names.
func fits(test *lang.Test, names []string) bool {
	return couldBeNamed(test, names[len(names)-1]) && isWithin(test, names)
}

// isWithin reports whether a result's names show the blocks around a declaration.
// They may show more, when a function declares the test for several blocks.
func isWithin(test *lang.Test, names []string) bool {
	block := test.Parent
	for _, name := range slices.Backward(names[:len(names)-1]) {
		if block != nil && couldBeNamed(block, name) {
			block = block.Parent
		}
	}
	return block == nil
}

// placeholders open what .each and .for fill in.
const placeholders = "%$"

func isComputed(test *lang.Test) bool {
	return test.Name == "" || strings.ContainsAny(test.Name, placeholders)
}

func couldBeNamed(test *lang.Test, name string) bool {
	if i := strings.IndexAny(test.Name, placeholders); i >= 0 {
		return strings.HasPrefix(name, test.Name[:i])
	}
	return test.Name == "" || test.Name == name
}
