package drift_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADesignMayLeaveOutThePrefix(t *testing.T) {
	const (
		requirements = "---\nstatus: implemented\n---\n# Requirements\n\n### Requirement 1\n\n**User Story:** As a reader, I want fines.\n\n" +
			"#### Acceptance Criteria\n\n1. WHEN a book is late, THE System SHALL fine\n"
		folder = "lattice/specs/fines/"
	)
	base := []edit{write(folder+"spec.md", requirements), write(folder+"design.md", "### POST /fines\n"), serve(`"POST /api/v1/fines"`)}
	for name, c := range map[string]struct {
		head edit
		want []string
	}{
		"kept":    {replace(code, "NAME", "TITLE"), nil},
		"moved":   {replace(code, "/api/v1/fines", "/api/v2/fines"), []string{"route-drift api/api.go"}},
		"removed": {replace(code, "/api/v1/fines", "/admin/fines"), []string{"route-drift " + folder + "design.md"}},
	} {
		var found []string
		for _, finding := range judge(t, base, []edit{c.head}).Findings {
			found = append(found, finding.Rule+" "+finding.File)
		}
		assert.Equal(t, c.want, found, name)
	}
}

func TestAStaleLineDoesNotFreeADesign(t *testing.T) {
	const (
		requirements = "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a book is late, THE System SHALL fine\n"
		folder       = ".kiro/specs/fines/"
	)
	base := []edit{
		write(folder+"requirements.md", requirements), write(folder+"design.md", "## API\n\n- POST /fines\n- GET /fines\n- GET /waivers\n"),
		serve(`"POST /fines"`), serve(`"GET /fines"`),
	}
	kept := judge(t, base, []edit{replace(code, "NAME", "TITLE")})
	assert.Empty(t, kept.Blocking())
	removed := judge(t, base, []edit{replace(code, "POST /fines", "POST /charges")})
	if assert.Len(t, removed.Blocking(), 1) {
		assert.Equal(t, "route-drift", removed.Blocking()[0].Rule)
	}
}
