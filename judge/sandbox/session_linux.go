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
	surroundings
	box               *isolation
	checkout, scratch string
	fillsCache        bool
	folder            *sessionFolder
	disk              *diskMeter
	jail              *jail
	stopWatching      func()
	closed            bool
}

// writableFolders maps the names of a session's own folders to their places inside.
var writableFolders = map[string]string{"tmp": "/tmp", "var-tmp": "/var/tmp", "shm": "/dev/shm", "home": homeInside}

func (s *isolatedSession) makeFiles() error {
	folders := []string{s.folder.path("etc"), s.folder.path("empty")}
	for name := range writableFolders {
		folders = append(folders, s.folder.path(writablePart, name))
	}
	for _, name := range cacheNames {
		folders = append(folders, s.folder.upperLayer(name))
	}
	err := makeFolders(folders...)
	for name, content := range s.etc {
		err = cmp.Or(err, os.WriteFile(s.folder.path("etc", name), []byte(content), 0o644))
	}
	return err
}

func (s *isolatedSession) startJail(ctx context.Context) (*jail, error) {
	// An overlay's work folder must be empty, and the last jail left something there.
	err := removeTree(s.folder.path("work"))
	for _, name := range cacheNames {
		err = cmp.Or(err, makeFolders(s.folder.path("work", name)))
	}
	if err != nil {
		return nil, err
	}
	j, err := s.launch(ctx, s)
	if err != nil {
		return nil, err
	}
	return j, j.connect(ctx)
}

// revive replaces a jail that has ended.
func (s *isolatedSession) revive(ctx context.Context) error {
	if !s.jail.stopped && !isClosed(s.jail.gone) {
		return nil
	}
	s.jail.stop()
	fresh, err := s.startJail(ctx)
	if err != nil {
		return err
	}
	s.jail.close()
	s.jail = fresh
	return nil
}

func (s *isolatedSession) View() View {
	return View{Checkout: checkoutInside, Scratch: scratchInside, Self: selfInside, Env: s.env}.clone()
}

func (s *isolatedSession) Run(ctx context.Context, command Command) (exit Exit, err error) {
	if s.closed {
		return Exit{}, errClosed
	}
	s.stopWatching()
	// A limit that a service passed since the last command is this one's to report.
	if limit := s.passedLimit(); limit != "" {
		return Exit{Code: killed, Exceeded: string(limit)}, nil
	}
	if err := s.revive(ctx); err != nil {
		return Exit{}, err
	}
	defer s.watchServices()

	networkEnv := offlineEnv
	if command.Registries {
		listener, err := s.jail.listen(ctx)
		if err != nil {
			return Exit{}, err
		}
		proxy := startProxy(listener, s.box.registries)
		defer func() { exit.Refused = proxy.stop() }()
		networkEnv = append(proxyEnv(listener.Addr().String()), s.fetchEnv...)
	}
	return s.runWithinLimits(ctx, command, s.request(command, networkEnv))
}

func (s *isolatedSession) request(command Command, networkEnv []string) request {
	return request{Script: command.Script, Dir: checkoutInside, Env: mergeEnv(s.env, networkEnv, command.Env)}
}

func (s *isolatedSession) runWithinLimits(ctx context.Context, command Command, r request) (Exit, error) {
	limits := s.box.limits
	if command.Timeout > 0 {
		limits.Time = min(limits.Time, command.Timeout)
	}
	timed, cancel := withTimeLimit(ctx, limits.Time)
	defer cancel()

	stopWatching := watch(s.jail, s.disk, limits)
	exit, err := s.jail.run(timed, r, s.capped(command.Output))
	stopWatching()
	if s.jail.stopped {
		s.jail.stopServices()
	}
	limit := s.passedLimit()
	if limit == "" && err == nil && exit.Exceeded == "" {
		// A quick command can pass this limit and end before it is stopped.
		limit = s.disk.check(0)
	}
	if limit != "" && ctx.Err() == nil {
		return Exit{Code: killed, Exceeded: string(limit)}, nil
	}
	return exit, err
}

// passedLimit names, once, the limit that ended the jail.
func (s *isolatedSession) passedLimit() exceeded {
	if limit := s.jail.cgroup.check(s.box.limits); limit != "" {
		s.jail.trip(limit)
	}
	if s.jail.tripped.Load() == nil {
		return ""
	}
	s.jail.close()
	return *s.jail.tripped.Swap(nil)
}

func (s *isolatedSession) Start(ctx context.Context, command Command) (*Service, error) {
	if s.closed {
		return nil, errClosed
	}
	s.stopWatching()
	unreported := s.passedLimit()
	if err := s.revive(ctx); err != nil {
		return nil, err
	}
	service, err := startService(s.request(command, offlineEnv), s.capped(command.Output), func(stdin, stdout, stderr *os.File) error {
		return s.jail.ask(request{Keep: true}, stdin, stdout, stderr)
	})
	if err != nil {
		return nil, err
	}
	s.jail.services = append(s.jail.services, service)
	if unreported != "" {
		s.jail.trip(unreported)
	}
	s.watchServices()
	return service, nil
}

// watchServices keeps the limits in force between commands.
func (s *isolatedSession) watchServices() {
	if len(s.jail.services) > 0 && !s.jail.stopped {
		s.stopWatching = watch(s.jail, s.disk, s.box.limits)
	}
}

func (s *isolatedSession) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	s.stopWatching()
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

// cappedOutput passes on output up to the limit, and there trips the jail.
type cappedOutput struct {
	output  io.Writer
	limit   Size
	offered Size
	jail    *jail
}

func (s *isolatedSession) capped(output io.Writer) *cappedOutput {
	return &cappedOutput{output: cmp.Or(output, io.Discard), limit: s.box.limits.Output, jail: s.jail}
}

func (c *cappedOutput) Write(data []byte) (int, error) {
	room := max(c.limit-c.offered, 0)
	if c.offered += Size(len(data)); c.offered > c.limit {
		c.jail.trip(exceeded("output limit of " + c.limit.String()))
	}
	_, err := c.output.Write(data[:min(Size(len(data)), room)])
	return len(data), err
}
