// Package projects works out, for a repository of several projects, which of
// them a change affects and what each needs installed.
package projects

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/memo"
)

// Plan says which projects to run for a change.
type Plan struct {
	// Rules is the manifest with each project's DependsOn complete, and with
	// its steps after those of the projects that it depends on.
	Rules *manifest.Manifest
	// Affected says, by the name of a project, why it must run.
	Affected map[string]string
	// Answering names the projects whose tests the owed criteria may rest on.
	Answering map[string]bool
}

// NewPlan leaves a project out only when nothing that it could use has changed.
func NewPlan(rules *manifest.Manifest, c *change.Change, store memo.Store) Plan {
	plan := Plan{Rules: rules, Affected: map[string]string{}, Answering: map[string]bool{}}
	if len(rules.Projects) == 0 {
		return plan
	}
	survey, direct, touched := newSurveyor(rules, store, c.Head, c.MergeBase), map[string]needs{}, map[string]string{}
	for _, project := range rules.Projects {
		direct[project.Name] = survey.needsOf(project)
		touched[project.Name] = touches(rules, project, direct[project.Name], c.Files)
	}
	survey.silent.Keep()
	plan.Rules = arranged(rules, direct)
	wanted := c.WantedTests()
	for _, project := range plan.Rules.Projects {
		reason := touched[project.Name]
		for _, name := range project.DependsOn {
			if reason == "" && touched[name] != "" {
				reason = "it depends on " + name
			}
		}
		if answers(rules, project, c, wanted) {
			plan.Answering[project.Name], reason = true, cmp.Or(reason, "it may hold tests of the owed criteria")
		}
		if reason != "" {
			plan.Affected[project.Name] = reason
		}
	}
	return plan
}

// touches says how the change bears on a project, other than through another project.
func touches(rules *manifest.Manifest, project manifest.Project, n needs, files []change.File) string {
	if len(files) == 0 {
		return "with no change to go by, every project runs"
	}
	for _, changed := range files {
		for _, file := range []string{changed.Path, changed.OldPath} {
			watched := slices.ContainsFunc(project.Watches, func(glob string) bool {
				return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
			})
			for above := file; above != "." && !watched; above = path.Dir(above) {
				watched = n.paths[above]
			}
			if project.Holds(file) || watched || isShared(rules, project, file) {
				return file + " changed"
			}
		}
	}
	return ""
}

// isShared reports whether a file outside a project could be used by it with no sign of that.
func isShared(rules *manifest.Manifest, project manifest.Project, file string) bool {
	shared := !isDocumentation(file)
	for _, other := range rules.Projects {
		switch {
		case !other.Holds(file):
		case !other.Holds(project.Dir):
			return false
		// The project around this one also holds what they share. Only its own code is its alone.
		case catalog.IsSource(file) && writtenIn(file, other.Language) && project.Language != "" && !writtenIn(file, project.Language):
			shared = false
		}
	}
	return shared
}

func writtenIn(file, language string) bool {
	return slices.ContainsFunc(ecosystems, func(e *ecosystem) bool {
		return slices.Contains(e.languages, language) && slices.Contains(e.extensions, path.Ext(file))
	})
}

// isDocumentation is true only of what is plainly written for people.
func isDocumentation(file string) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	switch {
	case lang.InTestFolder(file) || lang.Under(file, "testdata", "fixtures", "__fixtures__", "templates"):
		return false
	case slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, extension):
		return true
	case extension == "" || extension == ".txt":
		return slices.Contains([]string{"readme", "license", "licence", "copying", "notice", "authors", "changelog", "codeowners"}, strings.TrimSuffix(name, extension))
	default:
		return lang.Under(file, "doc", "docs") && slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf"}, extension)
	}
}

func answers(rules *manifest.Manifest, project manifest.Project, c *change.Change, wanted []string) bool {
	// Tests in a language that is not read show their names only when they run.
	if len(c.Owed()) > 0 && (project.Language == "" || !catalog.Reads(project.Language)) {
		return true
	}
	readsSpecs := len(c.Specs) > 0 && slices.ContainsFunc(rules.Steps, func(step manifest.Step) bool {
		return step.Project == project.Name && (step.SkipWhen == manifest.NoSpec || strings.Contains(step.Run, "SPEC_FILE"))
	})
	return readsSpecs || slices.ContainsFunc(wanted, func(file string) bool { return project.Holds(file) || !anyHolds(rules.Projects, file) })
}

func anyHolds(projects []manifest.Project, file string) bool {
	return slices.ContainsFunc(projects, func(p manifest.Project) bool { return p.Holds(file) })
}

// nested lists the projects in folders below a project's.
func nested(rules *manifest.Manifest, project manifest.Project) []manifest.Project {
	return slices.DeleteFunc(slices.Clone(rules.Projects), func(other manifest.Project) bool {
		return other.Dir == project.Dir || !project.Holds(other.Dir)
	})
}

func arranged(rules *manifest.Manifest, direct map[string]needs) *manifest.Manifest {
	m := *rules
	m.Projects, m.Steps = slices.Clone(m.Projects), slices.Clone(m.Steps)
	depth := map[string]int{}
	for i, project := range m.Projects {
		reached := map[string]bool{project.Name: true}
		for queue := []string{project.Name}; len(queue) > 0; queue = queue[1:] {
			for name := range direct[queue[0]].projects {
				if !reached[name] {
					reached[name], queue = true, append(queue, name)
				}
			}
		}
		delete(reached, project.Name)
		// A project reaches more than any that it depends on. In a cycle, the manifest's order stands.
		m.Projects[i].DependsOn, depth[project.Name] = slices.Sorted(maps.Keys(reached)), len(reached)
	}
	for first := 0; first < len(m.Steps); {
		end := first + 1
		for end < len(m.Steps) && m.Steps[end].Project != "" && m.Steps[end].Stem() == m.Steps[first].Stem() {
			end++
		}
		slices.SortStableFunc(m.Steps[first:end], func(a, b manifest.Step) int { return depth[a.Project] - depth[b.Project] })
		first = end
	}
	return &m
}
