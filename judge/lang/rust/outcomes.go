package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// record is a line of the shim's results.
type record struct {
	// Root is the absolute path of the crate's first file, and Name the test's path in the crate.
	Root, Name string
	Status     lang.Status
	// File and Line are where it panicked, as printed.
	Message, File, Line string
}

func outcomes(run *lang.Run) ([]lang.Outcome, error) {
	var found []lang.Outcome
	c := crates{run, map[*treesitter.Node]map[string][]item{}}
	err := lang.ReadRecords(run, func(r record) error {
		root := run.Files.File(r.Root)
		outcome := lang.Outcome{File: root, Status: r.Status, Problem: run.Files.At(r.File, r.Line, r.Message)}
		if root != "" && r.Status != lang.Broken {
			outcome.Names = strings.Split(strings.ReplaceAll(r.Name, "r#", ""), "::")
			if len(outcome.Names) > lang.MaxNesting {
				return lang.ErrTooDeep
			}
			outcome.File, outcome.Test = c.find(c.open(root, path.Dir(root)), outcome.Names)
		}
		if outcome.File != "" {
			found = append(found, outcome)
		}
		return nil
	})
	return found, err
}

// crates follows the paths of tests through modules, as the compiler does.
type crates struct {
	run *lang.Run
	// members has the tests and modules of each body, by name.
	members map[*treesitter.Node]map[string][]item
}

type module struct {
	file string
	body *treesitter.Node
	// folder holds the files of its modules, and paths is where their #[path] starts.
	folder, paths string
}

func (c crates) open(file, folder string) module {
	m := module{file: file, folder: folder, paths: path.Dir(file)}
	if parsed := c.run.Parse(file); parsed != nil {
		m.body = treesitter.Of(parsed).Root
	}
	return m
}

func (c crates) named(m module, name string) []item {
	if c.members[m.body] == nil {
		members := map[string][]item{}
		for _, i := range items(m.body) {
			if i.isTest() || i.Is("mod_item") {
				members[i.name()] = append(members[i.name()], i)
			}
		}
		c.members[m.body] = members
	}
	return c.members[m.body][name]
}

// find gives no test for one that a macro made, or that has a twin under another cfg.
func (c crates) find(m module, names []string) (string, *lang.Test) {
	file, found := m.file, []*lang.Test{}
	for _, i := range c.named(m, names[0]) {
		var test *lang.Test
		if i.isTest() {
			// Names beyond it are the cases that its attributes declare.
			tests := c.run.Named(m.file, names[0])
			if at := slices.IndexFunc(tests, func(t *lang.Test) bool { return t.Line == i.Line && !t.Group }); at >= 0 {
				test = tests[at]
			}
		} else if inner := c.enter(m, i); len(names) > 1 && inner.file != "" {
			file, test = c.find(inner, names[1:])
		}
		if test != nil {
			found = append(found, test)
		}
	}
	if len(found) != 1 {
		return file, nil
	}
	return found[0].File, found[0]
}

func (c crates) enter(outer module, i item) module {
	given, folder := i.value("path"), path.Join(outer.folder, i.name())
	if body := i.Field("body"); body != nil {
		folder = path.Join(outer.folder, cmp.Or(given, i.name()))
		return module{outer.file, body, folder, folder}
	}
	files := []string{folder + ".rs", folder + "/mod.rs"}
	if given != "" {
		files = []string{path.Join(outer.paths, given)}
		folder = path.Dir(files[0])
	}
	for _, file := range files {
		if c.run.Source.ID(file) != "" {
			return c.open(file, folder)
		}
	}
	return module{}
}
