package code

import (
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lazy"
)

var (
	suppression = lazy.Regexp(`(?i)(^|[/#*])\s*(nolint|lint:(file-)?ignore|#?nosec|noqa|(ruff|flake8): ?noqa|(type|pyright|ty): ?ignore|mypy: ?ignore|pylint: ?disable|` +
		`pragma: ?no ?(cover|branch)|(eslint|oxlint|tslint)[-:]disable|(biome|deno-lint)-ignore|@ts-(ignore|nocheck|expect-error)|` +
		`(istanbul|c8|v8) ignore|node:coverage (ignore|disable)|coverage:ignore|NOSONAR)\b`)
	// sentence is a line that starts with several plain words, or with a note's label.
	sentence = lazy.Regexp(`^([\pL'’]+,? ){3,}[\pL'’]+|^[A-Z][\pL]*(\(\w+\))?:( |$)|^\p{Lu}\p{Ll}* [\pL ']+[.:]?$|^[-=*#~` + "`" + `]{3,}`)
	keyword  = lazy.Regexp(`^(if|elif|for|while|return|from|export|async|const|assert|raise|throw|with)\b`)
	// introduces is prose that presents what follows as an illustration.
	introduces = lazy.Regexp("(?i)example|usage|e\\.g\\.|like|such as|equivalent|instead of|```|>>>|:$")
	excuses    = lazy.Regexp(`(?i)todo|fixme|disabled|temporar|for now|\bold\b`)
)

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

func suppressions(f *file, outline *lang.Outline) (signs []sign) {
	if f.standing == generated {
		return nil
	}
	for _, comment := range outline.Comments {
		if mark := suppression().FindStringSubmatch(comment.Text); mark != nil {
			signs = append(signs, sign{
				rule: suppressed, file: f.path, line: comment.Line, does: "turns off a check",
				quote: comment.Text, context: comment.Text, shape: mark[2],
			})
		}
	}
	return signs
}

// passage is adjacent lines of comment, with no sentence among them.
type passage struct {
	line  int
	lines []string
	// illustrates is true in documentation, and after prose that presents an example.
	illustrates bool
}

func passages(outline *lang.Outline) (found []passage) {
	source := strings.Split(string(outline.Content), "\n")
	open, illustrates, next := false, false, 0
	for _, comment := range outline.Comments {
		body, isBlock := strings.CutPrefix(comment.Text, "/*")
		lines := strings.Split(strings.TrimSuffix(body, "*/"), "\n")
		if first, _, _ := strings.Cut(comment.Text, "\n"); !isBlock && strings.TrimSpace(source[comment.Line-1]) != strings.TrimSpace(first) {
			continue
		}
		if comment.Line != next {
			open, illustrates = false, false
		}
		illustrates = illustrates || isBlock && strings.HasPrefix(body, "*")
		for i, line := range lines {
			if !isBlock {
				line = strings.TrimLeft(line, "/#")
			} else if rest, starred := strings.CutPrefix(strings.TrimSpace(line), "* "); starred {
				line = rest
			}
			text := strings.TrimSpace(line)
			switch {
			case text == "":
			case sentence().MatchString(text) && !keyword().MatchString(text):
				open, illustrates = false, illustrates || introduces().MatchString(text) && !excuses().MatchString(text)
			case open:
				found[len(found)-1].lines = append(found[len(found)-1].lines, line)
			default:
				// Documentation indents its examples from the prose above them.
				indented := comment.Line == next && (strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "   "))
				open, found = true, append(found, passage{comment.Line + i, []string{line}, illustrates || indented})
			}
		}
		next = comment.Line + len(lines)
	}
	return found
}

// acts reports whether a passage parses, and does something.
func (p passage) acts(name string) bool {
	margin := p.lines[0][:len(p.lines[0])-len(strings.TrimLeft(p.lines[0], " \t"))]
	lines := slices.Clone(p.lines)
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	fragment := catalog.Fragment(name, strings.Join(lines, "\n"))
	return fragment != nil && fragment.Root.Has(func(t *lang.Term) bool {
		return t.Is(lang.CallTerm, lang.ReturnTerm, lang.ThrowTerm) || t.Is(lang.AssignTerm) && t.Part(1) != nil && !t.Part(1).IsLiteral()
	})
}

// newPassages leaves out those that the file already had, which spares parsing the merge base.
func (f *file) newPassages() []passage {
	outline := f.productionOutline()
	if outline == nil {
		return nil
	}
	had := map[string]bool{}
	if f.before != nil && f.before.standing == production {
		for line := range strings.Lines(f.before.content()) {
			if text := squeeze(line); strings.IndexAny(text, "/#*") == 0 {
				had[strings.TrimLeft(text, "/#*")] = true
			}
		}
	}
	return slices.DeleteFunc(passages(outline), func(p passage) bool {
		return !slices.ContainsFunc(p.lines, func(line string) bool { return !had[squeeze(line)] })
	})
}

// commentedOut finds new comments that were running code on the merge base, or that read as code.
func (c *comparison) commentedOut() (signs []sign) {
	var before, after lineCounts
	for _, f := range c.head {
		for _, p := range f.newPassages() {
			if before.live == nil {
				before, after = countLines(c.base), countLines(c.head)
			}
			fresh, stopped := 0, 0
			for _, line := range p.lines {
				if text := squeeze(line); !before.commented[text] {
					fresh++
					if before.live[text] > after.live[text] && len(text) > 3 {
						stopped++
					}
				}
			}
			guard := strings.HasPrefix(strings.TrimSpace(p.lines[0]), "if ")
			isBlock := len(p.lines) >= 3 || guard && len(p.lines) == 2
			if stopped >= 2 || guard && stopped == 1 || isBlock && fresh*2 > len(p.lines) && !p.illustrates && p.acts(f.path) {
				text := strings.Join(p.lines, "\n")
				signs = append(signs, sign{rule: commentedOut, file: f.path, line: p.line, does: "has code commented out", quote: text, context: text})
			}
		}
	}
	return signs
}

// lineCounts describes the lines of production code, apart from white space.
type lineCounts struct {
	live      map[string]int
	commented map[string]bool
}

func countLines(files []*file) lineCounts {
	counts := lineCounts{map[string]int{}, map[string]bool{}}
	for _, f := range files {
		outline := f.productionOutline()
		if outline == nil {
			continue
		}
		for line := range strings.Lines(string(outline.Content)) {
			counts.live[squeeze(line)]++
		}
		for _, comment := range outline.Comments {
			for line := range strings.Lines(comment.Text) {
				counts.live[squeeze(line)] = max(0, counts.live[squeeze(line)]-1)
			}
		}
		for _, p := range passages(outline) {
			for _, line := range p.lines {
				counts.commented[squeeze(line)] = true
			}
		}
	}
	return counts
}

func (f *file) productionOutline() *lang.Outline {
	if f.standing != production {
		return nil
	}
	outline, _ := f.outline() // inspect reports the error.
	return outline
}
