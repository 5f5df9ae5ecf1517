package workspace

import (
	"cmp"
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

// Hunk is some lines of a file, and those that replaced them.
type Hunk struct{ Old, New Span }

// Span is Count lines from First. An empty one lies after the line First.
type Span struct{ First, Count int }

// Overlaps reports whether the span holds any of the lines from first to last.
func (s Span) Overlaps(first, last int) bool {
	return s.Count > 0 && s.First <= last && first < s.First+s.Count
}

// Hunks compares two blobs, apart from white space.
func (r *Repo) Hunks(ctx context.Context, before, after string) ([]Hunk, error) {
	output, err := r.git.run(ctx, "diff", "--unified=0", "--inter-hunk-context=0", "--ignore-all-space", "--text",
		"--diff-algorithm=histogram", "--no-color", "--no-ext-diff", "--no-textconv", before, after)
	var hunks []Hunk
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "@@ -") {
			fields := strings.Fields(line)
			hunks = append(hunks, Hunk{Old: readSpan(fields[1]), New: readSpan(fields[2])})
		}
	}
	return hunks, err
}

// readSpan reads "+12,3", or "+12" for one line.
func readSpan(text string) Span {
	first, count, _ := strings.Cut(text[1:], ",")
	var span Span
	span.First, _ = strconv.Atoi(first)
	span.Count, _ = strconv.Atoi(cmp.Or(count, "1"))
	return span
}
