package workspace

import (
	"context"
	"fmt"
	"strings"
)

// Messages returns the messages of the commits that head has and base lacks.
func (r *Repo) Messages(ctx context.Context, base, head string) ([]string, error) {
	output, err := r.git.run(ctx, "rev-list", "--no-commit-header", "--format=%B%x00", "--end-of-options", base+".."+head)
	return nulFields(output), err
}

// Mainline lists a commit and its first parents, newest first: one entry for
// each change that landed on a branch.
func (r *Repo) Mainline(ctx context.Context, commit string) ([]string, error) {
	output, err := r.git.run(ctx, "rev-list", "--first-parent", "--end-of-options", commit)
	return strings.Fields(output), err
}

// Before returns the mainline commit just before a file first appeared, or nothing if there is none.
func (r *Repo) Before(ctx context.Context, commit, file string) (string, error) {
	output, err := r.git.run(ctx, "rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%H %P", "--end-of-options", commit, "--", file)
	oldest, _, _ := strings.Cut(output, "\n")
	if ids := strings.Fields(oldest); len(ids) > 1 {
		return ids[1], err
	}
	return "", err
}

// Origins maps lines of a file to the mainline commits that brought them in,
// looking through reformatting and moves between files.
func (r *Repo) Origins(ctx context.Context, commit, path string, lines []int) (map[int]string, error) {
	args := []string{"blame", "--incremental", "--first-parent", "-w", "-C20", "--no-textconv", "--ignore-revs-file="}
	for _, line := range lines {
		args = append(args, fmt.Sprintf("-L%d,+1", line))
	}
	output, err := r.git.run(ctx, append(args, commit, "--", path)...)
	if err != nil {
		return nil, err
	}
	origins := map[int]string{}
	for entry := range strings.Lines(output) {
		var origin string
		var oldLine, first, count int
		if n, _ := fmt.Sscan(entry, &origin, &oldLine, &first, &count); n == 4 && len(origin) == len(commit) {
			for line := first; line < first+count; line++ {
				origins[line] = origin
			}
		}
	}
	return origins, nil
}

// Revision is an edit of a file by a commit.
type Revision struct {
	Path, Commit, Parent string
	Before, After        []byte
}

// Revisions lists the edits of some files on a commit's mainline, newest first.
func (r *Repo) Revisions(ctx context.Context, commit string, paths []string) ([]Revision, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	args := []string{"rev-list", "--first-parent", "--no-commit-header", "--format=%H %P", "--end-of-options", commit, "--"}
	commits, err := r.git.run(ctx, append(args, paths...)...)
	if err != nil {
		return nil, err
	}
	var pairs strings.Builder
	parents := map[string]string{}
	for line := range strings.Lines(commits) {
		if ids := strings.Fields(line); len(ids) > 1 {
			parents[ids[0]] = ids[1]
			fmt.Fprintln(&pairs, ids[0], ids[1])
		}
	}
	args = []string{"diff-tree", "--stdin", "-r", "-z", "--no-renames", "--diff-filter=M", "--"}
	output, err := r.git.feed(ctx, pairs.String(), append(args, paths...)...)
	var revisions []Revision
	for fields := nulFields(output); len(fields) > 0 && err == nil; fields = fields[1:] {
		// A commit's id comes before ":mode mode before after M" and the path of each file.
		entry := strings.Fields(fields[0])
		if len(entry) == 1 {
			commit = entry[0]
			continue
		}
		fields = fields[1:]
		revision := Revision{Path: fields[0], Commit: commit, Parent: parents[commit]}
		if revision.Before, err = r.blobs.read(r.git, entry[2]); err == nil {
			revision.After, err = r.blobs.read(r.git, entry[3])
		}
		revisions = append(revisions, revision)
	}
	return revisions, err
}

// Files maps some files or folders of a commit to blob ids, without listing the
// rest of the commit.
func (r *Repo) Files(ctx context.Context, commit string, paths ...string) (map[string]string, error) {
	output, err := r.git.run(ctx, append([]string{"ls-tree", "-r", "-z", "--full-tree", commit, "--"}, paths...)...)
	files := map[string]string{}
	for _, entry := range nulFields(output) {
		facts, path, _ := strings.Cut(entry, "\t")
		files[path] = strings.Fields(facts)[2]
	}
	return files, err
}
