package author

import (
	"path/filepath"
	"slices"

	"lattice/judge/durable"
	"lattice/judge/evidence"
	"lattice/judge/plan"
)

// memory is what this clone has seen of one spec. It lies in the git folder,
// which worktrees share and which no edit of the working tree reaches.
type memory struct {
	// Attempts has the last run for each task that is not done.
	Attempts map[string]attempt `json:"attempts"`
	// Red has the run in which each criterion's test failed.
	Red           map[string]sighting `json:"red"`
	FailedReviews []failedReview      `json:"failed_reviews"`
}

type attempt struct {
	// Title tells the task from a later one with the same id.
	Title   string    `json:"title"`
	State   TaskState `json:"state"`
	Message string    `json:"message"`
	Command string    `json:"command"`
}

type sighting struct {
	Test evidence.Test `json:"test"`
	Run  TestRun       `json:"run"`
}

type failedReview struct {
	Task string `json:"task_id"`
	Work string `json:"work_digest"`
}

func (d *Desk) memoryFile(specID string) string {
	return filepath.Join(d.CommonDir, "lattice", "specs", fileName(specID)+".json")
}

func (d *Desk) recall(specID string) (memory, error) {
	m := memory{Attempts: map[string]attempt{}, Red: map[string]sighting{}}
	err := durable.Load(d.memoryFile(specID), &m)
	return m, err
}

// remember must be called under the lock.
func (d *Desk) remember(specID string, change func(*memory)) error {
	m, err := d.recall(specID)
	if err != nil {
		return err
	}
	change(&m)
	return durable.Save(d.memoryFile(specID), m)
}

func (m memory) attemptAt(t plan.Task) attempt {
	if last := m.Attempts[t.ID]; last.Title == t.Title {
		return last
	}
	return attempt{}
}

// failed reports whether a review of some work failed. That of any task counts for the whole branch.
func (m memory) failed(task, work string) bool {
	return slices.ContainsFunc(m.FailedReviews, func(r failedReview) bool {
		return r.Work == work && (r.Task == task || task == wholeBranch)
	})
}
