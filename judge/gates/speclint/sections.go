package speclint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var missingSection = gate.Rule{Code: "spec-missing-section", Doc: "A required section has no heading."}

// section is a part of a spec, and the headings that count as it.
type section struct {
	aliases []string
	// heading matches the words of a heading.
	heading func() *regexp.Regexp
	// pattern, when set, matches a heading as it is written.
	pattern *regexp.Regexp
}

// newSection matches a heading that holds an alias as whole words, so that
// "2.1 User Intent" is an Intent and "Telescope" is no Scope.
func newSection(aliases ...string) *section {
	var patterns []string
	for _, alias := range aliases {
		words := spec.Words(alias)
		if words == "" {
			continue
		}
		pattern := regexp.QuoteMeta(strings.TrimSuffix(words, "s"))
		if isASCII(words) {
			pattern = `\b` + pattern + `s?\b`
		}
		patterns = append(patterns, pattern)
	}
	// The last choice matches nothing, and stands in for an empty list.
	return &section{aliases: aliases, heading: lazy.Regexp(strings.Join(append(patterns, `\b\B`), "|"))}
}

func isASCII(words string) bool {
	return !strings.ContainsFunc(words, func(r rune) bool { return r > '~' })
}

var (
	intent       = newSection("Intent", "Objective", "Goal", "Background", "技术目标", "目标", "背景")
	scope        = newSection("Scope", "设计范围", "范围", "边界")
	contextBasis = newSection("Context Basis", "Context", "上下文依据", "上下文")
	architecture = newSection("Architecture", "架构设计", "架构")
	interfaces   = newSection("Interface", "API Contract", "API Design", "接口契约", "接口")
	invariants   = newSection("Invariants", "核心不变量", "不变量")
	decisions    = newSection("Design Decisions", "Decisions", "关键设计决策", "设计决策")
	criteria     = newSection("Acceptance Criteria", "Acceptance", "验收标准", "验收", "驗收")
	risk         = newSection("Risk Notes", "Risk", "Financial Safety", "Fund Safety", "风险与降级", "风险", "资金安全")
	policy       = newSection("Execution Policy", "执行策略")
	verification = newSection("Verification Plan", "Verification", "Test Strategy", "Test Plan", "验证计划", "验证", "测试")

	knownSections = []*section{
		intent, scope, contextBasis, architecture, interfaces, invariants, decisions, criteria, risk, policy, verification,
		newSection("Data", "Consistency", "数据与一致性设计"),
		newSection("Constraints", "边界约束"),
		newSection("Approval", "审批状态"),
	}

	defaultSections = []*section{intent, scope, contextBasis, criteria, decisions, policy, verification}
	// generatedSections is what the shell Lattice writes into every manifest.
	// Only its default template has them all.
	generatedSections = []*section{intent, scope, contextBasis, architecture, interfaces, invariants, decisions, criteria, risk, verification}
	templateLacks     = map[string][]*section{
		"lite":     {architecture, interfaces, invariants, decisions},
		"service":  {scope, architecture, interfaces, invariants},
		"frontend": {architecture, interfaces, invariants},
		"tdd":      {intent, scope, architecture, interfaces, decisions},
	}
)

var nonGoals = lazy.Regexp(`\bnon goals?\b|非目标`)

// line returns the line of the section's heading, or 0.
func (sec *section) line(s *spec.Spec) int {
	for _, heading := range s.Sections {
		words := spec.Words(heading.Text)
		if sec == intent {
			words = nonGoals().ReplaceAllString(words, "")
		}
		if sec.heading().MatchString(words) || sec.pattern != nil && sec.pattern.MatchString(heading.Text) {
			return heading.Line
		}
	}
	return 0
}

// namedSection reads an entry of required_sections. As in the shell Lattice,
// a name that is no alias may be a regular expression.
func namedSection(name string) *section {
	for _, known := range knownSections {
		if slices.ContainsFunc(known.aliases, func(alias string) bool { return spec.Words(alias) == spec.Words(name) }) {
			return known
		}
	}
	custom := newSection(name)
	if regexp.QuoteMeta(name) != name {
		// One that does not compile, such as "C++ (notes", is a plain name.
		custom.pattern, _ = regexp.Compile("(?i)" + name)
	}
	return custom
}

// requiredSections resolves a manifest's list. A list that the repository
// chose itself binds every template.
func requiredSections(s *spec.Spec, names []string) []*section {
	var required []*section
	for _, name := range names {
		if sec := namedSection(name); strings.TrimSpace(name) != "" && !slices.Contains(required, sec) {
			required = append(required, sec)
		}
	}
	switch {
	case len(required) == 0:
		return inTemplate(s, defaultSections)
	case slices.ContainsFunc(generatedSections, func(sec *section) bool { return !slices.Contains(required, sec) }):
		return required
	default:
		return inTemplate(s, required)
	}
}

// inTemplate leaves out the sections that the spec's template lacks.
func inTemplate(s *spec.Spec, sections []*section) []*section {
	lacks := templateLacks[field(s, "template")]
	return slices.DeleteFunc(slices.Clone(sections), func(sec *section) bool { return slices.Contains(lacks, sec) })
}

func checkSections(s *spec.Spec, required []*section) []evidence.Finding {
	var findings []evidence.Finding
	for _, sec := range required {
		if sec.line(s) == 0 {
			findings = append(findings, fail(missingSection, s.Path, 1, text{
				Message:  "The " + sec.aliases[0] + " section is missing",
				Expected: "a heading with one of: " + strings.Join(sec.aliases, ", "),
				Seen:     headings(s),
				Next:     "Add the section under a heading of its own, such as: ## " + sec.aliases[0],
			}))
		}
	}
	return findings
}

func headings(s *spec.Spec) string {
	const most = 30
	var names []string
	for _, heading := range s.Sections[:min(len(s.Sections), most)] {
		names = append(names, excerpt(heading.Text))
	}
	if len(s.Sections) > most {
		names = append(names, "…")
	}
	return "headings: " + cmp.Or(strings.Join(names, "; "), "none")
}
