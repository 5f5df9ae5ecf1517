package java

import (
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// application is a module that is started by itself.
type application struct {
	build    buildFile
	settings settings
	// base is what precedes every path that it serves.
	base string
	// scanned are the packages in which it finds its own controllers. Empty means all.
	scanned []string
}

// deployment knows which applications serve each module's controllers.
type deployment struct {
	applications map[string]*application
	hosts        map[string][]*application
}

var (
	settingsFile = lazy.Regexp(`^(?:.*/)?src/main/resources/(?:config/)?(?:application|bootstrap)(?:-([^/]+))?\.(?:properties|ya?ml)$`)
	servletStack = lazy.Regexp(`starter[-.]web(mvc)?\b`)
	buildToken   = lazy.Regexp(`@[\w.-]+@`)
	buildFiles   = []string{"pom.xml", "build.gradle", "build.gradle.kts"}
)

// buildValue stands for a token that Maven replaces, and that is not valid YAML until it does.
const buildValue = "(set by the build)"

func markBuildTokens(content []byte) []byte {
	return buildToken().ReplaceAll(content, []byte(buildValue))
}

func findApplications(code *project, out *report) *deployment {
	d := &deployment{applications: map[string]*application{}, hosts: map[string][]*application{}}
	files := map[string][]string{}
	for _, name := range code.source.Paths() {
		if settingsFile().MatchString(name) && !lang.Foreign(name) {
			files[moduleOf(name)] = append(files[moduleOf(name)], name)
		}
	}
	scansMore, extra := false, map[string][]string{}
	for _, c := range code.classesWith(out, "SpringBootApplication", "ComponentScan", "PropertySource", "ImportResource") {
		module := c.file.module
		if start, ok := named(c.annotations, "SpringBootApplication"); ok {
			if d.applications[module] == nil {
				d.applications[module] = &application{}
			}
			d.applications[module].scanned = append(d.applications[module].scanned, c.file.pack)
			scansMore = scansMore || start.argument("scanBasePackages", "scanBasePackageClasses") != nil
		}
		scansMore = scansMore || has(c.annotations, "ComponentScan", "ComponentScans", "ImportResource")
		if source, ok := named(c.annotations, "PropertySource"); ok {
			extra[module] = append(extra[module], code.in(c).texts(source.argument("value"))...)
		}
	}
	if len(d.applications) == 0 {
		for module := range files {
			d.applications[module] = &application{}
		}
	}
	for module, app := range d.applications {
		app.build = code.buildOf(module)
		reader := settingsReader{code.source, out, module}
		own := reader.read(byPrecedence(files[module]))
		imported := reader.read(reader.onClasspath(list(merge(own)["spring.config.import"])))
		app.settings = merge(slices.Concat(reader.read(reader.onClasspath(extra[module])), own, imported))
		app.base = app.basePath()
		if scansMore {
			app.scanned = nil
		}
	}
	return d
}

// buildFile is a module's Maven or Gradle file.
type buildFile struct{ path, text string }

func (b buildFile) find(artifact string) (contract.Place, bool) {
	before, _, found := strings.Cut(b.text, artifact)
	return contract.Place{File: b.path, Line: strings.Count(before, "\n") + 1}, found
}

func (p *project) buildOf(module string) buildFile {
	for _, name := range buildFiles {
		if name = path.Join(module, name); p.source.ID(name) != "" {
			content, _ := readText(p.source, name)
			return buildFile{name, string(content)}
		}
	}
	return buildFile{}
}

// byPrecedence puts last the files that win: application over bootstrap, config/ over the root, properties over YAML.
func byPrecedence(names []string) []string {
	rank := func(name string) int {
		n := 0
		for _, wins := range []bool{strings.HasPrefix(path.Base(name), "application"), path.Base(path.Dir(name)) == "config", path.Ext(name) == ".properties"} {
			if n *= 2; wins {
				n++
			}
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return rank(a) - rank(b) })
}

type settingsReader struct {
	source lang.Source
	out    *report
	module string
}

func (r settingsReader) onClasspath(locations []string) []string {
	var names []string
	for _, location := range locations {
		name := path.Join(r.module, "src/main/resources", strings.TrimPrefix(strings.TrimPrefix(location, "optional:"), "classpath:"))
		if r.source.ID(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

func (r settingsReader) read(names []string) []document {
	var all []document
	for _, name := range names {
		profile := ""
		if match := settingsFile().FindStringSubmatch(name); match != nil {
			profile = match[1]
		}
		content, err := readText(r.source, name)
		if err == nil {
			var documents []document
			documents, err = parseSettings(name, content, profile)
			all = append(all, documents...)
		}
		if err != nil {
			r.out.gap(contract.Gap{Reason: "these settings could not be read: " + err.Error(), Place: contract.Place{File: name, Line: 1}})
		}
	}
	return all
}

// basePath follows the web stack, since each ignores the other's settings.
func (a *application) basePath() string {
	get := func(key string) string { return strings.TrimSuffix(a.settings.expand(a.settings[relaxed(key)]), "/") }
	isServlet := servletStack().MatchString(a.build.text)
	reactive := get("spring.webflux.base-path")
	if strings.EqualFold(get("spring.main.web-application-type"), "reactive") ||
		!isServlet && (reactive != "" || strings.Contains(a.build.text, "starter-webflux")) {
		return join("", reactive)
	}
	context := get("server.servlet.context-path")
	if context == "" && get("server.context-path") != "" {
		// Only Spring Boot 1 honours this key.
		context = hole
	}
	return join(context, get("spring.mvc.servlet.path"))
}

// hostsOf gives a library's controllers to the applications that depend on it
// or, when none is seen to, to all.
func (d *deployment) hostsOf(module string) []*application {
	if own := d.applications[module]; own != nil {
		return []*application{own}
	}
	if d.hosts[module] == nil {
		var all, dependents []*application
		for _, name := range slices.Sorted(maps.Keys(d.applications)) {
			app, library := d.applications[name], path.Base(module)
			all = append(all, app)
			if slices.ContainsFunc([]string{">" + library + "</artifactId>", ":" + library + `"`, ":" + library + "'"},
				func(dependency string) bool { return strings.Contains(app.build.text, dependency) }) {
				dependents = append(dependents, app)
			}
		}
		switch {
		case len(dependents) > 0:
			d.hosts[module] = dependents
		case len(all) == 0:
			d.hosts[module] = []*application{{}}
		case slices.ContainsFunc(all, func(app *application) bool { return app.base != all[0].base }):
			d.hosts[module] = []*application{{base: hole}}
		default:
			d.hosts[module] = all
		}
	}
	return d.hosts[module]
}

// scans reports whether component scanning reaches a class.
func (d *deployment) scans(c *class) bool {
	own := d.applications[c.file.module]
	return own == nil || len(own.scanned) == 0 ||
		slices.ContainsFunc(own.scanned, func(pack string) bool { return isInPackage(c, pack) })
}

func isInPackage(c *class, pack string) bool {
	return pack == "" || strings.HasPrefix(c.file.pack+".", pack+".")
}
