// Package sandbox runs a repository's commands: isolated under bubblewrap or in
// a container for the service, or directly for a user who judges their own code.
package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"time"
)

// Sandbox opens one Session for each checkout.
type Sandbox interface {
	Open(ctx context.Context, workspace Workspace) (Session, error)
	// Isolated is false when commands run with the caller's own rights.
	Isolated() bool
}

// Workspace names the host folders of one run. The caller creates and removes both.
type Workspace struct {
	// Checkout is the commands' working folder.
	Checkout string
	// Scratch carries files between the judge and the commands, in both
	// directions, between one command and the next.
	Scratch string
	// CacheKey selects the shared build and module caches: one per repository.
	CacheKey string
	// FillsCache keeps what the run adds to the caches. Only a run of the base
	// branch may set it.
	FillsCache bool
	// Image is the toolchain image that the repository names, if any. An isolated
	// sandbox runs in it or fails.
	Image string
}

// Cache is what the shared caches hold for one Workspace.CacheKey.
type Cache struct {
	// ID is the key's CacheID.
	ID       string
	Size     Size
	LastUsed time.Time
}

// CacheID is the name under which a Workspace.CacheKey's data is kept.
func CacheID(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

// Session runs commands one at a time. Their files last until Close.
type Session interface {
	// Run returns when the command and all its children have ended. The error
	// is the context's, or a fault of the sandbox itself, never of the command.
	Run(ctx context.Context, command Command) (Exit, error)
	// Start begins a command whose processes stay for later commands, and count
	// towards their limits. Timeout and Registries do not apply.
	Start(ctx context.Context, command Command) (*Service, error)
	View() View
	Close() error
}

// View is how commands see their surroundings.
type View struct {
	Checkout string
	Scratch  string
	// Self is the judge's own executable.
	Self string
	// Env is the environment before a Command adds to it, as KEY=value.
	Env []string
}

// Command is one script for bash -c.
type Command struct {
	Script string
	// Env overrides View.Env, as KEY=value.
	Env     []string
	Timeout time.Duration
	// Registries opens the proxy to the operator's package registries.
	Registries bool
	// Output receives stdout and stderr, merged.
	Output io.Writer
}

// Exit is how a command ended.
type Exit struct {
	// Code is never 0 when Exceeded is set.
	Code int
	// Exceeded names the limit that ended the command, with its value, as in
	// "time limit of 10m0s". It is empty when the command ended by itself.
	Exceeded string
	// Refused lists the hosts that the proxy turned away.
	Refused []string
}
