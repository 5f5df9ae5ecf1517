package code

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"sync"

	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lazy"
	"lattice/judge/workspace"
)

// standing is what a source file is for, which decides what it may honestly do.
type standing int

const (
	production standing = iota
	tests
	generated
	// aside is samples, fixtures and tooling, which the product does not run.
	aside
	// foreign is vendored or bundled code, test data and Lattice's own files.
	foreign
)

var (
	tooling       = lazy.Regexp(`(^|/)(_?examples?|benchmarks?|perf-measures|\.[\w-]+)/|^(scripts?|tools|hack|build)/|\.(stories|bench|d|test-d)\.[cm]?[jt]sx?$`)
	configuration = lazy.Regexp(`\.conf(ig)?\.[cm]?[jt]s$|(^|/)(\.\w+rc\.c?js|noxfile\.py|[Gg]ulpfile\.\w+)$|^setup\.py$`)
	testSupport   = lazy.Regexp(`(?i)(^|/)(_?testing|test[-_]?(utils?|helpers?|support|lib|kit)|runtime[-_]tests)(/|\.\w+$)|` +
		`(^|/)((jest|vitest|mocha|test)[.-]setup|setup[-_]?tests?)\.\w+$`)
	bundled = lazy.Regexp(`\.(min|bundle)\.js$|(^|/)\.pnp\.`)
)

func standingOf(tree *workspace.Tree, name string) standing {
	switch role := catalog.RoleOf(tree, name); {
	case lang.Foreign(name) || bundled().MatchString(name):
		return foreign
	case catalog.ServesTests(name) && !lang.Under(name, "fixtures", "__fixtures__") || path.Base(name) == "conftest.py":
		return tests
	case role == lang.Other:
		return generated
	case testSupport().MatchString(name):
		return tests
	case role == lang.TestCode || lang.Incidental(name) || tooling().MatchString(name) || configuration().MatchString(name):
		return aside
	}
	return production
}

// file is one version of a source file.
type file struct {
	tree     *workspace.Tree
	path     string
	standing standing
	// code is nil for a language with no parser.
	code *lang.Code
	// content is empty, and outline nil, when the file is past a limit.
	content func() string
	outline func() (*lang.Outline, error)
	// before is the version on the merge base, for a file of the head that has one.
	before *file
}

// comparison is the changed source files, on both sides.
type comparison struct {
	*change.Change
	base, head []*file
	locator    *lang.Locator
	// These are filled on demand. overridden holds each class and method that a subclass replaces.
	overridden map[[2]string]bool
	testFiles  []*testFile
	specs      specText
	// err is the first failure to read from git.
	err error
}

func compare(changed *change.Change) *comparison {
	c := &comparison{Change: changed, locator: lang.NewLocator(changed.Head, "")}
	for _, entry := range changed.Files {
		before := c.open(changed.MergeBase, entry.OldPath)
		if before != nil {
			c.base = append(c.base, before)
		}
		if after := c.open(changed.Head, entry.Path); after != nil {
			after.before = before
			c.head = append(c.head, after)
		}
	}
	return c
}

// open returns nil unless the commit has such a source file.
func (c *comparison) open(tree *workspace.Tree, name string) *file {
	if tree.ID(name) == "" || !catalog.IsSource(name) {
		return nil
	}
	f := &file{tree: tree, path: name, standing: standingOf(tree, name), code: catalog.CodeOf(name)}
	f.content = sync.OnceValue(func() string { return c.read(tree, name) })
	f.outline = sync.OnceValues(func() (*lang.Outline, error) {
		if f.code == nil {
			return nil, nil
		}
		parsed, err := c.Parser.Parse(tree, name)
		if parsed == nil {
			return nil, err
		}
		return f.code.Outline(parsed), nil
	})
	return f
}

func (c *comparison) read(tree *workspace.Tree, name string) string {
	content, err := tree.Read(name)
	if !errors.Is(err, workspace.ErrTooLarge) {
		c.err = cmp.Or(c.err, err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// terms is empty for a file that cannot be parsed, which inspect reports.
func (f *file) terms() []*lang.Term {
	if outline, _ := f.outline(); outline != nil {
		return outline.Terms
	}
	return nil
}

// ships reports whether the product runs the file as its own code.
func (f *file) ships() bool { return f.standing == production || f.standing == generated }

// isTested reports whether a test of the file would count as one of the project's code.
func (f *file) isTested() bool {
	return f.ships() || f.standing == aside && !catalog.ServesTests(f.path)
}
