package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
)

// chooser opens a workspace in the image that it names, or else in the usual place.
type chooser struct {
	usual, inImage func(context.Context, Workspace) (Session, error)
}

func (chooser) Isolated() bool { return true }

func (c chooser) Open(ctx context.Context, workspace Workspace) (Session, error) {
	if workspace.Image == "" {
		return c.usual(ctx, workspace)
	}
	return c.inImage(ctx, workspace)
}

// New returns the sandbox that an operator's settings describe, or says why it does not work.
func New(ctx context.Context, config Config, dirs Dirs) (Sandbox, error) {
	bubblewrap, failure := NewBubblewrap(ctx, config, dirs)
	if _, unusable := errors.AsType[unusableError](failure); failure != nil && (!unusable || config.Images.Default == "") {
		return nil, failure
	}
	if config.Images.Engine == "" {
		return bubblewrap, nil
	}
	allowed, listErr := parseImageList(config.Images.Allow)
	box, err := newContainers(ctx, config, dirs)
	if err = errors.Join(listErr, err); err != nil {
		return nil, errors.Join(failure, err)
	}
	c := chooser{usual: bubblewrap.Open, inImage: func(ctx context.Context, workspace Workspace) (Session, error) {
		if name, ok := parseImage(workspace.Image); ok && !allowed.allows(name) {
			return nil, refusal(workspace.Image, "this installation does not allow "+name.String())
		}
		return box.Open(ctx, workspace)
	}}
	if config.Images.Default == "" {
		return c, nil
	}
	if err := box.probe(ctx, box, config.Images.Default); err != nil {
		return nil, errors.Join(failure, fmt.Errorf("sandbox.images.default: %w", err))
	}
	if failure != nil {
		c.usual = func(ctx context.Context, workspace Workspace) (Session, error) {
			workspace.Image = config.Images.Default
			return box.Open(ctx, workspace)
		}
	}
	return c, nil
}

// NewLocal returns a sandbox for a user's own machine. Commands may read the
// user's warm caches, and run in any image that the user's engine already has.
func NewLocal(ctx context.Context, cache string) Sandbox {
	config, dirs := Config{CacheSeeds: HostCaches(ctx)}, Dirs{Cache: cache}
	config.Images.Engine = "podman"
	if _, err := exec.LookPath(config.Images.Engine); err != nil {
		config.Images.Engine = "docker"
	}
	// Only the one that the repository needs has to work.
	return chooser{
		usual:   onFirstUse(func() (Sandbox, error) { return NewBubblewrap(ctx, config, dirs) }),
		inImage: onFirstUse(func() (Sandbox, error) { return newContainers(ctx, config, dirs) }),
	}
}

func onFirstUse(create func() (Sandbox, error)) func(context.Context, Workspace) (Session, error) {
	create = sync.OnceValues(create)
	return func(ctx context.Context, workspace Workspace) (Session, error) {
		box, err := create()
		if err != nil {
			return nil, err
		}
		return box.Open(ctx, workspace)
	}
}
