package app_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/app/database/postgrestest"
	"lattice/app/standin"
)

// These depend most on the order of transactions, or bring queries of their own.
func TestOnPostgres(t *testing.T) {
	postgrestest.Repeat(t,
		TestDeliveryAndJobCommitTogether, TestNewerPushCancelsOlderRun, TestOrderOfDeliveriesDoesNotMatter, TestPullRequestsOnOneCommitShowTheWorst,
		TestEscalationHoldsUntilApproved, TestARunIsStoredWholeAndSignedAgainWhenApproved, TestTextThatPostgresRefusesStopsNothing)
}

func TestTextThatPostgresRefusesStopsNothing(t *testing.T) {
	w := newWorld(t)
	branch := w.repo.Branch("odd")
	branch.Commit("author", "Ask", standin.Files{"question": "Is \x00 or \xff wise?\n", "notes-\xff.txt": "\n"})
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: branch, Title: "Odd", Body: "A \x00, and the text \\u0000.\n\nAgent: a\x00b"})
	w.ends(pull, "action_required")
	reaction, _ := w.say(pull, "author", "/lattice escalate a \x00 is no reason")
	assert.Equal(t, "+1", reaction)
	assert.Len(t, w.recorded(pull.Number), 1)
	assert.Equal(t, 1, w.count(`SELECT COUNT(*) FROM runs WHERE description LIKE '%u0000%'`))
}
