//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

var errNeedsLinux = errors.New("the sandbox needs Linux and bubblewrap")

// Bubblewrap isolates commands, on Linux only.
type Bubblewrap struct{}

// NewBubblewrap fails on this system.
func NewBubblewrap(context.Context, Config, Dirs) (*Bubblewrap, error) { return nil, errNeedsLinux }

// New fails on this system.
func New(context.Context, Config, Dirs) (Sandbox, error) { return nil, errNeedsLinux }

// NewLocal returns a sandbox that fails to open on this system.
func NewLocal(context.Context, string) Sandbox { return &Bubblewrap{} }

// Isolated is true.
func (*Bubblewrap) Isolated() bool { return true }

// Open fails on this system.
func (*Bubblewrap) Open(context.Context, Workspace) (Session, error) { return nil, errNeedsLinux }

// ListCaches finds none on this system.
func ListCaches(string) []Cache { return nil }

// RemoveCache has nothing to remove on this system.
func RemoveCache(_, _ string) error { return nil }
