package golang

import (
	"bytes"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// layout is the checkout's packages as the shim sees them from one folder.
// Folders are paths from the checkout's root.
type layout struct {
	checkout string
	// here is the folder that go runs in.
	here  string
	files []string
	// modules maps a module's path to its folder.
	modules map[string]string
}

func newLayout(checkout, here string, files []string) *layout {
	l := &layout{checkout: checkout, here: here, files: files, modules: map[string]string{}}
	for _, file := range files {
		if path.Base(file) != "go.mod" {
			continue
		}
		module, folder := modfile.ModulePath(l.read(file)), path.Dir(file)
		// Of two modules with one path, go sees the innermost around it.
		if other, taken := l.modules[module]; !taken || within(here, folder) && (!within(here, other) || within(folder, other)) {
			l.modules[module] = folder
		}
	}
	return l
}

func within(folder, outer string) bool {
	return outer == "." || strings.HasPrefix(folder+"/", outer+"/")
}

// read gives nothing for a file that an earlier command removed.
func (l *layout) read(file string) []byte {
	content, _ := os.ReadFile(filepath.Join(l.checkout, file))
	return content
}

// folder returns "" for a package from outside the checkout.
func (l *layout) folder(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if folder, found := l.modules[module]; found {
			return path.Join(folder, importPath[len(module):])
		}
	}
	return ""
}

// fromHere names a folder as a package pattern.
func (l *layout) fromHere(folder string) string {
	relative, _ := filepath.Rel(l.here, folder) // Both are clean and relative.
	return "./" + relative
}

// startingProcesses lists the folders whose tests can start a process, through
// their own package or any other in the checkout.
func (l *layout) startingProcesses() []string {
	signs := [][]byte{[]byte(`os/exec`), []byte(`sys/execabs`), []byte(`.StartProcess`), []byte(`.ForkExec`)}
	var starters []string
	for _, file := range l.files {
		content := l.read(file)
		if slices.ContainsFunc(signs, func(sign []byte) bool { return bytes.Contains(content, sign) }) {
			starters = append(starters, file)
		}
	}
	if slices.ContainsFunc(starters, func(file string) bool { return !isTestFile(file) }) {
		importers := l.importers()
		for i := 0; i < len(starters); i++ {
			if folder := path.Dir(starters[i]); !isTestFile(starters[i]) {
				starters = append(starters, importers[folder]...)
				delete(importers, folder)
			}
		}
	}
	for i, file := range starters {
		starters[i] = path.Dir(file)
	}
	return starters
}

// importers maps a folder to the files that import its package.
func (l *layout) importers() map[string][]string {
	importers := map[string][]string{}
	for _, file := range l.files {
		tree, err := parser.ParseFile(token.NewFileSet(), file, l.read(file), parser.ImportsOnly)
		if err != nil {
			continue
		}
		for _, spec := range tree.Imports {
			importPath, _ := text(spec.Path)
			folder := l.folder(importPath)
			importers[folder] = append(importers[folder], file)
		}
	}
	return importers
}
