package shell

import (
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"lattice/judge/gate"
	"lattice/judge/lang/catalog"
)

// recording is the folder where one command's test runners leave their results.
type recording struct {
	*catalog.Recorder
	scratch *os.Root
	name    string
}

func (s *Shell) record(env []string, job gate.Job) (*recording, error) {
	// An earlier command cannot have prepared a folder whose name it could not know.
	r := &recording{scratch: s.scratch, name: rand.Text()}
	if err := s.scratch.Mkdir(r.name, 0o755); err != nil {
		return nil, err
	}
	view := s.session.View()
	var err error
	r.Recorder, err = catalog.Record(catalog.Recording{
		Dir: filepath.Join(s.scratch.Name(), r.name), InsideDir: path.Join(view.Scratch, r.name),
		Reports: s.checkout, Checkout: view.Checkout, Self: view.Self, Env: slices.Concat(view.Env, env),
		Source: s.source, Parser: s.options.Parser, Wanted: s.Wanted, Only: job.Only, Experiment: job.Experiment,
	})
	return r, err
}

func (r *recording) collect(into *gate.Execution) (err error) {
	if info, err := r.scratch.Lstat(r.name); err != nil || !info.IsDir() {
		return errors.New("the command removed the folder for its test results")
	}
	if into.Job.Experiment != nil {
		into.Observations, err = r.Observations()
	} else {
		into.Tests, err = r.Outcomes()
		into.Recorded = r.Started()
	}
	return err
}
