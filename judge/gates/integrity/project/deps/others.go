package deps

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

func readCargo(files *config.Files, file string) declared {
	value := files.Value(file)
	d := newDeclared(value.Get("package", "name").String())
	holders := []*config.Value{value, value.Get("workspace")}
	for _, target := range config.Keys(value.Get("target")) {
		holders = append(holders, value.Get("target", target))
	}
	for _, holder := range holders {
		for _, group := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
			for _, name := range config.Keys(holder.Get(group)) {
				d.add(name, sourceOf(holder.Get(group, name)))
			}
		}
	}
	for _, registry := range config.Keys(value.Get("patch")) {
		for _, name := range config.Keys(value.Get("patch", registry)) {
			d.redirects["replace "+name] = sourceOf(value.Get("patch", registry, name))
		}
	}
	return d
}

func readMaven(files *config.Files, file string) declared {
	type artifact struct {
		ID         string `xml:"artifactId"`
		Group      string `xml:"groupId"`
		SystemPath string `xml:"systemPath"`
	}
	var pom struct {
		artifact
		Parent       artifact   `xml:"parent"`
		Dependencies []artifact `xml:"dependencies>dependency"`
		Profiled     []artifact `xml:"profiles>profile>dependencies>dependency"`
		Repositories []string   `xml:"repositories>repository>url"`
	}
	if text := files.Text(file); text != "" {
		if err := xml.Unmarshal([]byte(text), &pom); err != nil {
			files.Faults[file] = fmt.Errorf("it does not parse: %w", err)
		}
	}
	group := cmp.Or(pom.Group, pom.Parent.Group)
	d := newDeclared(group + ":" + pom.ID)
	for _, dependency := range slices.Concat(pom.Dependencies, pom.Profiled) {
		d.add(strings.ReplaceAll(dependency.Group, "${project.groupId}", group)+":"+dependency.ID, dependency.SystemPath)
	}
	for _, address := range pom.Repositories {
		d.redirect("repository "+address, &config.Value{Text: address})
	}
	return d
}
