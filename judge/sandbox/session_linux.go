package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// isolatedSession keeps one jail for all its commands, and starts another after
// a limit or a cancellation has destroyed it. Its files are all on the host.
type isolatedSession struct {
	box               *Bubblewrap
	checkout, scratch string
	fillsCache        bool
	folder            *sessionFolder
	disk              *diskMeter
	jail              *jail
	closed            bool
}

// Open prepares a session over the workspace's folders and its repository's caches.
func (b *Bubblewrap) Open(ctx context.Context, workspace Workspace) (Session, error) {
	checkout, scratch, err := workspace.realPaths()
	if err != nil {
		return nil, err
	}
	folder, err := b.store.begin(workspace.CacheKey, "")
	if err != nil {
		return nil, err
	}
	s := &isolatedSession{box: b, checkout: checkout, scratch: scratch, folder: folder}
	s.disk = newDiskMeter(b.limits.Disk, checkout, scratch, folder.path(writablePart))
	if err = s.makeFiles(); err == nil {
		s.jail, err = s.startJail(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, folder.end())
	}
	s.fillsCache = workspace.FillsCache
	return s, nil
}

// writableFolders maps the names of a session's own folders to their places inside.
var writableFolders = map[string]string{"tmp": "/tmp", "var-tmp": "/var/tmp", "shm": "/dev/shm", "home": homeInside}

func (s *isolatedSession) makeFiles() error {
	folders := []string{s.folder.path("etc"), s.folder.path("empty")}
	for name := range writableFolders {
		folders = append(folders, s.folder.path(writablePart, name))
	}
	for _, name := range cacheNames {
		folders = append(folders, s.folder.upperLayer(name), s.folder.path("work", name))
	}
	err := makeFolders(folders...)
	for name, content := range etcFiles {
		err = cmp.Or(err, os.WriteFile(s.folder.path("etc", name), []byte(content), 0o644))
	}
	return err
}

func (s *isolatedSession) View() View {
	return View{Checkout: checkoutInside, Scratch: scratchInside, Self: selfInside, Env: s.box.env}.clone()
}

func (s *isolatedSession) Run(ctx context.Context, command Command) (exit Exit, err error) {
	if s.closed {
		return Exit{}, errClosed
	}
	if s.jail.stopped {
		fresh, err := s.startJail(ctx)
		if err != nil {
			return Exit{}, err
		}
		s.jail.close()
		s.jail = fresh
	}

	networkEnv := offlineEnv
	if command.Registries {
		listener, err := s.jail.listen(ctx)
		if err != nil {
			return Exit{}, err
		}
		proxy := startProxy(listener, s.box.registries)
		defer func() { exit.Refused = proxy.stop() }()
		networkEnv = append(proxyEnv(listener.Addr().String()), s.box.nodeTrust()...)
	}
	return s.runWithinLimits(ctx, command, request{
		Bash:   s.box.tools.bash,
		Script: command.Script,
		Dir:    checkoutInside,
		Env:    mergeEnv(s.box.env, networkEnv, command.Env),
	})
}

func (s *isolatedSession) runWithinLimits(ctx context.Context, command Command, r request) (Exit, error) {
	limits := s.box.limits
	if command.Timeout > 0 {
		limits.Time = min(limits.Time, command.Timeout)
	}
	ctx, cancel := withTimeLimit(ctx, limits.Time)
	defer cancel()
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)

	output := &cappedOutput{output: cmp.Or(command.Output, io.Discard), limit: limits.Output, halt: halt}
	stopWatching := watch(s.jail, s.disk, limits, halt)
	exit, err := s.jail.run(ctx, r, output)
	stopWatching()
	if err != nil || exit.Exceeded != "" {
		return exit, err
	}
	// A quick command can pass these two limits and end before it is stopped.
	if limit := cmp.Or(output.check(), s.disk.check(0)); limit != "" {
		return Exit{Code: killed, Exceeded: string(limit)}, nil
	}
	return exit, nil
}

func (s *isolatedSession) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	s.jail.close()
	unlockFolders(s.checkout)
	unlockFolders(s.scratch)
	var err error
	if s.fillsCache {
		if err = s.folder.publish(); err != nil {
			err = fmt.Errorf("keeping the caches: %w", err)
		}
	}
	return errors.Join(err, s.folder.end())
}

// cappedOutput passes on output up to the limit, and there halts the command.
type cappedOutput struct {
	output  io.Writer
	limit   Size
	offered Size
	halt    context.CancelCauseFunc
}

func (c *cappedOutput) Write(data []byte) (int, error) {
	room := max(c.limit-c.offered, 0)
	c.offered += Size(len(data))
	if limit := c.check(); limit != "" {
		c.halt(limit)
	}
	_, err := c.output.Write(data[:min(Size(len(data)), room)])
	return len(data), err
}

func (c *cappedOutput) check() exceeded {
	if c.offered > c.limit {
		return exceeded("output limit of " + c.limit.String())
	}
	return ""
}
