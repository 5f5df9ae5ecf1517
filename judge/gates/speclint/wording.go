package speclint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	openEnum     = gate.Rule{Code: "spec-open-enum", Doc: `A list of values ends in "etc." or "等" (advice).`}
	nonASCIIEnum = gate.Rule{Code: "spec-non-ascii-enum", Doc: "An enum's values are not ASCII (advice)."}
	vague        = gate.Rule{Code: "spec-vague", Doc: `A criterion has a word such as "fast", and no number (advice).`}
	placeholder  = gate.Rule{Code: "spec-placeholder", Doc: "The spec holds a TBD or another placeholder (advice)."}
	openQuestion = gate.Rule{Code: "spec-needs-clarification", Doc: "The spec holds a [NEEDS CLARIFICATION] marker."}
)

// doubt is a way of writing that leaves open what a test should check.
type doubt struct {
	rule gate.Rule
	// find returns the words at fault, if any.
	find                    func(text string) string
	message, expected, next string
}

var (
	openList = doubt{
		openEnum, findOpenList, "%q leaves a list open", "every value, so that a test can cover them", "List the remaining values, or state the rule that admits them.",
	}
	foreignValues = doubt{
		nonASCIIEnum, findForeignValues, "The enum values %q are not ASCII", "the values as the code spells them, such as PAID",
		"Give each value an ASCII name, and keep these words as its label.",
	}
	vagueWord = doubt{
		vague, findVagueWord, "%q gives no measure", "a number, or a result that a test can observe", "Say how much, as in: within 200 ms.",
	}
	leftOpen = doubt{
		placeholder, findPlaceholder, "%q is still to be decided", "the decision", "Fill it in, or delete it.",
	}
)

// checkWording holds a Markdown spec's criteria to more than its other prose,
// where only enums and placeholders matter.
func checkWording(s *spec.Spec) []evidence.Finding {
	var demands, lines, enums []spec.Passage
	defining, empty := map[int]bool{}, map[int]bool{}
	for _, c := range s.Criteria {
		defining[c.Line], empty[c.Line] = true, saysNothing().MatchString(spec.Words(c.Text))
		if !c.Deprecated && !c.Manual {
			demands = append(demands, spec.Passage{Text: c.Text, Line: c.Line})
		}
	}
	for _, l := range s.Lines {
		lines = append(lines, spec.Passage{Text: l.Text + strings.Join(l.Cells, " | "), Line: l.Line})
	}
	all := slices.Clone(lines)
	for _, block := range s.Code {
		for i, line := range strings.Split(block.Text, "\n") {
			all = append(all, spec.Passage{Text: line, Line: block.Line + i})
		}
	}
	enums = slices.DeleteFunc(all, func(p spec.Passage) bool { return !enumWord().MatchString(p.Text) })
	otherEnums := slices.DeleteFunc(slices.Clone(enums), func(p spec.Passage) bool { return defining[p.Line] })
	// Other rules report these.
	lines = slices.DeleteFunc(lines, func(p spec.Passage) bool {
		return empty[p.Line] || s.Dialect != spec.Lattice && findQuestion(p.Text) != ""
	})
	return slices.Concat(
		openList.check(s.Path, slices.Concat(demands, otherEnums)), foreignValues.check(s.Path, enums),
		vagueWord.check(s.Path, demands), leftOpen.check(s.Path, lines),
	)
}

// maxDoubts bounds the advice of one kind in one spec.
const maxDoubts = 3

func (d doubt) check(file string, texts []spec.Passage) []evidence.Finding {
	var findings []evidence.Finding
	for _, passage := range texts {
		if words := d.find(spec.Fold(passage.Text)); words != "" {
			findings = append(findings, advise(fail(d.rule, file, passage.Line, text{
				Message: fmt.Sprintf(d.message, excerpt(words)), Expected: d.expected, Seen: excerpt(passage.Text), Next: d.next, Subject: passage.Text,
			})))
		}
	}
	return shortenTo(maxDoubts, findings)
}

var (
	// quoted text is what a user sees or types, and not the author's claim.
	quoted = lazy.Regexp("`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」")
	// The 等 that ends a list follows one, and is no part of a word such as 等待 or 幂等.
	openEnding = lazy.Regexp(`(?i)(?:^|[^/\w])(etc\b\.?|and so (?:on|forth)\b|among others\b)(?:$|[^/])|` +
		`[、/][^,。;:、]{0,19}[^,。;:、幂冪相平中同对均不优高初劣上]( ?等等?)(?:$|[^待于於级級价價同候额比宽高分效号式])`)
	enumWord   = lazy.Regexp(`(?i)\benum|枚举|枚舉|列舉|可选值|取值`)
	enumValues = lazy.Regexp(`(?i)(?:\benums?(?: values)?|枚举(?:值|类型)?|枚舉值?|列舉|可选值|取值(?:范围)?)\)? *(?:[:=(\[{|为是]|包括|are\b)[ :(\[{|]*` +
		"((?:['\"`“]?[^\\s,、/|;。()'\"`“”]{1,12}['\"`”]? *[,、/] *)+['\"`“]?[^\\s,、/|;。()\\]}'\"`“”]{1,12})")
	vagueWords = lazy.Regexp(`(?i)(?:^|[^\w-])((?:is|be|are|feels?|loads?|responds?|runs?) fast|quickly|promptly|timely|reasonabl[ey]|efficiently|performant|user-friendly|intuitive(?:ly)?|smooth(?:ly)?|` +
		`acceptable (?:time|perf|lat|lim)\w*|adequate(?:ly)?|as soon as possible|(?:good|high) performance)(?:$|[^\w-])|(尽快|尽量|及时|合理的?(?:时间|范围)|流畅|高效|良好|适当|足够快|较快|很快|快速(?:响应|返回|加载|完成))`)
	placeholders = lazy.Regexp(`\b(TB[DC])\b|(?:^|[\[(<] ?)(TODO|FIXME)(?:$|[:\])>])|(?:^|[:|(\[] ?)(待定|待补充|待確認|\?{3,})(?:$| ?[|)\]:,。])|` +
		`(\[(?:FEATURE NAME|DATE|Brief Title|#+-feature-name)\])`)
	question = lazy.Regexp(`(?i)\[(?:NEEDS[ _]CLARIFICATION|需要澄清|待澄清|需要釐清)(?:[ :][^\]]*)?(?:\]|$)`)
	// aboutQuestions matches the template's own instructions and checklist.
	aboutQuestions = lazy.Regexp(`(?i)\bmark(ed|ers?)?\b.*CLARIFICATION\]|CLARIFICATION\].*\b(markers?|remain)|specific question\]|\b(no|any|all) \[NEEDS|标记|標記|[无無] ?\[`)
)

func unquoted(text string) string { return quoted().ReplaceAllString(text, "x") }

// captured returns what the groups of a match hold.
func captured(match []string) string {
	if match == nil {
		return ""
	}
	return strings.TrimSpace(strings.Join(match[1:], ""))
}

func findOpenList(text string) string {
	return captured(openEnding().FindStringSubmatch(unquoted(text)))
}

func findForeignValues(text string) string {
	values := captured(enumValues().FindStringSubmatch(text))
	for value := range strings.FieldsFuncSeq(values, func(r rune) bool { return strings.ContainsRune(",、/", r) }) {
		// A value that starts with its code, as in 1-有效, has one.
		if value = strings.Trim(value, " '\"`“”"); value == "" || isASCII(value) || unicode.IsDigit(rune(value[0])) && value[0] < unicode.MaxASCII {
			return ""
		}
	}
	return values
}

func findVagueWord(text string) string {
	if strings.ContainsFunc(text, unicode.IsDigit) {
		return ""
	}
	return captured(vagueWords().FindStringSubmatch(unquoted(text)))
}

func findPlaceholder(text string) string {
	return cmp.Or(findQuestion(text), captured(placeholders().FindStringSubmatch(unquoted(text))))
}

func findQuestion(text string) string {
	if !strings.ContainsAny(text, "[［【") {
		return ""
	}
	text = codeSpan().ReplaceAllString(spec.Fold(text), " ")
	if found := question().FindString(text); found != "" && !aboutQuestions().MatchString(text) {
		return found
	}
	return ""
}

func checkQuestions(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, passage := range s.Prose {
		if marker := findQuestion(passage.Text); marker != "" {
			findings = append(findings, fail(openQuestion, s.Path, passage.Line, text{
				Message:  "A question is still open: " + excerpt(marker),
				Expected: "the answer, in place of the marker",
				Seen:     excerpt(passage.Text),
				Next:     "Settle the question, and write the answer here.",
			}))
		}
	}
	return findings
}
