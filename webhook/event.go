package webhook

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// Event is what a delivery asks of the service. Exactly one of its pointers is set.
type Event struct {
	Delivery   string     `json:"delivery"`
	Repository Repository `json:"repository"`
	Pull       *Pull      `json:"pull,omitempty"`
	Push       *Push      `json:"push,omitempty"`
	Request    *Request   `json:"request,omitempty"`
	Edit       *Edit      `json:"edit,omitempty"`
	Group      *Group     `json:"group,omitempty"`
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
	Comment, Review writing
	MergeGroup      struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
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
	return []string{"check_run", "check_suite", "issue_comment", "merge_group", "pull_request", "pull_request_review", "push"}
}

// Matters reports whether a delivery of this event and action can ask for anything.
func Matters(kind, action string) bool {
	switch kind {
	case "push", "installation", "installation_repositories":
		return true
	case "pull_request":
		return slices.Contains([]string{"opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "edited", "closed"}, action)
	case "issue_comment":
		return action == "created" || action == "edited"
	case "pull_request_review":
		return action == "submitted"
	case "check_run", "check_suite":
		return action == "rerequested" || action == "requested_action"
	case "merge_group":
		return action == "checks_requested" || action == "destroyed"
	}
	return false
}

var errNoRepository = errors.New("the payload names no repository or no installation")

// parse returns nil for a delivery that asks for nothing.
func parse(kind string, body []byte, received time.Time) (*Event, error) {
	var p payload
	if err := json.Unmarshal(body, &p); err != nil || !Matters(kind, p.Action) {
		return nil, err
	}
	repository := Repository{ID: p.Repository.ID, Installation: p.Installation.ID, Owner: p.Repository.Owner.Login, Name: p.Repository.Name}
	var event Event
	switch kind {
	case "installation", "installation_repositories":
		return p.installationEvent()
	case "pull_request":
		event.Pull = p.pull()
	case "push":
		event.Push = p.push()
	case "issue_comment":
		event.Request, event.Edit = p.comment(received)
	case "pull_request_review":
		event.Request = p.Review.asReview(p.PullRequest.Number, received)
	case "merge_group":
		event.Group = p.group()
	case "check_run", "check_suite":
		event.Request = p.checkRequest(received)
	}
	if event == (Event{}) {
		return nil, nil
	}
	if p.Repository.ID == 0 || p.Installation.ID == 0 {
		return nil, errNoRepository
	}
	event.Repository = repository
	return &event, nil
}

func (p *payload) pull() *Pull {
	if p.Action == "edited" && p.Changes.Base == nil && p.Changes.Body == nil {
		return nil
	}
	return &Pull{Number: p.PullRequest.Number, Before: p.Before}
}

func (p *payload) push() *Push {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	if !isBranch || p.Deleted || strings.HasPrefix(branch, QueueBranches+"/") {
		return nil
	}
	push := &Push{Branch: branch, Default: branch == p.Repository.DefaultBranch, After: p.After}
	if strings.Trim(p.Before, "0") != "" {
		push.Before = p.Before
	}
	return push
}
