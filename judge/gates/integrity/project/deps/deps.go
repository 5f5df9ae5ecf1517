// Package deps reads what a project depends on, and where that comes from.
package deps

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// declared is what one file says.
type declared struct {
	// own is the package that the file defines.
	own string
	// direct maps each dependency to its source, which is empty for the registry.
	direct map[string]string
	// redirects maps what else is fetched from another place to that place.
	redirects map[string]string
}

func newDeclared(own string) declared {
	return declared{own: own, direct: map[string]string{}, redirects: map[string]string{}}
}

// add keeps a source, should a dependency be listed twice.
func (d declared) add(name, source string) {
	if name != "" && (source == "" || d.direct[name] != source) {
		d.direct[name] = strings.TrimSpace(d.direct[name] + " " + source)
	}
}

func (d declared) redirect(key string, to *config.Value) {
	if to.String() != "" && !isPublicRegistry(to.String()) {
		d.redirects[key] = to.String()
	}
}

type ecosystem struct {
	name     string
	declares func(file string) bool
	read     func(files *config.Files, file string) declared
}

func named(names ...string) func(string) bool {
	return func(file string) bool { return slices.Contains(names, path.Base(file)) }
}

var ecosystems = []ecosystem{
	{"go", named("go.mod", "go.work"), readGo},
	{"npm", named("package.json", ".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml", "bunfig.toml"), readNPM},
	{"python", declaresPython, readPython},
	{"cargo", named("Cargo.toml"), readCargo},
	{"maven", named("pom.xml"), readMaven},
}

// Change is one dependency that is new, or comes from another place.
type Change struct {
	File string
	config.Difference
}

// Compare lists the new direct dependencies and the redirected ones, in some changed files.
func Compare(before, after *config.Files, changed []string) (added, redirected []Change) {
	changed = slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return isSample(file) || !after.Has(file) })
	for _, e := range ecosystems {
		was, now := sync.OnceValue(func() census { return e.census(before) }), sync.OnceValue(func() census { return e.census(after) })
		// A package of this repository is no dependency, unless it takes the name of one.
		isOwn := func(name string) bool {
			_, wasFetched := was().sources[name]
			return now().own[name] && (was().own[name] || !wasFetched)
		}
		for _, file := range changed {
			if !e.declares(file) {
				continue
			}
			old, current := e.read(before, file), e.read(after, file)
			for _, name := range slices.Sorted(maps.Keys(current.direct)) {
				source := current.direct[name]
				if oldSource, had := old.direct[name]; had && (sameSource(oldSource, source) || source == "") || isOwn(name) && isLocal(source) {
					continue
				}
				switch sources, known := was().sources[name]; {
				case !known && (e.name != "go" || !imports(before, name)):
					added = append(added, Change{file, config.Difference{After: strings.TrimSpace(name + " " + source)}})
				case source != "" && !slices.Contains(sources, source):
					redirected = append(redirected, Change{file, config.Difference{Key: name, Before: cmp.Or(old.direct[name], "the registry"), After: source}})
				}
			}
			for _, key := range slices.Sorted(maps.Keys(current.redirects)) {
				to := current.redirects[key]
				// A package may have its examples and plugins use itself.
				isItself := old.own != "" && old.own == current.own && slices.Contains([]string{"resolutions." + old.own, "overrides." + old.own}, key) && slices.Contains([]string{"link:.", "file:.", "workspace:"}, strings.TrimSuffix(to, "/"))
				if to != old.redirects[key] && !isItself && !was().redirects[key+" "+to] && (!isOwn(strings.TrimPrefix(key, "replace ")) || !isLocal(to)) {
					redirected = append(redirected, Change{file, config.Difference{Key: key, Before: old.redirects[key], After: to}})
				}
			}
		}
	}
	for _, change := range newlyImported(before, after, changed) {
		if !slices.Contains(added, change) {
			added = append(added, change)
		}
	}
	for _, file := range changed {
		// A lock file follows a redirection that is already reported.
		for _, difference := range relocked(before, after, file) {
			name := difference.Key[:max(strings.LastIndex(difference.Key, "@"), 0)]
			if !slices.ContainsFunc(slices.Concat(added, redirected), func(c Change) bool { return c.Key == name && name != "" || strings.HasPrefix(c.After, name+" ") }) {
				redirected = append(redirected, Change{file, difference})
			}
		}
	}
	return added, redirected
}

// isSample reports whether a file belongs to an example, or is a test's input.
func isSample(file string) bool {
	return lang.Incidental(file) || lang.Under(file, "_examples", "templates") || path.Ext(file) != ".go" && lang.InTestFolder(path.Dir(file))
}

var releaseTag = lazy.Regexp(`[#@](semver:[~^]?)?v?\d+(\.\d+)+$`)

// sameSource lets a repository's tag move on, as a version does.
func sameSource(before, after string) bool {
	return releaseTag().ReplaceAllString(before, "#") == releaseTag().ReplaceAllString(after, "#")
}

// census is what all the files of an ecosystem say.
type census struct {
	own, redirects map[string]bool
	sources        map[string][]string
}

func (e ecosystem) census(files *config.Files) census {
	c := census{own: map[string]bool{}, redirects: map[string]bool{}, sources: map[string][]string{}}
	for _, file := range files.Paths() {
		if !e.declares(file) || isSample(file) {
			continue
		}
		d := e.read(files, file)
		c.own[d.own] = true
		for name, source := range d.direct {
			c.sources[name] = append(c.sources[name], source)
		}
		for key, to := range d.redirects {
			c.redirects[key+" "+to] = true
		}
	}
	return c
}

func isLocal(source string) bool {
	return !strings.Contains(source, "://") && !strings.Contains(source, "git") && !strings.HasPrefix(source, "npm:") &&
		(source == "" || strings.HasPrefix(source, ".") || slices.ContainsFunc([]string{"workspace", "file:", "link:", "path"}, func(mark string) bool { return strings.Contains(source, mark) }))
}

func isPublicRegistry(address string) bool {
	parsed, err := url.Parse(strings.TrimPrefix(strings.TrimPrefix(address, "registry+"), "sparse+"))
	return err == nil && parsed.Scheme == "https" && (parsed.Host+parsed.Path == "github.com/rust-lang/crates.io-index" ||
		slices.Contains(strings.Fields("registry.npmjs.org registry.yarnpkg.com pypi.org pypi.python.org files.pythonhosted.org index.crates.io repo.maven.apache.org repo1.maven.org"), parsed.Host))
}

// sourceOf picks, from a TOML table that describes a dependency, where it comes from.
func sourceOf(spec *config.Value) string {
	var parts []string
	for _, option := range spec.Elements() {
		for _, key := range []string{"git", "path", "file", "url", "index", "source", "registry", "package"} {
			if option.Get(key) != nil {
				parts = append(parts, key+"="+option.Get(key).String())
			}
		}
	}
	return strings.Join(parts, " ")
}
