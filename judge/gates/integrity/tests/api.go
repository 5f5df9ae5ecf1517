package tests

import (
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/suite/term"
)

// surface is what the changed files of one side declare.
type surface struct {
	// declarations holds the values of each name, members included.
	declarations map[string][]*term.Term
	// production counts the declarations of each name that are not for tests.
	production map[string]int
	// members holds the names that each class of production code declares.
	members map[string]map[string]bool
	// words holds each name that a production file uses, by the file's path in the head.
	words map[string]map[string]bool
}

// api is how a change alters the names that tests can use.
type api struct {
	base, head surface
	// movesFiles is true when some code is no longer at its path.
	movesFiles bool
	// renamed and renamedFrom hold the renames that have been relied on, so that they stay one to one.
	renamed, renamedFrom map[string]string
	// dropped is nil until it is asked for.
	dropped map[string]bool
}

func readAPI(c *change.Change, s *suites) *api {
	a := &api{base: newSurface(), head: newSurface(), renamed: map[string]string{}, renamedFrom: map[string]string{}}
	for _, file := range c.Files {
		a.base.read(s.base, c.MergeBase, file.OldPath, file.Path)
		a.head.read(s.head, c.Head, file.Path, file.Path)
		a.movesFiles = a.movesFiles || catalog.Parses(file.OldPath) && c.Head.ID(file.OldPath) == ""
	}
	return a
}

func newSurface() surface {
	return surface{map[string][]*term.Term{}, map[string]int{}, map[string]map[string]bool{}, map[string]map[string]bool{}}
}

func (s surface) read(suites *catalog.Suites, src lang.Source, file, key string) {
	if src.ID(file) == "" || !catalog.Parses(file) {
		return
	}
	// A file that cannot be read explains no change to a test.
	code, err := suites.Of(file).Lower(file)
	if err != nil {
		return
	}
	isProduction := !catalog.ServesTests(file)
	var add func(name string, value *term.Term)
	add = func(name string, value *term.Term) {
		if value.Op == term.OpImport {
			return
		}
		s.declarations[name] = append(s.declarations[name], value)
		if isProduction {
			s.production[name]++
		}
		if value.Op == term.OpClass {
			declared(value.Kids[1], add)
			if isProduction {
				s.addMembers(name, value)
			}
		} else if value.Op == term.OpFunc && term.Among(name, constructors) {
			declared(value.Kids[1], func(field string, _ *term.Term) { add(field, term.Nil) })
		}
	}
	declared(code, add)
	if isProduction {
		s.words[key] = map[string]bool{}
		code.Walk(map[*term.Term]bool{}, func(t *term.Term) { s.words[key][strings.TrimPrefix(t.Text, `"`)] = true })
	}
}

func (s surface) addMembers(class string, value *term.Term) {
	if s.members[class] == nil {
		s.members[class] = map[string]bool{}
	}
	declared(value.Kids[1], func(name string, member *term.Term) {
		s.members[class][name] = true
		if member.Op == term.OpFunc && term.Among(name, constructors) {
			declared(member.Kids[1], func(field string, _ *term.Term) { s.members[class][field] = true })
		}
	})
}

const constructors = "__init__ constructor"

func (a *api) lost(name string) bool {
	return len(a.base.declarations[name]) > len(a.head.declarations[name])
}

func (a *api) gained(name string) bool {
	return len(a.head.declarations[name]) > len(a.base.declarations[name])
}

// renames reports whether a name took the place of another. A constant must keep its value.
func (a *api) renames(old, name string) bool {
	if known, ok := a.renamed[old]; ok || a.renamedFrom[name] != "" {
		return known == name
	}
	forwards := slices.ContainsFunc(a.head.declarations[old], func(value *term.Term) bool { return isAlias(value, name) })
	if !a.gained(name) && !a.implemented(name) || !a.lost(old) && !forwards {
		return false
	}
	for _, before := range a.base.declarations[old] {
		for _, after := range a.head.declarations[name] {
			if before.Op == after.Op && (before.Op != term.OpLiteral || before.Is(after)) || isCode(before) && isCode(after) {
				a.renamed[old], a.renamedFrom[name] = name, old
				return true
			}
		}
	}
	return false
}

// isCode reports whether a declaration is a function or a class that has one, and no mere type.
func isCode(value *term.Term) bool {
	found := value.Op == term.OpFunc
	if value.Op == term.OpClass {
		declared(value.Kids[1], func(_ string, member *term.Term) { found = found || member.Op == term.OpFunc })
	}
	return found
}

// implemented reports whether a name that was only a type's is now that of code.
func (a *api) implemented(name string) bool {
	return !slices.ContainsFunc(a.base.declarations[name], isCode) && slices.ContainsFunc(a.head.declarations[name], isCode)
}

// isAlias reports whether a declaration only passes on to a name.
func isAlias(value *term.Term, name string) bool {
	if value.Op == term.OpFunc {
		body := value.Kids[1]
		// It may first warn that it is deprecated.
		for _, statement := range body.Kids {
			if !slices.Contains([]term.Op{term.OpCall, term.OpLiteral, term.OpLeave}, statement.Op) {
				return false
			}
		}
		value = body.Kid(max(0, len(body.Kids)-1))
		if value.Op == term.OpLeave {
			value = value.Kid(0)
		}
	}
	return value.Callee() == name
}

// removed reports whether production code dropped a name, and did not just call the same code otherwise.
func (a *api) removed(name string) bool {
	if a.base.production[name] <= a.head.production[name] || a.renamed[name] != "" {
		return false
	}
	for other, values := range a.head.declarations {
		if a.gained(other) && slices.ContainsFunc(values, func(after *term.Term) bool {
			return slices.ContainsFunc(a.base.declarations[name], func(before *term.Term) bool { return resembles(before, after) })
		}) {
			return false
		}
	}
	return true
}

// droppedParameter reports whether production code lost a parameter, and has none in its place.
func (a *api) droppedParameter(name string) bool {
	if a.dropped == nil {
		a.dropped = map[string]bool{}
		for callee := range a.base.production {
			before, after := a.resigned(callee, callee)
			if len(before) != 1 || len(after) != 1 || !every(after[0].names, before[0].names, func(a, b string) bool { return a == b }) {
				continue
			}
			for _, parameter := range before[0].names {
				a.dropped[parameter] = a.dropped[parameter] || !slices.Contains(after[0].names, parameter)
			}
		}
	}
	return a.dropped[name]
}

// resembles reports whether two functions or classes share half of their statements.
func resembles(before, after *term.Term) bool {
	if before.Op != after.Op || before.Op != term.OpFunc && before.Op != term.OpClass {
		return false
	}
	statements, shared := before.Kids[1].Kids, 0
	for _, statement := range statements {
		if slices.ContainsFunc(after.Kids[1].Kids, statement.Is) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(statements)
}

// introduces reports whether a production file uses a word that it did not.
func (a *api) introduces(word string) bool { return appears(word, a.base, a.head) }

// drops reports whether a production file no longer uses a word.
func (a *api) drops(word string) bool { return appears(word, a.head, a.base) }

func appears(word string, from, to surface) bool {
	for file, words := range to.words {
		if words[word] && !from.words[file][word] {
			return true
		}
	}
	return len(to.declarations[word]) > len(from.declarations[word])
}

// signature is the parameters of a function or a class, without the receiver.
type signature struct {
	names []string
	// results differs between functions that return different numbers of values.
	results string
}

func (s signature) equal(other signature) bool {
	return s.results == other.results && slices.Equal(s.names, other.names)
}

func (s surface) signatures(name string) []signature {
	var all []signature
	for _, value := range s.declarations[name] {
		var fields []string
		if value.Op == term.OpClass {
			declared(value.Kids[1], func(member string, declaration *term.Term) {
				if term.Among(member, constructors) {
					value = declaration
				} else if declaration.Op != term.OpFunc {
					fields = append(fields, member)
				}
			})
		}
		if value.Op != term.OpFunc {
			all = append(all, signature{names: fields})
			continue
		}
		parameters := value.Kids[0].Kids
		if strings.HasPrefix(value.Kids[0].Text, term.Bound) {
			parameters = parameters[1:]
		}
		one := signature{results: value.Kids[0].Text}
		for _, parameter := range parameters {
			if parameter.Op == term.OpPair || parameter.Op == term.OpSpread {
				parameter = parameter.Kids[0]
			}
			one.names = append(one.names, parameter.Text)
		}
		all = append(all, one)
	}
	return all
}

// resigned lists the signatures that a callee had and has, when they differ.
func (a *api) resigned(old, name string) (before, after []signature) {
	all := a.base.signatures(old)
	after = a.head.signatures(name)
	before = slices.DeleteFunc(slices.Clone(all), func(s signature) bool { return slices.ContainsFunc(after, s.equal) })
	return before, slices.DeleteFunc(after, func(s signature) bool { return slices.ContainsFunc(all, s.equal) })
}
