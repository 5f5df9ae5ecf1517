package evidence

import "time"

// Origin says whose change a run judged. A local run has only Branch and Author.
type Origin struct {
	// Repository is "owner/name".
	Repository  string `json:"repository,omitempty"`
	PullRequest int    `json:"pull_request,omitempty"`
	Branch      string `json:"branch,omitempty"`
	Author      string `json:"author,omitempty"`
	// MergeQueue means that the commit is the pull request's entry in a merge queue.
	MergeQueue bool `json:"merge_queue,omitempty"`
}

// Retries is how many failing pushes a pull request has had, and may have.
type Retries struct {
	Spent int `json:"spent"`
	Max   int `json:"max"`
}

// Left is how many retries remain.
func (r Retries) Left() int { return max(0, r.Max-r.Spent) }

// Attempt is one failing push, or locally one failing state of the working tree.
type Attempt struct {
	// Number counts from 1, since the retries were last refilled.
	Number  int       `json:"number"`
	RunID   string    `json:"run_id"`
	HeadSHA string    `json:"head_sha"`
	At      time.Time `json:"at"`
	// Subject is the first line of the commit's message.
	Subject string `json:"subject"`
	// Spent means that it cost a retry.
	Spent bool `json:"spent"`
	// Failures are the few that have stood longest, and Omitted counts the rest.
	Failures []AttemptFailure `json:"failures"`
	Omitted  int              `json:"omitted,omitempty"`
}

// AttemptFailure is what an Attempt keeps of a finding.
type AttemptFailure struct {
	ID       string `json:"id"`
	Step     string `json:"step"`
	Rule     string `json:"rule"`
	Category string `json:"category"`
	Message  string `json:"message"`
	// Times counts the attempts in a row that had it, this one included.
	Times int `json:"times"`
}

// Class is the category and the next action of an error.
func (f Fault) Class() (category, action string) {
	switch f {
	case FaultRules:
		return "configuration", "fix_rules"
	case FaultUsage:
		return "usage", "fix_invocation"
	default:
		return "judge_error", "rerun"
	}
}

// Lesson is promoted knowledge that a failure of this run matches.
type Lesson struct {
	// Finding is the id of that failure.
	Finding string `json:"finding"`
	Title   string `json:"title"`
	Text    string `json:"text"`
	// Place is in the base branch.
	Place
}

// Concealed stands where a secret was, in a report that is kept.
const Concealed = "[secret]"
