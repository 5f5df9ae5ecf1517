package projects

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lazy"
	"lattice/judge/manifest"
	"lattice/judge/memo"
	"lattice/judge/workspace"
)

// needs is what a project uses outside its folder. It is found by looking for
// names and paths in plain text, in files of any kind: a false hit only runs a
// project that could have been spared, and a miss could pass a broken change.
type needs struct {
	projects map[string]bool
	// paths are files and folders that are no other project's.
	paths map[string]bool
}

type published struct {
	ecosystem *ecosystem
	name      string
}

// surveyor finds the needs of a manifest's projects.
type surveyor struct {
	rules *manifest.Manifest
	// trees are the head and the merge base, since a change may remove what another project still uses.
	trees      []*workspace.Tree
	publishers map[published][]string
	// silent has the files that name nothing outside their project, as most do not.
	silent *memo.Sieve
}

func newSurveyor(rules *manifest.Manifest, store memo.Store, trees ...*workspace.Tree) *surveyor {
	s := &surveyor{rules: rules, trees: trees, publishers: map[published][]string{}}
	for _, tree := range trees {
		for _, project := range rules.Projects {
			for _, file := range s.ownFiles(tree, project) {
				for _, e := range ecosystems {
					if name := e.publishes(tree, file); name != "" {
						key := published{e, canonical(name)}
						s.publishers[key] = append(s.publishers[key], project.Name)
					}
				}
			}
		}
	}
	question := []string{"needs"}
	for key, owners := range s.publishers {
		question = append(question, fmt.Sprintf("%q %q %q", key.ecosystem.languages, key.name, owners))
	}
	slices.Sort(question)
	s.silent = store.Sieve(question...)
	return s
}

func (s *surveyor) ownFiles(tree *workspace.Tree, project manifest.Project) []string {
	inner := nested(s.rules, project)
	return slices.DeleteFunc(slices.Clone(tree.Under(project.Dir)), func(file string) bool {
		return lang.Under(file, "node_modules", "vendor", ".venv") || anyHolds(inner, file)
	})
}

// canonical ignores the differences that Python and Cargo do.
func canonical(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

func (s *surveyor) needsOf(project manifest.Project) needs {
	n, head := needs{map[string]bool{}, map[string]bool{}}, s.trees[0]
	for _, name := range project.DependsOn {
		n.projects[name] = true
	}
	// A link may lead anywhere.
	linked := slices.ContainsFunc(head.Links, func(link string) bool { return project.Holds(link) && !isDocumentation(link) })
	for _, other := range s.rules.Projects {
		if other.Dir != project.Dir && (linked || project.Holds(other.Dir)) {
			n.projects[other.Name] = true
		}
	}
	for _, command := range s.rules.Commands() {
		if command.Project == project.Name {
			script := rootVariable().ReplaceAllString(command.Run, strings.Repeat("../", strings.Count(project.Dir, "/")+1))
			s.notePaths(n, project, project.Dir, script)
		}
	}
	s.readFiles(n, project)
	delete(n.projects, project.Name)
	return n
}

// readFiles adds what a project's own files name.
func (s *surveyor) readFiles(n needs, project manifest.Project) {
	head := s.trees[0]
	version := func(file string) string { return project.Name + "\x00" + project.Dir + "\x00" + head.ID(file) + file }
	files := slices.DeleteFunc(s.ownFiles(head, project), func(file string) bool { return isDocumentation(file) || s.silent.Empty(version(file)) })
	read := head.ReadAhead(files)
	for _, file := range files {
		found := needs{map[string]bool{}, map[string]bool{}}
		content, err := read(file)
		if text := strings.TrimPrefix(string(content), "\ufeff"); !strings.Contains(text[:min(len(text), 1024)], "\x00") {
			s.notePaths(found, project, path.Dir(file), text)
			s.noteNames(found, project, file, text)
		}
		if err == nil && len(found.projects)+len(found.paths) == 0 {
			s.silent.Drop(version(file))
		}
		maps.Copy(n.projects, found.projects)
		maps.Copy(n.paths, found.paths)
	}
}

var (
	rootVariable = lazy.Regexp(`\$\{?PROJECT_ROOT\}?"?/`)
	// upward also takes a path given in pieces, as in join("..", "shared").
	upward    = lazy.Regexp(`\.\.(?:(?:[/\\]+|["']\s*[,/]\s*["'])[\pL\pN_@.+-]+)+`)
	separator = lazy.Regexp(`[/\\"',\s]+`)
	imported  = lazy.Regexp(`(?m)^\s*(?:from|import)\s.*`)
)

func (s *surveyor) notePaths(n needs, project manifest.Project, from, text string) {
	for _, written := range upward().FindAllString(text, -1) {
		// A path starts from its file, or from where the commands run.
		for _, start := range []string{from, project.Dir} {
			target := path.Join(start, separator().ReplaceAllString(written, "/"))
			if project.Holds(target) || (manifest.Project{Dir: target}).Holds(project.Dir) {
				continue
			}
			n.paths[target] = true
			for _, other := range s.rules.Projects {
				// Whatever is above a project lies in the project around it, code or not.
				around := other.Holds(project.Dir)
				if other.Holds(target) && (!around || s.isCode(target)) || (manifest.Project{Dir: target}).Holds(other.Dir) {
					n.projects[other.Name] = true
				}
			}
		}
	}
}

// isCode reports whether an import of a path would load source code.
func (s *surveyor) isCode(target string) bool {
	files := s.trees[0].Paths()
	stem := strings.TrimSuffix(target, path.Ext(target))
	first, _ := slices.BinarySearch(files, stem+".")
	// These are the files that continue the stem with a dot or a slash.
	end, _ := slices.BinarySearch(files, stem+"0")
	return slices.ContainsFunc(files[first:end], catalog.IsSource)
}

func (s *surveyor) noteNames(n needs, project manifest.Project, file, text string) {
	for _, e := range ecosystems {
		var names []string
		switch {
		case e.builds(file):
			names = words(text)
		case !slices.Contains(e.extensions, path.Ext(file)):
		case e == python:
			names = words(strings.Join(imported().FindAllString(text, -1), " "))
		default:
			names = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("\"'`\n", r) })
		}
		for _, name := range names {
			// A package's parts follow its name, after a slash or a dot.
			for name = canonical(name); name != ""; name = name[:max(0, strings.LastIndexAny(name, "/."))] {
				owners := s.publishers[published{e, name}]
				if slices.Contains(owners, project.Name) {
					break
				}
				for _, owner := range owners {
					n.projects[owner] = true
				}
				if len(owners) > 0 || len(name) > longestName {
					break
				}
			}
		}
	}
}

const longestName = 300

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	})
}
