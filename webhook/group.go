package webhook

import (
	"path"
	"strconv"
	"strings"
)

// QueueBranches starts the name of each branch that a merge queue makes.
const QueueBranches = "gh-readonly-queue"

// Group is an entry of a merge queue: a pull request on top of the base and the entries ahead of it.
type Group struct {
	Head    string `json:"head"`
	BaseRef string `json:"base_ref"`
	// Start is the commit that the entry builds on. Only an event tells it.
	Start string `json:"start,omitempty"`
	// Number is 0 when the branch's name does not tell the pull request.
	Number    int  `json:"number"`
	Destroyed bool `json:"destroyed,omitempty"`
}

// GroupAt reads a ref of the form refs/heads/gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
func GroupAt(ref, head string) Group {
	group := Group{Head: head}
	branch, queued := strings.CutPrefix(strings.TrimPrefix(ref, "refs/heads/"), QueueBranches+"/")
	base, name := path.Split(branch)
	if parts := strings.Split(name, "-"); queued && base != "" && len(parts) == 3 && parts[0] == "pr" {
		if number, err := strconv.ParseUint(parts[1], 10, 31); err == nil {
			group.BaseRef, group.Number = strings.TrimSuffix(base, "/"), int(number)
		}
	}
	return group
}

func (p *payload) group() *Group {
	group := GroupAt(p.MergeGroup.HeadRef, p.MergeGroup.HeadSHA)
	group.BaseRef, group.Start = strings.TrimPrefix(p.MergeGroup.BaseRef, "refs/heads/"), p.MergeGroup.BaseSHA
	group.Destroyed = p.Action == "destroyed"
	return &group
}
