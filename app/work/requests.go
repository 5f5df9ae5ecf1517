package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riverqueue/river"

	"lattice/app/store"
	"lattice/webhook"
)

func (w *Workers) handleRequest(ctx context.Context, event webhook.Event) error {
	numbers, err := w.addressees(ctx, event)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		if err := w.obey(ctx, target{event.Repository, number}, event); err != nil {
			return err
		}
	}
	return nil
}

// addressees finds the pull requests that a request is about. The list in a
// check's event is no help: it is empty for a fork.
func (w *Workers) addressees(ctx context.Context, event webhook.Event) ([]int, error) {
	request := event.Request
	if request.Source != webhook.FromCheck {
		return []int{request.Number}, nil
	}
	if group, err := w.Store.StandingGroup(ctx, event.Repository.ID, request.Commit); err != nil || group.Run != "" {
		return slices.DeleteFunc([]int{group.Number}, func(number int) bool { return number == 0 }), err
	}
	known, err := w.Store.Checks(ctx, event.Repository.ID, request.Commit)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(known, func(c store.Check) bool { return c.ExternalID == request.Check && c.Number != 0 }); i >= 0 {
		return []int{known[i].Number}, nil
	}
	open, err := w.GitHub.Repo(event.Repository).OpenPulls(ctx, "")
	var numbers []int
	for _, pull := range open {
		if pull.GetHead().GetSHA() == request.Commit {
			numbers = append(numbers, pull.GetNumber())
		}
	}
	return numbers, err
}

// obey carries out a request on one pull request, and queues the answer. It all
// commits once, so a retry cannot undo what someone has decided since.
func (w *Workers) obey(ctx context.Context, on target, event webhook.Event) error {
	ctx, unlock, err := w.locks.lock(ctx, on.lockKey())
	if err != nil {
		return err
	}
	defer unlock()
	order := order{Request: event.Request, on: on}
	if order.pull, order.description, err = w.refresh(ctx, on, ordinary); err != nil {
		return err
	}
	order.byAuthor = strings.EqualFold(order.Sender, order.pull.Author)
	// Bots that answer each other would never stop.
	if order.Bot && !order.byAuthor {
		return nil
	}
	if order.needsWriteAccess() {
		if order.canWrite, err = w.GitHub.Repo(on.Repository).CanWrite(ctx, order.Sender); err != nil {
			return err
		}
	}
	return w.Store.Once(ctx, requestKey(event, on.Number), func(tx *store.Tx) error {
		order.tx = tx
		return order.carryOut(ctx)
	})
}

// requestKey is the same for a comment or review whether an event brought it or a survey.
func requestKey(event webhook.Event, number int) string {
	if request := event.Request; request.Comment != 0 || request.Review != 0 {
		return fmt.Sprintf("%s %d on %d of %d", request.Source, cmp.Or(request.Comment, request.Review), number, event.Repository.ID)
	}
	return fmt.Sprintf("%s on %d", event.Delivery, number)
}

func editKey(repository webhook.Repository, comment int64) string {
	return fmt.Sprintf("edit of comment %d of %d", comment, repository.ID)
}

// reactionAttempts are few, because a late reaction tells nobody anything.
const reactionAttempts = 4

// reply acknowledges a request: a reaction on its comment, and text if there is any.
func (w *Workers) reply(ctx context.Context, job *river.Job[replyJob]) error {
	reply, github := job.Args, w.GitHub.Repo(job.Args.Repository)
	var failures []error
	if reply.Comment != 0 && job.Attempt <= reactionAttempts {
		failures = append(failures, bestEffort(ctx, "a reaction", github.React(ctx, reply.Comment, reply.Reaction)))
	}
	if reply.Text != "" {
		// The marker lets a retry find a reply that was posted after all.
		marker := "<!-- lattice-reply " + reply.Key + " -->"
		_, err := github.PutComment(ctx, reply.Number, 0, marker, marker+"\n"+reply.Text)
		failures = append(failures, bestEffort(ctx, "a reply", err))
	}
	return errors.Join(failures...)
}
