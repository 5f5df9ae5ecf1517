// Package adopt sets a repository up for Lattice: it detects what is there,
// writes the first files, and explains what is still missing.
package adopt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/script"
)

// Project is a folder with code to check, and the commands that check it.
type Project struct {
	Name, Dir, Language string
	Frameworks          []string
	Setup               string
	Build, Lint, Test   string
	// Notes say what was passed over, and why.
	Notes []string
}

func (p *Project) holds(file string) bool { return manifest.Project{Dir: p.Dir}.Holds(file) }

func (p *Project) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// detect finds a repository's projects, outermost first.
func (t toolbox) detect() []*Project {
	found := slices.Concat(t.goProjects(), t.pythonProjects(), t.cargoProjects(), t.javaProjects())
	found = append(found, t.nodeProjects(found)...)
	if len(found) == 0 {
		found = []*Project{{Dir: "."}}
	}
	slices.SortStableFunc(found, func(a, b *Project) int { return strings.Compare(a.Dir, b.Dir) })
	for _, p := range found {
		t.preferMake(p, len(found) == 1)
		p.Frameworks = t.frameworks(p)
	}
	// A project needs a command, and with none at all the repository is one empty project.
	if checked := slices.DeleteFunc(slices.Clone(found), func(p *Project) bool { return p.Build+p.Lint+p.Test == "" }); len(checked) > 0 {
		found = checked
	} else {
		found = []*Project{{Dir: ".", Language: found[0].Language, Notes: found[0].Notes}}
	}
	name(found)
	return found
}

// name calls each project after its folder, or more fully where that is not enough.
func name(projects []*Project) {
	plain := strings.NewReplacer("/", "-", ",", "-")
	short := func(p *Project) string { return path.Base(p.Dir) }
	for _, p := range projects {
		p.Name = short(p)
		for _, other := range projects {
			if other != p && short(other) == short(p) {
				p.Name = p.Dir
			}
		}
		if p.Dir == "." {
			p.Name = "root"
		}
		if slices.ContainsFunc(projects, func(other *Project) bool {
			return other != p && (other.Dir == p.Dir || p.Dir == "." && other.Dir == "root")
		}) {
			p.Name += "-" + p.Language
		}
		p.Name = strings.Join(strings.Fields(plain.Replace(p.Name)), "-")
	}
}

// folders lists those that have one of some files, other than samples, fixtures and tooling.
func (t toolbox) folders(names ...string) []string {
	var dirs []string
	for _, file := range t.Paths() {
		dir := path.Dir(file)
		hidden := dir != "." && (strings.Contains("/"+dir, "/.") || strings.Contains("/"+dir, "/_"))
		aside := lang.Incidental(file) || lang.InTestFolder(file) || lang.Under(file, "playground", "benchmarks", "bench", "demo", "template", "templates")
		if slices.Contains(names, path.Base(file)) && !hidden && !aside && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// own keeps the files below a folder that lie in none of the other folders below it.
func own(files []string, dir string, dirs []string) []string {
	holds := func(dir, file string) bool { return manifest.Project{Dir: dir}.Holds(file) }
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !holds(dir, file) || slices.ContainsFunc(dirs, func(inner string) bool { return inner != dir && holds(dir, inner) && holds(inner, file) })
	})
}

func (t toolbox) testFiles(extension string) []string {
	return slices.DeleteFunc(catalog.TestFiles(t.Tree), func(file string) bool { return path.Ext(file) != extension })
}

func (t toolbox) hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.Has(path.Join(dir, name)) })
}

// mentions reports whether any of a folder's files holds a text, in any letter case.
func (t toolbox) mentions(dir, text string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(t.Text(path.Join(dir, name))), text) })
}

// first returns the first of some commands to which there is no objection.
func (t toolbox) first(p *Project, commands ...string) string {
	for _, command := range commands {
		objection := t.objection(p.Dir, command)
		if objection == "" {
			return command
		}
		p.note("`%s` is left out: it %s.", command, objection)
	}
	return ""
}

// preferMake takes a Makefile's targets, which hold the flags that the team
// uses, where they check this project and do nothing that a judge cannot.
func (t toolbox) preferMake(p *Project, alone bool) {
	if !t.hasAny(p.Dir, "Makefile", "GNUmakefile", "makefile") {
		return
	}
	for _, slot := range []struct {
		command *string
		targets []string
	}{{&p.Build, []string{"build"}}, {&p.Lint, []string{"lint"}}, {&p.Test, []string{"test", "tests", "test-unit", "unit-test", "check"}}} {
		for _, target := range slot.targets {
			steps := t.reached(p.Dir, "make "+target)
			found := runnersOf(steps)
			suits := slices.ContainsFunc(steps, script.Step.IsCheck) && !slices.ContainsFunc(steps, func(step script.Step) bool {
				return strings.Contains(step.Words[0], "$") || !alone && step.Dir != p.Dir
			})
			if slot.command == &p.Test {
				suits = suits && len(found) > 0 && (alone || !slices.ContainsFunc(found, func(r runner) bool { return r.language != p.Language }))
			}
			if suits || p.Language == "" && len(steps) > 0 {
				if command := t.first(p, "make "+target); command != "" {
					*slot.command = command
					break
				}
			}
		}
	}
}

// knownFrameworks maps, for each language, a dependency to what people call it.
var knownFrameworks = map[string][][2]string{
	"go":     {{"gin-gonic/gin", "Gin"}, {"labstack/echo", "Echo"}, {"go-chi/chi", "chi"}, {"gofiber/fiber", "Fiber"}, {"gorilla/mux", "gorilla/mux"}, {"gorm.io/gorm", "GORM"}, {"entgo.io/ent", "ent"}},
	"python": {{"fastapi", "FastAPI"}, {"flask", "Flask"}, {"django", "Django"}, {"sqlalchemy", "SQLAlchemy"}, {"sqlmodel", "SQLModel"}},
	"node": {
		{"express", "Express"}, {"@nestjs/core", "NestJS"}, {"fastify", "Fastify"}, {"koa", "Koa"}, {"hono", "Hono"}, {"next", "Next.js"},
		{"react", "React"}, {"vue", "Vue"}, {"@prisma/client", "Prisma"}, {"sequelize", "Sequelize"}, {"typeorm", "TypeORM"}, {"drizzle-orm", "Drizzle"},
	},
	"java": {{"org.springframework", "Spring"}, {"mybatis", "MyBatis"}},
	"rust": {{"axum", "axum"}, {"actix-web", "Actix"}},
}

func (t toolbox) frameworks(p *Project) []string {
	var names []string
	for _, known := range knownFrameworks[p.Language] {
		uses := t.mentions(p.Dir, known[0], "go.mod", "pyproject.toml", "requirements.txt", "setup.py", "Pipfile", "pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml")
		switch p.Language {
		case "node":
			uses = t.Value(path.Join(p.Dir, "package.json")).Get("dependencies", known[0]) != nil
		case "go":
			uses = uses && !t.mentions(p.Dir, "module github.com/"+known[0], "go.mod")
		}
		if uses {
			names = append(names, known[1])
		}
	}
	return names
}

// Kind is the project's language, with its frameworks.
func (p *Project) Kind() string {
	kind := cmp.Or(p.Language, "no known language")
	if len(p.Frameworks) > 0 {
		kind += " (" + strings.Join(p.Frameworks, ", ") + ")"
	}
	return kind
}
