package speclint

import (
	"slices"

	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/spec"
)

// lint lists the checks of each dialect.
func lint(s *spec.Spec, rules manifest.Specs) []evidence.Finding {
	switch s.Dialect {
	case spec.Lattice:
		return slices.Concat(
			checkStatus(s), checkScaffold(s), checkPlaceholders(s),
			checkHasCriteria(s), checkIDs(s), checkRepeats(s), checkNumbering(s), checkMentions(s), checkCriteria(s),
			checkSections(s, requiredSections(s, rules.RequiredSections)),
			checkMoney(s), checkRiskCategories(s, rules.RiskCategories), checkJSON(s), checkWording(s),
		)
	case spec.Assertions, spec.Module:
		return slices.Concat(checkYAMLTemplate(s), lintYAML(s))
	case spec.OpenSpec:
		return slices.Concat(checkAnyMarkdown(s), checkDelta(s))
	default:
		return checkAnyMarkdown(s)
	}
}

// checkAnyMarkdown demands only what the judge needs of a spec in another tool's dialect, or in none.
func checkAnyMarkdown(s *spec.Spec) []evidence.Finding {
	return slices.Concat(
		checkHasCriteria(s), checkGroups(s), checkGroupNames(s), checkRepeats(s), checkCriteria(s), checkUnjudged(s), checkQuestions(s), checkWording(s),
	)
}

// manner is how a dialect's authors write a criterion, for the wording of findings.
type manner struct{ place, example, renumber string }

const nextFreeID = "If this is another criterion, give it the next free id. If not, merge the two."

func mannerOf(dialect spec.Dialect) manner {
	switch dialect {
	case spec.SpecKit:
		return manner{
			"a numbered list under **Acceptance Scenarios** in each user story",
			"1. **Given** a cart, **When** I pay, **Then** I get a receipt", "Give each user story a number of its own.",
		}
	case spec.Kiro:
		return manner{
			"a numbered list under Acceptance Criteria in each requirement",
			"1. WHEN the card is declined, THE System SHALL keep the cart", "Give each requirement a number of its own.",
		}
	case spec.OpenSpec:
		return manner{
			"a #### Scenario: heading under each ### Requirement:",
			"#### Scenario: Card declined, with its **WHEN** and **THEN** lines", "Give each scenario of a requirement a name of its own, or merge the two.",
		}
	default:
		return manner{
			"a table row, list item or heading that starts with AC-1, under Acceptance Criteria",
			"| AC-1 | when this happens | then this holds |", nextFreeID,
		}
	}
}
