// Package shell gives gates a checkout to run commands in.
package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"lattice/judge/gate"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

// Options describe a checkout and the rules for its commands.
type Options struct {
	Repo *workspace.Repo
	// Tree is the commit to check out.
	Tree      *workspace.Tree
	MergeBase *workspace.Tree
	BaseRef   string
	// Scripts supplies the scripts that the manifest names.
	Scripts  *workspace.Tree
	Manifest *manifest.Manifest
	Parser   *catalog.Parser

	Sandbox sandbox.Sandbox
	// Dir is created by Open and removed by Close.
	Dir string
	// Spare, if set, keeps the checkout's files for the next run.
	Spare      workspace.Spare
	CacheKey   string
	FillsCache bool
	// Installed is a working tree whose dependencies may be borrowed.
	Installed string
	// Log receives the output of commands as they run. It may be nil.
	Log io.Writer
}

// Shell implements gate.Shell.
type Shell struct {
	// Specs are the paths that SPEC_FILE takes.
	Specs []string
	// Wanted are the test files whose results must be fresh and complete.
	Wanted []string

	options Options
	// source is what the checkout holds.
	source  lang.Source
	session sandbox.Session
	// checkout and scratch are opened as roots because commands can plant links there.
	checkout, scratch *os.Root
	// bins are the folders that setup added to the PATH, by project.
	bins map[string][]string
	// installed holds the default setup scripts that have succeeded, and the
	// folders that were borrowed, which several projects may share.
	installed map[string]bool
	services  []*service
}

// Open makes a fresh checkout and a sandbox session on it.
func Open(ctx context.Context, options Options) (*Shell, error) {
	s := &Shell{options: options, source: options.Tree, bins: map[string][]string{}, installed: map[string]bool{}}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Shell) open(ctx context.Context) error {
	o := s.options
	dirs := sandbox.Workspace{
		Checkout: filepath.Join(o.Dir, "repo"), Scratch: filepath.Join(o.Dir, "scratch"),
		CacheKey: o.CacheKey, FillsCache: o.FillsCache, Image: o.Manifest.Judge.Image,
	}
	if err := os.MkdirAll(dirs.Scratch, 0o755); err != nil {
		return err
	}
	err := o.Repo.Checkout(ctx, workspace.Checkout{
		Dir: dirs.Checkout, Tree: o.Tree, Spare: o.Spare, MergeBase: o.MergeBase.Commit, BaseRef: o.BaseRef, SelfContained: o.Sandbox.Isolated(),
	})
	if err != nil {
		return err
	}
	if s.checkout, err = os.OpenRoot(dirs.Checkout); err != nil {
		return err
	}
	if s.scratch, err = os.OpenRoot(dirs.Scratch); err != nil {
		return err
	}
	s.session, err = o.Sandbox.Open(ctx, dirs)
	return err
}

// Close ends the session and removes the checkout.
func (s *Shell) Close() error {
	var err error
	if s.session != nil {
		err = s.session.Close()
	}
	for _, root := range []*os.Root{s.checkout, s.scratch} {
		if root != nil {
			err = errors.Join(err, root.Close())
		}
	}
	if s.session != nil && err == nil {
		s.options.Spare.Keep(s.checkout.Name(), s.options.Tree)
	}
	return errors.Join(err, workspace.RemoveAll(s.options.Dir))
}

// AtBase opens a second shell, on the merge base.
func (s *Shell) AtBase(ctx context.Context, bring []string) (gate.Shell, io.Closer, error) {
	options := s.options
	options.Tree, options.Dir, options.Log, options.Spare = options.MergeBase, filepath.Join(options.Dir, "base"), nil, ""
	base, err := Open(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	base.Specs, base.source = s.Specs, mixed(options.MergeBase, s.options.Tree, bring)
	base.services = s.servicesForBase()
	for _, file := range bring {
		if err := base.place(s.options.Tree, file); err != nil {
			return nil, nil, errors.Join(err, base.Close())
		}
	}
	return base, base, nil
}

// Run runs one job.
func (s *Shell) Run(ctx context.Context, job gate.Job) (gate.Execution, error) {
	execution := gate.Execution{Job: job}
	if !job.Registries {
		failure, err := s.revive(ctx)
		if err != nil {
			return execution, err
		}
		// Tests that fail for want of a service would prove nothing. Other jobs may be what it waits for.
		if failure != nil && (job.RecordTests || job.Experiment != nil || failure.Exceeded != "") {
			execution.Exit, execution.Output = failure.Exit, failure.Output+"\nA service did not start: "+failure.Job.Script
			return execution, nil
		}
	}
	restore, err := s.useBaseScripts(job.Script)
	if err != nil {
		return execution, err
	}
	output := &excerpt{room: excerptBytes}
	command := job.Command
	command.Env, command.Output = append(s.pathEnv(job.Project), command.Env...), output
	if s.options.Log != nil {
		command.Output = io.MultiWriter(output, s.options.Log)
	}
	var recording *recording
	if job.RecordTests || job.Experiment != nil {
		if recording, err = s.record(command.Env, job); err != nil {
			return execution, err
		}
		command.Env = append(command.Env, recording.Env()...)
	}
	if execution.Exit, err = s.session.Run(ctx, command); err != nil {
		return execution, err
	}
	execution.Output = output.String()
	if execution.Code != 0 {
		execution.Diagnostics = s.diagnostics(execution.Output, s.options.Manifest.Project(job.Project).Dir)
	}
	if recording != nil {
		if err := recording.collect(&execution); err != nil {
			execution.Unreadable = err.Error()
		}
	}
	return execution, restore()
}

func (s *Shell) pathEnv(project string) []string {
	bins := s.bins[project]
	if len(bins) == 0 {
		bins = s.bins[""]
	}
	if len(bins) == 0 {
		return nil
	}
	var inherited string
	for _, entry := range s.session.View().Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			inherited = value
		}
	}
	return []string{"PATH=" + strings.Join(bins, ":") + ":" + inherited}
}
