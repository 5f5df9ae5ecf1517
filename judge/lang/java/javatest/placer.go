package javatest

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

// placer finds the declarations behind a report's class and method.
type placer struct {
	run   *lang.Run
	files map[string]*javaFile
	// classes has every class of the test code by its simple name. It is made on demand.
	classes map[string][]declaration
}

type javaFile struct {
	pkg string
	// members has the declarations by their parent.
	members map[*lang.Test][]declaration
}

func newPlacer(run *lang.Run) func(lang.Reported) lang.Outcome {
	return (&placer{run: run, files: map[string]*javaFile{}}).place
}

func (p *placer) open(name string) *javaFile {
	if p.files[name] != nil {
		return p.files[name]
	}
	file := &javaFile{members: map[*lang.Test][]declaration{}}
	p.files[name] = file
	shared := p.run.Tests(name)
	if len(shared) == 0 {
		return file
	}
	parsed := p.run.Parse(name)
	for _, node := range treesitter.Of(parsed).Root.Named() {
		if parts := node.Named(); node.Is("package_declaration") && len(parts) > 0 {
			file.pkg = parts[len(parts)-1].Text + "."
		}
	}
	// Outcomes must point at the declarations that all gates share.
	declared, _ := declarations(parsed)
	for i, d := range declared {
		d.Test = shared[i]
		file.members[d.Parent] = append(file.members[d.Parent], d)
	}
	return file
}

// named lists the classes of test code that have a simple name.
func (p *placer) named(name string) []declaration {
	if p.classes == nil {
		p.classes = map[string][]declaration{}
		for _, file := range p.run.Source.Paths() {
			if path.Ext(file) != ".java" || lang.Foreign(file) || !declaresTests(file) {
				continue
			}
			for _, members := range p.open(file).members {
				for _, d := range members {
					if d.Group {
						p.classes[d.Name] = append(p.classes[d.Name], d)
					}
				}
			}
		}
	}
	return slices.Clone(p.classes[name])
}

func (p *placer) binaryName(class *lang.Test) string {
	return p.open(class.File).pkg + strings.Join(names(class), "$")
}

func names(test *lang.Test) []string {
	if test == nil {
		return nil
	}
	return append(names(test.Parent), test.Name)
}

// class finds a class by its binary name. Modules may each have one of that name.
func (p *placer) class(name, origin string) []declaration {
	return nearest(slices.DeleteFunc(p.named(simpleName(name)), func(d declaration) bool { return p.binaryName(d.Test) != name }), origin)
}

// byDisplayName serves a report that has the true name only in its suite: it
// looks through that file for the class, or else for one that has the method.
func (p *placer) byDisplayName(c lang.Reported) (classes []declaration) {
	for _, suite := range p.class(c.Suite, c.Origin) {
		for _, members := range p.open(suite.File).members {
			for _, d := range members {
				if !d.Group {
					continue
				}
				if _, _, found := p.method(d, c.Name, map[*lang.Test]bool{}); found {
					classes = append(classes, d)
				}
			}
		}
	}
	if named := slices.DeleteFunc(slices.Clone(classes), func(d declaration) bool { return cmp.Or(d.display, d.Name) != c.Class }); len(named) > 0 {
		return named
	}
	return classes
}

func (p *placer) place(c lang.Reported) lang.Outcome {
	classes := p.class(c.Class, c.Origin)
	if len(classes) == 0 {
		classes = p.byDisplayName(c)
	}
	if len(classes) != 1 {
		return lang.Outcome{}
	}
	class := classes[0]
	outcome := lang.Outcome{File: class.File, Names: names(class.Test), Problem: thrownAt(c.Trace, class.File)}
	switch method, row, found := p.method(class, c.Name, map[*lang.Test]bool{}); {
	case found:
		outcome.Test, outcome.Names = method.Test, append(outcome.Names, cmp.Or(method.display, method.Name))
		if row != "" {
			outcome.Names = append(outcome.Names, cmp.Or(c.Display, row))
		}
	case c.Status != lang.Passed && slices.Contains([]string{"", c.Class, "initializationError", "executionError", "classMethod"}, c.Name):
		// The class as a whole was skipped, or failed in its set-up.
		outcome.Test = class.Test
	default:
		outcome.Names = append(outcome.Names, cmp.Or(c.Display, c.Name))
	}
	return outcome
}

// nearest keeps the classes whose files share the most folders with a path.
func nearest(classes []declaration, file string) []declaration {
	if len(classes) == 0 {
		return nil
	}
	shared := func(d declaration) int {
		folder := path.Dir(d.File)
		for folder != "." && !strings.HasPrefix(file, folder+"/") {
			folder = path.Dir(folder)
		}
		return len(strings.TrimPrefix(folder, "."))
	}
	most := shared(slices.MaxFunc(classes, func(a, b declaration) int { return shared(a) - shared(b) }))
	return slices.DeleteFunc(classes, func(d declaration) bool { return shared(d) < most })
}

// reportedName is a method, its parameters' types and the row of its table.
var reportedName = lazy.Regexp(`(?s)^([^\s({\[]*)(?:[({]([^)}]*)[)}])?\s*(.*)$`)

// method looks in a class, and then in those that it inherits from.
func (p *placer) method(class declaration, reported string, seen map[*lang.Test]bool) (method declaration, row string, found bool) {
	seen[class.Test] = true
	parts := reportedName().FindStringSubmatch(reported)
	var types []string
	for name := range strings.FieldsFuncSeq(parts[2], func(r rune) bool { return r == ',' }) {
		types = append(types, simpleName(name))
	}
	for _, fits := range []func(declaration) bool{
		func(d declaration) bool { return d.display != "" && d.display == reported },
		func(d declaration) bool { return d.Name == parts[1] && slices.Equal(d.parameters, types) },
		func(d declaration) bool { return d.Name == parts[1] },
	} {
		fitting := slices.DeleteFunc(slices.Clone(p.open(class.File).members[class.Test]), func(d declaration) bool { return d.Group || !fits(d) })
		if len(fitting) > 0 {
			if fitting[0].display != reported {
				row = parts[3]
			}
			return fitting[0], row, len(fitting) == 1
		}
	}
	for _, name := range class.supertypes {
		if supertypes := nearest(p.named(name), class.File); len(supertypes) == 1 && !seen[supertypes[0].Test] {
			if method, row, found = p.method(supertypes[0], reported, seen); found {
				break
			}
		}
	}
	return method, row, found
}

var frame = lazy.Regexp(`\(([^():]+\.java):(\d+)\)`)

// thrownAt finds the innermost line of a stack trace that is in the test's file.
func thrownAt(trace, file string) lang.Diagnostic {
	for _, match := range frame().FindAllStringSubmatch(trace, -1) {
		if line, err := strconv.Atoi(match[2]); err == nil && match[1] == path.Base(file) {
			return lang.Diagnostic{File: file, Line: line}
		}
	}
	return lang.Diagnostic{}
}
