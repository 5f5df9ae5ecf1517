package standin

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// ReviewState is a review's outcome, as webhooks spell it.
type ReviewState string

// The outcomes of a review.
const (
	Approved         ReviewState = "approved"
	ChangesRequested ReviewState = "changes_requested"
	Commented        ReviewState = "commented"
)

// Review is a submitted review.
type Review struct {
	ID     int64
	Author string
	State  ReviewState
	Body   string
	SHA    string
	At     time.Time
}

// Review submits a review of the present head.
func (p *Pull) Review(user string, state ReviewState, body string) {
	p.step("review", func() error {
		r := p.repo
		review := Review{ID: r.server.nextID(), Author: user, State: state, Body: body, SHA: p.headSHA, At: now()}
		p.reviews = append(p.reviews, review)
		p.reviewers = filter(p.reviewers, func(login string) bool { return login != user })
		p.record(user, "reviewed: "+strings.ReplaceAll(string(state), "_", " "))
		r.emit("pull_request_review", "submitted", struct {
			github.PullRequestReviewEvent
			PullRequest pullJSON `json:"pull_request"`
		}{github.PullRequestReviewEvent{
			Action: new("submitted"), Review: p.reviewJSON(review), Repo: r.json(), Sender: r.server.userJSON(user), Installation: r.installationRef(),
		}, p.json()})
		return nil
	})
}

func (c *call) listReviews() reply {
	return answer(http.StatusOK, each(paginate(c, c.pull.reviews), func(review Review) *github.PullRequestReview {
		review.State = ReviewState(strings.ToUpper(string(review.State)))
		return c.pull.reviewJSON(review)
	}))
}

// requestReviewers lets one bad name void the whole request.
func (c *call) requestReviewers() reply {
	var request github.ReviewersRequest
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	p := c.pull
	const notCollaborator = "Reviews may only be requested from collaborators. %s is not a collaborator of the repository."
	if len(request.Reviewers)+len(request.TeamReviewers) == 0 {
		return invalid("reviewers or team_reviewers is required")
	}
	for _, user := range request.Reviewers {
		if strings.EqualFold(user, p.author) {
			return invalid("Review cannot be requested from pull request author.")
		}
		if c.repo.role(user) == "" {
			return invalid(notCollaborator, user)
		}
	}
	for _, team := range request.TeamReviewers {
		if !slices.Contains(c.repo.teams, team) || !c.token.Permissions.allow("members", "read") {
			return invalid(notCollaborator, team)
		}
	}

	for _, user := range request.Reviewers {
		p.askReviewer(&p.reviewers, user, github.PullRequestEvent{RequestedReviewer: c.server.userJSON(user)})
	}
	for _, team := range request.TeamReviewers {
		p.askReviewer(&p.teams, team, github.PullRequestEvent{RequestedTeam: teamJSON(team)})
	}
	return answer(http.StatusCreated, p.json())
}

func (p *Pull) askReviewer(asked *[]string, name string, payload github.PullRequestEvent) {
	if !slices.Contains(*asked, name) {
		*asked = append(*asked, name)
		p.record(BotLogin, "requested a review from "+name)
		p.emit("review_requested", BotLogin, payload)
	}
}
