// Package gosuite reads what Go tests check.
package gosuite

import (
	"bytes"
	"go/build"
	"io"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// Suite is what Go tells of its tests.
var Suite = lang.Suite{Lower: lower, Interpret: interpret, Dormant: dormant, Imported: imported, Shared: shared}

func dormant(file *lang.File) string {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = "linux", "amd64", true
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Content)), nil }
	builds, err := context.MatchFile(".", path.Base(file.Path))
	switch {
	case !strings.HasSuffix(file.Path, "_test.go"):
		return "the file's name does not end in _test.go"
	case lang.Foreign(file.Path) || strings.Contains("/"+file.Path, "/_") || strings.Contains("/"+file.Path, "/."):
		return "go test passes over this path"
	case err != nil || !builds:
		_, constraint, _ := bytes.Cut(file.Content, []byte("//go:build"))
		constraint, _, _ = bytes.Cut(constraint, []byte("\n"))
		return "the file's name or build constraint leaves it out:" + string(constraint)
	}
	return ""
}

// inFolder lists the Go files directly in a folder.
func inFolder(src lang.Source, folder string) []string {
	prefix := strings.TrimPrefix(folder+"/", "./")
	paths := src.Paths()
	first, _ := slices.BinarySearch(paths, prefix)
	var files []string
	for _, file := range paths[first:] {
		name, inside := strings.CutPrefix(file, prefix)
		if !inside {
			break
		}
		if !strings.Contains(name, "/") && path.Ext(name) == ".go" {
			files = append(files, file)
		}
	}
	return files
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.go") }

// imported finds a package by the longest end of its path that is a folder.
func imported(src lang.Source, _, module string) []string {
	for _, rest, found := strings.Cut(module, "/"); found; _, rest, found = strings.Cut(rest, "/") {
		if files := slices.DeleteFunc(inFolder(src, rest), isTestFile); len(files) > 0 {
			return files
		}
	}
	return nil
}

func shared(src lang.Source, file string) []string {
	return slices.DeleteFunc(inFolder(src, path.Dir(file)), func(other string) bool { return other == file || isTestFile(other) != isTestFile(file) })
}
