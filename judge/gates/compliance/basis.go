package compliance

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// basis is what a spec says of its context. Line is 0 when it has no section for it.
type basis struct {
	evidence.Place
	// named means that the section is called Context Basis, and not just Context.
	named bool
	// sourced means that it names a source, and asks that it records open questions or their absence.
	sourced, asks bool
	// citations are those of the whole file, the section's first.
	citations []citation
	// texts are the lines of the section.
	texts []string
}

const (
	questionWords = `\b(open|unresolved|outstanding|pending) (questions?|issues?|points?)\b|\b(context gaps?|ambiguit(y|ies)|clarifications?|unknowns)\b|^(\d+ )*questions?$|` +
		`待确认|待澄清|待决|未决|开放问题|遗留问题|待定问题|疑问|歧义`
	sourceWords = `\b(sources?|references?)\b|来源|参考|出处`
)

// These match text as spec.Words spells it.
var (
	basisHeading   = lazy.Regexp(`\bcontext basis\b|上下文依[据據]`)
	contextHeading = lazy.Regexp(`\bcontext\b|上下文`)
	questionLabel  = lazy.Regexp(questionWords)
	// Outside the section, a conflict is more likely the product's than the spec's.
	doubtLabel  = lazy.Regexp(questionWords + `|^(conflicts?|gaps?)\b|^冲突`)
	noneOpen    = lazy.Regexp(`\bno (known |remaining )?open (questions?|issues?)\b|(无|没有)(待确认|未决|开放问题|遗留问题)`)
	sourceLabel = lazy.Regexp(sourceWords)
	factLabel   = lazy.Regexp(`^(selected )?(facts?|constraints?|impacts?|notes?)\b|^(已采用)?(事实|约束|影响)`)
	namesSource = lazy.Regexp(`\b(user request|bug report|requested by|reported by|according to|existing (code|tests?)|ticket|incident|prd|adr|rfc)\b|用户(输入|需求|要求)|现有(代码|测试)|需求文档|工单|根据|来自`)
	notYet      = lazy.Regexp(`^((todo|tbd|fixme|xxx|待定|待补充)( |$))*$`)
	nothing     = lazy.Regexp(`^(none|n a|na|nil|not applicable|无|暂无|不适用)$`)
)

var (
	placeholder = lazy.Regexp(`^(\[[ xX]\] *)?(\{[^{}]*\}|<[^<>:]*>|TBD|TODO)?$`)
	// pointer is a link, a code span, a file name or a ticket's number.
	pointer = lazy.Regexp("://|\\]\\(|`[^`]+`|\\w\\w\\.[a-z]{2,5}\\b|#\\d+|\\b[A-Z]{3,}-\\d+")
)

// filled reports whether an author has written something, if only None.
func filled(text string) bool {
	return !notYet().MatchString(spec.Words(text)) && !placeholder().MatchString(strings.TrimSpace(spec.Fold(text)))
}

func informs(text string) bool { return filled(text) && !nothing().MatchString(spec.Words(text)) }

func markdownBasis(file string, document spec.Document) basis {
	b, lines := basis{Place: evidence.Place{File: file}}, document.Lines
	isHeading := func(wanted *regexp.Regexp) func(spec.Line) bool {
		return func(l spec.Line) bool { return l.Level > 0 && !l.Title && wanted.MatchString(spec.Words(l.Text)) }
	}
	start := slices.IndexFunc(lines, isHeading(basisHeading()))
	if b.named = start >= 0; !b.named {
		start = slices.IndexFunc(lines, isHeading(contextHeading()))
	}
	var section []spec.Line
	if start >= 0 {
		b.Line, section = lines[start].Line, below(lines, start)
	}
	b.sourced = answered(section, sourceLabel(), informs) || slices.ContainsFunc(section, givesSource)
	b.asks = answered(section, doubtLabel(), filled) || answered(lines, questionLabel(), filled) ||
		slices.ContainsFunc(document.Prose, func(p spec.Passage) bool { return noneOpen().MatchString(spec.Words(p.Text)) })
	var cited citations
	for i, l := range slices.Concat(section, lines) {
		cited.read(evidence.Place{File: file, Line: l.Line}, l.Source, i < len(section))
	}
	for _, l := range section {
		b.texts = append(b.texts, l.Source)
	}
	b.citations = cited.all
	return b
}

// below returns what stands under a heading, or is nested in a list item, or follows a label.
func below(lines []spec.Line, i int) []spec.Line {
	head, rest := lines[i], lines[i+1:]
	end := slices.IndexFunc(rest, func(l spec.Line) bool {
		if head.Level > 0 {
			return l.Level > 0 && l.Level <= head.Level
		}
		return l.Level > 0 || l.Depth < head.Depth || l.Depth == head.Depth && (l.Item || strings.Contains(spec.Fold(l.Text), ":"))
	})
	if end < 0 {
		return rest
	}
	return rest[:end]
}

// split parts a row or a "label: value" line.
func split(l spec.Line) (label string, values []string) {
	const longestLabel = 6
	if len(l.Cells) > 0 {
		label, values = l.Cells[0], l.Cells[1:]
	} else if before, after, found := strings.Cut(spec.Fold(l.Text), ":"); found {
		label, values = before, []string{after}
	} else if l.Level > 0 || strings.HasSuffix(l.Source, "**") {
		label = l.Text
	}
	if label = spec.Words(label); strings.Count(label, " ") >= longestLabel {
		return "", nil
	}
	return label, values
}

// answered reports whether some heading, label or row of a kind has an answer. A quotation is a template's guidance.
func answered(lines []spec.Line, kind *regexp.Regexp, isAnswer func(string) bool) bool {
	says := func(l spec.Line) bool {
		return l.Level == 0 && !l.Quoted && (isAnswer(l.Text) || l.Header != nil && slices.ContainsFunc(l.Cells, isAnswer))
	}
	for i, l := range lines {
		label, values := split(l)
		if !kind.MatchString(label) || len(l.Cells) > 0 && l.Header == nil {
			continue
		}
		// A label with a placeholder has had its answer.
		isOpen := len(l.Cells) == 0 && strings.TrimSpace(strings.Join(values, "")) == ""
		if slices.ContainsFunc(values, isAnswer) || isOpen && slices.ContainsFunc(below(lines[:min(len(lines), i+maxAnswerLines)], i), says) {
			return true
		}
	}
	return false
}

// maxAnswerLines is how far below its label an answer may start.
const maxAnswerLines = 20

// givesSource reports whether a line of the section ties a fact to where it came from.
func givesSource(l spec.Line) bool {
	label, values := split(l)
	switch {
	case l.Level > 0, l.Quoted, doubtLabel().MatchString(label):
		return false
	case len(l.Cells) > 0:
		column := max(0, slices.IndexFunc(l.Header, func(title string) bool { return sourceLabel().MatchString(spec.Words(title)) }))
		if l.Header == nil || column >= len(l.Cells) || !informs(l.Cells[column]) {
			return false
		}
		// The templates print the kinds of source, so a row counts once it has a fact.
		return len(l.Cells) == 1 || pointer().MatchString(l.Cells[column]) || slices.ContainsFunc(slices.Delete(slices.Clone(l.Cells), column, column+1), informs)
	case label != "" && !slices.ContainsFunc(values, informs):
		return false
	default:
		return l.Item && label != "" && !factLabel().MatchString(label) || pointer().MatchString(l.Source) || namesSource().MatchString(spec.Words(l.Text))
	}
}

func yamlBasis(s *spec.Spec) basis {
	root := s.YAML.Root
	section := root.At("context_basis", "sources", "context", "references")
	b := basis{Place: evidence.Place{File: s.Path, Line: section.Line}, named: root.At("context_basis").Shape != spec.Absent}
	questions := root.At("open_questions").Or(section.At("open_questions"))
	b.asks = questions.Shape == spec.List && len(questions.Children) == 0 || filled(questions.Flat())
	var cited citations
	section.Walk(func(n spec.Node) {
		cited.read(evidence.Place{File: s.Path, Line: n.Line}, n.Text, true)
		b.texts = append(b.texts, n.Text)
	})
	root.Walk(func(n spec.Node) { cited.read(evidence.Place{File: s.Path, Line: n.Line}, n.Text, false) })
	section.Children = slices.DeleteFunc(slices.Clone(section.Children), func(n spec.Node) bool { return questionLabel().MatchString(spec.Words(n.Key)) })
	section.Walk(func(n spec.Node) { b.sourced = b.sourced || informs(n.Text) })
	b.citations = cited.all
	return b
}
