package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Action is what became of a file.
type Action string

// The actions.
const (
	Created  Action = "created"
	Appended Action = "appended"
	Kept     Action = "kept"
	Skipped  Action = "skipped"
)

// create writes a file unless something has its name. The root keeps it from following a link out of the repository.
func create(root *os.Root, file string, content []byte) (Action, error) {
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return Skipped, fmt.Errorf("cannot write %s: %w", file, err)
	}
	out, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return Kept, nil
	} else if err != nil {
		return Skipped, fmt.Errorf("cannot write %s: %w", file, err)
	}
	_, err = out.Write(content)
	return Created, errors.Join(err, out.Close())
}

// appendSection adds to a Markdown file that lacks the section's first line, with the file's own line endings.
func appendSection(root *os.Root, file string, section []byte) (Action, error) {
	if action, err := create(root, file, section); action != Kept {
		return action, err
	}
	// A link to CLAUDE.md is common. One to any other kind of file is not ours to write through.
	if target, err := filepath.EvalSymlinks(filepath.Join(root.Name(), file)); err != nil || !strings.EqualFold(filepath.Ext(target), ".md") {
		return Skipped, errors.New("it is a link to something other than a Markdown file")
	}
	old, err := root.ReadFile(file)
	marker, _, _ := bytes.Cut(section, []byte("\n"))
	switch {
	case err != nil:
		return Skipped, err
	case bytes.Contains(old, marker):
		return Kept, nil
	case bytes.IndexByte(old, 0) >= 0:
		return Skipped, errors.New("it is not UTF-8")
	case len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")):
		section = append([]byte("\n\n"), section...)
	case len(old) > 0:
		section = append([]byte("\n"), section...)
	}
	if bytes.Contains(old, []byte("\r\n")) {
		section = bytes.ReplaceAll(section, []byte("\n"), []byte("\r\n"))
	}
	out, err := root.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return Skipped, err
	}
	_, err = out.Write(section)
	return Appended, errors.Join(err, out.Close())
}
