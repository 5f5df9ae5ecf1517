package spec

import (
	"strings"

	"lattice/judge/lazy"
)

var (
	markWords = map[string]Marks{
		"soft": {Soft: true}, "软性": {Soft: true}, "非阻塞": {Soft: true},
		"regression": {Regression: true}, "回归": {Regression: true},
		"deprecated": {Deprecated: true}, "废弃": {Deprecated: true}, "已废弃": {Deprecated: true},
		"弃用": {Deprecated: true}, "已弃用": {Deprecated: true},
		"manual": {Manual: true}, "人工": {Manual: true}, "手动": {Manual: true}, "手工": {Manual: true},
	}
	// markList splits "soft, deprecated: a reason" into its words and reason.
	markList = lazy.Regexp(`^([^:：—–(（-]+)(?:[:：—–(（-]+(.*))?$`)
	// leadingTag is a bracket right after the id. It may hold one more pair.
	leadingTag = lazy.Regexp(`^[ :：*]*\x00?[(（\[【]((?:[^()（）\[\]【】]|[(（][^()（）]*[)）])*)[)）\]】]\x00?`)
	squareTag  = lazy.Regexp(`(^|[^A-Za-z0-9_\]])((?:[\[【][^\[\]【】]*[\]】])+)`)
	oneTag     = lazy.Regexp(`[\[【][^\[\]【】]*[\]】]`)
	separator  = lazy.Regexp(`^[\s*]*(?:[:：。、—–]+|[-.](?:\s|$))?(?:\*\*)?`)
)

// mark applies a list of marks, and reports whether text is nothing else.
func (d *draft) mark(text string) bool {
	match := markList().FindStringSubmatch(text)
	if match == nil {
		return false
	}
	var marks Marks
	for word := range strings.SplitSeq(Words(match[1]), " ") {
		one, known := markWords[word]
		if !known {
			return false
		}
		marks = marks.with(one)
	}
	reason := strings.TrimSpace(match[2])
	// Only a colon lets other marks have a remark: "soft-delete" is no mark.
	if reason != "" && !marks.Deprecated && strings.IndexAny(text[len(match[1]):], ":：") != 0 {
		return false
	}
	d.Marks = d.with(marks)
	if marks.Deprecated && Words(reason) != "" {
		d.Reason = reason
	}
	return true
}

func (m Marks) with(other Marks) Marks {
	return Marks{m.Soft || other.Soft, m.Regression || other.Regression, m.Deprecated || other.Deprecated, m.Manual || other.Manual}
}

// cutLeadingMarks takes the marks and the punctuation that follow an id.
func (d *draft) cutLeadingMarks(rest rich) rich {
	var kept rich
	for range len(markWords) {
		match := leadingTag().FindStringSubmatch(string(rest))
		if match == nil {
			break
		}
		if !d.mark(rich(match[1]).plain()) {
			kept += rich(match[0])
		}
		rest = rest.end(string(rest[len(match[0]):]))
	}
	rest = kept + rest
	return rest[len(separator().FindString(string(rest))):]
}

// cutTags takes the marks in square brackets, which may stand anywhere
// outside code. Round ones may not: "removes the row (soft)" is ordinary text.
func (d *draft) cutTags(text rich) rich {
	cut := func(tag string) string {
		if d.mark(strings.Trim(tag, "[]【】")) {
			return ""
		}
		return tag
	}
	return text.rewrite(func(prose string) string {
		return squareTag().ReplaceAllStringFunc(prose, func(tags string) string { return oneTag().ReplaceAllStringFunc(tags, cut) })
	}, keep)
}

var trailingTag = lazy.Regexp(`[(（]([^()（）]*)[)）]$`)

// cutNameMarks takes the marks out of a heading's name, which is an id or heads
// some. A last "(deprecated)" with no reason describes a feature, and stays.
func (d *draft) cutNameMarks(written string) string {
	name := withoutClaims(d.cutTags(rich(written))).plain()
	if tag := trailingTag().FindStringSubmatch(name); tag != nil {
		var probe draft
		if probe.mark(tag[1]) && (!probe.Deprecated || probe.Reason != "") {
			d.mark(tag[1])
			name = strings.TrimSuffix(name, tag[0])
		}
	}
	return strings.Join(strings.Fields(name), " ")
}

// markCell applies a cell that holds only marks. Under Given, When or Then a
// bare word is a value, such as the mode "manual", and needs brackets.
func (d *draft) markCell(cell string, kind column) bool {
	if match := leadingTag().FindStringSubmatch(cell); match != nil && match[0] == cell {
		return d.mark(match[1])
	}
	var probe draft
	if !probe.mark(cell) {
		return false
	}
	remark := markList().FindStringSubmatch(cell)[2] != ""
	switch {
	case probe.Deprecated && givenReason().MatchString(probe.Reason):
	case kind == behaviourColumn, remark && !probe.Deprecated:
		return false
	case kind == testColumn && probe.Marks == Marks{Regression: true}:
		// Here the word names a kind of test.
		return false
	}
	return d.mark(cell)
}

var (
	byHand    = lazy.Regexp(`\b(manual(ly)?|visual(ly)?|by hand)\b|人工|手动|手工|目视|目测`)
	automated = lazy.Regexp(`\b(unit|integration|e2e|end to end|component|automat\w+|snapshot|regression|ci|pytest|jest|vitest|playwright|cypress|` +
		`(go|npm|make|contract|api) test|(not?|without) (manual|visual))\b|自动|单元|单测|集成|端到端|(无需|不需要?|非)(人工|手动)`)
)

// checkedByHand reports whether a verification says manual and names no automated test.
func checkedByHand(verification rich) bool {
	for _, name := range testNames(verification) {
		if strings.Contains(strings.ToLower(name), "test") || strings.Contains(name, ".spec.") || MayCite([]byte(name)) {
			return false
		}
	}
	prose := verification.rewrite(keep, func(string) string { return " " }).plain()
	words := Words(identifier().ReplaceAllStringFunc(quotedTitle().ReplaceAllString(prose, " "), func(word string) string {
		if looksLikeCode().MatchString(word) {
			return " "
		}
		return word
	}))
	return byHand().MatchString(words) && !automated().MatchString(words)
}
