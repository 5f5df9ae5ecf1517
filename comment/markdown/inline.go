// Package markdown writes the GitHub Markdown that the check and the comment
// share. Whatever it is given from a report stays text.
package markdown

import (
	"strings"

	"lattice/judge/lazy"
	"lattice/judge/terminal/plain"
)

var (
	// A word is a run of ASCII, without the backtick and the pipe.
	word = lazy.Regexp(`[!-_a-{}~]+`)
	// GitHub finds mentions, references, URLs, emoji and formulas after it has
	// undone escapes, so only a code span stops them. A leading slash may be a command.
	live = lazy.Regexp(`(?i)[@$]|#\d|gh-\d|://|www\.|/\d|^/|:[\w+-]+:`)
	// An underscore between two letters or digits is no emphasis.
	special     = lazy.Regexp("[[:alnum:]](?:_[[:alnum:]]+)+|[\\\\*_\\[\\]~#<>&`|]")
	blockOpener = lazy.Regexp(`^(?:[-+=:]|\d+[.)])`)

	entities = map[string]string{"<": "&lt;", ">": "&gt;", "&": "&amp;", "`": "&grave;", "|": "&vert;"}
)

// Text returns at most limit bytes of untrusted text as one inert line. Escapes
// can make the result up to seven times as long.
func Text(untrusted string, limit int) string {
	line := plain.Line(untrusted, limit)
	var out strings.Builder
	done := 0
	for _, span := range word().FindAllStringIndex(line, -1) {
		found := line[span[0]:span[1]]
		if !live().MatchString(found) {
			continue
		}
		opened := strings.TrimLeft(found, `("'`)
		core := strings.TrimRight(opened, `.,;)"'`)
		start := span[1] - len(opened)
		out.WriteString(escape(line[done:start]) + codeSpan(core))
		done = start + len(core)
	}
	out.WriteString(escape(line[done:]))
	return blockOpener().ReplaceAllStringFunc(out.String(), func(opener string) string {
		return opener[:len(opener)-1] + `\` + opener[len(opener)-1:]
	})
}

func escape(text string) string {
	return special().ReplaceAllStringFunc(text, func(found string) string {
		if len(found) > 1 {
			return found
		}
		if entity, ok := entities[found]; ok {
			return entity
		}
		return `\` + found
	})
}

// Code returns at most limit bytes of untrusted text as a code span.
func Code(untrusted string, limit int) string {
	line := plain.Line(untrusted, limit)
	if line == "" {
		return ""
	}
	return codeSpan(line)
}

func codeSpan(line string) string {
	line = defuse.Replace(line)
	ticks := delimiter(line, "`")
	if len(ticks) > 1 {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

// Code is copied verbatim, so an invisible word joiner breaks up two things:
// the HTML comments that bots search the source for, and runs of backticks
// longer than GitHub's parser counts.
var defuse = strings.NewReplacer("<!--", "<!\u2060--", "````````", "````````\u2060")

// delimiter lengthens ticks until the content does not hold it.
func delimiter(content, ticks string) string {
	for strings.Contains(content, ticks) {
		ticks += "`"
	}
	return ticks
}

var icons = map[plain.Tone]string{
	plain.Bad: "❌", plain.Person: "✋", plain.Caution: "⚠️", plain.Quiet: "➖", plain.Good: "✅",
}

// Icon is the picture for a tone.
func Icon(tone plain.Tone) string { return icons[tone] }

// Label shows a label with its icon, on one line even in a narrow column.
func Label(label plain.Label) string {
	return Icon(label.Tone) + "&nbsp;" + Text(label.Word, plain.NameBytes)
}
