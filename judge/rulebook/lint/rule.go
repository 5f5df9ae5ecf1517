package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"lattice/judge/manifest"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

// What a required rule may hold under Runtime Rules, which every task is given.
const (
	maxRuntimeLines      = 15
	maxRuntimeCharacters = 1500
)

const profile = rulebook.AppDir + "/profile.md"

func (l *linter) focusedRule(e *rulebook.Entry) {
	written, _ := facts(e.Page())
	l.placeholders(e, written)
	if len(written) > 0 && e.Path != profile {
		l.sources(e, written)
	}
	// The team's layer is often a copy, kept elsewhere.
	lacking := errorIf(e.Layer == rulebook.App)
	if !e.HasFrontMatter {
		l.report(e.Path, 1, Finding{
			Code: MissingMetadata, Level: lacking, Message: "The rule has no front matter", Next: `Start it with mode, phases and agents, between two "---" lines.`,
		})
		return
	}
	const setMode = `Write "mode: auto", or "mode: required" for a few short rules that every task must follow.`
	if mode := e.Page().Fields["mode"]; e.Mode == "" {
		l.report(e.Path, mode.Line, Finding{Code: InvalidMode, Level: lacking, Subject: absent, Message: "The front matter has no mode", Next: setMode})
	} else if e.Mode != rulebook.Auto && e.Mode != rulebook.Required {
		l.report(e.Path, mode.Line, Finding{
			Code: InvalidMode, Level: Error, Next: setMode,
			Message: "The mode " + quoted(mode.Text) + " is neither auto nor required" + manifest.Suggest(string(e.Mode), []string{"auto", "required"}),
		})
	}
	l.names(e, "phases", e.Phases, Finding{Code: InvalidPhases, Level: lacking}, "tech_design", "plan_delivery", "develop_feature", "update_spec")
	l.names(e, "agents", e.Agents, Finding{Code: InvalidAgents, Level: lacking}, "design-agent", "plan-agent", "task-worker")
	l.required(e)
}

// names lets a team choose its own phases and agents, so only a near miss of a usual name is doubted.
func (l *linter) names(e *rulebook.Entry, key string, names []string, f Finding, usual ...string) {
	line := e.Page().Fields[key].Line
	f.Next = fmt.Sprintf(`Write "%s:" and names such as %s, parted by commas, or "all".`, key, usual[0])
	if len(names) == 0 {
		f.Subject, f.Message = absent, "The front matter has no "+key
		l.report(e.Path, line, f)
	}
	isForeign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. ", r)
	}
	for _, name := range names {
		meant := slices.IndexFunc(usual, func(known string) bool { return isNearMiss(name, known) })
		switch f.Subject = name; {
		case name == "*":
			continue
		case !isWritten(name) || strings.ContainsFunc(name, isForeign):
			f.Level, f.Message = Error, fmt.Sprintf("%s under %s is no name", quoted(name), key)
		case meant >= 0:
			f.Level, f.Message = Warning, fmt.Sprintf("%s under %s looks like a slip for %q", quoted(name), key, usual[meant])
		default:
			continue
		}
		l.report(e.Path, line, f)
	}
}

func isNearMiss(name, known string) bool {
	const slips = 2
	name, known = spec.NameKey(name), spec.NameKey(known)
	return name != known && len(name) <= len(known)+slips && levenshtein.ComputeDistance(name, known) <= slips
}

func (l *linter) required(e *rulebook.Entry) {
	if e.Mode != rulebook.Required {
		return
	}
	p, level := e.Page(), errorIf(isTeamLayout(e))
	lines, characters := runtimeSize(p)
	switch {
	case lines == 0:
		l.report(e.Path, p.Fields["mode"].Line, Finding{
			Code: NoRuntimeRules, Level: level, Message: "The rule is required, and has nothing under Runtime Rules",
			Next: `List what must always hold under "## Runtime Rules", or write "mode: auto".`,
		})
	case lines > maxRuntimeLines || characters > maxRuntimeCharacters:
		l.report(e.Path, p.RuntimeRules.Line, Finding{
			Code: RequiredTooLong, Level: level, size: max(lines*maxRuntimeCharacters/maxRuntimeLines, characters),
			Message: fmt.Sprintf("Runtime Rules has %d items and %d characters, and the limits are %d and %d", lines, characters, maxRuntimeLines, maxRuntimeCharacters),
			Next:    "Keep the few hard rules there, and move the rest to a rule whose mode is auto.",
		})
	}
}

// runtimeSize counts items, rows, code blocks and paragraphs, however they are wrapped.
func runtimeSize(p *rulebook.Page) (items, characters int) {
	s := p.RuntimeRules
	if s == nil {
		return 0, 0
	}
	previous := 0
	for _, line := range s.Lines {
		if isBody(line) {
			if line.Item || line.Cells != nil || line.Line != previous+1 {
				items++
			}
			previous, characters = line.Line, characters+utf8.RuneCountInString(strings.Join(textsOf(line), " "))
		}
	}
	for _, block := range p.Code {
		if block.Line > s.Line && block.Line <= s.End {
			items, characters = items+1, characters+utf8.RuneCountInString(block.Text)
		}
	}
	return items, characters
}
