package workspace

import (
	"context"
	"slices"
	"strings"
)

// Stretch is the change between two commits or trees.
type Stretch struct{ From, To string }

// ByOthers lists what people other than the user have added to HEAD's mainline
// since a commit, oldest first. A merge goes by the commit that it brings in.
func (e *Editable) ByOthers(ctx context.Context, since string) ([]Stretch, error) {
	user, err := e.git.run(ctx, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return nil, err
	}
	output, err := e.git.run(ctx, "rev-list", "--topo-order", "--no-commit-header", "--format=<%ae>%x00%H %P", "--end-of-options", since+"..HEAD")
	isOthers := map[string]bool{}
	var mainline [][]string
	for line := range strings.Lines(output) {
		author, family, _ := strings.Cut(line, "\x00")
		ids := strings.Fields(family)
		isOthers[ids[0]] = !strings.Contains(strings.ToLower(user), strings.ToLower(author))
		if len(ids) > 1 && (mainline == nil || mainline[len(mainline)-1][1] == ids[0]) {
			mainline = append(mainline, ids)
		}
	}
	var stretches []Stretch
	for _, ids := range slices.Backward(mainline) {
		commit, parent, source := ids[0], ids[1], ids[0]
		if len(ids) > 2 {
			source = ids[2]
		}
		if last := len(stretches) - 1; isOthers[source] && last >= 0 && stretches[last].To == parent {
			stretches[last].To = commit
		} else if isOthers[source] {
			stretches = append(stretches, Stretch{parent, commit})
		}
	}
	return stretches, err
}
