package golang

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/goproof"
	"lattice/judge/lang/trial"
)

// plan is what the shim is told.
type plan struct {
	Checkout string
	// Files are the commit's Go files and go.mod files.
	Files []string
	// Wanted are the folders whose tests run fresh and are all reported.
	Wanted []string
	// Only maps folders to the test functions to run there. An empty name means all.
	Only map[string][]string
}

func prepare(run *lang.Run) error {
	p := plan{Checkout: run.Checkout, Only: map[string][]string{}}
	for _, file := range run.Source.Paths() {
		if (path.Ext(file) == ".go" || path.Base(file) == "go.mod") && !lang.Under(file, "vendor") {
			p.Files = append(p.Files, file)
		}
	}
	folderOf := func(file string) string {
		if run.Source.ID(file) == "" && path.Ext(file) != ".go" {
			return file
		}
		return path.Dir(file)
	}
	for file := range run.Wanted {
		p.Wanted = append(p.Wanted, folderOf(file))
	}
	for _, outcome := range run.Only {
		folder, name := folderOf(outcome.File), ""
		if len(outcome.Names) > 0 {
			name = outcome.Names[0]
		}
		p.Only[folder] = append(p.Only[folder], name)
	}
	if err := lang.WritePlan(run, p); err != nil {
		return err
	}
	if run.Experiment != nil {
		if err := goproof.Prepare(run); err != nil {
			return err
		}
	}
	return run.Intercept("go", fmt.Sprintf(`case $1 in test | -C* | --C*) exec %s %s %s %s "$real" "$@" ;; esac`,
		lang.Quote(run.Self), lang.ShimArg, run.Runner, lang.Quote(run.Inside("."))))
}

// shim takes the runner's folder, the real go, and its arguments.
func shim(args []string) int {
	code, err := intercept(args[0], args[1], args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "lattice: could not record go test:", err)
		return max(code, 1)
	}
	return code
}

func intercept(dir, goTool string, args []string) (int, error) {
	var p plan
	content, err := os.ReadFile(filepath.Join(dir, lang.PlanFile))
	if err != nil {
		return 0, err
	}
	if err := json.Unmarshal(content, &p); err != nil {
		return 0, err
	}
	in, isTest := parseInvocation(args, goflags())
	here, inside := folderIn(p.Checkout, in.folder)
	if !isTest || !inside || in.has("c", "n", "h", "help", "list") {
		return 0, syscall.Exec(goTool, append([]string{goTool}, args...), os.Environ())
	}
	experiment, err := trial.Load(dir)
	if err != nil {
		return 0, err
	}

	// Go's cache notes the PATH of a test that looks a program up, so a PATH
	// that no other run has keeps such tests fresh.
	nonce := rand.Text()
	shims := filepath.Join(filepath.Dir(dir), lang.ShimFolder)
	search := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return entry == shims })
	if experiment == nil {
		search = append(search, filepath.Join(dir, nonce))
	}
	if err := errors.Join(os.Unsetenv(lang.RecordingVar), os.Setenv("PATH", strings.Join(search, ":"))); err != nil {
		return 0, err
	}

	packages := newLayout(p.Checkout, here, p.Files)
	if experiment != nil {
		return 0, conduct(dir, experiment, &in, goTool, packages)
	}
	results, err := os.CreateTemp(filepath.Join(dir, lang.ResultsFolder), "*.jsonl")
	if err != nil {
		return 0, err
	}
	defer results.Close()
	if err := results.Chmod(0o644); err != nil {
		return 0, err
	}
	ours := slices.Concat([]string{"-json"}, narrow(&in, goTool, packages, p.Only),
		keepFresh(&in, packages, p.Wanted, nonce))
	events := &relay{
		in: &in, packages: packages, wanted: p.Wanted, stdout: os.Stdout, stderr: os.Stderr, results: bufio.NewWriter(results),
		pending: map[string][][]byte{}, builds: map[string]string{},
	}
	return runGo(in.command(goTool, "test", slices.Concat(ours, in.flags, in.packages, in.rest)), events)
}

// folderIn gives the folder that go will run in, as a path from the checkout's root.
func folderIn(checkout, flagC string) (string, bool) {
	folder, err := filepath.Abs(flagC)
	if err != nil {
		return "", false
	}
	folder, errFolder := filepath.EvalSymlinks(folder)
	checkout, errCheckout := filepath.EvalSymlinks(checkout)
	folder, err = filepath.Rel(checkout, folder)
	return folder, errors.Join(errFolder, errCheckout, err) == nil && filepath.IsLocal(folder)
}

func (in *invocation) command(goTool, verb string, args []string) *exec.Cmd {
	if in.folder != "" {
		args = append([]string{"-C", in.folder}, args...)
	}
	return exec.Command(goTool, append([]string{verb}, args...)...)
}

// namedFiles is go's import path for a package that is given as a list of files.
const namedFiles = "command-line-arguments"

// list gives the import paths of the invocation's packages.
func (in *invocation) list(goTool string) ([]string, error) {
	list := in.command(goTool, "list", slices.Concat([]string{"-e", "-find", "-f={{.ImportPath}}"}, in.buildFlags(), in.packages))
	listed, err := list.Output()
	return strings.Fields(string(listed)), err
}

// folderOf finds one of the invocation's packages in the checkout.
func (in *invocation) folderOf(importPath string, packages *layout) string {
	if importPath != namedFiles || len(in.packages) == 0 {
		return packages.folder(importPath)
	}
	folder, _ := folderIn(packages.checkout, filepath.Join(in.folder, filepath.Dir(in.packages[0])))
	return folder
}

// keepFresh returns the flags that keep the wanted packages, and those that
// start processes, out of the result cache. -count=1 would do so for every
// package; a build id of their own makes just their test binaries new to it.
func keepFresh(in *invocation, packages *layout, wanted []string, nonce string) []string {
	if in.has("count") {
		return nil
	}
	folders := slices.Concat(wanted, packages.startingProcesses())
	slices.Sort(folders)
	// Ours would replace the user's linker flags, and = would end a pattern.
	_, linksOwnWay := in.values["ldflags"]
	if linksOwnWay || in.has("compiler") || strings.Contains(strings.Join(folders, ""), "=") {
		return []string{"-count=1"}
	}
	var flags []string
	for _, folder := range slices.Compact(folders) {
		flags = append(flags, "-ldflags="+packages.fromHere(folder)+"=-buildid="+nonce)
	}
	// go writes the last -ldflags into every binary, so that one never varies.
	// It compiles a pattern that is not a relative path anew for every package.
	return append(flags, "-ldflags=./lattice.invalid=")
}

// narrow cuts the invocation down to those of its packages that hold the given
// tests, and returns the flag that selects them. In doubt it leaves all to run.
func narrow(in *invocation, goTool string, packages *layout, only map[string][]string) []string {
	if len(only) == 0 {
		return nil
	}
	listed, err := in.list(goTool)
	if err != nil {
		return nil
	}
	var kept, names []string
	for _, importPath := range listed {
		if tests := only[packages.folder(importPath)]; tests != nil {
			kept = append(kept, importPath)
			for _, name := range tests {
				names = append(names, regexp.QuoteMeta(name))
			}
		}
	}
	if len(kept) == 0 {
		return nil
	}
	in.packages = kept
	slices.Sort(names)
	pattern := "^(" + strings.Join(slices.Compact(names), "|") + ")$"
	const longestArgument = 100_000
	if names[0] == "" || in.has("run") || len(pattern) > longestArgument {
		return nil
	}
	return []string{"-run=" + pattern}
}

// runGo returns go's exit code as a shell would report it.
func runGo(command *exec.Cmd, events *relay) (int, error) {
	command.Stdin, command.Stderr = os.Stdin, os.Stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if err := command.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			_ = command.Process.Signal(received) // It may have ended already.
		}
	}()
	relayErr := events.copy(stdout)
	if err := command.Wait(); command.ProcessState == nil {
		return 0, err
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), relayErr
	}
	return command.ProcessState.ExitCode(), relayErr
}
