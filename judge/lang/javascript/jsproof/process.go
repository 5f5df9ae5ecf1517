package jsproof

import (
	"errors"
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

const startTime = 30 * time.Second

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

func (p *process) run(o order, timeout time.Duration) (*report, error) {
	defer p.end()
	lines := scanRecords(p.reports)
	if err := p.reports.SetReadDeadline(time.Now().Add(startTime)); err != nil {
		return nil, err
	}
	if !lines.Scan() {
		return nil, errors.Join(errors.New("node did not start for a trial"), lines.Err())
	}
	if err := errors.Join(o.send(p.orders), p.orders.Close(), p.reports.SetReadDeadline(time.Now().Add(timeout))); err != nil {
		return nil, err
	}
	seen := o.collect(lines)
	p.detached = seen.children
	return seen, nil
}
