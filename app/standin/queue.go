package standin

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Group is a pull request's entry in the merge queue of its base.
type Group struct {
	HeadSHA string
	// BaseSHA is the head of the entry ahead, or else the base's tip.
	BaseSHA string

	pull *Pull
	ref  string
}

// Enqueue squashes the pull request on top of the queue, whatever its checks
// say. The commit's message has only the title.
func (p *Pull) Enqueue(user string) *Group {
	r, g := p.repo, &Group{pull: p}
	p.step("enqueue", func() error {
		g.BaseSHA = r.branchOf(nil, p.base).tip
		for _, ahead := range r.queue {
			if ahead.pull.base == p.base {
				g.BaseSHA = ahead.HeadSHA
			}
		}
		merged, err := r.writeMerge(user, p.title, g.BaseSHA, p.headSHA)
		if err != nil {
			return err
		}
		if g.HeadSHA, err = r.writeCommit(user, fmt.Sprintf("%s (#%d)", p.title, p.Number), merged, g.BaseSHA, nil); err != nil {
			return err
		}
		g.ref, r.pushedAt = fmt.Sprintf("refs/heads/gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, g.BaseSHA), now()
		r.queue = append(r.queue, g)
		g.emit("checks_requested", "", user)
		_, err = r.git(nil, "update-ref", g.ref, g.HeadSHA)
		return err
	})
	return g
}

// Dequeue takes the entry out. Those behind it are left as they are.
func (g *Group) Dequeue(user string) {
	g.pull.step("dequeue", func() error { return g.destroy("dequeued", user) })
}

// Merge moves the base to the entry's head, and closes its pull request.
func (g *Group) Merge(user string) {
	p := g.pull
	p.step("merge from the queue", func() error {
		p.mergeSHA = g.HeadSHA
		return errors.Join(p.repo.branchOf(nil, p.base).push(user, g.HeadSHA), p.toggle(&p.closed, true, user, "closed", "merged this into "+p.base), g.destroy("merged", user))
	})
}

// SetQueueTimeout gives every branch a ruleset with a merge queue.
func (r *Repo) SetQueueTimeout(minutes int) {
	r.server.change(func() { r.queueTimeout = minutes })
}

func (g *Group) destroy(reason, user string) error {
	r := g.pull.repo
	r.queue = filter(r.queue, func(other *Group) bool { return other != g })
	g.emit("destroyed", reason, user)
	_, err := r.git(nil, "update-ref", "-d", g.ref)
	return err
}

func (g *Group) emit(action, reason, user string) {
	r := g.pull.repo
	r.emit("merge_group", action, struct {
		github.MergeGroupEvent
		Reason string `json:"reason,omitempty"`
	}{github.MergeGroupEvent{
		Action: &action, Repo: r.json(), Sender: r.server.userJSON(user), Installation: r.installationRef(),
		MergeGroup: &github.MergeGroup{HeadSHA: &g.HeadSHA, HeadRef: &g.ref, BaseSHA: &g.BaseSHA, BaseRef: new("refs/heads/" + g.pull.base)},
	}, reason})
}

func (c *call) listMatchingRefs() reply {
	listing, err := c.repo.git(nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
	if err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	refs := []github.Reference{}
	for line := range strings.Lines(listing) {
		if sha, ref, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(ref, "refs/"+c.name()) {
			refs = append(refs, github.Reference{Ref: &ref, Object: &github.GitObject{Type: new("commit"), SHA: &sha}})
		}
	}
	return answer(http.StatusOK, refs)
}

func (c *call) listBranchRules() reply {
	type rule struct {
		Type       string         `json:"type"`
		Parameters map[string]int `json:"parameters,omitempty"`
	}
	rules := []rule{{Type: "deletion"}}
	if minutes := c.repo.queueTimeout; minutes > 0 {
		rules = append(rules, rule{"merge_queue", map[string]int{"check_response_timeout_minutes": minutes}})
	}
	return answer(http.StatusOK, paginate(c, rules))
}
