package goproof

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

//go:embed probe/probe.go probe/values.go probe/parts.go
var probeFiles embed.FS

// builder compiles test packages with the mutants laid over the checkout.
type builder struct {
	Command
	// scratch is a folder of its own, and secret a name that no test can guess.
	scratch, secret string
	key             int
	files           []*mutatedFile
}

type mutatedFile struct {
	// path is absolute.
	path     string
	module   module
	template template
	// refused are the sites that did not compile.
	refused map[int]bool
	// rendering and standIn, the file that holds it, are those of the last build.
	rendering
	standIn string
}

type module struct {
	folder, path string
	// generic is false when its go version is from before type parameters.
	generic bool
}

func newBuilder(command Command, scratch string, sources map[string][]byte) *builder {
	b := &builder{Command: command, scratch: scratch, secret: rand.Text(), key: lang.RandomMutantID()}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if module, found := moduleOf(command.Checkout, path.Dir(name)); found {
			b.files = append(b.files, &mutatedFile{
				path: filepath.Join(command.Checkout, name), module: module, template: sources[name], refused: map[int]bool{},
			})
		}
	}
	return b
}

func moduleOf(checkout, folder string) (module, bool) {
	content, err := os.ReadFile(filepath.Join(checkout, folder, "go.mod"))
	if err != nil && folder != "." {
		return moduleOf(checkout, path.Dir(folder))
	}
	file, err := modfile.ParseLax("go.mod", content, nil)
	if err != nil || file.Module == nil {
		return module{}, false
	}
	generic := file.Go != nil && version.Compare("go"+file.Go.Version, "go1.18") >= 0
	return module{folder: filepath.Join(checkout, folder), path: file.Module.Mod.Path, generic: generic}, true
}

// executable is one package's tests, or the reason why there are none.
type executable struct {
	path, problem string
}

// buildAll compiles the tests of some packages. One command is quickest, and
// where it leaves a package unbuilt, a command for that one alone tells why.
func (b *builder) buildAll(ctx context.Context, folders []string) (map[string]executable, error) {
	home, err := os.MkdirTemp(b.scratch, "")
	if err == nil && len(folders) > 1 {
		var packages []string
		for _, folder := range folders {
			packages = append(packages, b.Packages[folder]...)
		}
		_, err = b.compile(ctx, home+"/", packages)
	}
	executables := map[string]executable{}
	for i, folder := range folders {
		if err != nil {
			return nil, err
		}
		// go names each executable after its package, and makes none if two names are the same.
		built := filepath.Join(home, path.Base(b.Packages[folder][0])+".test")
		var output string
		if !exists(built) {
			built = filepath.Join(home, strconv.Itoa(i), filepath.Base(filepath.Join(b.Checkout, folder))+".test")
			output, err = b.compile(ctx, built, b.Packages[folder])
		}
		if executables[folder] = (executable{path: built}); !exists(built) {
			executables[folder] = executable{problem: lang.Concise(output)}
		}
	}
	return executables, err
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// compile takes out the mutants that the compiler refuses, and tries again. It returns what go said last.
func (b *builder) compile(ctx context.Context, target string, packages []string) (string, error) {
	// The sources hold the key, so they are gone before a test runs.
	sources := filepath.Join(b.scratch, "sources")
	defer os.RemoveAll(sources)
	for {
		overlay, err := b.writeOverlay(sources)
		if err != nil {
			return "", err
		}
		compile := exec.CommandContext(ctx, b.GoTool, slices.Concat([]string{"test", "-c", "-o", target}, b.BuildFlags,
			b.tuning(), []string{"-vet=off", "-cover=false", "-overlay", overlay}, packages)...)
		compile.Dir, compile.WaitDelay = filepath.Join(b.Checkout, b.Here), time.Second
		if output, err := compile.CombinedOutput(); err == nil || !b.takeOut(string(output)) {
			return string(output), nil
		}
	}
}

// tuning gives the flags that save time, where they replace none of the user's,
// and those that let an old module call the probe.
func (b *builder) tuning() []string {
	var flags []string
	if !b.OwnLinkerFlags {
		flags = append(flags, "-ldflags=-s -w")
	}
	for _, file := range b.files {
		settings := "=-e -dwarf=false"
		if !file.module.generic {
			settings += " -lang=go1.18"
		} else if b.OwnCompilerFlags {
			continue
		}
		for _, folder := range []string{filepath.Dir(file.path), filepath.Join(file.module.folder, b.secret)} {
			// go compiles a pattern that is not a relative path anew for every package.
			relative, _ := filepath.Rel(filepath.Join(b.Checkout, b.Here), folder) // Both are absolute.
			flags = append(flags, "-gcflags=./"+relative+settings)
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// probePath is inside the module, which needs no change to go.mod, go.work or vendor.
func (b *builder) probePath(m module) string { return m.path + "/" + b.secret }

// writeOverlay returns the file for go's -overlay.
func (b *builder) writeOverlay(folder string) (string, error) {
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	if b.Overlay != "" {
		content, err := os.ReadFile(b.Overlay)
		if err == nil {
			err = json.Unmarshal(content, &overlay)
		}
		if err != nil {
			return "", fmt.Errorf("read the command's overlay: %w", err)
		}
	}
	failure := os.MkdirAll(folder, 0o700)
	write := func(name string, content []byte) string {
		failure = errors.Join(failure, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	for i, file := range b.files {
		file.rendering = file.template.render(b.probePath(file.module), file.refused)
		file.standIn = fmt.Sprintf("%s%d.go", b.secret, i)
		overlay.Replace[file.path] = write(file.standIn, file.source)
	}
	probes, err := probeFiles.ReadDir("probe")
	failure = errors.Join(failure, err)
	for _, probe := range probes {
		content, err := probeFiles.ReadFile("probe/" + probe.Name())
		failure = errors.Join(failure, err)
		written := write(probe.Name(), []byte(strings.Replace(string(content), `"PROBE", 0`, fmt.Sprintf("%q, %d", b.secret, b.key), 1)))
		for _, file := range b.files {
			overlay.Replace[filepath.Join(file.module.folder, b.secret, probe.Name())] = written
		}
	}
	content, err := json.Marshal(overlay)
	name := write("overlay.json", content)
	return name, errors.Join(failure, err)
}

var complaint = lazy.Regexp(`(?m)^(\S[^:\n]*):(\d+)(?::(\d+))?: `)

// takeOut removes what the compiler complains of, and reports whether there was any.
func (b *builder) takeOut(output string) bool {
	complaints := complaint().FindAllStringSubmatch(output, -1)
	progress := false
	b.files = slices.DeleteFunc(b.files, func(file *mutatedFile) bool {
		for _, match := range complaints {
			named := match[1]
			if !filepath.IsAbs(named) {
				named = filepath.Join(b.Checkout, b.Here, named)
			}
			if named != file.path && filepath.Base(named) != file.standIn {
				continue
			}
			if progress = true; len(file.spans) == 0 {
				return true
			}
			line, _ := strconv.Atoi(match[2])
			column, _ := strconv.Atoi(match[3])
			for _, site := range file.blame(line, column) {
				file.refused[site] = true
			}
		}
		return false
	})
	if progress {
		return true
	}
	// A //line directive hides the file, but go still names the package.
	before := len(b.files)
	b.files = slices.DeleteFunc(b.files, func(file *mutatedFile) bool {
		return strings.Contains(output, "# "+file.module.path) && hasLineDirective().Match(file.source)
	})
	return len(b.files) < before
}

var hasLineDirective = lazy.Regexp(`(?m)^//line |/\*line `)
