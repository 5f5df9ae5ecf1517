package webhook

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"lattice/checks"
	"lattice/comment"
)

// Source is how a Request was made.
type Source string

// The sources of a request.
const (
	FromComment Source = "comment"
	FromReview  Source = "review"
	FromCheck   Source = "check"
)

// Request is what someone asked for. It is not yet authorised.
type Request struct {
	Source   Source    `json:"source"`
	Commands []Command `json:"commands"`
	Sender   string    `json:"sender"`
	Bot      bool      `json:"bot"`
	// At is the latest moment at which the request can have been made.
	At time.Time `json:"at"`
	// Number is 0 for a check, which belongs to a commit.
	Number  int   `json:"number,omitempty"`
	Comment int64 `json:"comment,omitempty"`
	Review  int64 `json:"review,omitempty"`
	// Commit is the commit of the review or check.
	Commit string `json:"commit,omitempty"`
	// Check is the check run's external id, or empty for a whole suite.
	Check string `json:"check,omitempty"`
}

// Edit says that a comment was changed, and now holds a command. That asks for
// nothing, and must not be taken for the comment's first text later.
type Edit struct {
	Comment int64 `json:"comment"`
}

// Commented returns what a comment from the API asks for, or nil.
func Commented(number int, c *github.IssueComment, received time.Time) *Request {
	return writing{ID: c.GetID(), Body: c.GetBody(), User: accountOf(c.GetUser()), CreatedAt: c.GetCreatedAt().Time}.asComment(number, received)
}

// Reviewed returns what a review from the API asks for, or nil.
func Reviewed(number int, r *github.PullRequestReview, received time.Time) *Request {
	return writing{
		ID: r.GetID(), State: r.GetState(), User: accountOf(r.GetUser()), CommitID: r.GetCommitID(), SubmittedAt: r.GetSubmittedAt().Time,
	}.asReview(number, received)
}

func accountOf(user *github.User) account { return account{user.GetLogin(), user.GetType()} }

// writing is a comment or a review.
type writing struct {
	ID          int64
	Body, State string
	User        account
	CommitID    string    `json:"commit_id"`
	CreatedAt   time.Time `json:"created_at"`
	SubmittedAt time.Time `json:"submitted_at"`
}

func (w writing) asComment(number int, received time.Time) *Request {
	request := newRequest(FromComment, w.User, madeBy(w.CreatedAt, received), Commands(w.Body)...)
	echo := request.Bot && strings.Contains(w.Body, comment.Marker)
	if echo || len(request.Commands) == 0 {
		return nil
	}
	request.Number, request.Comment = number, w.ID
	return request
}

func (w writing) asReview(number int, received time.Time) *Request {
	if !strings.EqualFold(w.State, "approved") {
		return nil
	}
	request := newRequest(FromReview, w.User, madeBy(w.SubmittedAt, received), Command{Verb: Approve})
	request.Number, request.Review, request.Commit = number, w.ID, w.CommitID
	return request
}

func (p *payload) comment(received time.Time) (*Request, *Edit) {
	if p.Issue.PullRequest == nil {
		return nil, nil
	}
	request := p.Comment.asComment(p.Issue.Number, received)
	if request != nil && p.Action == "edited" {
		return nil, &Edit{Comment: request.Comment}
	}
	return request, nil
}

func (p *payload) checkRequest(received time.Time) *Request {
	verb := Rerun
	if p.Action == "requested_action" {
		verb = buttons[p.RequestedAction.Identifier]
	}
	if verb == "" {
		return nil
	}
	request := newRequest(FromCheck, p.Sender, received, Command{Verb: verb})
	request.Commit, request.Check = cmp.Or(p.CheckRun.HeadSHA, p.CheckSuite.HeadSHA), p.CheckRun.ExternalID
	return request
}

var buttons = map[string]Verb{checks.ActionRerun: Rerun, checks.ActionEscalate: Escalate}

func newRequest(source Source, sender account, at time.Time, commands ...Command) *Request {
	return &Request{Source: source, Commands: commands, Sender: sender.Login, Bot: sender.Type == "Bot", At: at}
}

// madeBy narrows down when something was written: GitHub's times are cut to
// the second, and a delivery can be minutes late.
func madeBy(written, received time.Time) time.Time {
	if latest := written.Add(time.Second); latest.Before(received) {
		return latest
	}
	return received
}
