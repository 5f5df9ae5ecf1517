package shell

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/script"
	"lattice/judge/workspace"
)

// NamedScripts lists the files of a commit that a command runs, directly or
// through shell scripts. A test file is the change's own, however it is started.
func NamedScripts(tree *workspace.Tree, command string) ([]string, error) {
	var files []string
	calls, _ := script.Calls(command)
	for ; len(calls) > 0; calls = calls[1:] {
		file := calls[0].Script
		if tree.ID(file) == "" || slices.Contains(files, file) {
			continue
		}
		content, err := tree.Read(file)
		if errors.Is(err, workspace.ErrTooLarge) {
			continue // A committed binary, not a script.
		} else if err != nil {
			return nil, err
		}
		firstLine, _, _ := bytes.Cut(content, []byte("\n"))
		isShell := path.Ext(file) == ".sh" || (bytes.HasPrefix(firstLine, []byte("#!")) && bytes.Contains(firstLine, []byte("sh")))
		if isShell {
			calls = append(calls, script.CallsIn(file, string(content))...)
		}
		if isShell || catalog.RoleOf(tree, file) != lang.TestCode {
			files = append(files, file)
		}
	}
	return files, nil
}

// useBaseScripts swaps in the base's version of the scripts that a command
// runs, for that command only: the change's tests must still see its own. They
// are written even when the commits agree, as an earlier command may have
// replaced them.
func (s *Shell) useBaseScripts(commands ...string) (restore func() error, err error) {
	base, head := s.options.Scripts, s.options.Tree
	var files []string
	for _, command := range commands {
		named, err := NamedScripts(base, s.unexpand(command))
		if err != nil {
			return nil, err
		}
		files = append(files, named...)
	}
	for _, file := range files {
		if err := s.place(base, file); err != nil {
			return nil, err
		}
	}
	return func() error {
		for _, file := range files {
			if base.ID(file) == head.ID(file) {
				continue
			}
			if err := s.place(head, file); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// place makes one path of the checkout as a commit has it, whatever is there now.
func (s *Shell) place(tree *workspace.Tree, file string) error {
	for i, r := range file {
		if r != '/' {
			continue
		}
		if info, err := s.checkout.Lstat(file[:i]); err == nil && !info.IsDir() {
			if err := s.checkout.Remove(file[:i]); err != nil {
				return err
			}
		}
	}
	if err := s.checkout.RemoveAll(file); err != nil || tree.ID(file) == "" {
		return err
	}
	content, err := tree.Read(file)
	if err != nil {
		return err
	}
	if err := s.checkout.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if tree.Executable(file) {
		mode = 0o755
	}
	return s.checkout.WriteFile(file, content, mode)
}
