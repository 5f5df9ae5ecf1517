package compliance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/rulebook"
	"lattice/judge/rulebook/terms"
)

// Each question is compared with each reply, up to these counts.
const (
	maxQuestions = 200
	maxReplies   = 400
)

// question is one that a rule wants answered before a design.
type question struct {
	text   string
	rule   *rulebook.Entry
	number int
	state  state
}

type state int

const (
	unmentioned state = iota
	putOff
	settled
)

// checkAnswers pools the replies of all the specs, since one design may serve several.
func (a *audit) checkAnswers(asked map[*rulebook.Entry]*design, designs []*design) {
	var questions []*question
	rules := slices.SortedFunc(maps.Keys(asked), func(a, b *rulebook.Entry) int { return strings.Compare(a.Path, b.Path) })
	for _, e := range rules {
		for i, q := range e.Page().Questions {
			questions = append(questions, &question{text: q.Text, rule: e, number: i + 1})
		}
	}
	if len(questions) == 0 {
		return
	}
	var replies []reply
	for _, d := range designs {
		replies = append(replies, d.replies()...)
	}
	questions = questions[:min(len(questions), maxQuestions)]
	spare := pair(questions, replies[:min(len(replies), maxReplies)])
	// Replies in other words than their questions' can only be counted.
	unknown := len(slices.DeleteFunc(slices.Clone(questions), func(q *question) bool { return q.state != unmentioned }))
	for _, e := range rules {
		var open []string
		sure := true
		for _, q := range questions {
			if q.rule == e && (q.state == putOff || q.state == unmentioned && spare < unknown) {
				open, sure = append(open, fmt.Sprintf("%d. %.300s", q.number, q.text)), sure && (q.state == putOff || spare == 0)
			}
		}
		if d := asked[e]; len(open) > 0 {
			a.report("design_facts", unanswered(d, e, open, sure), d.blocks && isNewWork(d.Spec))
		}
	}
}

func unanswered(d *design, rule *rulebook.Entry, open []string, sure bool) evidence.Finding {
	count, seen := english.Plural(len(open), "question", ""), "No answer to:\n"
	if !sure {
		count, seen = "some questions", "There are fewer answers than questions, and none is plainly to:\n"
	}
	return evidence.Finding{
		Rule: noAnswers, Place: evidence.Place{File: d.Path, Line: 1}, Subject: rule.Path,
		Message:  fmt.Sprintf("%s leaves %s of the rule %.120q unanswered", d.ID, count, rule.Page().Title),
		Expected: "an answer to each pre-design question of " + rule.Path, Seen: seen + strings.Join(open, "\n"),
		Next: `Give each answer an item under "Pre-design Facts" (设计前置事实), in the spec or its design.md. If the rule does not apply, say so where the Context Basis cites it.`,
	}
}

// pair sets the state of each question that a reply is plainly about, and counts the answers left over.
func pair(questions []*question, replies []reply) (spare int) {
	used := make([]bool, len(replies))
	for _, q := range questions {
		fit := fitFor(q, questions)
		best, bestFit := -1, 0.0
		for i, r := range replies {
			share := fit(r.text)
			if r.number == q.number && !used[i] {
				share += enoughShared
			}
			if share >= enoughShared && (share > bestFit || share == bestFit && r.answers) {
				best, bestFit = i, share
			}
		}
		if best >= 0 {
			if used[best], q.state = true, putOff; replies[best].answers {
				q.state = settled
			}
		}
	}
	for i, r := range replies {
		if r.answers && !used[i] {
			spare++
		}
	}
	return spare
}

// enoughShared is the share of a question's own words that a reply to it has.
const enoughShared = 1.0 / 3

// fitFor measures a text against the words that tell a question from the others of its rule.
func fitFor(q *question, all []*question) func(text string) float64 {
	query := terms.NewQuery(q.text)
	scanner, common := query.NewScanner(), map[terms.ID]bool{}
	for _, other := range all {
		if other != q && other.rule == q.rule {
			for _, id := range scanner.Scan(other.text) {
				common[id] = true
			}
		}
	}
	own := slices.DeleteFunc(slices.Clone(query.Words), func(w terms.Word) bool { return common[w.ID] })
	return func(text string) float64 {
		found := scanner.Scan(text)
		var shared, whole float64
		for _, word := range own {
			if whole += word.Weight; slices.Contains(found, word.ID) {
				shared += word.Weight
			}
		}
		return shared / cmp.Or(whole, 1)
	}
}
