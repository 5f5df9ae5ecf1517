package adopt_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/adopt"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/inspect"
	"lattice/judge/judgetest"
	"lattice/judge/manifest"
)

var placeholder = regexp.MustCompile(`\{\pL[^{}]*\}`)

func TestTemplatesFailUntilFilledIn(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	r.Append(judgetest.Manifest, "judge: { compliance: strict }\n")
	r.Branch()
	var files []string
	for _, template := range adopt.Templates {
		for _, language := range adopt.Languages {
			created, err := adopt.NewSpec(r.Dir, adopt.Draft{ID: template + "-" + language, Template: template, Language: language})
			file := created.SpecFile
			require.NoError(t, err)
			files = append(files, file)
		}
	}
	unfilled := func() []string {
		var found []string
		for _, finding := range gatetest.Judge(t, r, "spec-lint").Findings {
			if finding.Rule == "spec-unfilled" && finding.Severity == evidence.Failure && !slices.Contains(found, finding.File) {
				found = append(found, finding.File)
			}
		}
		return found
	}
	assert.ElementsMatch(t, files, unfilled())
	for _, file := range files {
		r.Replace(file, "scaffolded: true\n", "")
	}
	assert.ElementsMatch(t, files, unfilled(), "the placeholders are enough")

	words := strings.NewReplacer("replace_me", "renew", "REPLACE_ME", "LOAN_OVERDUE", "/replace-me", "/loans")
	for _, file := range files {
		r.Write(file, placeholder.ReplaceAllString(words.Replace(r.Read(file)), "The desk renews a loan for 21 days"))
	}
	report := gatetest.Judge(t, r, "spec-lint", "compliance")
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Specs, len(files))

	for _, language := range adopt.Languages {
		view, err := inspect.Path(t.Context(), r.Dir+"/lattice/specs/api-"+language+"/spec.md", manifest.Specs{})
		require.NoError(t, err)
		assert.Equal(t, []int{2, 1, 1, 1}, []int{len(view.Specs[0].Criteria), len(view.Routes), len(view.Tables), len(view.ErrorCodes)}, language)
	}
}

func TestNewSpecRefuses(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	for cause, args := range map[string][3]string{
		"already exists": {"loan-period", "yaml-module", "en"}, "cannot be a spec's id": {"../up", "feature", "en"},
		`did you mean "bugfix"`: {"a", "bug-fix", "en"}, "only in en and zh": {"a", "feature", "fr"},
	} {
		_, err := adopt.NewSpec(r.Dir, adopt.Draft{ID: args[0], Template: args[1], Language: args[2]})
		require.ErrorContains(t, err, cause)
	}
	r.Append(judgetest.Manifest, "specs: { dir: docs/specs }\n")
	created, err := adopt.NewSpec(r.Dir, adopt.Draft{ID: "续借", Template: "minimal", Language: "zh", Title: "Loans: renewal", Mode: "tdd", Owner: "@desk"})
	require.NoError(t, err)
	assert.Equal(t, []string{"docs/specs/续借/spec.md", "tdd"}, []string{created.SpecFile, created.Mode})
	assert.Contains(t, r.Read(created.SpecFile), "title: 'Loans: renewal'\nowner: '@desk'\n---\n\n# Loans: renewal\n")
}
