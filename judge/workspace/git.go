// Package workspace reads commits with git, and checks them out.
package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// git is a folder and an environment to run git in.
type git struct {
	dir string
	env []string
}

// userGit honours the user's configuration, but not the variables that a git
// hook inherits, which would point every command at the user's own index.
func userGit(dir string) git {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		kept := strings.HasPrefix(entry, "GIT_SSL_") || strings.HasPrefix(entry, "GIT_CONFIG_") || strings.HasPrefix(entry, "GIT_EXEC_PATH=")
		return strings.HasPrefix(entry, "GIT_") && !kept
	})
	return git{dir: dir, env: env}.with("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

// plainGit reads no configuration, so a commit's attributes can name no filter to run.
func plainGit(dir string) git {
	return userGit(dir).with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=")
}

func (g git) with(env ...string) git {
	return git{dir: g.dir, env: slices.Concat(g.env, env)}
}

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = g.dir, g.env
	// Unlike SIGKILL, SIGTERM lets git remove its lock files.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// run returns the output without its last newline.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

func (g git) feed(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := g.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", gitError(args, &stderr, err)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

func gitError(args []string, stderr *bytes.Buffer, err error) error {
	for args[0] == "-c" {
		args = args[2:]
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return fmt.Errorf("git %s: %s (%w)", args[0], said, err)
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

func nulFields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
