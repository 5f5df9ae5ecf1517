package deps

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

// pin is one fact of a lock file about a package at a version: where it comes
// from, or the hash of one of its files.
type pin struct{ release, fact string }

const origin = "origin"

// lock holds each value that a fact has, as a release may be listed several times.
type lock map[pin][]string

func (l lock) note(release, fact, value string) {
	if key := (pin{release, fact}); value != "" && !slices.Contains(l[key], value) {
		l[key] = append(l[key], value)
	}
}

// integrity notes hashes that are written as ALGORITHM-DIGEST.
func (l lock) integrity(release, hashes string) {
	for hash := range strings.FieldsSeq(hashes) {
		algorithm, _, _ := strings.Cut(hash, "-")
		l.note(release, algorithm, hash)
	}
}

// tarball notes where an npm package comes from: a registry's host when the
// address is the one that its name and version imply, and else the address.
func (l lock) tarball(name, version, address string) {
	parsed, err := url.Parse(address)
	if err == nil && parsed.Host != "" && strings.HasSuffix(parsed.Path, "/"+name+"/-/"+path.Base(name)+"-"+version+".tgz") {
		address = parsed.Scheme + "://" + parsed.Host
	}
	l.source(name+"@"+version, address, address == "" || strings.Count(address, "/") == 2 && isPublicRegistry(address))
}

const publicRegistry = "the public registry"

func (l lock) source(release, address string, isPublic bool) {
	if isPublic {
		address = publicRegistry
	}
	l.note(release, origin, address)
}

func readLock(files *config.Files, file string) lock {
	l := lock{}
	switch path.Base(file) {
	case "go.sum", "go.work.sum":
		for line := range strings.Lines(files.Text(file)) {
			if fields := strings.Fields(line); len(fields) == 3 {
				l.note(fields[0]+"@"+fields[1], "hash", fields[2])
			}
		}
	case "package-lock.json", "npm-shrinkwrap.json":
		l.npm(files.Value(file).Get("packages"))
		l.npm(files.Value(file).Get("dependencies"))
	case "yarn.lock":
		l.yarn(files, file)
	case "pnpm-lock.yaml":
		packages := files.Value(file).Get("packages")
		for _, release := range config.Keys(packages) {
			resolution := packages.Get(release, "resolution")
			address := cmp.Or(resolution.Get("tarball"), resolution.Get("repo")).String()
			l.source(release, address, address == "")
			l.integrity(release, resolution.Get("integrity").String())
		}
	case "bun.lock":
		packages := files.Value(file).Get("packages")
		for _, key := range config.Keys(packages) {
			if entry := packages.Get(key).Strings(); len(entry) == 4 {
				name := packageName(entry[0])
				l.tarball(name, strings.TrimPrefix(entry[0], name+"@"), entry[1])
				l.integrity(entry[0], entry[3])
			}
		}
	case "uv.lock", "poetry.lock", "pdm.lock", "Cargo.lock":
		for _, entry := range files.Value(file).Get("package").Elements() {
			l.tomlPackage(entry)
		}
	case "Pipfile.lock":
		for _, group := range []string{"default", "develop"} {
			packages := files.Value(file).Get(group)
			for _, name := range config.Keys(packages) {
				entry := packages.Get(name)
				address := cmp.Or(entry.Get("git"), entry.Get("file")).String()
				l.source(name+"@"+entry.Get("version").String(), address, address == "")
			}
		}
	}
	return l
}

func (l lock) npm(packages *config.Value) {
	for _, key := range config.Keys(packages) {
		entry := packages.Get(key)
		if entry.Get("resolved") != nil && entry.Get("link") == nil {
			folders := strings.Split(key, "node_modules/")
			installedAs := folders[len(folders)-1]
			name, version := cmp.Or(entry.Get("name").String(), installedAs), entry.Get("version").String()
			if alias, isAlias := strings.CutPrefix(version, "npm:"); isAlias {
				name = packageName(alias)
				version = strings.TrimPrefix(alias, name+"@")
			}
			l.note(installedAs+"@*", "package", name)
			l.tarball(name, version, entry.Get("resolved").String())
			l.integrity(name+"@"+version, entry.Get("integrity").String())
		}
		// The first version of the format nests its entries.
		l.npm(entry.Get("dependencies"))
	}
}

func (l lock) yarn(files *config.Files, file string) {
	text := files.Text(file)
	if strings.Contains(text, "\n__metadata:") {
		entries := files.Value(file)
		for _, key := range config.Keys(entries) {
			release, resolution := packageName(key)+"@"+entries.Get(key, "version").String(), entries.Get(key, "resolution").String()
			l.source(release, resolution, strings.Contains(resolution, "@npm:") && !strings.Contains(resolution, "__archiveUrl") ||
				strings.Contains(resolution, "@workspace:") || strings.Contains(resolution, "builtin<"))
			cache, checksum, _ := strings.Cut(entries.Get(key, "checksum").String(), "/")
			l.note(release, "checksum "+cache, checksum)
		}
		return
	}
	var name, version string
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), `"`, ""), " ")
		switch {
		case !strings.HasPrefix(line, " "):
			_, alias, _ := strings.Cut(key, "@npm:")
			name = packageName(cmp.Or(alias, key))
		case strings.HasPrefix(line, "   "):
		case key == "version":
			version = value
		case key == "resolved":
			l.tarball(name, version, value)
		case key == "integrity":
			l.integrity(name+"@"+version, value)
		}
	}
}

func (l lock) tomlPackage(entry *config.Value) {
	release, source := entry.Get("name").String()+"@"+entry.Get("version").String(), entry.Get("source")
	address := cmp.Or(source.Get("registry"), source.Get("url"), source.Get("git"), source).String()
	l.source(release, address, address == "" || isPublicRegistry(address) || source.Get("editable") != nil || source.Get("virtual") != nil)
	l.note(release, "checksum", entry.Get("checksum").String())
	for _, artifact := range slices.Concat(entry.Get("sdist").Elements(), entry.Get("wheels").Elements(), entry.Get("files").Elements()) {
		location := cmp.Or(artifact.Get("url"), artifact.Get("file")).String()
		l.note(release, path.Base(location), artifact.Get("hash").String())
		if parsed, err := url.Parse(location); err == nil && parsed.Host != "" {
			l.source(release, parsed.Scheme+"://"+parsed.Host, isPublicRegistry(location))
		}
	}
}

// repository is an address without the revision that it pins.
func repository(address string) string {
	return address[:strings.IndexAny(address+"#", "#?")]
}

// relocked lists the entries of a lock file that come from a place that the
// project did not use, or whose content changed while their version did not.
func relocked(before, after *config.Files, file string) []config.Difference {
	now := readLock(after, file)
	if len(now) == 0 {
		return nil
	}
	was := readLock(before, file)
	used := map[string]bool{publicRegistry: true}
	for key, values := range was {
		for _, value := range values {
			used[repository(value)] = used[repository(value)] || key.fact == origin
		}
	}
	var found []config.Difference
	for _, key := range slices.SortedFunc(maps.Keys(now), func(a, b pin) int { return cmp.Or(cmp.Compare(a.release, b.release), cmp.Compare(a.fact, b.fact)) }) {
		for _, value := range now[key] {
			isElsewhere := key.fact == origin && !used[repository(value)]
			isAltered := len(was[key]) > 0 && (key.fact != origin || value != repository(value))
			if !slices.Contains(was[key], value) && (isElsewhere || isAltered) {
				found = append(found, config.Difference{Key: key.release, Before: strings.Join(was[key], " "), After: value})
			}
		}
	}
	return found
}
