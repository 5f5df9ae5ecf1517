package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Images says which toolchain images repositories may run in. The zero value allows none.
type Images struct {
	// Engine is podman or docker, or the path of either.
	Engine string `yaml:"engine"`
	// Allow lists names, names with a digest, and patterns.
	Allow []string `yaml:"allow"`
	// Default serves repositories that name no image, where bubblewrap cannot run.
	Default string `yaml:"default"`
}

// ErrImageRefused means that a repository names an image that it may not use.
var ErrImageRefused = errors.New("the manifest's judge.image cannot be used")

func refusal(image, reason string) error {
	return fmt.Errorf("%w: it names %q, and %s. A maintainer changes it on the base branch, "+
		"or whoever runs Lattice adds the image to sandbox.images", ErrImageRefused, image, reason)
}

func (i Images) validate() error {
	var faults []error
	if i.Engine == "" && (len(i.Allow) > 0 || i.Default != "") {
		faults = append(faults, errors.New("sandbox.images.engine: set it to podman or docker"))
	}
	if _, err := parseImageList(i.Allow); err != nil {
		faults = append(faults, err)
	}
	if _, ok := parseImage(i.Default); !ok && i.Default != "" {
		faults = append(faults, fmt.Errorf("sandbox.images.default: %q is not the name of an image", i.Default))
	}
	return errors.Join(faults...)
}

// imageName is an image's name in full, so that no engine has to guess a registry.
type imageName struct {
	registry, repository string
	// version is ":" and a tag, or "@" and a digest.
	version string
}

func (n imageName) String() string { return n.registry + "/" + n.repository + n.version }

// imageGrammar is the OCI distribution specification's, with stars in paths and tags.
// A first part is a registry when it has a dot or a port, or is localhost.
var imageGrammar = sync.OnceValue(func() *regexp.Regexp {
	const label, part = `[a-z0-9][a-z0-9-]*`, `[a-z0-9*]+(?:(?:[._]|__|-+)[a-z0-9*]+)*`
	const registry = `(?i:(?:` + label + `\.)+` + label + `|localhost)(?::[0-9]+)?|(?i:` + label + `):[0-9]+`
	return regexp.MustCompile(`^(?:(` + registry + `)/)?(` + part + `(?:/` + part + `)*)(:[\w*][\w.*-]{0,127})?(@sha256:[0-9a-f]{64})?$`)
})

const dockerHub = "docker.io"

func parsePattern(text string) (imageName, bool) {
	parts := imageGrammar().FindStringSubmatch(text)
	if parts == nil {
		return imageName{}, false
	}
	// Like the engines, this ignores a tag beside a digest.
	name := imageName{cmp.Or(strings.ToLower(parts[1]), dockerHub), parts[2], cmp.Or(parts[4], parts[3], ":latest")}
	if name.registry == "index."+dockerHub {
		name.registry = dockerHub
	}
	if name.registry == dockerHub && !strings.Contains(name.repository, "/") {
		name.repository = "library/" + name.repository
	}
	// Otherwise */go would stand for every account on Docker Hub.
	return name, parts[1] != "" || !strings.Contains(name.repository, "*")
}

func parseImage(text string) (imageName, bool) {
	name, ok := parsePattern(text)
	return name, ok && !strings.Contains(text, "*")
}

// imageList holds patterns, in which a star matches anything within one part of a path, or in a tag.
type imageList []imageName

func parseImageList(entries []string) (imageList, error) {
	var list imageList
	for _, entry := range entries {
		pattern, ok := parsePattern(entry)
		if !ok {
			return nil, fmt.Errorf("sandbox.images.allow: %q is neither the name of an image nor a pattern that spells out its registry, as ghcr.io/acme/*:* does", entry)
		}
		list = append(list, pattern)
	}
	return list, nil
}

func (l imageList) allows(name imageName) bool {
	matches := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text) // A star is the only special character that a name can hold.
		return matched
	}
	return slices.ContainsFunc(l, func(pattern imageName) bool {
		// Any tag includes any digest.
		return pattern.registry == name.registry && matches(pattern.repository, name.repository) &&
			(pattern.version == ":*" || matches(pattern.version, name.version))
	})
}
