package promise

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var basePhrase = lazy.Regexp(`(?i)(?:\bbase[ _-]?(?:path|url|uri|route)|^\W*base\b|\(base\b|\b(?:api|path|route|url|common|global) prefix|^\W*prefix|\(prefix|` +
	`\b(?:routes|paths|endpoints|urls|apis)\b[^./]{0,40}?\b(?:under|relative to|prefixed (?:with|by)|the prefix|start with|begin with|mounted (?:at|on))|` +
	`前缀|前綴|基础路径|基础地址|基础 ?url|根路径|基路径|(?:接口|路由|路径)[^/。]{0,12}(?:位于|挂载[在于到]|相对于))` +
	`(?:\s|[:=|"]|is\b|of\b|for [\w ]+|为|是|均为|统一为)*(?:https?://[^/\s]+|\{+\w+\}+)?(` + pathText + `)`)

// base is a path that the spec puts before the routes of one section.
type base struct {
	path    string
	line    int
	section *section
}

type bases []base

// readBases gives a base path to the nearest section around it that has routes.
func readBases(s *spec.Spec, lines []line, mentions []mention) bases {
	hasRoutes := map[*section]bool{}
	defines := map[int]bool{}
	for _, m := range mentions {
		defines[m.line.Line.Line] = true
		for at := m.line.section; at != nil; at = at.parent {
			hasRoutes[at] = true
		}
	}
	var list bases
	if stated := cmp.Or(s.Fields["base_path"].Text, s.Fields["base_url"].Text); stated != "" {
		if match := basePhrase().FindStringSubmatch("base path " + stated); match != nil {
			list = append(list, base{path: match[1]})
		}
	}
	for _, l := range lines {
		text := l.written()
		if !strings.Contains(text, "/") || l.isAside() || defines[l.Line.Line] {
			continue
		}
		if match := basePhrase().FindStringSubmatch(plain(text)); match != nil {
			b := base{path: strings.TrimRight(match[1], "./:*"), line: l.Line.Line, section: l.section}
			for b.section != nil && !hasRoutes[b.section] {
				b.section = b.section.parent
			}
			list = append(list, b)
		}
	}
	return list
}

// complete returns a route's full path. The last base above it applies, or else the first below.
func (list bases) complete(m mention) string {
	var chosen *base
	for i, b := range list {
		if b.section.holds(m.line.section) && (chosen == nil || b.line <= m.line.Line.Line) {
			chosen = &list[i]
		}
	}
	if chosen == nil || m.full {
		return m.path
	}
	prefix, segments := contract.ReadPath(chosen.path).Segments, contract.ReadPath(m.path).Segments
	// A path that starts as the base does, such as /api/v2 beside /api/v1, is already full.
	if len(prefix) == 0 || len(segments) > 0 && segments[0] == prefix[0] && prefix[0] != contract.Parameter {
		return m.path
	}
	if len(segments) > 0 && segments[0] == "api" && strings.Contains(m.path+"/", chosen.path+"/") {
		return m.path
	}
	// Specs also write /v1/items below /api/v1.
	if len(segments) > 0 && slices.Index(prefix, segments[0]) == len(prefix)-1 && segments[0] != contract.Parameter {
		return chosen.path[:strings.LastIndex(chosen.path, "/")] + m.path
	}
	return strings.TrimSuffix(chosen.path+m.path, "/")
}
