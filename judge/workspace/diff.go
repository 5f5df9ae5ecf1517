package workspace

import (
	"context"
	"strconv"
	"strings"
)

// FileChange is one file that differs between two commits.
type FileChange struct {
	// OldPath equals Path unless the file was renamed.
	OldPath, Path string
	// Lines counts those added and removed. It is 0 when Binary is set.
	Lines  int
	Binary bool
}

// Diff lists the files that differ between two commits, following renames.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]FileChange, error) {
	output, err := r.git.run(ctx, "diff-tree", "-r", "-z", "--find-renames", "--numstat", "--end-of-options", from, to)
	if err != nil {
		return nil, err
	}
	var changes []FileChange
	for fields := nulFields(output); len(fields) > 0; fields = fields[1:] {
		counts := strings.SplitN(fields[0], "\t", 3)
		added, _ := strconv.Atoi(counts[0])
		removed, _ := strconv.Atoi(counts[1])
		change := FileChange{OldPath: counts[2], Path: counts[2], Lines: added + removed, Binary: counts[0] == "-"}
		if renamed := change.Path == ""; renamed {
			change.OldPath, change.Path = fields[1], fields[2]
			fields = fields[2:]
		}
		changes = append(changes, change)
	}
	return changes, nil
}
