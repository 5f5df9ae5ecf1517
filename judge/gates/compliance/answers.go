package compliance

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// reply is one item, row or sentence of a design's facts.
type reply struct {
	text string
	// number is the question's, if the reply is labelled Q2.
	number int
	// answers is false for a placeholder, or a question that is only repeated.
	answers bool
}

var (
	// factsHeading matches text as spec.Words spells it.
	factsHeading = lazy.Regexp(`设计前置(事实|条件)|前置事实|设计前(确认|事实|问题)|\bpre ?design (facts?|answers?|questions?|confirmations?)\b|\bdesign (pre ?)?(facts|prerequisites|preconditions|premises)\b|` +
		`\b(facts|answers|questions)( \w+)? before (the )?design\b|\b(prerequisite|confirmed|preliminary) facts\b`)
	replyLabel = lazy.Regexp(`^(?:\[.\] *)?(?:(?i:q|a|问题?|答案?|question|answer) ?(\d{0,3}) *[:.、)]|(?i:q|a)(\d{1,3})(?: |$))? *`)
	// open is an answer that puts the question off, alone or after a label.
	open     = lazy.Regexp(`(?i)^\W*(tbd|todo|tbc|fixme)\b|(^|[:=,(—-] *|\bis |\bstill )(tbd|todo|tbc|unknown|pending|undecided|not (yet )?(known|decided|sure)( yet)?|to be (confirmed|decided|determined)|\{[^{}]*\}|<[^<>]*>)[\s.)。]*$|^待(确认|定|补充)|(待确认|待定|待补充|未确认|不确定)[\s.)。]*$|:$`)
	sentence = lazy.Regexp(`[.;] +|[。;]`)
)

// replies returns what a design states under its facts.
func (d *design) replies() (all []reply) {
	if y := d.Head.YAML; y != nil {
		for _, item := range y.Root.At("pre_design_facts", "design_facts", "设计前置事实").Children {
			all = append(all, replyOf(strings.TrimPrefix(item.Key+" : "+item.Flat(), " : ")))
		}
	}
	all = append(all, repliesIn(d.Head.Lines)...)
	for _, file := range slices.Sorted(maps.Keys(d.files)) {
		all = append(all, repliesIn(d.files[file].Lines)...)
	}
	return all
}

func repliesIn(lines []spec.Line) (all []reply) {
	for i := 0; i < len(lines); i++ {
		if label, _ := split(lines[i]); lines[i].Cells != nil || !factsHeading().MatchString(label) {
			continue
		}
		section := below(lines, i)
		if _, value, found := strings.Cut(spec.Fold(lines[i].Text), ":"); found && lines[i].Level == 0 && strings.TrimSpace(value) != "" {
			section = slices.Insert(slices.Clone(section), 0, spec.Line{Passage: spec.Passage{Text: value}})
			i--
		}
		for _, text := range statements(section) {
			all = append(all, replyOf(text))
		}
		i += len(section)
	}
	return all
}

// statements keeps a question with what follows it, and parts other prose into sentences.
func statements(section []spec.Line) (all []string) {
	var block string
	isProse := false
	flush := func() {
		if isProse && !strings.Contains(block, "?") {
			all = append(all, sentence().Split(block, -1)...)
		} else {
			all = append(all, block)
		}
		block = ""
	}
	previous := 0
	for _, l := range section {
		text := strings.TrimSpace(spec.Fold(l.Text))
		awaits := strings.HasSuffix(block, "?") || strings.HasSuffix(block, ":")
		wraps := !l.Item && l.Level == 0 && l.Line == previous+1
		switch previous = l.Line; {
		case l.Quoted && !awaits, l.Cells != nil && l.Header == nil:
		case l.Cells != nil:
			flush()
			block, isProse = rowText(l), false
			flush()
		case l.Level > 0 && !strings.Contains(text, "?"):
			flush()
		case !strings.Contains(text, "?") && (wraps || awaits && (!l.Item || l.Depth > 1 || isProse || isAnswerLabel(text))):
			block = strings.TrimSpace(block + " " + text)
		default:
			flush()
			block, isProse = text, !l.Item
		}
	}
	flush()
	return slices.DeleteFunc(all, func(text string) bool { return strings.TrimSpace(text) == "" })
}

func isAnswerLabel(text string) bool {
	label := replyLabel().FindString(text)
	return strings.HasPrefix(strings.ToLower(label), "a") || strings.HasPrefix(label, "答")
}

var answerColumn = lazy.Regexp(`answer|fact|decision|答|事实|结论`)

// rowText spells a row as a question and its answer.
func rowText(l spec.Line) string {
	column := slices.IndexFunc(l.Header, func(title string) bool { return answerColumn().MatchString(spec.Words(title)) })
	if column < 0 {
		column = len(l.Header) - 1
	}
	cells := append(slices.Clone(l.Cells), make([]string, len(l.Header))...)
	return spec.Fold(strings.Join(cells[:column], " ") + " ? " + cells[column])
}

func replyOf(text string) reply {
	text = strings.TrimSpace(spec.Fold(text))
	label := replyLabel().FindStringSubmatch(text)
	r := reply{text: text}
	r.number, _ = strconv.Atoi(label[1] + label[2])
	answer := strings.TrimLeft(text[strings.LastIndex(text, "?")+1:], " :-—")
	answer = strings.TrimSpace(answer[len(replyLabel().FindString(answer)):])
	r.answers = filled(answer) && !open().MatchString(answer)
	// A bare None says that there are no facts. After a question it is an answer.
	if answer == text && !informs(answer) {
		r.answers = false
	}
	return r
}
