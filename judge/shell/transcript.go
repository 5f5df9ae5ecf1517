package shell

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/gate"
	"lattice/judge/manifest"
)

// Transcript is a shell that keeps what one step's commands print.
type Transcript struct {
	gate.Shell
	mutex sync.Mutex
	kept  excerpt
}

// Transcribe starts a transcript. It has room for the whole excerpt of one
// command, whose note of what was left out a second cut would hide.
func Transcribe(shell gate.Shell) *Transcript {
	return &Transcript{Shell: shell, kept: excerpt{room: 2 * excerptBytes}}
}

// Run implements gate.Shell.
func (t *Transcript) Run(ctx context.Context, job gate.Job) (gate.Execution, error) {
	execution, err := t.Shell.Run(ctx, job)
	if err == nil {
		t.add(execution)
	}
	return execution, err
}

// Setup implements gate.Shell.
func (t *Transcript) Setup(ctx context.Context, project string) ([]gate.Execution, error) {
	executions, err := t.Shell.Setup(ctx, project)
	t.add(executions...)
	return executions, err
}

// Serve implements gate.Shell.
func (t *Transcript) Serve(ctx context.Context, service manifest.Service) (gate.Serving, error) {
	serving, err := t.Shell.Serve(ctx, service)
	if serving.Failure != nil {
		t.add(*serving.Failure)
	}
	return serving, err
}

func (t *Transcript) add(executions ...gate.Execution) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, e := range executions {
		output := e.Output
		if output != "" && !strings.HasSuffix(output, "\n") {
			output += "\n"
		}
		fmt.Fprintf(&t.kept, "$ %s\n%s[%s]\n", strings.TrimSpace(e.Job.Script), output, e.Ending())
	}
}

// Log returns the commands, their output and how they ended, as plain text. It says where it is cut.
func (t *Transcript) Log() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ToValidUTF8(ansi.Strip(t.kept.String()), "\uFFFD")
}
