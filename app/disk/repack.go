package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// maxPacks is well below the 50 at which git would repack in the middle of a fetch.
	maxPacks = 20
	// refLife is the age of a commit past which no ref keeps it, but for the newest.
	refLife = 30 * 24 * time.Hour
)

// fragmented counts loose objects too: git's own housekeeping leaves old heads so.
func (m *mirror) fragmented() bool {
	return len(m.files("objects/pack/*.pack", "objects/??")) > maxPacks
}

// repack leaves one pack, with only what the refs of live branches need. The head
// of a pull request has no ref, and each run fetches it anew if it is missing.
func (m *mirror) repack(ctx context.Context) error {
	defer m.locked(func() { m.size = 0 })
	if err := m.repair(ctx); err != nil || !m.fragmented() {
		return err
	}
	if err := m.dropOldRefs(ctx); err != nil {
		return err
	}
	// The graph would name commits that are gone.
	if err := m.removeFiles("objects/info/commit-graph*"); err != nil {
		return err
	}
	if _, err := m.git(ctx, "", "repack", "-a", "-d", "-n", "-q", "--no-write-bitmap-index", "--threads=1", "--window-memory=256m"); err != nil {
		return err
	}
	_, err := m.git(ctx, "", "prune", "--expire=now")
	return err
}

func (m *mirror) dropOldRefs(ctx context.Context) error {
	refs, err := m.git(ctx, "", "for-each-ref", "--sort=-committerdate", "--format=%(refname) %(committerdate:unix)")
	if err != nil {
		return err
	}
	var deletions strings.Builder
	kept := false
	for line := range strings.Lines(refs) {
		var name string
		var made int64
		_, _ = fmt.Sscan(line, &name, &made)
		// An author can date a commit far ahead.
		if age := time.Since(time.Unix(made, 0)); age < -refLife || age > refLife && kept {
			fmt.Fprintln(&deletions, "delete", name)
		} else {
			kept = true
		}
	}
	_, err = m.git(ctx, deletions.String(), "update-ref", "--stdin")
	return err
}

func (m *mirror) files(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(m.path), pattern)
		for _, name := range names {
			paths = append(paths, filepath.Join(m.path, name))
		}
	}
	return paths
}

// git reads no configuration but the mirror's. Its children end with it.
func (m *mirror) git(ctx context.Context, input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + m.path, "GIT_CONFIG_NOSYSTEM=1", "GIT_REF_PARANOIA=1"}
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %s (%w)", args[0], m.path, bytes.TrimSpace(stderr.Bytes()), err)
	}
	return string(output), nil
}

// isFatal tells git's own finding from a git that could not start, or was stopped.
func isFatal(err error) bool {
	const fatal = 128
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == fatal
}
