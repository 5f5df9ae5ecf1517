package shell

import (
	"bytes"
	"crypto/rand"
	"path"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

// Expand turns a command into jobs. The shell Lattice pasted paths into the
// script's text, and manifests rely on that inside single quotes. So we paste
// too, but only paths in which no character means anything to a shell.
func (s *Shell) Expand(command manifest.Command) ([]gate.Job, error) {
	usesSpec, err := s.usesSpec(command.Run)
	if err != nil {
		return nil, err
	}
	specs := s.Specs
	if len(specs) == 0 {
		specs = []string{""}
	} else if !usesSpec {
		specs = specs[:1]
	}
	var jobs []gate.Job
	for _, file := range specs {
		specFile, err := s.inertPath(file)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, gate.Job{
			Command: sandbox.Command{
				Script:  strings.NewReplacer("${SPEC_FILE}", quoted(specFile), "${PROJECT_ROOT}", s.root()).Replace(command.Run),
				Env:     []string{"SPEC_FILE=" + specFile, "PROJECT_ROOT=" + s.session.View().Checkout},
				Timeout: command.Timeout,
			},
			Project:   command.Project,
			LacksSpec: usesSpec && file == "",
		})
	}
	return jobs, nil
}

func (s *Shell) root() string { return quoted(s.session.View().Checkout) }

// unexpand lets a script that is named through the root be recognised.
func (s *Shell) unexpand(script string) string {
	return strings.ReplaceAll(script, s.root(), "${PROJECT_ROOT}")
}

func (s *Shell) usesSpec(command string) (bool, error) {
	const variable = "SPEC_FILE"
	files, err := NamedScripts(s.options.Scripts, command)
	if err != nil || strings.Contains(command, variable) {
		return true, err
	}
	for _, file := range files {
		if content, err := s.options.Scripts.Read(file); err != nil || bytes.Contains(content, []byte(variable)) {
			return true, err
		}
	}
	return false, nil
}

// inertPath is a spec's absolute path, through a link when the author gave its
// folder a name that a shell would split or run.
func (s *Shell) inertPath(file string) (string, error) {
	view := s.session.View()
	switch {
	case file == "":
		return "", nil
	case isInert(file):
		return path.Join(view.Checkout, file), nil
	}
	alias := "spec-" + rand.Text()
	if name := path.Base(file); isInert(name) {
		return path.Join(view.Scratch, alias, name), s.scratch.Symlink(path.Join(view.Checkout, path.Dir(file)), alias)
	}
	return path.Join(view.Scratch, alias), s.scratch.Symlink(path.Join(view.Checkout, file), alias)
}

func isInert(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	})
}

// quoted matters only for a user's own folder, such as a home with a space in its name.
func quoted(file string) string {
	if isInert(file) {
		return file
	}
	text, _ := syntax.Quote(file, syntax.LangBash) // It fails only on NUL, which no path holds.
	return text
}
