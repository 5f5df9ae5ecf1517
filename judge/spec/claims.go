package spec

import (
	"strings"

	"lattice/judge/lazy"
)

const (
	ticks      = "✅✔✓☑❌✗✘☐☒⬜🔲⏳🚧🟢🟡🔴⚠"
	tick       = `(?:[` + ticks + `]\x{fe0f}?)`
	claimWords = `(?:done|pass(?:ed)?|implemented|verified|completed?|pending|todo|wip|in progress|已完成|已实现|已通过|已验证|通过|未完成|待实现|待验证|进行中)`
	claim      = `(?:` + tick + `|[(（\[【] *` + tick + `? *` + claimWords + ` *[)）\]】])`
)

var (
	leadingClaims  = lazy.Regexp(`(?i)^(?:(?:[\[［][ xXｘ~✓-]?[\]］]|` + claim + `)\s*)+`)
	trailingClaims = lazy.Regexp(`(?i)(?:[\s—–-]*(?:` + tick + ` *` + claimWords + `|` + claim + `))+$`)
	claimCell      = lazy.Regexp(`^(?:` + claimWords + `|passing|fail(?:ed|ing)?|ok|n a|tbd|skipped|not run|未通过|待测试?)?(?: \d+)*$`)
	claimLine      = lazy.Regexp(`(?i)^(?:status|状态|狀態)\** *[:：] *(?:` + tick + ` *)?(?:` + tick + `|` + claimWords + `)$`)
)

// withoutClaims drops the ticks and status marks at the ends of a line. They
// say how the work stands, and change while the criterion does not.
func withoutClaims(text rich) rich {
	rest := strings.TrimSpace(string(text))
	if claimLine().MatchString(rest) {
		return ""
	}
	rest = rest[len(leadingClaims().FindString(rest)):]
	// Only the end is searched, since an expression that ends in $ reads all that it is given.
	const reach = 120
	if end := rest[max(0, len(rest)-reach):]; strings.ContainsAny(end, ticks) || strings.TrimRight(end, ")）]】") != end {
		rest = strings.TrimSuffix(rest, trailingClaims().FindString(end))
	}
	return rich(rest)
}

var (
	statusLine   = lazy.Regexp(`(?i)^\**(?:status|状态|狀態)\** *:\**(.*)`)
	statedStatus = map[string]Status{
		"implemented": Implemented, "shipped": Implemented, "released": Implemented, "delivered": Implemented,
		"已实现": Implemented, "已實現": Implemented, "已实施": Implemented, "已上线": Implemented, "已交付": Implemented,
		"verified": Verified, "已验收": Verified, "clarifying": Clarifying, "planned": Planned,
		"deprecated": Deprecated, "superseded": Deprecated, "withdrawn": Deprecated, "已废弃": Deprecated, "已弃用": Deprecated,
	}
	// wholeStatus is one word, and at most a date or a successor.
	wholeStatus = lazy.Regexp(`^(\pL+)(?:(?: on| in)?(?: v?\d+)+| by .*)?$`)
)

// readStatedStatus reads the status of a spec that is not Lattice's, from its
// front matter or the lines above its first section. Such a status is free
// text, so all but a plain claim, "Complete" included, is a draft.
func (s *Spec) readStatedStatus() {
	stated := Passage{string(s.Status), s.StatusLine}
	for _, l := range s.Lines {
		if stated.Line > 0 || l.Level > 1 {
			break
		}
		if match := statusLine().FindStringSubmatch(Fold(l.Text)); match != nil {
			stated = Passage{match[1], l.Line}
		}
	}
	if stated.Line == 0 {
		return
	}
	s.Status, s.StatusLine = Drafted, stated.Line
	if match := wholeStatus().FindStringSubmatch(Words(stated.Text)); match != nil && statedStatus[match[1]] != "" {
		s.Status = statedStatus[match[1]]
	}
}
