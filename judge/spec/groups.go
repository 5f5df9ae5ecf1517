package spec

import (
	"cmp"
	"strconv"
	"strings"

	"lattice/judge/lazy"
)

// group is a story or a requirement whose criteria are counted, and the lines below it.
type group struct {
	heading line
	dialect Dialect
	// key is its number, as ids spell it.
	key   string
	lines []line
	// divided is true when it has groups below it.
	divided bool
}

const (
	groupNumber = ` ?[-#_]? ?(\d{1,9}(?:\.\d{1,9}){0,5}[a-z]?\b|[一二三四五六七八九十]{1,3})`
	// groupLead skips symbols and an outline number.
	groupLead  = `(?i)^[^\pL\pN]*(?:\d+(?:\.\d+)*[.)、]? +)?`
	storyWords = `user ?story|story|用户故事|用戶故事|使用者故事|用户场景|故事|ユーザーストーリー|사용자 ?스토리|` +
		`historia de usuario|história d[eo] (?:usuário|utilizador)|récit utilisateur|пользовательская история`
)

var (
	storyHeading       = lazy.Regexp(groupLead + `(?:(?:` + storyWords + `|us)` + groupNumber + `|(?:` + storyWords + `).*\bP\d\b)`)
	requirementHeading = lazy.Regexp(groupLead + `(?:(non-?functional requirement|nfr|非功能性?需求)|(?:functional )?requirement|req|(?:功能)?需求|要求|要件|요구 ?사항|` +
		`requisito|requerimiento|exigence|anforderung|требование|yêu cầu|persyaratan)` + groupNumber)
	// prioritised is a story's heading in a language that storyWords lacks.
	prioritised     = lazy.Regexp(`^\PN{2,40} (\d{1,3}) ?[-—:].*\(\PN*P\d\)`)
	numberedHeading = lazy.Regexp(`^[^\pL\pN]*(?:[\pL\pM]{1,20}[- ]?)?(\d{1,9}(?:\.\d{1,9}){0,5})(?:[.:、) ]|$)`)
)

// groupReader returns the dialect and the key of a group's heading.
type groupReader func(text string) (dialect Dialect, key string, found bool)

func readNamedGroup(text string) (Dialect, string, bool) {
	if match := requirementHeading().FindStringSubmatch(text); match != nil {
		if match[1] != "" {
			return Kiro, "NFR-" + groupKey(match[2]), true
		}
		return Kiro, groupKey(match[2]), true
	}
	match := storyHeading().FindStringSubmatch(text)
	if match == nil {
		match = prioritised().FindStringSubmatch(text)
	}
	if match != nil {
		return SpecKit, groupKey(match[1]), true
	}
	return "", "", false
}

func readNumberedGroup(text string) (Dialect, string, bool) {
	match := numberedHeading().FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	return Kiro, groupKey(match[1]), true
}

// groupKey spells a number in Arabic digits, without leading zeros.
func groupKey(written string) string {
	if written == "" || isDigit(written[0]) {
		key := strings.TrimLeft(strings.ToLower(written), "0")
		if written != "" && (key == "" || !isDigit(key[0])) {
			return "0" + key
		}
		return key
	}
	digit := func(numeral string) int { return strings.Index("〇一二三四五六七八九", numeral) / len("一") }
	if tens, units, found := strings.Cut(written, "十"); found {
		return strconv.Itoa(10*max(1, digit(tens)) + digit(units))
	}
	return strconv.Itoa(digit(written))
}

// boldLevel ranks a line in bold, which stands for a heading, below the real ones.
const boldLevel = 7

func (l line) isBold() bool {
	return l.form == proseForm && l.depth == 0 && (strings.HasPrefix(l.source, "**") || strings.HasPrefix(l.source, "__"))
}

func findGroups(lines []line, title int, read groupReader) []*group {
	var groups []*group
	var open *group
	for _, l := range lines {
		// Kiro's own **User Story 1:** line, inside a requirement, opens nothing.
		if l.isBold() && !l.continues && (open == nil || open.heading.level == boldLevel) {
			l.level = boldLevel
		}
		if l.quoted || l.form != headingForm && l.level != boldLevel {
			open.take(l)
			continue
		}
		text := Fold(l.text.plain())
		dialect, key, found := read(text)
		within := open != nil && l.level > open.heading.level
		switch {
		case found && l.number != title && (!within || dialect == open.dialect) && (l.form == headingForm || strings.HasSuffix(l.source, "**")):
			if within {
				open.divided = true
			}
			open = &group{heading: l, dialect: dialect, key: cmp.Or(key, strconv.Itoa(len(groups)+1))}
			groups = append(groups, open)
		case within, l.form != headingForm, open != nil && l.level == open.heading.level && opensList(l):
			open.take(l)
		default:
			open = nil
		}
	}
	return groups
}

func (g *group) take(l line) {
	if g != nil {
		g.lines = append(g.lines, l)
	}
}

// guessLabels finds the label of the criteria in a language that opensList
// lacks: the line that stands above a numbered list in most of the groups.
func guessLabels(groups []*group) []*group {
	labels, most := map[string][]*line{}, ""
	for _, g := range groups {
		for i := 1; i < len(g.lines); i++ {
			if above := &g.lines[i-1]; g.lines[i].ordinal == 1 && (above.form == headingForm || above.isBold()) {
				name := Words(above.text.plain())
				if labels[name] = append(labels[name], above); len(labels[name]) > len(labels[most]) {
					most = name
				}
			}
		}
	}
	if len(labels[most]) > len(groups)/2 && !asideLabel().MatchString(most) {
		for _, label := range labels[most] {
			label.announces = true
		}
	}
	return groups
}
