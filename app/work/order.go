package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/app/store"
	"lattice/comment"
	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/webhook"
)

const help = "| Command | Who | Effect |\n|---|---|---|\n" +
	"| `/lattice rerun` | the author, or write access | Judges again. |\n" +
	"| `/lattice escalate [reason]` | the author, or write access | Hands the pull request to a maintainer. |\n" +
	"| `/lattice approve` | write access, not the author or a bot | Clears what needs a person, lifts an escalation and refills the retries. |\n" +
	"| `/lattice approve FINDING reason` | the same | Waives one finding. A failed command cannot be waived. |\n" +
	"| `/lattice learn LESSON` | write access, not a bot | Proposes a lesson for the knowledge folder. |\n" +
	"| `/lattice help` | anyone | Shows this table. |\n\n" +
	"A command starts a line of a new comment, outside quotes and code."

// refusal is Markdown that tells someone why their command did nothing.
type refusal string

func (r refusal) Error() string { return string(r) }

// order is a request, with all that is needed to rule on it.
type order struct {
	*webhook.Request
	on                 target
	pull               store.Pull
	description        string
	byAuthor, canWrite bool
	tx                 *store.Tx
}

func (o *order) needsWriteAccess() bool {
	return !o.Bot && slices.ContainsFunc(o.Commands, func(c webhook.Command) bool {
		judging := c.Verb == webhook.Approve || (!o.byAuthor && (c.Verb == webhook.Rerun || c.Verb == webhook.Escalate))
		return c.Verb == webhook.Learn || judging && o.pull.Run != ""
	})
}

func (o *order) carryOut(ctx context.Context) error {
	reaction := "+1"
	var answers []string
	for _, command := range o.Commands {
		answer := ""
		var refused refusal
		if command.Verb == webhook.Help {
			answer = help
		} else if err := o.run(ctx, command); errors.As(err, &refused) {
			reaction, answer = "confused", fmt.Sprintf("To %s: %s", comment.Text(o.Sender), refused)
		} else if err != nil {
			return err
		}
		if answer != "" && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	// Most approving reviews are not meant for Lattice, so none is answered.
	if o.Source == webhook.FromReview {
		return nil
	}
	return o.tx.Enqueue(ctx, replyJob{target: o.on, Key: newID(), Text: strings.Join(answers, "\n\n"), Comment: o.Comment, Reaction: reaction})
}

func (o *order) run(ctx context.Context, command webhook.Command) error {
	switch {
	case command.Mistake != "":
		return refusal(command.Mistake)
	case command.Verb == webhook.Learn:
		return o.learn(ctx, command.Lesson)
	case !o.pull.Open:
		return refusal("This pull request is closed, so there is nothing to judge.")
	case o.pull.Run == "":
		return refusal("Lattice does not judge this pull request: neither it nor its base has `" + manifest.Path + "`.")
	case command.Verb == webhook.Approve:
		return o.approve(ctx, command)
	case !o.byAuthor && !o.canWrite:
		return refusal(fmt.Sprintf("Only the author, or someone with write access, can %s.", command.Verb))
	case command.Verb == webhook.Escalate:
		return o.escalate(ctx, command)
	}
	if group, err := o.tx.StandingGroup(ctx, o.pull.Repository, o.Commit); err != nil {
		return err
	} else if group.Run != "" {
		return o.rerunGroup(ctx, group)
	}
	// A run that is still to end already answers a rerun.
	if run, err := o.tx.Run(ctx, o.pull.Run); err != nil || run.State.Pending() {
		return err
	}
	return startRun(ctx, o.tx, o.on, &o.pull, o.description, ordinary)
}

func (o *order) escalate(ctx context.Context, command webhook.Command) error {
	escalation := evidence.Escalation{ID: newID(), By: o.Sender, Reason: command.Reason, At: o.At.UTC(), BaseRef: o.pull.BaseRef}
	// Escalating again must not move it under a base whose rules let the author lift it.
	if standing := o.pull.Escalation; standing != nil {
		escalation.ID, escalation.BaseRef = escalationID(o.pull), standing.BaseRef
	}
	return setEscalation(ctx, o.tx, o.on, &o.pull, &escalation)
}

// approve acts on the result that the approver could see, which a push or a
// rerun may have replaced since. Digests carry it over to what is unchanged.
func (o *order) approve(ctx context.Context, command webhook.Command) error {
	run, err := o.tx.ShownRun(ctx, o.pull, o.At)
	if err != nil {
		return err
	}
	shown := cmp.Or(run.Report, &evidence.Report{})
	switch {
	case o.Bot:
		return refusal("A bot cannot approve. Ask a person with write access.")
	case !o.canWrite:
		return refusal("Only someone with write access can approve.")
	case o.byAuthor && !shown.Settings.SelfApproval:
		return refusal("The author cannot approve their own pull request. Ask someone else with write access.")
	case o.byAuthor && o.pull.Escalation != nil && o.pull.Escalation.BaseRef != shown.BaseRef:
		return refusal("This pull request was escalated under another base's rules. Ask someone else with write access.")
	case o.Source == webhook.FromReview && o.Commit != run.Head:
		return refusal("The review is of another commit than the findings.")
	case command.Finding != "":
		return o.waive(ctx, shown.Findings, command)
	}
	// Earlier approvals made room in the comment for further findings.
	if err := decide(ctx, o.tx.Queries, o.pull, run.Report); err != nil {
		return err
	}
	spelledOut := comment.Shown(*shown, comment.Context{RepoURL: o.pull.RepoURL})
	questions := slices.DeleteFunc(spelledOut, func(f evidence.Finding) bool { return f.Severity != evidence.NeedsHuman })
	if escalation := o.pull.Escalation; escalation != nil && !escalation.At.After(o.At) {
		if err := setEscalation(ctx, o.tx, o.on, &o.pull, nil); err != nil {
			return err
		}
	} else if len(questions) == 0 && (escalation != nil || shown.Retries.Spent == 0) {
		return refusal("Nothing that was published before this command needs a person. To waive a failure, write `/lattice approve FINDING reason`.")
	}
	if err := refill(ctx, o.tx, o.pull); err != nil {
		return err
	}
	return o.record(ctx, questions, command)
}

func (o *order) waive(ctx context.Context, findings []evidence.Finding, command webhook.Command) error {
	i := slices.IndexFunc(findings, func(f evidence.Finding) bool { return strings.EqualFold(f.ID, command.Finding) })
	name := comment.Text(fmt.Sprintf("%.80s", command.Finding))
	switch {
	case i < 0:
		return refusal("No published finding has the id " + name + ". Copy an id from the result, or write `/lattice approve` alone to clear what needs a person.")
	case findings[i].Severity == evidence.Advice:
		return refusal(name + " is only advice, and blocks nothing.")
	case findings[i].Severity == evidence.Failure && !findings[i].Waivable:
		return refusal(name + " cannot be waived: it has to be fixed.")
	}
	if err := o.record(ctx, findings[i:i+1], command); err != nil {
		return err
	}
	return o.refillIfPassed(ctx)
}

func (o *order) record(ctx context.Context, findings []evidence.Finding, command webhook.Command) error {
	for _, finding := range findings {
		approval := evidence.Approval{Digest: finding.Digest, By: o.Sender, Reason: command.Reason, Waiver: command.Finding != "", At: o.At}
		if err := o.tx.Approve(ctx, o.pull, approval); err != nil {
			return err
		}
	}
	return o.tx.Enqueue(ctx, publishJob{o.on, o.pull.Head})
}
