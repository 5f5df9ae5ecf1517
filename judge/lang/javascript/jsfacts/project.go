package jsfacts

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lattice/judge/lang"
)

// project is the files of a commit, and the way that imports find them.
type project struct {
	lang.Search
	contents map[string][]byte
	isSource map[string]bool
	// folders lists the names in each folder, and packages the folder of each workspace.
	folders  map[string][]string
	packages map[string]string
	// dataFiles lists the settings and scripts in each folder.
	dataFiles map[string][]string
	configs   map[string]*aliases
	presets   map[string]map[string]*preset
}

func newProject(search lang.Search) *project {
	p := &project{
		Search: search, contents: map[string][]byte{}, isSource: map[string]bool{},
		folders: map[string][]string{}, packages: map[string]string{}, configs: map[string]*aliases{},
		presets: map[string]map[string]*preset{}, dataFiles: map[string][]string{},
	}
	p.Paths = slices.DeleteFunc(slices.Clone(search.Paths), func(file string) bool {
		return strings.HasSuffix(file, ".d.ts") || strings.HasSuffix(file, ".min.js")
	})
	for _, file := range p.Paths {
		p.isSource[file] = true
	}
	for _, file := range search.Files.Paths() {
		if slices.Contains([]string{".yml", ".yaml", ".json", ".sql"}, path.Ext(file)) {
			p.dataFiles[path.Dir(file)] = append(p.dataFiles[path.Dir(file)], file)
		}
		if !p.isSource[file] && (path.Ext(file) != ".json" || lang.Foreign(file)) {
			continue
		}
		if path.Base(file) == "package.json" && !lang.Incidental(file) {
			p.packages[p.json(file).Get("name").String()] = path.Dir(file)
		}
		for isNew := true; isNew && file != "."; file = path.Dir(file) {
			isNew = p.folders[path.Dir(file)] == nil
			p.folders[path.Dir(file)] = append(p.folders[path.Dir(file)], path.Base(file))
		}
	}
	return p
}

// content is empty for a file that cannot be read.
func (p *project) content(file string) []byte {
	content, ok := p.contents[file]
	if !ok {
		content, _ = p.Files.Read(file)
		content = bytes.TrimPrefix(content, []byte("\ufeff"))
		p.contents[file] = content
	}
	return content
}

func (p *project) json(file string) gjson.Result {
	return gjson.ParseBytes(pretty.Spec(p.content(file)))
}

func (p *project) mentions(file string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(p.content(file), []byte(word)) })
}

func (p *project) mentioning(words ...string) []string {
	return slices.DeleteFunc(slices.Clone(p.Paths), func(file string) bool { return !p.mentions(file, words...) })
}

// quoted gives the ways that an import of the packages, or of their parts, begins.
func quoted(packages ...string) []string {
	var words []string
	for _, name := range packages {
		words = append(words, `'`+name+`'`, `"`+name+`"`, `'`+name+`/`, `"`+name+`/`)
	}
	return words
}

// absolute is a file's path as the project's code sees it.
func absolute(file string) string { return path.Join(checkout, file) }

const checkout = "/checkout"

// relative undoes absolute. The working folder is taken to be the checkout.
func relative(name string) string {
	return path.Clean("./" + strings.TrimPrefix(strings.TrimPrefix(name, "file://"), checkout))
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// resolve finds the file that an import means. A library is not local.
func (p *project) resolve(from, specifier string) (file string, local bool) {
	switch {
	case strings.HasPrefix(specifier, "."):
		return p.locate(path.Join(path.Dir(from), specifier)), true
	case strings.HasPrefix(strings.TrimPrefix(specifier, "file://"), checkout):
		return p.locate(relative(specifier)), true
	}
	for _, candidate := range p.aliasesIn(path.Dir(from)).expand(specifier) {
		if file := p.locate(candidate); file != "" {
			return file, true
		}
	}
	name := packageOf(specifier)
	if folder, ok := p.packages[name]; ok {
		rest, main := specifier[len(name):], p.json(path.Join(folder, "package.json")).Get("main").String()
		for _, candidate := range []string{path.Join(folder, "src", rest), path.Join(folder, rest), path.Join(folder, main, rest)} {
			if file := p.locate(candidate); file != "" && folder != "." {
				return file, true
			}
		}
	}
	return "", name == "src" || strings.HasPrefix(name, "@/") || strings.IndexAny(name, "~#") == 0
}

func packageOf(specifier string) string {
	parts := strings.SplitN(specifier, "/", 3)
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func (p *project) locate(name string) string {
	if p.isSource[name] || path.Ext(name) == ".json" && p.Files.ID(name) != "" {
		return name
	}
	// TypeScript imports a file by the name that it is compiled to.
	if slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(name)) {
		name = stem(name)
	}
	for _, base := range []string{name, path.Join(name, "index")} {
		for _, extension := range []string{".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs"} {
			// A file that is named like a test is the product's when the product imports it.
			if file := base + extension; p.isSource[file] || p.Files.ID(file) != "" && !lang.Foreign(file) {
				return base + extension
			}
		}
		if p.Files.ID(base+".json") != "" {
			return base + ".json"
		}
	}
	return ""
}

// aliases are the short names that configuration gives to folders.
type aliases struct {
	baseURL string
	paths   []alias
}

// alias may have one * in its name, and in each of its targets.
type alias struct {
	name    string
	targets []string
}

func (a *aliases) expand(specifier string) []string {
	var candidates []string
	for _, entry := range a.paths {
		before, after, wild := strings.Cut(entry.name, "*")
		rest, starts := strings.CutPrefix(specifier, before)
		if middle, ends := strings.CutSuffix(rest, after); starts && ends && (wild || middle == "") {
			for _, target := range entry.targets {
				candidates = append(candidates, path.Clean(strings.Replace(target, "*", middle, 1)))
			}
		}
	}
	if a.baseURL != "" {
		candidates = append(candidates, path.Join(a.baseURL, specifier))
	}
	return candidates
}

func (p *project) aliasesIn(folder string) *aliases {
	if p.configs[folder] != nil {
		return p.configs[folder]
	}
	found := &aliases{}
	if folder != "." {
		*found = *p.aliasesIn(path.Dir(folder))
	}
	for _, name := range []string{"jsconfig.json", "tsconfig.base.json", "tsconfig.json"} {
		p.readConfig(found, path.Join(folder, name), map[string]bool{})
	}
	if file := path.Join(folder, "package.json"); p.Files.ID(file) != "" {
		found.add(p.json(file).Get("imports"), folder, "")
		found.add(p.json(file).Get("_moduleAliases"), folder, "")
		found.add(p.json(file).Get("_moduleAliases"), folder, "/*")
	}
	p.configs[folder] = found
	return found
}

func (p *project) readConfig(into *aliases, file string, seen map[string]bool) {
	if seen[file] || p.Files.ID(file) == "" {
		return
	}
	seen[file] = true
	config, base := p.json(file), path.Dir(file)
	for _, parent := range config.Get("extends").Array() {
		p.readConfig(into, path.Join(base, strings.TrimSuffix(parent.String(), ".json")+".json"), seen)
	}
	if url := config.Get("compilerOptions.baseUrl"); url.Exists() {
		base = path.Join(base, url.String())
		into.baseURL = base
	}
	into.add(config.Get("compilerOptions.paths"), base, "")
}

// add puts a table's entries first, the longest name before the others.
func (a *aliases) add(table gjson.Result, base, suffix string) {
	var added []alias
	table.ForEach(func(name, targets gjson.Result) bool {
		entry := alias{name: name.String() + suffix}
		targets.ForEach(func(_, target gjson.Result) bool {
			entry.targets = append(entry.targets, path.Join(base, target.String())+suffix)
			return true
		})
		added = append(added, entry)
		return true
	})
	slices.SortStableFunc(added, func(a, b alias) int { return len(b.name) - len(a.name) })
	a.paths = append(added, a.paths...)
}
