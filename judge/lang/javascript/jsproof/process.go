package jsproof

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"lattice/judge/lang"
)

// trialVar holds the runner's folder in a process that is started for a trial.
const trialVar = "LATTICE_NODE_TRIAL"

// The limits on one trial's process.
const (
	startTime  = 30 * time.Second
	maxReports = 64 << 20
)

// process is a node that has started, and waits for its order before it runs
// any of the project's code.
type process struct {
	cmd             *exec.Cmd
	orders, reports *os.File
	detached        []int
}

func start(l *launch, dir string) (*process, error) {
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirOrders.Close()
	reports, theirReports, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, orders.Close())
	}
	defer theirReports.Close()
	cmd := exec.Command(l.Program, l.Args...)
	cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = l.Dir, []*os.File{theirOrders, theirReports}, ownGroup()
	cmd.Env = slices.DeleteFunc(slices.Clone(l.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == lang.RecordingVar || name == "NODE_V8_COVERAGE"
	})
	// Rewritten code keeps its behaviour, but would not pass a type check.
	cmd.Env = append(cmd.Env, trialVar+"="+dir, "TS_NODE_TRANSPILE_ONLY=true")
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, orders.Close(), reports.Close())
	}
	return &process{cmd: cmd, orders: orders, reports: reports}, nil
}

// end kills the process and what it has started.
func (p *process) end() {
	for _, leader := range append(p.detached, p.cmd.Process.Pid) {
		_ = syscall.Kill(-leader, syscall.SIGKILL)
	}
	_ = p.cmd.Wait()
	_ = errors.Join(p.orders.Close(), p.reports.Close())
}

// record is one line from trial.cjs. It has one of its fields.
type record struct {
	Reached  int
	Loaded   string
	Spawned  bool
	Declared *position
	Started  bool
	Result   *result
	Uncaught string
	// Detached is a child that leads a group of its own.
	Detached int
}

// report is all that a process said.
type report struct {
	reached  []int
	loaded   []string
	declared []position
	results  []result
	uncaught string
	// started counts the selected tests that began. A loop may declare several.
	started           int
	spawned, timedOut bool
}

func (p *process) run(o order, timeout time.Duration) (*report, error) {
	defer p.end()
	lines := bufio.NewScanner(io.LimitReader(p.reports, maxReports))
	lines.Buffer(nil, lang.MaxRecordBytes)
	if err := p.reports.SetReadDeadline(time.Now().Add(startTime)); err != nil {
		return nil, err
	}
	if !lines.Scan() {
		return nil, errors.Join(errors.New("node did not start for a trial"), lines.Err())
	}
	o.Secret = rand.Text()
	if err := errors.Join(json.NewEncoder(p.orders).Encode(o), p.orders.Close(), p.reports.SetReadDeadline(time.Now().Add(timeout))); err != nil {
		return nil, err
	}
	seen := &report{}
	for lines.Scan() {
		var r record
		if line, ours := strings.CutPrefix(lines.Text(), o.Secret); !ours || json.Unmarshal([]byte(line), &r) != nil {
			continue
		}
		if r.Detached > 1 {
			p.detached = append(p.detached, r.Detached)
		}
		seen.add(r)
	}
	seen.timedOut = errors.Is(lines.Err(), os.ErrDeadlineExceeded)
	return seen, nil
}

func (seen *report) add(r record) {
	switch {
	case r.Spawned, r.Reached == unreadMark:
		seen.spawned = true
	case r.Started:
		seen.started++
	case r.Reached > 0:
		seen.reached = append(seen.reached, r.Reached)
	case r.Loaded != "":
		seen.loaded = append(seen.loaded, r.Loaded)
	case r.Declared != nil && !slices.Contains(seen.declared, *r.Declared):
		seen.declared = append(seen.declared, *r.Declared)
	case r.Result != nil:
		seen.results = append(seen.results, *r.Result)
	case r.Uncaught != "":
		seen.uncaught = r.Uncaught
	}
}
