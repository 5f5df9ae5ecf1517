package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

const (
	// Health is checked often at first, and then ever less.
	firstPause, longestPause = 20 * time.Millisecond, time.Second
	// settling is how long a service with no health check gets to fail.
	settling = 3 * time.Second
)

// service is one that commands in this shell expect.
type service struct {
	manifest.Service
	up bool
	// process is nil for one that we did not start.
	process *sandbox.Service
	// failure is how the first attempt to start it ended, if badly.
	failure *gate.Execution
}

// Serve implements gate.Shell.
func (s *Shell) Serve(ctx context.Context, wanted manifest.Service) (gate.Serving, error) {
	for _, known := range s.services {
		if known.Name == wanted.Name && known.Line == wanted.Line {
			return gate.Serving{Failure: known.failure, Known: true}, nil
		}
	}
	// It may need those before it.
	if failure, err := s.revive(ctx); err != nil || failure != nil {
		return gate.Serving{Failure: failure}, err
	}
	next := &service{Service: wanted}
	var err error
	if next.failure, err = s.bringUp(ctx, next); err == nil {
		s.services = append(s.services, next)
	}
	return gate.Serving{Failure: next.failure}, err
}

// revive starts the services that ended with a command that passed a limit, or
// that a shell on the base has not started yet.
func (s *Shell) revive(ctx context.Context) (failure *gate.Execution, err error) {
	for _, each := range s.services {
		if each.failure == nil && (!each.up || each.process != nil && each.process.Lost()) {
			if failure, err = s.bringUp(ctx, each); failure != nil || err != nil {
				return failure, err
			}
		}
	}
	return nil, nil
}

// servicesForBase are those that a shell on the base must start for itself.
// Without a sandbox, it reaches the ones that are running.
func (s *Shell) servicesForBase() []*service {
	var services []*service
	for _, each := range s.services {
		if each.failure == nil && s.options.Sandbox.Isolated() {
			services = append(services, &service{Service: each.Service})
		}
	}
	return services
}

func (s *Shell) bringUp(ctx context.Context, which *service) (failure *gate.Execution, err error) {
	var scripts []string
	for _, command := range which.Commands() {
		scripts = append(scripts, command.Run)
	}
	restore, err := s.useBaseScripts(scripts...)
	if err != nil {
		return nil, err
	}
	folder := "service-" + rand.Text()
	if err := s.scratch.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	a := &attempt{shell: s, service: which, log: serviceLog{kept: excerpt{room: excerptBytes}}, folder: path.Join(s.session.View().Scratch, folder)}
	last, err := a.run(ctx)
	if which.up = err == nil && last.Code == 0; !which.up {
		if which.process != nil {
			which.process.Stop()
		}
		last.Output = a.log.String() + last.Output
		failure = &last
	}
	return failure, errors.Join(err, restore())
}

// attempt is one try at starting a service. Each of its parts returns the execution that decides it.
type attempt struct {
	shell   *Shell
	service *service
	folder  string
	log     serviceLog
}

func (a *attempt) run(ctx context.Context) (last gate.Execution, err error) {
	s := a.service
	s.process = nil
	// A sandbox starts empty, but a user may have the service running.
	if s.Health.Run != "" && (s.Start.Run == "" || !a.shell.options.Sandbox.Isolated()) {
		if last, err = a.execute(ctx, s.Health, s.Timeout); err != nil || last.Code == 0 || s.Start.Run == "" {
			return last, err
		}
	}
	if last, err = a.start(ctx); err != nil || last.Code != 0 {
		return last, err
	}
	for _, command := range s.PostStart {
		if last, err = a.execute(ctx, command, command.Timeout); err != nil || last.Code != 0 {
			break
		}
	}
	return last, err
}

func (a *attempt) start(ctx context.Context) (gate.Execution, error) {
	s := a.service
	job, err := a.job(s.Start)
	if err != nil {
		return gate.Execution{}, err
	}
	job.Output = &a.log
	if s.process, err = a.shell.session.Start(ctx, job.Command); err != nil {
		return gate.Execution{}, err
	}
	started := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		// Read first, so that a script which fails because its service is up still gets its check.
		code, exited := s.process.Exited()
		health, err := a.execute(ctx, s.Health, max(s.Timeout-time.Since(started), longestPause))
		switch checked := s.Health.Run != ""; {
		case err != nil || health.Exceeded != "" || checked && health.Code == 0:
			return health, err
		case exited && (code != 0 || !checked):
			return gate.Execution{Job: job, Exit: sandbox.Exit{Code: code}}, nil
		case !checked && time.Since(started) > settling:
			return health, nil
		case checked && time.Since(started) > s.Timeout:
			health.Exceeded = "time limit of " + s.Timeout.String()
			return health, nil
		}
		select {
		case <-ctx.Done():
			return health, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (a *attempt) job(command manifest.Command) (gate.Job, error) {
	jobs, err := a.shell.Expand(command)
	if err != nil {
		return gate.Job{}, err
	}
	job := jobs[0]
	job.Env = slices.Concat(a.shell.pathEnv(""), job.Env, []string{"LATTICE_SERVICE_DIR=" + a.folder})
	return job, nil
}

func (a *attempt) execute(ctx context.Context, command manifest.Command, timeout time.Duration) (execution gate.Execution, err error) {
	if execution.Job, err = a.job(command); err != nil {
		return execution, err
	}
	output := &excerpt{room: excerptBytes}
	run := execution.Job.Command
	run.Timeout, run.Output = timeout.Round(time.Millisecond), output
	execution.Exit, err = a.shell.session.Run(ctx, run)
	execution.Output = output.String()
	return execution, err
}

// serviceLog is written for as long as the service runs.
type serviceLog struct {
	mutex sync.Mutex
	kept  excerpt
}

func (l *serviceLog) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.kept.Write(p)
}

// String is empty, or whole lines.
func (l *serviceLog) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if text := strings.TrimSpace(l.kept.String()); text != "" {
		return text + "\n"
	}
	return ""
}
