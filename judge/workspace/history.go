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

// Files maps the files below a folder of a commit to their blob ids, without
// listing the rest of the commit.
func (r *Repo) Files(ctx context.Context, commit, dir string) (map[string]string, error) {
	output, err := r.git.run(ctx, "ls-tree", "-r", "-z", "--full-tree", commit, "--", dir)
	files := map[string]string{}
	for _, entry := range nulFields(output) {
		facts, path, _ := strings.Cut(entry, "\t")
		files[path] = strings.Fields(facts)[2]
	}
	return files, err
}
