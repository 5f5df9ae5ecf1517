package work

import (
	"github.com/riverqueue/river"

	"lattice/webhook"
)

// The queues beside River's default one.
const (
	queueJudge = "judge"
	queueWarm  = "warm"
	// queueFetch is for what follows a push to a base, and can wait minutes for git.
	queueFetch = "fetch"
)

// The priorities of runs, first to last.
const (
	// merging is for a merge group, which holds back all that is queued behind it.
	merging = iota + 1
	ordinary
	// background is for work that nobody is waiting for.
	background
)

// target names a pull request.
type target struct {
	Repository webhook.Repository `json:"repository"`
	Number     int                `json:"number"`
}

type eventJob struct{ webhook.Event }

func (eventJob) Kind() string { return "event" }

// refreshJob reads a pull request again when no event names it.
type refreshJob struct{ target }

func (refreshJob) Kind() string                 { return "refresh" }
func (refreshJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Priority: background} }

type judgeJob struct {
	target
	Run      string `json:"run"`
	priority int
}

func (judgeJob) Kind() string { return "judge" }
func (j judgeJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueJudge, Priority: j.priority}
}

type warmJob struct {
	Repository int64 `json:"repository"`
}

func (warmJob) Kind() string { return "warm" }
func (warmJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueWarm, MaxAttempts: fetchAttempts}
}

// publishJob brings a commit's checks up to date, and the pull request's
// comment too if that commit is its head.
type publishJob struct {
	target
	Head string `json:"head"`
}

func (publishJob) Kind() string { return "publish" }

type replyJob struct {
	target
	// Key tells this reply from all others.
	Key      string `json:"key"`
	Text     string `json:"text"`
	Comment  int64  `json:"comment"`
	Reaction string `json:"reaction"`
}

func (replyJob) Kind() string { return "reply" }

type escalationJob struct{ target }

func (escalationJob) Kind() string { return "escalation" }

type sweepJob struct{}

func (sweepJob) Kind() string { return "sweep" }
