package spec

import "strings"

// cutFrontMatter reads `key: value` lines rather than YAML, which real front
// matter often is not. The body keeps its line numbers.
func cutFrontMatter(source string) (fields map[string]Passage, body string, err error) {
	fields = map[string]Passage{}
	lines := strings.Split(source, "\n")
	start := 0
	for start < len(lines)-1 && strings.TrimSpace(lines[start]) == "" {
		start++
	}
	if strings.TrimSpace(Fold(lines[start])) != "---" {
		return fields, source, nil
	}
	// A rule above the title opens no front matter.
	if body := strings.TrimSpace(strings.Join(lines[start+1:min(start+4, len(lines))], "\n")); strings.HasPrefix(body, "# ") && strings.TrimSpace(lines[start+1]) == "" {
		return fields, source, nil
	}
	indents := map[string]int{}
	for i := start + 1; i < len(lines); i++ {
		text := Fold(lines[i])
		if strings.TrimSpace(text) == "---" {
			return fields, strings.Repeat("\n", i+1) + strings.Join(lines[i+1:], "\n"), nil
		}
		// The body has begun, so a later --- is a rule and would swallow it.
		if strings.HasPrefix(text, "|") || strings.HasPrefix(text, "## ") && strings.TrimSpace(lines[i-1]) == "" {
			break
		}
		name, value, found := strings.Cut(text, ":")
		key := strings.ToLower(unquote(name))
		// The outermost key wins over one nested in another's value.
		indent := len(name) - len(strings.TrimLeft(name, " \t"))
		if known, seen := indents[key]; found && (!seen || indent < known) {
			fields[key], indents[key] = Passage{Text: unquote(unfold(lines[i], value)), Line: i + 1}, indent
			if key == "scope" || key == "supersedes" {
				fields[key] = Passage{Text: listAt(value, lines[i+1:]), Line: i + 1}
			}
		}
	}
	return nil, "", &Error{Line: start + 1, Cause: "the front matter has no closing --- line"}
}

func unquote(value string) string {
	return strings.Trim(strings.TrimSpace(value), "\"'`“”‘’")
}

// listAt joins a value with the lines that continue it, as in a YAML list.
func listAt(value string, rest []string) string {
	items := []string{value}
	for _, line := range rest {
		line = Fold(line)
		if line != "" && (strings.TrimSpace(line) == "---" || !strings.ContainsAny(line[:1], " \t-]#")) {
			break
		}
		items = append(items, strings.TrimPrefix(strings.TrimSpace(line), "- "))
	}
	return strings.Join(items, "\n")
}
