package trial

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/comment"
	"lattice/judge/evidence"
)

// change is a pull request, each of whose pushes flips its verdict.
type change struct {
	id     int
	repo   *standin.Repo
	pull   *standin.Pull
	heads  []string
	broken bool
}

func (s *site) newChange(id int) *change {
	return &change{id: id, repo: s.repos[id%len(s.repos)], broken: id%2 == 0}
}

// advance opens the pull request, or pushes to it.
func (c *change) advance() {
	c.broken = !c.broken
	name := fmt.Sprint("change-", c.id)
	files := standin.Files{name + ".txt": fmt.Sprintln(name, len(c.heads))}
	if c.broken {
		files["broken"] = name + "\n"
	} else if c.pull != nil {
		files["broken"] = standin.Removed
	}
	if c.pull != nil {
		c.heads = append(c.heads, c.pull.Push("Go on with "+name, files))
		return
	}
	branch, author := c.repo.Branch(name), fmt.Sprint("author-", c.id%100)
	c.heads = append(c.heads, branch.Commit(author, "Start "+name, files))
	c.pull = c.repo.Open(standin.NewPull{Author: author, Head: branch, Title: name})
}

// sight is all that GitHub shows of a change.
type sight struct {
	standin.PullView
	// runs are the check runs of every commit that was its head.
	runs []standin.CheckRun
}

func (c *change) look() sight {
	seen := sight{PullView: c.pull.View()}
	for _, head := range c.heads {
		seen.runs = append(seen.runs, c.repo.CheckRuns(head)...)
	}
	return seen
}

// faults lists how the sight differs from a finished judgement.
func (s sight) faults(broken bool) (faults []string) {
	conclusion, verdict := "success", evidence.VerdictPass
	if broken {
		conclusion, verdict = "failure", evidence.VerdictFail
	}
	if check := s.Check(checks.Name); check.State() != conclusion {
		faults = append(faults, fmt.Sprintf("the check is %q (%s), not %s", check.State(), check.Title, conclusion))
	}
	if comments := s.AppComments(); len(comments) != 1 {
		faults = append(faults, fmt.Sprintf("%d comments", len(comments)))
	} else if said := nextActions(comments[0].Body); said.Verdict != verdict || said.HeadSHA != s.HeadSHA {
		faults = append(faults, fmt.Sprintf("the comment says %q of %.7s", said.Verdict, said.HeadSHA))
	}
	for _, run := range s.runs {
		if !run.Completed() {
			faults = append(faults, fmt.Sprintf("a check of %.7s is left %s", run.HeadSHA, run.Status))
		}
	}
	return faults
}

// nextActions is empty for a comment that has none.
func nextActions(body string) (next comment.NextActions) {
	_, block, _ := strings.Cut(body, "```json\n")
	_ = json.NewDecoder(strings.NewReader(block)).Decode(&next)
	return next
}

// audit lists what is wrong, at most once for each change.
func audit(changes []*change) (wrong []string) {
	for _, c := range changes {
		if faults := c.look().faults(c.broken); len(faults) > 0 {
			wrong = append(wrong, fmt.Sprintf("%s#%d: %s", c.repo.FullName(), c.pull.Number, strings.Join(faults, "; ")))
		}
	}
	return wrong
}

func TestAuditNoticesEachFault(t *testing.T) {
	saying := func(verdict, head string) standin.Comment {
		return standin.Comment{Author: standin.BotLogin, Body: fmt.Sprintf("```json\n{\"verdict\": %q, \"head_sha\": %q}\n```", verdict, head)}
	}
	red := standin.CheckRun{Name: checks.Name, HeadSHA: "new", Status: "completed", Conclusion: "failure"}
	right := func() sight {
		view := standin.PullView{HeadSHA: "new", Checks: []standin.CheckRun{red}, Comments: []standin.Comment{saying("fail", "new")}}
		return sight{view, []standin.CheckRun{red}}
	}
	assert.Empty(t, right().faults(true))
	for want, spoil := range map[string]func(*sight){
		`the check is "" (), not failure`:        func(s *sight) { s.Checks = nil },
		`the check is "success" (), not failure`: func(s *sight) { s.Checks[0].Conclusion = "success" },
		"0 comments":                             func(s *sight) { s.Comments = nil },
		"2 comments":                             func(s *sight) { s.Comments = slices.Repeat(s.Comments, 2) },
		`the comment says "fail" of old`:         func(s *sight) { s.Comments[0] = saying("fail", "old") },
		`the comment says "error" of new`:        func(s *sight) { s.Comments[0] = saying("error", "new") },
		"a check of old is left queued":          func(s *sight) { s.runs = append(s.runs, standin.CheckRun{HeadSHA: "old", Status: "queued"}) },
	} {
		seen := right()
		spoil(&seen)
		assert.Equal(t, []string{want}, seen.faults(true))
	}
}
