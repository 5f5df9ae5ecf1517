package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

type packageFile struct {
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	Workspaces           json.RawMessage
	PackageManager       string
}

// setups installs for every package that has a lock file. Without one, it
// installs for the root and, unless they are its workspaces, the folders directly below.
func setups(src lang.Source) []lang.Setup {
	root, _ := readPackage(src, "package.json")
	var found []lang.Setup
	for _, file := range src.Paths() {
		if path.Base(file) != "package.json" || lang.Incidental(file) {
			continue
		}
		if script := withPnpm(src, path.Dir(file)); script != "" {
			found = append(found, lang.Setup{Script: lang.InFolder(path.Dir(file), script), Installs: path.Join(path.Dir(file), "node_modules")})
			continue
		}
		// npm says what is wrong with a file that cannot be read.
		if p, err := readPackage(src, file); err == nil && p.Workspaces == nil &&
			len(p.Dependencies)+len(p.DevDependencies)+len(p.OptionalDependencies) == 0 {
			continue
		}
		folder, script := path.Dir(file), "npm ci"
		if src.ID(path.Join(folder, "package-lock.json")) == "" && src.ID(path.Join(folder, "npm-shrinkwrap.json")) == "" {
			if folder != "." && (root.Workspaces != nil || src.ID("pnpm-workspace.yaml") != "" || strings.Contains(folder, "/")) {
				continue
			}
			script = "npm install --no-package-lock"
		}
		found = append(found, lang.Setup{
			Script:   lang.InFolder(folder, script+" --ignore-scripts --no-audit --no-fund"),
			Installs: path.Join(folder, "node_modules"),
		})
	}
	return found
}

var pnpmVersion = lazy.Regexp(`^pnpm@\d[\w.-]*`)

// withPnpm is empty for a package that pnpm does not lock. Npm cannot install
// its workspace: dependencies, but it can fetch pnpm.
func withPnpm(src lang.Source, folder string) string {
	lock, err := src.Read(path.Join(folder, "pnpm-lock.yaml"))
	if err != nil || src.ID(path.Join(folder, "package-lock.json")) != "" {
		return ""
	}
	p, _ := readPackage(src, path.Join(folder, "package.json"))
	version := "pnpm@10"
	if bytes.HasPrefix(lock, []byte("lockfileVersion: '6")) {
		version = "pnpm@8"
	}
	return "npx --yes " + cmp.Or(pnpmVersion().FindString(p.PackageManager), version) + " install --frozen-lockfile --ignore-scripts --ignore-pnpmfile"
}

func readPackage(src lang.Source, file string) (packageFile, error) {
	var p packageFile
	content, err := src.Read(file)
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &p)
	return p, err
}
