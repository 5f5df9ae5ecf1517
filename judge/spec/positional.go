package spec

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lazy"
)

// readPositional reads Spec Kit and Kiro, whose criteria are counted within groups.
func readPositional(lines []line, title int, file string) *Spec {
	inKiro := strings.Contains("/"+file, "/.kiro/")
	groups := findGroups(lines, title, readNamedGroup)
	named := countGroups(groups, inKiro)
	if len(named.Criteria) > 0 {
		return named
	}
	if fix := readBugfix(lines); len(fix.Criteria) > 0 {
		return fix
	}
	for _, section := range []func() *regexp.Regexp{scenariosHeading, userScenariosHeading} {
		if single := countGroups(singleStory(lines, section), false); len(single.Criteria) > 0 {
			return single
		}
	}
	numbered := findGroups(lines, title, readNumberedGroup)
	if hasSpecName(file) {
		if s := countGroups(guessLabels(groups), inKiro); len(s.Criteria) > 0 {
			return s
		}
		guessLabels(numbered)
	}
	// Any document numbers its headings, so these need more to show for it.
	numbered = slices.DeleteFunc(numbered, func(g *group) bool {
		return !slices.ContainsFunc(g.lines, opensList) || !inKiro && !slices.ContainsFunc(g.lines, soundsLikeKiro) && !g.looksTranslated()
	})
	if s := countGroups(numbered, inKiro); len(s.Criteria) > 0 {
		return s
	}
	return named
}

// looksTranslated recognises Kiro's shape in any language: a word and a number,
// a story in bold, and a heading above the list.
func (g *group) looksTranslated() bool {
	name := Words(g.heading.text.plain())
	return len(g.lines) > 0 && g.lines[0].isBold() && name != "" && !isDigit(name[0]) &&
		slices.ContainsFunc(g.lines, func(l line) bool { return l.announces && l.form == headingForm })
}

// hasSpecName reports whether a file is named as Spec Kit, Kiro and OpenSpec name theirs.
func hasSpecName(file string) bool {
	return slices.Contains([]string{"spec.md", "requirements.md", "bugfix.md"}, strings.ToLower(path.Base(file)))
}

var kiroWords = lazy.Regexp(`\bSHALL\b|(?i:^(` + storyWords + `) *:)`)

func soundsLikeKiro(l line) bool {
	return l.form != codeForm && kiroWords().MatchString(Fold(l.text.plain()))
}

var (
	scenariosHeading     = lazy.Regexp(`^(\d+ )*(` + scenarioWords + `)`)
	userScenariosHeading = lazy.Regexp(`^(\d+ )*(user scenarios|用户场景与测试|使用者(情境|場景)與測試)`)
)

// singleStory reads Spec Kit's older template, whose scenarios have a heading and no story.
func singleStory(lines []line, section func() *regexp.Regexp) []*group {
	story, level := &group{dialect: SpecKit, key: "1"}, 0
	for _, l := range lines {
		if l.form == headingForm && !l.quoted && l.level <= level {
			level = 0
		}
		if level == 0 && l.form == headingForm && section().MatchString(phrase(l.text.plain())) {
			level = l.level
		}
		if level > 0 {
			story.take(l)
		}
	}
	if len(story.lines) == 0 {
		return nil
	}
	story.heading = line{number: story.lines[0].number}
	return []*group{story}
}

// setAside matches the heading of a group that only keeps its number.
var setAside = lazy.Regexp(`(?i)~~|[(（\[—–-] *(deferred|removed|dropped|withdrawn|superseded|deprecated|future|out of scope|(moved|merged) (in)?to|已?(删除|移除|废弃|延后|推迟))`)

func countGroups(groups []*group, inKiro bool) *Spec {
	s, lineOf := &Spec{Dialect: Kiro}, map[string]int{}
	lists := make([][]*entry, len(groups))
	sizes := map[Dialect]int{}
	for i, g := range groups {
		lists[i] = g.entries()
		sizes[g.dialect] += len(lists[i])
	}
	if !inKiro && len(groups) > 0 && (sizes[SpecKit] > sizes[Kiro] || sizes[SpecKit] == sizes[Kiro] && groups[0].dialect == SpecKit) {
		s.Dialect = SpecKit
	}
	filled := map[string]bool{}
	for i, g := range groups {
		filled[g.key] = filled[g.key] || len(lists[i]) > 0
	}
	seen := map[string]int{}
	for i, g := range groups {
		// A second group of one number is judged as 5b, and lint reports it.
		key := g.key
		if len(lists[i]) > 0 {
			if seen[g.key]++; seen[g.key] > 1 {
				key += string(min('z', 'a'+rune(seen[g.key]-1)))
			}
		}
		name, prefix := "Requirement "+g.key, key+"."
		if s.Dialect == SpecKit {
			name, prefix = "US"+g.key, "US"+key+"/AC"
		}
		var shared draft
		shared.cutNameMarks(g.heading.text.plain())
		for n, number := range numbers(lists[i]) {
			s.addCriterion(lists[i][n].criterion(prefix+number, shared.Criterion), lineOf)
		}
		// A heading with no list may only be about a group that has one.
		if len(lists[i]) > 0 || !filled[g.key] && !g.divided && !shared.Deprecated && !setAside().MatchString(g.heading.text.plain()) && (g.dialect == s.Dialect || inKiro) {
			s.Groups = append(s.Groups, Group{Passage{name, g.heading.number}, len(lists[i])})
		}
	}
	return s
}

// numbers returns the written numbers while they rise, since tasks and tests
// cite those. Otherwise it counts, as a rendered list does.
func numbers(entries []*entry) []string {
	written, counted := make([]string, len(entries)), make([]string, len(entries))
	rising := true
	for i, e := range entries {
		written[i], counted[i] = strconv.Itoa(e.position)+e.suffix, strconv.Itoa(i+1)
		rising = rising && e.position > 0 && (i == 0 || e.position > entries[i-1].position ||
			e.position == entries[i-1].position && e.suffix > entries[i-1].suffix)
	}
	if rising {
		return written
	}
	return counted
}

var (
	defectHeading    = lazy.Regexp(`(current|actual) behaviou?r|(当前|目前|现有|现状|當前)的?(行为|行為)|現在の(動作|挙動)|현재 동작|comportam\w+ (actual|atual)`)
	expectedHeading  = lazy.Regexp(`expected behaviou?r|(期望|预期|正确|預期)的?(行为|行為)|期待される(動作|挙動)|(기대|예상) 동작|comportam\w+ esperado`)
	unchangedHeading = lazy.Regexp(`(unchanged|preserved) behaviou?r|regression prevention|(不变|不變|保持|保留|未变更?)的?(行为|行為)|回归(防护|预防)|変更されない|회귀 방지|` +
		`comportam\w+ (sin cambios|inalterado)`)
)

// readBugfix reads Kiro's bugfix.md. The clauses of its first section describe
// the defect and are no criteria, and those of its third guard what works already.
func readBugfix(lines []line) *Spec {
	var parts [3]*group
	var open *group
	for _, l := range lines {
		if l.form != headingForm || l.quoted || open != nil && l.level > open.heading.level {
			open.take(l)
			continue
		}
		name := phrase(l.text.plain())
		open = nil
		for i, matches := range []bool{defectHeading().MatchString(name), expectedHeading().MatchString(name), unchangedHeading().MatchString(name)} {
			if matches && parts[i] == nil {
				parts[i] = &group{heading: l, key: strconv.Itoa(i + 1)}
			}
			if matches {
				open = parts[i]
			}
		}
	}
	s, lineOf := &Spec{Dialect: Kiro}, map[string]int{}
	// An issue's template has the first two headings too.
	if parts[1] == nil || parts[2] == nil && (parts[0] == nil || !slices.ContainsFunc(parts[1].lines, soundsLikeKiro)) {
		return s
	}
	for _, g := range parts[1:] {
		if g == nil {
			continue
		}
		entries := readEntries(g.lines, true)
		for n, number := range numbers(entries) {
			key := g.key
			if entries[n].parent != "" {
				key, number = entries[n].parent, strconv.Itoa(entries[n].position)+entries[n].suffix
			}
			s.addCriterion(entries[n].criterion(key+"."+number, Criterion{Preserved: g == parts[2], Marks: Marks{Regression: g == parts[2]}}), lineOf)
		}
	}
	return s
}
