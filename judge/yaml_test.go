package judge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
)

func TestTheCriteriaOfAYAMLSpecGoToAPerson(t *testing.T) {
	const file = "lattice/specs/renew.yaml"
	for name, c := range map[string]struct {
		head func(*jt.Repo)
		asks bool
	}{
		"edited":     {func(r *jt.Repo) { r.Append(file, "title: Renewal\n") }, true},
		"emptied":    {func(r *jt.Repo) { r.Write(file, "") }, true},
		"named":      {func(r *jt.Repo) { r.Commit("Renew\n\nSpec: REN-1\nCriteria: A-301") }, true},
		"by file":    {func(r *jt.Repo) { r.Commit("Renew\n\nSpec: renew") }, true},
		"left alone": {func(r *jt.Repo) { r.Commit("Explain") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := jt.NewRepo(t)
			r.Write(jt.Manifest, "project: { name: library, language: go }\ncommands: { test: \"true\" }\n")
			r.Write(file, "spec_id: REN-1\ninput_contract: {days: int}\n")
			r.Branch()
			r.Write("README.md", "A library.\n")
			c.head(r)
			report := gatetest.Judge(t, r, "ac-coverage")
			require.Nil(t, report.Error)
			if !c.asks {
				assert.Empty(t, report.Findings)
				return
			}
			require.Equal(t, []string{"ac-coverage criteria-unchecked"}, gatetest.Blocking(report))
			assert.Equal(t, evidence.NeedsHuman, report.Findings[0].Severity)
		})
	}
}
