package hub_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/hub"
	"lattice/app/standin"
	"lattice/app/standin/contract"
)

func TestFailedDeliveriesAreReadPastTheFirstPage(t *testing.T) {
	gh, _, _ := connect(t)
	for i := range 130 {
		gh.Deliver(standin.Delivery{GUID: fmt.Sprint(i), Event: "push"})
	}
	app, err := hub.NewApp(gh.APIURL, gh.AppID, gh.PrivateKey)
	require.NoError(t, err)
	failed, err := app.FailedDeliveries(t.Context())
	require.NoError(t, err)
	require.Len(t, failed, 130)
	assert.Equal(t, "0", failed[129].GetGUID())
	assert.NoError(t, contract.Validate(gh.Requests()))
}

func TestASurveyReadsBasesOnlyAfterAPush(t *testing.T) {
	gh, repo, client := connect(t)
	base := repo.Branch("release/#1")
	head := base.Branch("change")
	head.Commit("author", "Note", standin.Files{"notes.txt": "\n"})
	repo.Open(standin.NewPull{Author: "author", Head: head, Base: base.Name})
	github, all := client(), func(hub.OpenPull) bool { return true }
	first, err := github.Survey(t.Context(), hub.Survey{}, time.Time{}, all)
	require.NoError(t, err)
	assert.Equal(t, hub.Base{Tip: base.Tip()}, first.Bases[base.Name].Value)

	before := len(gh.Requests())
	second, err := github.Survey(t.Context(), first, time.Now(), all)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	require.Len(t, gh.Requests(), before+1)
	assert.Equal(t, http.StatusNotModified, gh.Requests()[before].Status)
}

func TestAFlakyGitHubLosesRequestsAndAnswers(t *testing.T) {
	gh, repo, client := connect(t)
	head := repo.Branch("change")
	head.Commit("author", "Note", standin.Files{"notes.txt": "\n"})
	pull := repo.Open(standin.NewPull{Author: "author", Head: head})
	github := client()
	gh.Flake(1, 0.3)
	outcomes := map[string]int{}
	for i := range 60 {
		before := len(pull.View().Comments)
		_, err := github.PutComment(t.Context(), pull.Number, 0, "no marker", fmt.Sprint(i))
		outcomes[fmt.Sprint("answered ", err == nil, ", posted ", len(pull.View().Comments)-before)]++
	}
	assert.Len(t, outcomes, 3)
	assert.Positive(t, outcomes["answered false, posted 1"])
	assert.Positive(t, outcomes["answered false, posted 0"])
}
