package comment_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/comment"
	"lattice/comment/markdown/markdowntest"
	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

func TestRulesLinkToTheCommitThatHasThem(t *testing.T) {
	r := reporttest.Green()
	assert.NotContains(t, render(r, nil), "Rules that")
	r.Rules = []evidence.TouchedRule{
		{Path: "rules/refunds.md", Title: "Refunds, @owner", Required: true, Cited: true, Reason: "names refund"},
		{Path: "rules/new.md", Title: "New", Changed: true, Added: true, Reason: "added by this change"},
	}
	body := render(r, nil)
	page, _ := read(t, r, body)
	assert.Contains(t, page.Texts("li"), "Refunds, @owner (rules/refunds.md): required; cited; names refund")
	assert.Contains(t, body, r.BaseSHA+"/rules/refunds.md)")
	assert.Contains(t, body, r.HeadSHA+"/rules/new.md)")

	r.Rules = slices.Repeat(r.Rules, 500)
	assert.Contains(t, render(r, nil), "<summary>Rules that this change touches (1,000 rules)")
	assert.Less(t, len(render(r, nil)), len(body)+3_200)
}

func TestAnOverlapMakesNoBacklink(t *testing.T) {
	subjects := []evidence.Subject{{Kind: evidence.SubjectRoute, Name: "GET /carts"}, {Kind: evidence.SubjectTable, Name: "carts"}}
	for repo, link := range map[string]string{
		"https://github.com/shop/cart": "[pull request 12](https://redirect.github.com/shop/cart/pull/12)",
		repoURL + "/":                  "[pull request 12](" + repoURL + "/pulls?q=is%3Apr+12)",
		"":                             "pull request 12",
	} {
		body := comment.Render(reporttest.Green(), comment.Context{RepoURL: repo, Overlaps: []comment.Overlap{{Number: 12, Subjects: subjects}}})
		assert.Contains(t, body, "- Open "+link+" also changes route `GET /carts`, table `carts`.\n")
	}
}

func TestOverlapsStayTextAndFit(t *testing.T) {
	hostile := reporttest.NewHostile(9)
	for range 50 {
		var subjects []evidence.Subject
		for range 6 {
			subjects = append(subjects, evidence.Subject{Kind: evidence.SubjectSpec, Name: hostile.Text()})
		}
		all := slices.Repeat([]comment.Overlap{{Number: 7, Subjects: subjects}}, 100)
		body := comment.Render(reporttest.Green(), comment.Context{RepoURL: repoURL, Overlaps: all})
		markdowntest.Inert(t, strings.TrimPrefix(body, comment.Marker))
		require.Contains(t, body, "more pull requests left out.")
		require.Less(t, len(body), len(render(reporttest.Green(), nil))+1_600)
	}
}
