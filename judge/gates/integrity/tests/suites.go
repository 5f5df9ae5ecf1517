package tests

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
	"lattice/judge/lazy"
)

// suites are the cases, on both sides, that a change could have affected.
type suites struct {
	base, head           *catalog.Suites
	baseCases, headCases []*suite.Case
	// unreadable says why a file's cases are on neither side, by its path in the base.
	unreadable map[string]string
}

// holdsTests ignores a generator's notice, which anyone can add to a test.
func holdsTests(src lang.Source, file string) bool {
	if src.ID(file) == "" || lang.Foreign(file) || byUnits(file) {
		return false
	}
	if catalog.Parses(file) {
		return catalog.ServesTests(file)
	}
	return catalog.RoleOf(src, file) == lang.TestCode
}

func readSuites(c *change.Change) *suites {
	s := &suites{base: catalog.NewSuites(c.Parser, c.MergeBase), head: catalog.NewSuites(c.Parser, c.Head), unreadable: map[string]string{}}
	read := map[string]bool{}
	for _, file := range c.Files {
		read[file.Path] = true
		s.read(c, file.OldPath, file.Path)
	}
	for _, file := range c.Files {
		for _, user := range s.users(c, file) {
			if !read[user] {
				read[user] = true
				s.read(c, user, user)
			}
		}
	}
	return s
}

func (s *suites) read(c *change.Change, oldPath, newPath string) {
	wasTest := holdsTests(c.MergeBase, oldPath)
	var before, after []*suite.Case
	var err error
	if wasTest && !catalog.Parses(oldPath) {
		s.unreadable[oldPath] = "there is no parser for its language"
		return
	}
	if wasTest {
		before, err = s.base.Of(oldPath).Cases(oldPath)
	}
	if err == nil && c.Head.ID(newPath) != "" && catalog.Parses(newPath) && (wasTest || holdsTests(c.Head, newPath)) {
		after, err = s.head.Of(newPath).Cases(newPath)
	}
	switch {
	case err != nil && wasTest:
		s.unreadable[oldPath] = err.Error()
	case wasTest && (isFaulty(c, c.Head, newPath) || isFaulty(c, c.MergeBase, oldPath)):
		s.unreadable[oldPath] = "it does not parse"
		fallthrough
	default:
		s.baseCases, s.headCases = append(s.baseCases, before...), append(s.headCases, after...)
	}
}

func isFaulty(c *change.Change, src lang.Source, file string) bool {
	parsed, err := c.Parser.Parse(src, file)
	return err == nil && parsed != nil && parsed.Syntax.HasErrors()
}

// users lists the test files that may use a helper which a changed file has altered.
func (s *suites) users(c *change.Change, file change.File) []string {
	if !catalog.Parses(file.Path) || !catalog.Parses(file.OldPath) || !holdsTests(c.MergeBase, file.OldPath) && !holdsTests(c.Head, file.Path) {
		return nil
	}
	isConftest := path.Base(file.Path) == "conftest.py"
	before, after := definitions(s.base, c.MergeBase, file.OldPath), definitions(s.head, c.Head, file.Path)
	altered := false
	for name, value := range before {
		altered = altered || mayBeShared(file.Path, name, value) && (after[name] == nil || !after[name].Is(value))
	}
	// A new fixture can replace another, or apply itself.
	if !altered && (!isConftest || maps.EqualFunc(before, after, (*term.Term).Is)) {
		return nil
	}
	var users []string
	others := slices.DeleteFunc(slices.Clone(c.Head.Paths()), func(other string) bool { return !catalog.Parses(other) || !holdsTests(c.Head, other) })
	for helpers := []string{file.OldPath}; len(helpers) > 0; helpers = helpers[1:] {
		others = slices.DeleteFunc(others, func(other string) bool {
			if !s.sees(c, other, helpers[0]) {
				return false
			}
			if users = append(users, other); !testName().MatchString(path.Base(other)) {
				helpers = append(helpers, other)
			}
			return true
		})
	}
	return users
}

var testName = lazy.Regexp(`^test_|[._](test|spec)\.`)

// mayBeShared reports whether another file could depend on a declaration.
func mayBeShared(file, name string, value *term.Term) bool {
	if value.Op == term.OpImport {
		return !testName().MatchString(path.Base(file))
	}
	isTest := strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "test_")
	return !isTest || value.Op != term.OpFunc && (value.Op != term.OpClass || !testName().MatchString(path.Base(file)))
}

// sees reports whether a file shares a helper's names, or mentions its module.
func (s *suites) sees(c *change.Change, file, helper string) bool {
	name, folder := path.Base(helper), path.Dir(helper)
	if name == "conftest.py" || strings.HasSuffix(name, "_test.go") {
		return strings.HasPrefix(file, strings.TrimPrefix(folder+"/", "./")) && (s.head.SharesNames(file, helper) || s.base.SharesNames(file, helper))
	}
	module := strings.TrimSuffix(name, path.Ext(name))
	if path.Ext(name) == ".go" || module == "index" || module == "__init__" {
		module = path.Base(folder)
	}
	// A file that is too large to read was never compared, and has not changed.
	content, err := c.Head.Read(file)
	return err == nil && bytes.Contains(content, []byte(module))
}

// definitions lists what a file declares at its top level.
func definitions(suites *catalog.Suites, src lang.Source, file string) map[string]*term.Term {
	defined := map[string]*term.Term{}
	if src.ID(file) == "" {
		return defined
	}
	if code, err := suites.Of(file).Lower(file); err == nil {
		declared(code, func(name string, value *term.Term) { defined[name] = value })
	}
	return defined
}

// declared visits the names that a block declares.
func declared(block *term.Term, visit func(name string, value *term.Term)) {
	for _, statement := range block.Kids {
		switch {
		case statement.Op == term.OpBlock || statement.Op == term.OpIf || statement.Op == term.OpTry:
			declared(statement, visit)
		case statement.Op == term.OpAssign && statement.Kids[0].Callee() != "":
			visit(statement.Kids[0].Text, statement.Kids[1])
		}
	}
}
