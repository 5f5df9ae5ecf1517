package cite

import (
	"slices"
	"strings"

	"lattice/judge/spec"
)

var (
	requirementLabels = []string{
		"requirement", "requirements", "req", "reqs", "r", "criterion", "criteria", "requisito", "requisitos",
		"需 求", "要 求", "要 件", "验 收 标 准", "驗 收 標 準",
	}
	listWords = []string{"and", "和", "与", "及"}
)

// readNumbers reads Kiro's "Requirements 3.1, 3.2", and returns the token after it.
// A bare 3.2 is more often a decimal or a version.
func (s *scanner) readNumbers(first int) int {
	if !s.dialects[spec.Kiro] || !s.isPair(first) {
		return first
	}
	label := s.words[:first].endsIn(requirementLabels...)
	after := s.text[s.words[first+1].end:]
	isTag := s.words[first+1].gap == "." && after != "" && strings.ContainsRune(":])", rune(after[0]))
	if label == 0 && (!isTag || !s.loose && !s.opensText(first)) && (s.words[first].gap != "/" || !s.followsSpecName(first)) {
		return first
	}
	for at := first; ; {
		requirement, number := s.words[at].word, s.words[at+1].word
		add := func(number string) {
			s.found = append(s.found, match{Key{form: numberForm, text: requirement + "." + number}, s.words[first-label].start, s.words[at+1].end})
		}
		add(number)
		next := at + 2
		if to := s.rangeAt(next); to > 0 && s.isPair(to) && s.words[to].word == requirement {
			between(number, s.words[to+1].word, add)
			next = to
		} else if slices.Contains(listWords, s.words.at(next).word) {
			next++
		} else if !strings.ContainsAny(s.words.at(next).gap, ",、&/;+") {
			return at + 2
		}
		if !s.isPair(next) {
			return at + 2
		}
		at = next
	}
}

func (s *scanner) isPair(i int) bool {
	second, third := s.words.at(i+1), s.words.at(i+2)
	return s.words.at(i).isNumber() && second.isNumber() && second.joined() && (third.gap == "-" || s.endsID(i+2))
}

var (
	storyLabels    = []string{"us", "user story", "story", "用 户 故 事", "使 用 者 故 事", "故 事"}
	scenarioLabels = []string{"acceptance scenario", "scenario", "场 景", "情 境"}
)

// placeInStories gives each AC1 or "Scenario 1" to the last story named before it.
func (s *scanner) placeInStories() {
	earlier := s.found
	s.found = nil
	story, storyStart, storyAt := "", 0, 0
	inStory := func(number string, end int) match {
		return match{Key{form: storyForm, text: "US" + story + "/AC" + number}, storyStart, end}
	}
	catchUp := func(to int) {
		for ; len(earlier) > 0 && earlier[0].start < to; earlier = earlier[1:] {
			m := earlier[0]
			if m.form == plainForm && story != "" {
				m = inStory(strings.TrimPrefix(m.text, "AC-"), m.end)
			}
			s.found = append(s.found, m)
		}
	}
	for i, t := range s.words {
		if !t.isNumber() {
			continue
		}
		catchUp(t.start)
		before := s.words[:i]
		if last := len(s.found) - 1; last >= 0 && s.found[last].form == codeForm && s.found[last].end >= t.end {
			continue
		}
		// AC-US1-01 is an id of its own.
		if label := before.endsIn(storyLabels...); label > 0 && before.at(i-label-1).word != "ac" {
			story, storyStart, storyAt = t.word, s.words[i-label].start, i
			continue
		}
		isShort := storyAt == i-1 && t.gap == "." || storyAt == i-2 && before.endsIn("as", "s") > 0
		if story != "" && (isShort || before.endsIn(scenarioLabels...) > 0) {
			s.found = append(s.found, inStory(t.word, t.end))
		}
	}
	catchUp(len(s.text))
}
