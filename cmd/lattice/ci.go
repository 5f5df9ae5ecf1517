package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lattice/checks/actions"
	"lattice/checks/junit"
	"lattice/checks/sarif"
	"lattice/judge/evidence"
	"lattice/judge/gates"
)

// ciOutputs are the renderings that a CI server reads.
type ciOutputs struct {
	sarifOut, junitOut string
}

func (flags *judgeFlags) registerCI(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&flags.Final, "ci", false, "judge only what is committed, and let no first manifest pass by itself")
	f.StringVar(&flags.Head, "head", "", "judge the commit `REF` in place of the working tree")
	f.StringVar(&flags.sarifOut, "sarif-out", "", "write the findings to `FILE` as SARIF")
	f.StringVar(&flags.junitOut, "junit-out", "", "write the steps and criteria to `FILE` as JUnit XML")
}

// start is called before anything untrusted is printed or run, and publish after the last of it.
func (o ciOutputs) start(log io.Writer) (publish func(evidence.Report) error, err error) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return o.writeFiles, nil
	}
	summaryFile := os.Getenv("GITHUB_STEP_SUMMARY")
	// These files steer the job, so the change's commands are not told of them.
	for _, name := range []string{"GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE"} {
		if os.Getenv(name) != "" {
			err = errors.Join(err, os.Setenv(name, os.DevNull))
		}
	}
	resume := actions.StopCommands(log)
	return func(report evidence.Report) error {
		resume()
		fmt.Fprint(log, actions.Annotations(report))
		return errors.Join(o.writeFiles(report), appendSummary(summaryFile, report))
	}, err
}

func (o ciOutputs) writeFiles(report evidence.Report) error {
	write := func(file string, render func(evidence.Report) ([]byte, error)) error {
		if file == "" {
			return nil
		}
		content, err := render(report)
		if err != nil {
			return err
		}
		return writeOutput(file, append(content, '\n'))
	}
	return errors.Join(write(o.sarifOut, renderSARIF), write(o.junitOut, junit.Render))
}

func writeOutput(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o644)
}

func renderSARIF(report evidence.Report) ([]byte, error) {
	docs := map[string]string{}
	for _, g := range gates.All() {
		for _, rule := range g.Rules {
			docs[rule.Code] = rule.Doc
		}
	}
	return sarif.Render(report, docs)
}

func appendSummary(file string, report evidence.Report) error {
	if file == "" {
		return nil
	}
	var repoURL string
	if repository := os.Getenv("GITHUB_REPOSITORY"); repository != "" {
		repoURL = cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + repository
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, actions.Summary(report, repoURL))
	return errors.Join(err, out.Close())
}
