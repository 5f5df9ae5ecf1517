package author

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lattice/judge/durable"
	"lattice/judge/plan"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// read returns nil for a file that is not there.
func (d *Desk) read(file string) ([]byte, error) {
	folder := workspace.Unlisted(d.Root)
	if folder.ID(file) == "" {
		return nil, nil
	}
	return folder.Read(file)
}

// frontMatter parses none of the text below it. It is empty for a file that cannot be read.
func (d *Desk) frontMatter(file string) map[string]spec.Passage {
	const rule = "\n---"
	content, _ := d.read(file)
	end := bytes.Index(content, []byte(rule))
	if end < 0 {
		return nil
	}
	note, _ := spec.ParseNote(content[:end+len(rule)])
	return note.Fields
}

// write replaces a file of the working tree at one stroke, and follows no link out of it.
func (d *Desk) write(file string, content []byte) error {
	root, err := os.OpenRoot(d.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	// The folder ignores itself, so no snapshot that runs meanwhile sees the temporary file.
	err = root.MkdirAll(plan.EvidenceDir, 0o777)
	if ignore := plan.EvidenceDir + "/.gitignore"; err == nil && workspace.Unlisted(d.Root).ID(ignore) == "" {
		err = root.WriteFile(ignore, []byte("*\n"), 0o666)
	}
	if err == nil {
		err = durable.Replace(root, plan.EvidenceDir, file, content)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return nil
}

func writeJSON[T any](d *Desk, file string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return d.write(file, append(content, '\n'))
}

// locked keeps other processes from editing plans, specs and memories meanwhile.
func (d *Desk) locked(ctx context.Context, work func() error) error {
	return durable.Locked(ctx, filepath.Join(d.CommonDir, "lattice", "author.lock"), work)
}

// fileName makes one name of an id, which may hold slashes.
func fileName(id string) string { return strings.TrimLeft(strings.ReplaceAll(id, "/", "_"), ".") }

func evidenceRoot(specID, task string) string {
	return path.Join(plan.EvidenceDir, fileName(specID), task)
}
