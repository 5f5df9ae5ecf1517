package compliance

import (
	"net/url"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
)

// citation is a path that a spec mentions, and perhaps a heading in that file.
type citation struct {
	evidence.Place
	path, anchor string
	// source is the line that holds it.
	source  string
	inBasis bool
	// delimited means that a link or a code span says where it starts and ends.
	delimited bool
	// asKnowledge means that it is a link, or that its line calls it knowledge.
	asKnowledge bool
}

// citations holds the first mention of each.
type citations struct {
	all  []citation
	seen map[string]bool
}

var (
	link = lazy.Regexp(`\[[^\[\]]*\]\(\s*(?:<([^<>]*)>|([^\s()]*))[^()]*\)`)
	// span leaves out a command, whose first word is no path.
	span          = lazy.Regexp("`([^`\\s]*[/.][^`]*)`|`[^`]*`")
	address       = lazy.Regexp(`[A-Za-z][\w+.-]*://[!-~]*`)
	word          = lazy.Regexp(`[\pL\pM\pN_./\\%#＃*{}<>$-]+`)
	markdownPath  = lazy.Regexp(`(?i)^(.*?\.(?:md|markdown))(?:[#＃](.*)|[^\w./\\-].*)?$`)
	knowledgeLead = lazy.Regexp(`(?i)^[\s|*-]*(source\W+)?((project )?knowledge|(项目)?知识库?)[\s*]*[|:：]`)
)

func (c *citations) read(at evidence.Place, source string, inBasis bool) {
	if !strings.ContainsAny(source, "./") {
		return
	}
	found := citation{Place: at, source: source, inBasis: inBasis, delimited: true, asKnowledge: true}
	for _, match := range link().FindAllStringSubmatch(source, -1) {
		c.add(found, match[1]+match[2])
	}
	source, found.asKnowledge = link().ReplaceAllString(source, " "), knowledgeLead().MatchString(source)
	for _, match := range span().FindAllStringSubmatch(source, -1) {
		c.add(found, match[1])
	}
	found.delimited = false
	for _, text := range word().FindAllString(address().ReplaceAllString(span().ReplaceAllString(source, " "), " "), -1) {
		c.add(found, strings.Trim(strings.TrimRight(text, ".*"), "*"))
	}
}

func (c *citations) add(found citation, text string) {
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	found.path = text
	if match := markdownPath().FindStringSubmatch(text); match != nil {
		found.path, found.anchor = match[1], match[2]
	} else if found.path, _, _ = strings.Cut(text, "#"); !strings.Contains(found.path, "/") {
		return
	}
	found.path = strings.ReplaceAll(strings.ReplaceAll(found.path, `\_`, "_"), `\`, "/")
	if key := found.path + "#" + found.anchor; !c.seen[key] && !strings.ContainsAny(found.path, "*{<$:") {
		if c.seen == nil {
			c.seen = map[string]bool{}
		}
		c.all, c.seen[key] = append(c.all, found), true
	}
}
