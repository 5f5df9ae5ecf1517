package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

const completed = "completed"

// CheckRun is a check run. It belongs to a commit, not to a pull request.
type CheckRun struct {
	ID          int64
	Name        string
	HeadSHA     string
	ExternalID  string
	DetailsURL  string
	Status      string
	Conclusion  string
	Title       string
	Summary     string
	Text        string
	Annotations []*github.CheckRunAnnotation
	// Actions are the buttons, which show once the run is completed.
	Actions     []*github.CheckRunAction
	StartedAt   time.Time
	CompletedAt time.Time
}

// Completed reports whether the run has a conclusion.
func (c CheckRun) Completed() bool { return c.Status == completed }

// State is the run's conclusion, or its status until it has one.
func (c CheckRun) State() string { return cmp.Or(c.Conclusion, c.Status) }

// CheckRuns lists every run on a commit, superseded ones included, oldest first.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	return read(r.server, func() []CheckRun { return values(r.runsOn(sha)) })
}

// Rerun clicks GitHub's own Re-run link on a completed check run.
func (r *Repo) Rerun(user string, runID int64) {
	r.server.step("re-run a check", func() error { return r.click(user, runID, "") })
}

// Click clicks the App's button with that identifier on a completed check run.
func (r *Repo) Click(user string, runID int64, identifier string) {
	r.server.step("click "+identifier, func() error { return r.click(user, runID, identifier) })
}

// RerunSuite clicks "Re-run all checks" on a commit.
func (r *Repo) RerunSuite(user, sha string) {
	r.server.step("re-run a suite", func() error {
		if len(r.runsOn(sha)) == 0 {
			return fmt.Errorf("commit %s has no check runs", sha)
		}
		r.emitSuite("rerequested", user, sha)
		return nil
	})
}

// click takes an empty identifier for GitHub's own Re-run link.
func (r *Repo) click(user string, runID int64, identifier string) error {
	run := r.checkRun(runID)
	switch {
	case run == nil || !run.Completed():
		return fmt.Errorf("there is no completed check run %d", runID)
	case identifier == "":
		r.emitRun("rerequested", user, run, nil)
	case slices.ContainsFunc(run.Actions, func(a *github.CheckRunAction) bool { return a.Identifier == identifier }):
		r.emitRun("requested_action", user, run, &github.RequestedAction{Identifier: identifier})
	default:
		return fmt.Errorf("check run %d has no button %q", runID, identifier)
	}
	return nil
}

func (r *Repo) checkRun(id int64) *CheckRun {
	return find(r.checkRuns, func(run *CheckRun) bool { return run.ID == id })
}

func (r *Repo) runsOn(sha string) []*CheckRun {
	return filter(r.checkRuns, func(run *CheckRun) bool { return run.HeadSHA == sha })
}

// latest keeps the newest run of each name.
func latest(runs []*CheckRun) []*CheckRun {
	newest := map[string]*CheckRun{}
	for _, run := range runs {
		newest[run.Name] = run
	}
	return filter(runs, func(run *CheckRun) bool { return newest[run.Name] == run })
}

func (r *Repo) emitRun(action, user string, run *CheckRun, button *github.RequestedAction) {
	r.emit("check_run", action, struct {
		github.CheckRunEvent
		CheckRun checkRunJSON `json:"check_run"`
	}{github.CheckRunEvent{
		Action: &action, RequestedAction: button, Repo: r.json(), Sender: r.server.userJSON(user), Installation: r.installationRef(),
	}, r.checkRunJSON(run)})
}

func (r *Repo) emitSuite(action, user, sha string) {
	r.emit("check_suite", action, struct {
		github.CheckSuiteEvent
		CheckSuite suiteJSON `json:"check_suite"`
	}{github.CheckSuiteEvent{
		Action: &action, Repo: r.json(), Sender: r.server.userJSON(user), Installation: r.installationRef(),
	}, r.suiteJSON(sha)})
}

func (c *call) createCheckRun() reply {
	var request github.CreateCheckRunOptions
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	if request.Name == "" {
		return invalid("name is required")
	}
	if request.HeadSHA == "" || c.repo.resolve(request.HeadSHA) != request.HeadSHA {
		return invalid("No commit found for SHA: %s", request.HeadSHA)
	}
	if err := checkLimits(request); err != nil {
		return invalid("%v", err)
	}
	run := &CheckRun{ID: c.server.nextID(), HeadSHA: request.HeadSHA, Status: "queued", DetailsURL: c.server.URL, StartedAt: now()}
	run.apply(request)
	c.repo.checkRuns = append(c.repo.checkRuns, run)
	c.repo.emitRun("created", BotLogin, run, nil)
	if run.Completed() {
		c.repo.emitRun(completed, BotLogin, run, nil)
	}
	return answer(http.StatusCreated, c.repo.checkRunJSON(run))
}

func (c *call) updateCheckRun() reply {
	// An update has the fields of a creation, less the commit.
	var request github.CreateCheckRunOptions
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	if err := checkLimits(request); err != nil {
		return invalid("%v", err)
	}
	c.run.apply(request)
	if request.Conclusion != nil {
		c.repo.emitRun(completed, BotLogin, c.run, nil)
	}
	return c.getCheckRun()
}

// apply replaces the output as a whole, but appends annotations. A completed
// run can get another conclusion, and silently ignores any other status.
func (c *CheckRun) apply(request github.CreateCheckRunOptions) {
	c.Name = cmp.Or(request.Name, c.Name)
	c.ExternalID = cmp.Or(request.GetExternalID(), c.ExternalID)
	c.DetailsURL = cmp.Or(request.GetDetailsURL(), c.DetailsURL)
	c.StartedAt = cmp.Or(request.GetStartedAt().Time, c.StartedAt)
	if request.Conclusion != nil {
		c.Status, c.Conclusion, c.CompletedAt = completed, *request.Conclusion, cmp.Or(request.GetCompletedAt().Time, now())
	} else if !c.Completed() {
		c.Status = cmp.Or(request.GetStatus(), c.Status)
	}
	if output := request.Output; output != nil {
		c.Title, c.Summary, c.Text = output.GetTitle(), output.GetSummary(), output.GetText()
		c.Annotations = slices.Concat(c.Annotations, output.Annotations)
	}
	if request.Actions != nil {
		c.Actions = request.Actions
	}
}

func (c *call) getCheckRun() reply {
	return answer(http.StatusOK, c.repo.checkRunJSON(c.run))
}

func (c *call) listAnnotations() reply {
	return answer(http.StatusOK, paginate(c, c.run.Annotations))
}

func (c *call) listCheckRuns() reply {
	sha := c.repo.resolve(c.name())
	if sha == "" {
		return invalid("No commit found for SHA: %s", c.name())
	}
	runs := c.repo.runsOn(sha)
	if c.query.Get("filter") != "all" {
		runs = latest(runs)
	}
	runs = filter(runs, func(run *CheckRun) bool {
		return cmp.Or(c.query.Get("check_name"), run.Name) == run.Name &&
			cmp.Or(c.query.Get("status"), run.Status) == run.Status &&
			(!c.query.Has("app_id") || integer(c.query.Get("app_id")) == c.server.AppID)
	})
	slices.Reverse(runs)
	return answer(http.StatusOK, struct {
		Total int            `json:"total_count"`
		Runs  []checkRunJSON `json:"check_runs"`
	}{len(runs), each(paginate(c, runs), c.repo.checkRunJSON)})
}
