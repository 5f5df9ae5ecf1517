package shelf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/judgetest"
	"lattice/judge/manifest"
	"lattice/judge/spec/shelf"
	"lattice/judge/workspace"
)

func TestWhereSpecsAreFound(t *testing.T) {
	const (
		criteria = "# Loans\n\n## Acceptance Criteria\n\n- AC-1: A book is lent for three weeks\n"
		prose    = "# Loans\n\nThe requirements are in another place. See AC-1.\n"
		yaml     = "spec_id: LOAN-1\nacceptance_assertions: [A book is lent]\n"
		broken   = "---\nstatus: drafted\n\n" + criteria
	)
	specs := map[string]string{
		"lattice/specs/empty/spec.md": prose, "lattice/specs/loans.md": criteria, "lattice/specs/loan.yaml": yaml,
		"specs/001-templates/spec.md": criteria, "api/specs/broken/spec.md": broken, "api/rules/loan.yml": yaml,
		".kiro/specs/archive/requirements.md": prose, "web/.kiro/specs/fix/bugfix.md": prose,
		"openspec/specs/desk/examples/spec.md": prose, "openspec/changes/add-loans/specs/desk/spec.md": prose,
		"docs/验收标准.md": criteria, "docs/requirements.md": criteria, "docs/features/plan-upgrades.md": criteria,
		".docs/loans.md": criteria, "docs/notes.md": broken, "docs/audit-log.md": criteria,
		"docs/renewals.md": "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN asked, THE Desk SHALL renew\n",
		"docs/fines.md":    "## 验收标准\n\n| 编号 | 内容 |\n|-|-|\n| **ＡＣ－１** | 罚款 |\n",
	}
	others := map[string]string{
		"README.md": criteria, "docs/AUDIT_loans.md": criteria, "docs/tasks-E1-S2.md": criteria, "docs/测试报告.md": criteria, "docs/guide.md": prose, "notes/requirements.md": "---\nleft: open\n" + prose, "docs/test-plan.md": criteria, "specs/protocol/spec.md": prose,
		"lattice/specs/README.md": criteria, "lattice/specs/empty/verify.md": criteria, "lattice/specs/_template.md": criteria,
		"specs/001-templates/checklists/requirements.md": criteria, "specs/001-templates/contracts/api.yaml": "openapi: 3.0.0\npaths: {}\n",
		".specify/templates/spec.md": criteria, ".github/pull_request_template.md": criteria, ".kiro/specs/archive/design.md": criteria,
		"openspec/changes/archive/2026-01-01-old/specs/desk/spec.md": criteria, "openspec/changes/add-loans/proposal.md": criteria,
		"examples/shop/specs/cart/spec.md": criteria, "node_modules/x/.kiro/specs/y/requirements.md": criteria, "judge/testdata/loan.yaml": yaml,
	}
	r := judgetest.NewRepo(t)
	for _, files := range []map[string]string{specs, others} {
		for file, content := range files {
			r.Write(file, content)
		}
	}
	folder, err := workspace.OpenFolder(t.Context(), r.Dir)
	require.NoError(t, err)
	entries, err := shelf.Find(folder, manifest.Specs{Dir: manifest.DefaultSpecsDir, Paths: []string{".docs/*.md"}})
	require.NoError(t, err)
	for _, entry := range entries {
		assert.Contains(t, specs, entry.Path)
		assert.Equal(t, specs[entry.Path] == broken, entry.Err != nil, entry.Path)
		delete(specs, entry.Path)
	}
	assert.Empty(t, specs, "these were not found")
}
