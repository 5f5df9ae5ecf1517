package goproof

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"lattice/judge/lang"
	"lattice/judge/lang/trial"
)

// sourcesFile, in the runner's folder, holds the experiment's rewritten files.
const sourcesFile = "sources.json"

// Command is one go test command line, as an experiment needs it.
type Command struct {
	GoTool string
	// Checkout has no symbolic links. Here is where go runs, as a path from it.
	Checkout, Here string
	// Packages maps each folder that the command tests to the arguments that name it.
	Packages map[string][]string
	// BuildFlags are for go, and TestFlags for a test's executable.
	BuildFlags, TestFlags            []string
	OwnCompilerFlags, OwnLinkerFlags bool
	// Overlay and Exec are the values of those flags.
	Overlay string
	Exec    []string
	// Starters lists the folders whose tests could start a process. It is asked
	// only on a system that does not tell whether they did.
	Starters func() []string
}

// Prepare leaves the rewritten files of a run's experiment where Conduct finds them.
func Prepare(run *lang.Run) error {
	sources := map[string][]byte{}
	maps.Copy(sources, run.Experiment.Sources)
	content, err := json.Marshal(sources)
	if err != nil {
		return err
	}
	return run.Write(sourcesFile, string(content))
}

// Conduct carries out the experiment for targets in the command's packages.
func Conduct(runnerDir string, experiment *lang.Experiment, targets []lang.Target, command Command) error {
	content, err := os.ReadFile(filepath.Join(runnerDir, sourcesFile))
	if err != nil {
		return err
	}
	var sources map[string][]byte
	if err := json.Unmarshal(content, &sources); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var folders []string
	for _, target := range targets {
		folders = append(folders, path.Dir(target.File))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	for _, folder := range folders {
		if err := watchRecovers(command.Checkout, folder, sources); err != nil {
			return err
		}
	}
	h := &harness{builder: newBuilder(command, scratch, sources), baselines: map[int]baseline{}}
	ctx, cancel := context.WithDeadline(context.Background(), experiment.Deadline)
	defer cancel()
	// All is built first, because the time of a test's first run bounds its others.
	if h.executables, err = h.buildAll(ctx, folders); err != nil {
		return err
	}
	return trial.Conduct(runnerDir, experiment, targets, h)
}

// harness starts a package's executable once for each trial.
type harness struct {
	*builder
	executables map[string]executable
	baselines   map[int]baseline
}

// baseline is how a target runs with no mutant.
type baseline struct {
	// selection is the value of -test.run.
	selection string
	// troubles are the signs of a crash that it prints even so.
	troubles map[string]bool
	memory   int64
}

// Observe runs a subtest with its siblings when it cannot pass without them.
// Only its own ending counts even then.
func (h *harness) Observe(target lang.Target, timeout time.Duration) (lang.Trial, error) {
	end := time.Now().Add(timeout)
	first, err := h.observe(target, target.Names, timeout)
	if err == nil && len(target.Names) > 1 && first.Ending != lang.Survived && first.Ending != lang.TimedOut {
		return h.observe(target, target.Names[:1], time.Until(end))
	}
	return first, err
}

func (h *harness) observe(target lang.Target, selected []string, timeout time.Duration) (lang.Trial, error) {
	var levels []string
	for level := range strings.SplitSeq(strings.Join(selected, "/"), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	base := baseline{selection: strings.Join(levels, "/")}
	notes := filepath.Join(h.scratch, "reached")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		return lang.Trial{}, err
	}
	result, seen, err := h.run(target, &base, notes, timeout)
	if err != nil {
		return result, err
	}
	h.baselines[target.ID] = base
	result.Spawned = seen.spawned || !seesProcesses && slices.Contains(h.Starters(), path.Dir(target.File))
	reached, err := os.ReadFile(notes)
	for line := range strings.FieldsSeq(string(reached)) {
		if id, err := strconv.Atoi(line); err == nil {
			result.Reached = append(result.Reached, id)
		}
	}
	return result, err
}

// Try runs a target that has been observed.
func (h *harness) Try(target lang.Target, mutant int, timeout time.Duration) (lang.Trial, error) {
	base := h.baselines[target.ID]
	result, _, err := h.run(target, &base, fmt.Sprintf("%010d", mutant^h.key), timeout)
	return result, err
}

// run fills in a baseline that is new.
func (h *harness) run(target lang.Target, base *baseline, setting string, timeout time.Duration) (lang.Trial, exit, error) {
	folder := path.Dir(target.File)
	tests := h.executables[folder]
	if tests.path == "" {
		return lang.Trial{Ending: lang.Absent, Detail: tests.problem}, exit{}, nil
	}
	temp, err := os.MkdirTemp("", "")
	if err != nil {
		return lang.Trial{}, exit{}, err
	}
	defer os.RemoveAll(temp)
	output := newTranscript(strings.Join(target.Names, "/"))
	const spareMemory = 1 << 30
	p := process{
		args: slices.Concat(h.Exec, []string{tests.path, "-test.paniconexit0", "-test.v=test2json", "-test.run=" + base.selection}, h.TestFlags),
		dir:  filepath.Join(h.Checkout, folder), env: []string{"TMPDIR=" + temp, h.secret + "=" + setting},
		timeout: timeout,
	}
	if base.troubles != nil {
		p.memory = 2*base.memory + spareMemory
	}
	ended, err := p.run(output.read)
	result := output.trial(ended, base.troubles)
	if base.troubles == nil {
		base.troubles, base.memory = output.troubles, ended.memory
	}
	return result, ended, err
}
