package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Host runs commands with the caller's own rights, environment and network. Of
// the limits, it applies only Command.Timeout.
type Host struct{}

// repositoryVariables would point a command's git at the caller's repository.
// Git sets them for its hooks.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// Isolated is false.
func (Host) Isolated() bool { return false }

// Open starts a session in the workspace's own folders.
func (Host) Open(_ context.Context, workspace Workspace) (Session, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		return nil, fmt.Errorf("commands need bash: %w", err)
	}
	checkout, scratch, err := workspace.realPaths()
	if err != nil {
		return nil, err
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	return &hostSession{bash: bash, view: View{
		Checkout: checkout,
		Scratch:  scratch,
		Self:     self,
		Env:      mergeEnv(env, []string{"PWD=" + checkout}),
	}}, nil
}

// realPaths gives the folders as tools will print them.
func (w Workspace) realPaths() (checkout, scratch string, err error) {
	if w.Checkout == "" || w.Scratch == "" {
		return "", "", errors.New("a workspace needs a checkout and a scratch folder")
	}
	checkout, checkoutErr := realPath(w.Checkout)
	scratch, scratchErr := realPath(w.Scratch)
	return checkout, scratch, errors.Join(checkoutErr, scratchErr)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

type hostSession struct {
	bash       string
	view       View
	supervisor *supervisor
	services   []*Service
	closed     bool
}

func (s *hostSession) View() View { return s.view.clone() }

func (s *hostSession) Run(ctx context.Context, command Command) (Exit, error) {
	if s.closed {
		return Exit{}, errClosed
	}
	if s.supervisor == nil || s.supervisor.stopped {
		var err error
		if s.supervisor, err = startSupervisor(exec.Command(s.view.Self, superviseOnHost, s.bash)); err != nil {
			return Exit{}, err
		}
	}
	ctx, cancel := withTimeLimit(ctx, command.Timeout)
	defer cancel()
	return s.supervisor.run(ctx, s.request(command), command.Output)
}

func (s *hostSession) request(command Command) request {
	return request{Script: command.Script, Dir: s.view.Checkout, Env: mergeEnv(s.view.Env, command.Env)}
}

func (s *hostSession) Start(_ context.Context, command Command) (*Service, error) {
	if s.closed {
		return nil, errClosed
	}
	service, err := startService(s.request(command), command.Output, func(stdin, stdout, stderr *os.File) error {
		keeper := exec.Command(s.view.Self, keepService, s.bash)
		keeper.Stdin, keeper.Stdout, keeper.Stderr = stdin, stdout, stderr
		detach(keeper)
		err := keeper.Start()
		if err == nil {
			go func() { _ = keeper.Wait() }() // The service hears of its end.
		}
		return err
	})
	if err == nil {
		s.services = append(s.services, service)
	}
	return service, err
}

func (s *hostSession) Close() error {
	s.closed = true
	if s.supervisor != nil {
		s.supervisor.stop()
	}
	for _, service := range slices.Backward(s.services) {
		service.Stop()
	}
	return nil
}

func (v View) clone() View {
	v.Env = slices.Clone(v.Env)
	return v
}
