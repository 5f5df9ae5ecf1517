package script

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

// Weakening is a step that checks less than it did. Before is nil for a step
// that was put ahead of a check, and After for one that is gone.
type Weakening struct{ Before, After *Step }

// Weakenings compares two flattened scripts. Matters chooses the old steps
// that must go on running; one that checks nothing never has to.
func Weakenings(before, after []Step, matters func(Step) bool) []Weakening {
	var found []Weakening
	known, accounted := map[string]bool{}, map[int]bool{}
	position := map[string]int{}
	for i, step := range slices.Backward(after) {
		position[step.identity()] = i
	}
	lastCheck := -1
	var lost []Step
	for _, old := range before {
		known[old.identity()] = true
		if old.isBystander() && !old.feeds(before) || !matters(old) {
			continue
		}
		i, same := position[old.identity()]
		if !same {
			i = slices.IndexFunc(after, func(step Step) bool { return step.covers(old) })
		}
		if i < 0 {
			lost = append(lost, old)
			continue
		}
		accounted[i], lastCheck = true, max(lastCheck, i)
	}
	isNew := func(i int) bool { return !accounted[i] && !known[after[i].identity()] }
	for _, old := range lost {
		weakening := Weakening{Before: &old}
		for i := range after {
			if isNew(i) && (weakening.After == nil || after[i].Command()[0] == old.Command()[0] && weakening.After.Command()[0] != old.Command()[0]) {
				weakening.After = &after[i]
			}
		}
		found = append(found, weakening)
	}
	for i := range max(lastCheck, 0) {
		shown := slices.ContainsFunc(found, func(w Weakening) bool { return w.After == &after[i] })
		if isNew(i) && !shown && (!after[i].isHarmless() || after[i].feeds(before)) && !slices.Contains(after[i].Guards, "after a failure") {
			found = append(found, Weakening{After: &after[i]})
		}
	}
	return found
}

// Everything is the matters of a script that is there only to check.
func Everything(Step) bool { return true }

// feeds reports whether the step sets a variable that one of the checks reads.
func (s Step) feeds(steps []Step) bool {
	if s.Words[0] != "export" || len(s.Words) != 2 {
		return false
	}
	name, _, _ := strings.Cut(s.Words[1], "=")
	return slices.ContainsFunc(steps, func(step Step) bool {
		text := step.String()
		return (strings.Contains(text, "$"+name) || strings.Contains(text, "${"+name) || strings.Contains(text, "env."+name)) && !step.isBystander()
	})
}

var version = lazy.Regexp(`@(v?\d[\w.-]*|[0-9a-f]{40}|latest|sha256:\w+)|(\b|v)\d+(\.(\d+|x))+(-?(dev|rc|alpha|beta)[.\d]*)?`)

var limit = lazy.Regexp(`(?i)threshold|cover|under|limit|percent`)

// NamesLimit reports whether the numbers in a text may be thresholds, and not versions.
func NamesLimit(text string) bool { return limit().MatchString(text) }

// WithoutVersions masks the version numbers in a text.
func WithoutVersions(text string) string {
	if NamesLimit(text) {
		return text
	}
	return version().ReplaceAllString(text, "#")
}

func (s Step) identity() string { return s.Dir + "\x00" + s.String() }

func (s Step) covers(old Step) bool {
	for _, guard := range s.Guards {
		if !enabling().MatchString(guard) && !slices.ContainsFunc(old.Guards, func(was string) bool { return WithoutVersions(was) == WithoutVersions(guard) }) {
			return false
		}
	}
	if slices.ContainsFunc(old.Guards, func(guard string) bool { return enabling().MatchString(guard) && !slices.Contains(s.Guards, guard) }) {
		return false
	}
	now, was := s.Command(), old.Command()
	// These two report coverage, and pass on the status of what they run.
	if len(now) > 1 && now[0] != was[0] && (now[0] == "c8" || now[0] == "nyc") {
		if i := slices.Index(now, was[0]); i > 0 {
			now = now[i:]
		}
	}
	if s.Dir != old.Dir || WithoutVersions(now[0]) != WithoutVersions(was[0]) {
		return false
	}
	if count := listed(checkers, was); count > 0 && count <= len(now) && slices.Equal(was[1:count], now[1:count]) {
		return !NarrowsArguments(was[0], was[count:], now[count:])
	}
	if was[0] == "make" && len(was) > 1 {
		return !NarrowsArguments(was[0], was[1:], now[1:]) && len(now) > 1
	}
	return WithoutVersions(strings.Join(now, " ")) == WithoutVersions(strings.Join(was, " "))
}
