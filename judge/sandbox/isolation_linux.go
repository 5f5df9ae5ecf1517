package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// isolation is what bubblewrap and containers have in common.
type isolation struct {
	self       string
	limits     Limits
	registries allowList
	trust      []trustFile
	extraEnv   map[string]string
	store      cacheStore
}

// surroundings are what sets one kind of session apart.
type surroundings struct {
	env []string
	// fetchEnv is added for commands that reach a registry.
	fetchEnv []string
	etc      map[string]string
	imageID  string
	// launch starts a jail over the session's folders.
	launch func(context.Context, *isolatedSession) (*jail, error)
}

func newIsolation(config Config, dirs Dirs) (isolation, error) {
	i := isolation{limits: config.Limits.withDefaults(), trust: findTrustFiles(), extraEnv: config.Env}
	err := config.Validate()
	if err != nil {
		return i, err
	}
	if i.self, err = executable(); err != nil {
		return i, err
	}
	if i.registries, err = parseRegistries(config.Registries); err != nil {
		return i, err
	}
	if i.store, err = openCacheStore(dirs.Cache, i.limits.Cache); err != nil {
		return i, fmt.Errorf("the sandbox's cache folder: %w", err)
	}
	return i, nil
}

func (i *isolation) open(ctx context.Context, workspace Workspace, around surroundings) (Session, error) {
	checkout, scratch, err := workspace.realPaths()
	if err != nil {
		return nil, err
	}
	folder, err := i.store.begin(workspace.CacheKey, around.imageID)
	if err != nil {
		return nil, err
	}
	s := &isolatedSession{box: i, surroundings: around, checkout: checkout, scratch: scratch, folder: folder, stopWatching: func() {}}
	s.disk = newDiskMeter(i.limits.Disk, checkout, scratch, folder.path(writablePart))
	if err = s.makeFiles(); err == nil {
		s.jail, err = s.startJail(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, folder.end())
	}
	s.fillsCache = workspace.FillsCache
	return s, nil
}

// probe proves that a sandbox works by running a command in it.
func (i *isolation) probe(ctx context.Context, box Sandbox, image string) (err error) {
	folder, err := i.store.begin("", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.end()) }()
	workspace := Workspace{Checkout: folder.path("checkout"), Scratch: folder.path("scratch"), Image: image}
	if err := makeFolders(workspace.Checkout, workspace.Scratch); err != nil {
		return err
	}
	session, err := box.Open(ctx, workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	var output strings.Builder
	exit, err := session.Run(ctx, Command{
		Script:  `set -e; for d in . /tmp ` + cachesInside + `/*; do mkdir "$d/.probe"; rmdir "$d/.probe"; done`,
		Timeout: time.Minute,
		Output:  &output,
	})
	switch {
	case err != nil:
		return err
	case exit.Exceeded != "":
		return fmt.Errorf("a trivial command passed the %s", exit.Exceeded)
	case exit.Code != 0:
		return fmt.Errorf("a trivial command exited with %d: %s", exit.Code, output.String())
	}
	return nil
}

func makeFolders(paths ...string) error {
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
	}
	return nil
}
