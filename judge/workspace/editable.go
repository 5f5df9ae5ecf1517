package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Editable is a user's own repository, opened to keep states of its working tree
// under refs and to move between them. Its index, HEAD and branches stay as they are.
type Editable struct {
	*Local
	// CommonDir is the git folder that all its worktrees share.
	CommonDir string
}

// OpenEditable opens the repository that holds dir.
func OpenEditable(ctx context.Context, dir string) (*Editable, error) {
	local, err := OpenLocal(ctx, dir)
	if err != nil {
		return nil, err
	}
	local.git = userGit(local.Root)
	common, err := local.git.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		_ = local.Close()
		return nil, err
	}
	return &Editable{Local: local, CommonDir: common}, nil
}

// Capture stores all that git does not ignore, and returns its tree.
func (e *Editable) Capture(ctx context.Context) (string, error) { return e.writeTree(ctx) }

// Switch turns the working tree from the last Capture into another tree. It
// changes nothing if a file that it would write has been edited since.
func (e *Editable) Switch(ctx context.Context, captured, to string) error {
	_, err := e.staging().run(ctx, "-c", "core.splitIndex=false", "read-tree", "--no-recurse-submodules", "-m", "-u", captured, to)
	return err
}

// Commit stores a commit that no ref names yet.
func (e *Editable) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	return e.commitTree(ctx, tree, message, parents...)
}

// Ref is a name for a commit.
type Ref struct{ Name, Commit, Message string }

// Refs lists the refs below a prefix.
func (e *Editable) Refs(ctx context.Context, prefix string) ([]Ref, error) {
	output, err := e.git.run(ctx, "for-each-ref", "--format=%(refname)%00%(objectname)%00%(contents)%00", prefix)
	var refs []Ref
	for fields := strings.Split(output, "\x00"); len(fields) > 3; fields = fields[3:] {
		refs = append(refs, Ref{strings.TrimSpace(fields[0]), fields[1], fields[2]})
	}
	return refs, err
}

// SetRefs moves some refs at once, and deletes those with no Commit.
func (e *Editable) SetRefs(ctx context.Context, refs ...Ref) error {
	var orders strings.Builder
	for _, ref := range refs {
		if ref.Commit == "" {
			fmt.Fprintln(&orders, "delete", ref.Name)
		} else {
			fmt.Fprintln(&orders, "update", ref.Name, ref.Commit)
		}
	}
	_, err := e.git.feed(ctx, orders.String(), "update-ref", "--stdin")
	return err
}

// Replay applies the difference between two trees to a third. When they do not
// merge, it returns the files that conflict.
func (e *Editable) Replay(ctx context.Context, from, to, onto string) (tree string, conflicts []string, err error) {
	// Before 2.40, merge-tree takes its base only from history.
	base, err := e.Commit(ctx, from, "base")
	if err != nil {
		return "", nil, err
	}
	args := []string{"-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"}
	for _, side := range []string{onto, to} {
		commit, err := e.Commit(ctx, side, "side", base)
		if err != nil {
			return "", nil, err
		}
		args = append(args, commit)
	}
	var stderr bytes.Buffer
	cmd := e.git.command(ctx, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	fields := nulFields(string(output))
	if answeredNo(err) && len(fields) > 1 {
		return "", fields[1:], nil
	} else if err != nil {
		return "", nil, fmt.Errorf("merging needs git 2.38 or later: %w", gitError(args, &stderr, err))
	}
	return fields[0], nil, nil
}

// Edit is one path that differs between two trees.
type Edit struct {
	Path           string
	Added, Removed bool
	// was is the path's entry in the first tree, as update-index reads it.
	was string
}

// Edits lists every path that differs between two trees.
func (e *Editable) Edits(ctx context.Context, from, to string) ([]Edit, error) {
	output, err := e.git.run(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	var edits []Edit
	for fields := nulFields(output); len(fields) > 1; fields = fields[2:] {
		// ":old-mode new-mode old-id new-id status"
		raw := strings.Fields(fields[0][1:])
		edits = append(edits, Edit{Path: fields[1], Added: raw[4] == "A", Removed: raw[4] == "D", was: raw[0] + " " + raw[2]})
	}
	return edits, err
}

// Without returns a tree in which some of the edits that led to it were never made.
func (e *Editable) Without(ctx context.Context, tree string, edits []Edit) (string, error) {
	if len(edits) == 0 {
		return tree, nil
	}
	index := filepath.Join(e.temporary, "without")
	defer os.Remove(index)
	scratch := e.git.with("GIT_INDEX_FILE=" + index)
	if _, err := scratch.run(ctx, "-c", "core.splitIndex=false", "read-tree", tree); err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, edit := range edits {
		entries.WriteString(edit.was + "\t" + edit.Path + "\x00")
	}
	if _, err := scratch.feed(ctx, entries.String(), "-c", "core.splitIndex=false", "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.run(ctx, "-c", "core.splitIndex=false", "write-tree")
}
