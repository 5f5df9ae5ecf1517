package deps

import (
	"path"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

func readNPM(files *config.Files, file string) declared {
	value := files.Value(file)
	d := newDeclared(value.Get("name").String())
	for _, group := range []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		for _, name := range config.Keys(value.Get(group)) {
			d.add(name, npmSource(name, value.Get(group, name).String()))
		}
	}
	for _, holder := range []*config.Value{value, value.Get("pnpm")} {
		for _, key := range []string{"overrides", "resolutions", "catalog", "catalogs", "patchedDependencies"} {
			d.overrides(key, "", holder.Get(key))
		}
	}
	if path.Base(file) == "package.json" {
		return d
	}
	for _, key := range config.Keys(value) {
		if lower := strings.ToLower(key); strings.HasSuffix(lower, "registry") || lower == "npmregistryserver" || lower == "npmscopes" {
			d.redirect(key, value.Get(key))
		}
	}
	d.redirect("install.registry", value.Get("install", "registry"))
	return d
}

// overrides records those that name another source. One that names a version is a bump.
func (d declared) overrides(key, replaced string, value *config.Value) {
	for _, name := range config.Keys(value) {
		d.overrides(key+"."+name, name, value.Get(name))
	}
	if source := npmSource(replaced, value.String()); source != "" && !value.IsMap() {
		d.redirects[key] = source
	}
}

// npmSource is where a specifier points, without its version, or "" for the registry.
func npmSource(name, specifier string) string {
	if alias, isAlias := strings.CutPrefix(specifier, "npm:"); isAlias {
		if packageName(alias) == name {
			return ""
		}
		return "npm:" + packageName(alias)
	}
	if strings.HasPrefix(specifier, "workspace:") {
		return "workspace:"
	}
	if strings.HasPrefix(specifier, "catalog:") || !strings.ContainsAny(specifier, ":/") && !strings.HasSuffix(specifier, ".tgz") && !strings.HasPrefix(specifier, ".") {
		return ""
	}
	return specifier
}

// packageName takes the version off name@version, where the name may start with @.
func packageName(specifier string) string {
	if at := strings.Index(specifier[min(1, len(specifier)):], "@"); at >= 0 {
		return specifier[:at+1]
	}
	return specifier
}
