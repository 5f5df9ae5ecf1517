package compliance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/spec"
)

func linesOf(t *testing.T, text string) []spec.Line {
	t.Helper()
	document, err := spec.ParseDocument([]byte(text))
	require.NoError(t, err)
	return document.Lines
}

// outcome has a letter for each question (unmentioned, put off or settled), and a + for each answer left over.
func outcome(t *testing.T, asked []string, design string) string {
	t.Helper()
	var questions []*question
	for i, text := range asked {
		questions = append(questions, &question{text: text, number: i + 1})
	}
	spare, states := pair(questions, repliesIn(linesOf(t, design))), ""
	for _, q := range questions {
		states += string("ups"[q.state])
	}
	return states + strings.Repeat("+", spare)
}

func TestAnswersInEnglish(t *testing.T) {
	asked := []string{"May a renewed loan pass the end of term?", "Does a renewed loan keep its holds?", "Who pays the fines?"}
	const heading, term, holds = "## 4. Pre-design Facts\n", "- A loan stops at the end of term.\n", "- Holds are kept.\n"
	for design, want := range map[string]string{
		heading + term + holds + "- The reader pays any fine.":                                                      "sss",
		heading + term + holds:                                                                                      "ssu",
		heading + term + holds + "- Fines: TBD":                                                                     "ssp",
		heading + term + holds + "- Whoever borrowed it.":                                                           "ssu+",
		heading + term + holds + "\n## Design\n- The reader pays any fine.":                                         "ssu",
		heading + "- {answer}\n- TODO\n- None\n- ...\n<!-- Holds are kept. -->\n> State fines.":                     "uuu",
		heading + "1. " + strings.Join(asked, "\n1. "):                                                              "ppp",
		heading + "1. " + strings.Join(asked, " No.\n1. "):                                                          "ssp",
		heading + "1. " + strings.Join(asked, "\n   - No\n1. ") + " to be confirmed":                                "ssp",
		heading + "- Q: " + asked[1] + "\n- A: Yes\n- Q: " + asked[2] + "\n- A:":                                    "usp",
		heading + "### " + asked[2] + "\n\nThe reader.\n### " + asked[1]:                                            "ups",
		heading + "- Q1: no\n- Q3: the reader":                                                                      "sus",
		heading + "Loans stop at the end of term. Holds are\nkept. The reader pays fines.":                          "sss",
		heading + "| Question | Answer | By |\n|-|-|-|\n| " + asked[0] + " | No | |\n| " + asked[1] + " | | desk |": "spu",
		"**Design facts:**\n\n" + term:                                                                              "suu", "Pre-design facts: holds are kept": "usu", "## Facts\n" + term: "uuu",
	} {
		assert.Equal(t, want, outcome(t, asked, design), design)
	}
}

func TestAnswersInChinese(t *testing.T) {
	asked := []string{"续借是否允许跨学期？", "续借是否保留预约队列？", "逾期罚金由谁承担？"}
	const heading = "## 二、设计前置事实\n"
	for design, want := range map[string]string{
		heading + "- 续借不得跨学期。\n- 预约队列保持不变。\n- 罚金由读者承担。":  "sss",
		heading + "续借不得跨学期；预约队列保持不变。":                    "ssu",
		heading + "- 续借不得跨学期。\n- 预约队列：待确认\n- 待补充":        "spu",
		heading + "1. " + asked[0] + "否\n2. " + asked[1]: "spu",
	} {
		assert.Equal(t, want, outcome(t, asked, design), design)
	}
}

func TestDecisions(t *testing.T) {
	for text, want := range map[string]bool{
		"## Knowledge Candidates\n- Count days in local time": true, "## Knowledge Candidates\n\nNone.": true, "## 5. 知识候选\n- 无": true,
		"No rule update is needed.": true, "No update needed": true, "The rules do not need updating.": true, "Rule updates: none": true,
		"本次无需更新 SPEC。": true, "规则无需更新": true,
		"## Knowledge Candidates\n": false, "## Knowledge Candidates\n- TBD\n- {lesson}\n## Risks\n- Few": false, "All tests pass.": false, "# Price rule updates\n\nDone.": false,
		"- [ ] No rule update is needed": false, "是否无需更新规则？": false, "The schema is as it was, so no update is needed for clients.": false,
	} {
		assert.Equal(t, want, decides(linesOf(t, text), true), text)
	}
	assert.False(t, decides(linesOf(t, "No update needed"), false), "in a spec it may be about anything")
}

func TestDismissals(t *testing.T) {
	for line, want := range map[string]bool{
		"| a.md | Does not apply: no money moves |": true, "- a.md doesn't apply to this change": true, "| a.md | N/A |": true,
		"| a.md | 不适用，本次不改罚金 |": true, "a.md 不适用于本需求": true,
		"| a.md | The cap does not apply to staff |": false, "| a.md | 上限不适用于馆员 |": false, "| a.md | 续借不涉及罚金 |": false, "| a.md | Three weeks |": false,
	} {
		assert.Equal(t, want, dismisses(line), line)
	}
}
