package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// job is a process to time.
type job struct {
	dir  string
	args []string
	// before is a script that runs untimed before each run.
	before string
	// exits are those, beside 0, that mean it did its work.
	exits []int
}

// timing is the medians of a job's runs.
type timing struct {
	wall time.Duration
	// megabytes is the peak of its largest process.
	megabytes int64
	output    []byte
}

func script(dir, text string) error {
	_, err := job{dir: dir, args: []string{"bash", "-c", text}}.once()
	return err
}

func (j job) once() (timing, error) {
	if j.before != "" {
		if err := script(j.dir, j.before); err != nil {
			return timing{}, err
		}
	}
	var output, said bytes.Buffer
	cmd := exec.CommandContext(context.Background(), j.args[0], j.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.dir, &output, &said
	start := time.Now()
	err := cmd.Run()
	result := timing{wall: time.Since(start), output: output.Bytes()}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !slices.Contains(j.exits, exit.ExitCode())) {
		return result, fmt.Errorf("%q in %s: %w\n%s%s", j.args, j.dir, err, &output, &said)
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if result.megabytes = usage.Maxrss >> 10; runtime.GOOS == "darwin" {
			result.megabytes >>= 10
		}
	}
	return result, nil
}

// compare warms the jobs up and then runs them in turns, so that a busy moment slows all alike.
func compare(runs int, jobs ...job) ([]timing, error) {
	all := make([][]timing, len(jobs))
	for round := range runs + 2 {
		for i, j := range jobs {
			result, err := j.once()
			if err != nil {
				return nil, err
			} else if round >= 2 {
				all[i] = append(all[i], result)
			}
		}
	}
	medians := make([]timing, len(jobs))
	for i, results := range all {
		slices.SortFunc(results, func(a, b timing) int { return int(a.wall - b.wall) })
		medians[i] = results[len(results)/2]
	}
	return medians, nil
}
