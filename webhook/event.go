package webhook

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"lattice/checks"
	"lattice/comment"
)

// Event is what a delivery asks of the service. Exactly one of its pointers is set.
type Event struct {
	Delivery   string     `json:"delivery"`
	Repository Repository `json:"repository"`
	Pull       *Pull      `json:"pull,omitempty"`
	Push       *Push      `json:"push,omitempty"`
	Request    *Request   `json:"request,omitempty"`
	// Installation comes with a Repository that holds only the installation's id.
	Installation *Installation `json:"installation,omitempty"`
}

// Repository is the repository that the App is installed on, never a fork.
type Repository struct {
	ID           int64  `json:"id"`
	Installation int64  `json:"installation"`
	Owner        string `json:"owner"`
	Name         string `json:"name"`
}

// Pull says that a pull request may have changed.
type Pull struct {
	Number int `json:"number"`
	// Before is the head that a push replaced.
	Before string `json:"before,omitempty"`
}

// Push says that a branch moved.
type Push struct {
	Branch  string `json:"branch"`
	Default bool   `json:"default"`
	// Before is empty for a new branch.
	Before string `json:"before"`
	After  string `json:"after"`
}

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
	// Commit is the commit of the review or check.
	Commit string `json:"commit,omitempty"`
	// Check is the check run's external id, or empty for a whole suite.
	Check string `json:"check,omitempty"`
}

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// payload holds only the fields that are read, so that a change to any other
// cannot lose an event.
type payload struct {
	Action       string
	Sender       account
	Installation struct{ ID int64 }
	Repository   struct {
		ID            int64
		Name          string
		Owner         account
		DefaultBranch string `json:"default_branch"`
	}
	Ref, Before, After string
	Deleted            bool
	Changes            struct{ Base, Body *struct{} }
	PullRequest        struct{ Number int } `json:"pull_request"`
	Issue              struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID        int64
		Body      string
		User      account
		CreatedAt time.Time `json:"created_at"`
	}
	Review struct {
		State       string
		User        account
		CommitID    string    `json:"commit_id"`
		SubmittedAt time.Time `json:"submitted_at"`
	}
	CheckRun struct {
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
	} `json:"check_run"`
	CheckSuite struct {
		HeadSHA string `json:"head_sha"`
	} `json:"check_suite"`
	RequestedAction struct{ Identifier string } `json:"requested_action"`
	Repositories    []listedRepository
	Added           []listedRepository `json:"repositories_added"`
	Removed         []listedRepository `json:"repositories_removed"`
}

// Events lists the webhook events that the App subscribes to.
func Events() []string {
	return []string{"check_run", "check_suite", "issue_comment", "pull_request", "pull_request_review", "push"}
}

var errNoRepository = errors.New("the payload names no repository or no installation")

// parse returns nil for a delivery that asks for nothing.
func parse(kind string, body []byte, received time.Time) (*Event, error) {
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return nil, err
	}
	event := Event{Repository: Repository{
		ID: p.Repository.ID, Installation: p.Installation.ID, Owner: p.Repository.Owner.Login, Name: p.Repository.Name,
	}}
	switch kind {
	case "installation", "installation_repositories":
		return p.installationEvent()
	case "pull_request":
		event.Pull = p.pull()
	case "push":
		event.Push = p.push()
	case "issue_comment":
		event.Request = p.commentRequest(received)
	case "pull_request_review":
		event.Request = p.reviewRequest(received)
	case "check_run", "check_suite":
		event.Request = p.checkRequest(received)
	}
	if event.Pull == nil && event.Push == nil && event.Request == nil {
		return nil, nil
	}
	if p.Repository.ID == 0 || p.Installation.ID == 0 {
		return nil, errNoRepository
	}
	return &event, nil
}

func (p *payload) pull() *Pull {
	edited := p.Action == "edited" && (p.Changes.Base != nil || p.Changes.Body != nil)
	if !edited && !slices.Contains([]string{"opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "closed"}, p.Action) {
		return nil
	}
	return &Pull{Number: p.PullRequest.Number, Before: p.Before}
}

func (p *payload) push() *Push {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	if !isBranch || p.Deleted {
		return nil
	}
	push := &Push{Branch: branch, Default: branch == p.Repository.DefaultBranch, After: p.After}
	if strings.Trim(p.Before, "0") != "" {
		push.Before = p.Before
	}
	return push
}

func (p *payload) commentRequest(received time.Time) *Request {
	if p.Action != "created" || p.Issue.PullRequest == nil {
		return nil
	}
	request := newRequest(FromComment, p.Comment.User, madeBy(p.Comment.CreatedAt, received), Commands(p.Comment.Body)...)
	echo := request.Bot && strings.Contains(p.Comment.Body, comment.Marker)
	if echo || len(request.Commands) == 0 {
		return nil
	}
	request.Number, request.Comment = p.Issue.Number, p.Comment.ID
	return request
}

func (p *payload) reviewRequest(received time.Time) *Request {
	if p.Action != "submitted" || !strings.EqualFold(p.Review.State, "approved") {
		return nil
	}
	request := newRequest(FromReview, p.Review.User, madeBy(p.Review.SubmittedAt, received), Command{Verb: Approve})
	request.Number, request.Commit = p.PullRequest.Number, p.Review.CommitID
	return request
}

func (p *payload) checkRequest(received time.Time) *Request {
	verb := Rerun
	if p.Action == "requested_action" {
		verb = buttons[p.RequestedAction.Identifier]
	} else if p.Action != "rerequested" {
		return nil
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
