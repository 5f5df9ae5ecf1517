package speclint

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	moneyRisk    = gate.Rule{Code: "spec-money-risk", Doc: "The spec speaks of money, and has no risk section."}
	riskCategory = gate.Rule{Code: "spec-risk-category", Doc: "The spec does not address one of the manifest's risk_categories."}
)

var (
	moneyWord = lazy.Regexp(`\b(assets?|deduct(s|ed|ing|ions?)?|balances?|costs?|fund(s|ed|ing)?|charg(es?|ed|ing))\b`)
	notMoney  = lazy.Regexp(`\b(static assets?|load balances?|in charge)\b`)
	codeSpan  = lazy.Regexp("`[^`]*`")
)

func checkMoney(s *spec.Spec) []evidence.Finding {
	if risk.line(s) > 0 {
		return nil
	}
	for _, passage := range s.Prose {
		words := spec.Words(codeSpan().ReplaceAllString(passage.Text, " "))
		if word := moneyWord().FindString(notMoney().ReplaceAllString(words, "")); word != "" {
			return []evidence.Finding{fail(moneyRisk, s.Path, passage.Line, text{
				Message:  "The spec speaks of money and has no risk section",
				Expected: "a heading with one of: " + strings.Join(risk.aliases, ", "),
				Seen:     fmt.Sprintf("%q in: %s", word, excerpt(passage.Text)),
				Next:     "Add a Risk Notes section that says what can go wrong with the money, and what prevents it.",
			})}
		}
	}
	return nil
}

func checkRiskCategories(s *spec.Spec, categories []string) []evidence.Finding {
	var findings []evidence.Finding
	for _, category := range categories {
		words := spec.Words(category)
		if !slices.ContainsFunc(s.Prose, func(p spec.Passage) bool { return strings.Contains(spec.Words(p.Text), words) }) {
			findings = append(findings, fail(riskCategory, s.Path, risk.line(s), text{
				Message:  fmt.Sprintf("The spec does not address the risk %q", category),
				Expected: "a mention of each entry of specs.risk_categories",
				Seen:     "no mention of " + category,
				Next:     "Say in the risk section how " + category + " is handled, or why it does not apply.",
			}))
		}
	}
	return findings
}
