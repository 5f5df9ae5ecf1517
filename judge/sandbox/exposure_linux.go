package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// exposure is the part of the host's files that commands see, read-only and at
// the same paths. All its paths are free of symbolic links, but for the last part.
type exposure struct {
	shown []string
	// hidden paths are never shown.
	hidden []string
	// homes are left out of any folder that holds them, but a toolchain in one may be shown.
	homes []string
}

// systemPaths hold programs, libraries, and the settings without which those do not work.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/os-release", "/etc/debian_version", "/etc/fonts",
	"/etc/mime.types", "/etc/protocols", "/etc/services", "/etc/terminfo",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates/extracted",
	"/etc/pki/ca-trust/extracted", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/crypto-policies",
	"/etc/java", "/etc/java-*", "/etc/pki/java", "/etc/maven/m2.conf", "/etc/maven/logging",
}

// systemSettings lie among the system paths, and may hold credentials.
var systemSettings = []string{"/usr/local/etc", "/usr/etc/npmrc"}

func newExposure(hidden []string) *exposure {
	e := &exposure{}
	for _, path := range slices.Concat(hidden, systemSettings) {
		if path != "" {
			e.hidden = append(e.hidden, resolveExisting(path))
		}
	}
	homes := []string{"/root", os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	for _, home := range homes {
		if filepath.IsAbs(home) {
			e.homes = append(e.homes, resolveExisting(home))
		}
	}
	for _, pattern := range systemPaths {
		paths, _ := filepath.Glob(pattern) // The patterns are sound.
		for _, path := range paths {
			e.show(path)
		}
	}
	return e
}

// resolveExisting follows the links in as much of a path as exists.
func resolveExisting(path string) string {
	if resolved, err := realPath(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolveExisting(filepath.Dir(path)), filepath.Base(path))
}

// within is true for a folder itself too.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func anyBelow(paths []string, folder string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return path != folder && within(path, folder) })
}

func (e *exposure) isHidden(path string) bool {
	return slices.ContainsFunc(e.hidden, func(hidden string) bool { return within(path, hidden) })
}

// holdsHome is true for anyone's home folder, and for the folders above one.
func (e *exposure) holdsHome(path string) bool {
	return slices.Contains(e.homes, path) || anyBelow(e.homes, path) || path == "/home" || filepath.Dir(path) == "/home"
}

// shows reports whether a path is visible through something already shown.
func (e *exposure) shows(path string) bool {
	return !e.isHidden(path) && slices.ContainsFunc(e.shown, func(folder string) bool {
		return within(path, folder) && !slices.ContainsFunc(e.homes, func(home string) bool {
			return home != folder && within(home, folder) && within(path, home)
		})
	})
}

// show adds a path, if it exists, with every link on the way to it.
func (e *exposure) show(path string) {
	if _, err := os.Stat(path); err == nil {
		e.add(e.followLinks(path))
	}
}

// followLinks adds the links that lead to an existing path, and returns where they end.
func (e *exposure) followLinks(path string) string {
	if path == "/" {
		return path
	}
	path = filepath.Join(e.followLinks(filepath.Dir(path)), filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	e.add(path)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return e.followLinks(filepath.Clean(target))
}

func (e *exposure) add(path string) {
	if e.shows(path) || e.isHidden(path) || slices.Contains(e.homes, path) {
		return
	}
	earlier := e.shown
	e.shown = []string{path}
	for _, other := range earlier {
		if !e.shows(other) {
			e.shown = append(e.shown, other)
		}
	}
}

// mounts are the arguments for bubblewrap. They belong after those of writableFolders.
func (e *exposure) mounts() []string {
	// A mount's parent folders must not lie in the session's own folders, where a
	// command could swap them for links before bubblewrap next starts.
	var anchors, args []string
	for _, path := range e.shown {
		for _, writable := range writableFolders {
			below, inside := strings.CutPrefix(path, writable+"/")
			first, _, deeper := strings.Cut(below, "/")
			if anchor := writable + "/" + first; inside && (deeper || e.hasGaps(path)) && !slices.Contains(anchors, anchor) {
				anchors = append(anchors, anchor)
				args = append(args, "--tmpfs", anchor)
			}
		}
	}
	for _, path := range e.shown {
		args = append(args, e.mount(path)...)
	}
	for _, anchor := range anchors {
		args = append(args, "--remount-ro", anchor)
	}
	return args
}

func (e *exposure) hasGaps(folder string) bool {
	return anyBelow(e.hidden, folder) || anyBelow(e.homes, folder)
}

// mount shows a folder with something hidden in it entry by entry. A mount over
// the hidden file would come off as soon as an editor replaced that file.
func (e *exposure) mount(path string) []string {
	if target, err := os.Readlink(path); err == nil {
		return []string{"--symlink", target, path}
	}
	if !e.hasGaps(path) {
		return []string{"--ro-bind-try", path, path}
	}
	args := []string{"--dir", path}
	entries, _ := os.ReadDir(path) // What the judge cannot list, commands do not get.
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); !e.isHidden(child) && !slices.Contains(e.homes, child) {
			args = append(args, e.mount(child)...)
		}
	}
	return args
}
