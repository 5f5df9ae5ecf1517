package work

import (
	"context"
	"errors"
	"slices"

	"github.com/google/go-github/v62/github"
	"github.com/rs/zerolog"

	"lattice/app/hub"
	"lattice/app/store"
	"lattice/checks"
)

// checkWriter changes one named check on one commit. GitHub's writes cannot be
// repeated safely: a create makes another run, and an update appends its
// annotations. So each is noted before it is sent, and one that got no answer
// is looked up.
type checkWriter struct {
	store  *store.Store
	github *hub.Repo
	runURL func(id string) string
	check  store.Check
}

func (c *checkWriter) show(ctx context.Context, want showing) error {
	if err := c.settle(ctx); err != nil {
		return err
	}
	if want.Conclusion == cancelled {
		return c.cancel(ctx)
	}
	var content string
	if want.Status == completed {
		var err error
		if content, err = digest(want); err != nil {
			return err
		}
	}
	if c.check.Content == content && progress(c.check.Status) >= progress(want.Status) {
		return nil
	}
	// A completed run cannot be reopened, nor can annotations be taken back.
	if c.check.Status == completed || (c.check.Content != content && c.check.Annotations > 0) {
		if err := c.cancel(ctx); err != nil {
			return err
		}
		c.check.ID = 0
	}
	if c.check.ID == 0 {
		c.check.ExternalID, c.check.Status, c.check.Annotations = newID(), "", 0
	}
	c.check.Content, c.check.Number = content, want.pull.Number
	err := c.write(ctx, want)
	if hub.Invalid(err) && want.Status == completed {
		// The verdict matters more than its details.
		zerolog.Ctx(ctx).Error().Err(err).Msg("GitHub refused a check's details")
		want.Output, want.Annotations = output(want.Output.GetTitle(), "GitHub refused the details of this result. The comment on the pull request has them."), nil
		return c.write(ctx, want)
	}
	return err
}

// progress orders statuses, and is lowest for a check that does not exist.
func progress(status string) int {
	return slices.Index([]string{queued, inProgress, completed}, status)
}

// settle finds out what became of a write that got no answer.
func (c *checkWriter) settle(ctx context.Context) error {
	if !c.check.Unsure {
		return nil
	}
	var run *github.CheckRun
	var err error
	if c.check.ID == 0 {
		run, err = c.github.FindCheck(ctx, c.check.Head, c.check.Name, c.check.ExternalID)
	} else {
		run, err = c.github.Check(ctx, c.check.ID)
	}
	if err != nil {
		return err
	}
	return c.record(ctx, run, run.GetOutput().GetAnnotationsCount())
}

func (c *checkWriter) cancel(ctx context.Context) error {
	if c.check.ID == 0 || c.check.Status == completed {
		return nil
	}
	c.check.Content = cancelled
	return c.write(ctx, cancellation(c.check.Name))
}

// withdraw is cancel for a check that may have passed, which a new run then hides.
func (c *checkWriter) withdraw(ctx context.Context) error {
	if err := c.settle(ctx); err != nil {
		return err
	}
	if c.check.Status == completed {
		if c.check.Content == cancelled {
			return nil
		}
		if run, err := c.github.Check(ctx, c.check.ID); err != nil || run.GetConclusion() != success {
			return err
		}
		c.check.ID = 0
	}
	if c.check.ID == 0 {
		c.check.ExternalID, c.check.Status, c.check.Annotations = newID(), "", 0
	}
	c.check.Content = cancelled
	return c.write(ctx, cancellation(c.check.Name))
}

// write sends the annotations that GitHub lacks, and concludes with the last of them.
func (c *checkWriter) write(ctx context.Context, want showing) error {
	for {
		rest := want.Annotations[min(c.check.Annotations, len(want.Annotations)):]
		page := *want.Output
		page.Annotations = rest[:min(len(rest), checks.AnnotationsPerRequest)]
		request := github.CreateCheckRunOptions{
			Name: want.Name, HeadSHA: c.check.Head, ExternalID: &c.check.ExternalID, Status: github.String(inProgress), Output: &page,
		}
		if page := c.runURL(want.RunID); want.RunID != "" && page != "" {
			request.DetailsURL = &page
		} else if want.pull.Number != 0 {
			request.DetailsURL = github.String(want.pull.URL())
		}
		last := len(page.Annotations) == len(rest)
		if last {
			request.Status, request.Actions = &want.Status, want.Actions
			if want.Status == completed {
				request.Conclusion = &want.Conclusion
			}
		}
		if err := c.send(ctx, request); err != nil || last {
			return err
		}
	}
}

func (c *checkWriter) send(ctx context.Context, request github.CreateCheckRunOptions) error {
	c.check.Unsure = true
	if err := c.store.SaveCheck(ctx, c.check); err != nil {
		return err
	}
	run, err := c.github.WriteCheck(ctx, c.check.ID, request)
	if _, limited := hub.RateLimited(err); limited {
		// It had no effect, and looking it up would spend more of the limit.
		c.check.Unsure = false
		return errors.Join(err, c.store.SaveCheck(ctx, c.check))
	} else if err != nil {
		return err
	}
	return c.record(ctx, run, c.check.Annotations+len(request.Output.Annotations))
}

// record stores what GitHub confirmed. A nil run is one that was never created.
func (c *checkWriter) record(ctx context.Context, run *github.CheckRun, annotations int) error {
	c.check.ID, c.check.Status, c.check.Annotations, c.check.Unsure = run.GetID(), run.GetStatus(), annotations, false
	return c.store.SaveCheck(ctx, c.check)
}
