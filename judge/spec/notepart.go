package spec

import (
	"strings"
	"unicode/utf8"

	"lattice/judge/lazy"
)

// Decode returns a file's text with \n line endings, as its parsers see it. Any error is an *Error.
// A file that needs no change, as most do not, is returned without a copy.
func Decode(content string) (string, error) {
	if len(content) <= maxBytes && strings.Count(content, "\n") < maxLines && !strings.HasPrefix(content, "\ufeff") &&
		!strings.Contains(content, "\r") && !strings.Contains(content, "\x00") && utf8.ValidString(content) {
		return content, nil
	}
	return decode([]byte(content))
}

// ParseFrontMatter reads a decoded note no further than its front matter, which
// is then all that Raw holds. Any error is an *Error.
func ParseFrontMatter(source string) (Note, error) {
	end, rules := 0, 0
	for text := range strings.Lines(source) {
		end += len(text)
		if text = strings.TrimSpace(text); len(text) <= len("－－－") && Fold(text) == "---" {
			rules++
		} else if rules == 0 && text != "" {
			return Note{}, nil
		}
		if rules == 2 {
			break
		}
	}
	head := strings.TrimSuffix(source[:end], "\n")
	fields, body, err := cutFrontMatter(head)
	if err != nil || body == head {
		return Note{}, err
	}
	return Note{Fields: fields, Raw: strings.Split(head, "\n")}, nil
}

// List reads a key of the front matter as Paths does, be it a comma list or a YAML list.
func (n Note) List(key string) []string {
	field, ok := n.Fields[key]
	if !ok {
		return nil
	}
	_, value, _ := strings.Cut(Fold(n.Raw[field.Line-1]), ":")
	return Paths(listAt(value, n.Raw[field.Line:]))
}

var linkDefinition = lazy.Regexp(`^\[[^\]^][^\]]*\]:\s*<?([^\s<>]*[./#][^\s<>]*)>?(\s+["'(].*)?$`)

// Links returns the targets of a line's inline links and images, or of the link that it defines.
func (l Line) Links() (targets []string) {
	if strings.HasPrefix(l.Source, "[") {
		if defined := linkDefinition().FindStringSubmatch(l.Source); defined != nil {
			return defined[1:2]
		}
	}
	if strings.Contains(l.Source, "](") {
		renderInline(strings.ReplaceAll(l.Source, "![", "["), func(label, target string) string {
			targets = append(targets, target)
			return label
		})
	}
	return targets
}
