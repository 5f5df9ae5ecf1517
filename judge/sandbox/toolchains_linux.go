package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// tool is a program that works in the sandbox wherever the host's PATH finds it.
type tool struct {
	name string
	// whereAmI are the arguments that make it print its place, which sees
	// through the shim of a version manager.
	whereAmI []string
	// below leads from that place to the program.
	below string
}

var knownTools = []tool{
	{name: "go", whereAmI: []string{"env", "GOROOT"}, below: "bin/go"},
	{name: "node", whereAmI: []string{"-p", "process.execPath"}},
	{name: "python3", whereAmI: []string{"-c", "import sys; print(sys.executable)"}},
	// Cargo lies beside the real rustc.
	{name: "rustc", whereAmI: []string{"--print", "sysroot"}, below: "bin/rustc"},
	{name: "java"}, {name: "mvn"}, {name: "gradle"},
	{name: "npm"}, {name: "pytest"}, {name: "make"}, {name: "gcc"}, {name: "git"}, {name: "bash"},
}

// installedParts are what a toolchain needs of the folder above its bin. The
// rest, such as etc, may hold credentials.
var installedParts = []string{
	"bin", "include", "lib", "lib64", "libexec", "share",
	"pyvenv.cfg", "node_modules", "package.json",
	// Of a JDK and of Maven, whose conf also holds its settings.xml.
	"release", "jmods", "conf/security", "conf/logging.properties", "boot", "conf/logging",
}

// goRootParts are what Go needs besides.
var goRootParts = []string{"VERSION", "api", "go.env", "misc", "pkg", "src"}

// toolchains says where commands find programs.
type toolchains struct {
	path []string
	bash string
}

// exposeToolchains shows the known tools and the operator's extra paths. The
// sandbox's PATH keeps the order of the host's.
func exposeToolchains(ctx context.Context, host *exposure, extra []string) (toolchains, error) {
	var folders []string
	for _, path := range extra {
		resolved, err := realPath(path)
		if err != nil {
			return toolchains{}, fmt.Errorf("sandbox.toolchains: %w", err)
		}
		if host.holdsHome(resolved) || host.isHidden(resolved) {
			return toolchains{}, fmt.Errorf("sandbox.toolchains: %s would show a home folder or Lattice's own data; name the toolchain's own folder", path)
		}
		host.show(filepath.Clean(path))
		if bin := filepath.Join(resolved, "bin"); isDir(bin) {
			folders = append(folders, bin)
		}
	}

	// programFolders maps an entry of the host's PATH to where its tools really are.
	programFolders := map[string][]string{}
	for _, tool := range knownTools {
		found, err := exec.LookPath(tool.name)
		if err != nil {
			continue
		}
		if program := tool.locate(ctx, host, found); program != "" {
			host.showProgram(program)
			entry := filepath.Dir(found)
			programFolders[entry] = append(programFolders[entry], resolveExisting(filepath.Dir(program)))
		}
	}
	for _, entry := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		folders = append(folders, programFolders[filepath.Clean(entry)]...)
		if resolved, err := realPath(entry); err == nil && filepath.IsAbs(entry) && host.shows(resolved) {
			folders = append(folders, resolved)
		}
	}

	var tools toolchains
	for _, folder := range folders {
		if slices.Contains(tools.path, folder) {
			continue
		}
		tools.path = append(tools.path, folder)
		if bash, err := exec.LookPath(filepath.Join(folder, "bash")); err == nil && tools.bash == "" {
			tools.bash = bash
		}
	}
	if tools.bash == "" {
		return toolchains{}, fmt.Errorf("commands need bash, which is in none of %s", strings.Join(tools.path, ", "))
	}
	return tools, nil
}

// locate returns the program behind an entry on PATH, or "" for a shim that
// leads nowhere by itself.
func (t tool) locate(ctx context.Context, host *exposure, found string) string {
	if host.shows(resolveExisting(found)) {
		return found
	}
	if t.whereAmI != nil {
		ask := exec.CommandContext(ctx, found, t.whereAmI...)
		ask.Dir = "/" // No project's version file or modules may sway the answer.
		answer, err := ask.Output()
		if program := filepath.Join(strings.TrimSpace(string(answer)), t.below); err == nil && filepath.IsAbs(program) {
			return program
		}
	}
	if filepath.Base(filepath.Dir(found)) == "shims" {
		return ""
	}
	return found
}

// showProgram shows a program and its installation. When the program is a link,
// as in a virtual environment, there is one at each end.
func (e *exposure) showProgram(program string) {
	for _, file := range []string{program, resolveExisting(program)} {
		bin := resolveExisting(filepath.Dir(file))
		prefix := filepath.Dir(bin)
		// ~/bin and ~/.local serve many programs, and hold their owner's own files.
		if filepath.Base(bin) != "bin" || e.shows(bin) || e.holdsHome(strings.TrimSuffix(prefix, "/.local")) {
			continue
		}
		parts := installedParts
		if isDir(filepath.Join(prefix, "src", "runtime")) {
			parts = slices.Concat(parts, goRootParts)
		}
		for _, part := range parts {
			e.show(filepath.Join(prefix, part))
		}
	}
	e.show(program)
}
