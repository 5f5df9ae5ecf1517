package work

import (
	"context"
	"strings"

	"lattice/app/store"
	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/loop"
)

func originOf(on target, pull store.Pull) evidence.Origin {
	_, branch, _ := strings.Cut(pull.HeadLabel, ":")
	return evidence.Origin{Repository: on.Repository.Owner + "/" + on.Repository.Name, PullRequest: on.Number, Branch: branch, Author: pull.Author}
}

// agentOf names the agent that a pull request shows: its author if that is a
// bot, else one that a trailer names.
func agentOf(pull store.Pull, description string, messages ...string) string {
	if pull.ByBot {
		return pull.Author
	}
	// A description has no subject line.
	return loop.Agent(append(messages, "\n"+description)...)
}

func agentIn(ctx context.Context, pull store.Pull, input judge.Input) string {
	// The run reports a history that cannot be read.
	messages, _ := input.Repo.Messages(ctx, input.Base, input.Head)
	return agentOf(pull, input.Description, messages...)
}
