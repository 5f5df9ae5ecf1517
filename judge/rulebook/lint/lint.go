// Package lint finds the faults of a repository's rules and knowledge.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/rulebook"
	"lattice/judge/spec/anchor"
)

// Level says whether a finding fails a lint that is not strict.
type Level string

// The levels. An Error keeps a rule from reaching the agents that it is for.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// Finding is one fault. Its text is plain, and quotes the repository.
type Finding struct {
	Code  string `json:"code"`
	Level Level  `json:"level"`
	evidence.Place
	Message string `json:"message"`
	Next    string `json:"next"`
	// Subject tells apart the findings of one code in one file, and holds no line number.
	Subject string `json:"-"`

	// size grows as the fault gets worse.
	size int
}

// Files is a commit or a working tree.
type Files interface {
	rulebook.Files
	// Has reports whether there is a file, a folder or a link at a path.
	Has(path string) bool
}

// Options say how to lint.
type Options struct {
	Now time.Time
	// IsNew, if set, names the pages that are to blame when two repeat each other.
	IsNew func(path string) bool
}

type linter struct {
	Options
	files    Files
	book     *rulebook.Book
	targets  map[string]*anchor.Page
	findings []Finding
	// listed holds what the route pages lead to.
	listed map[string]bool
}

func newLinter(files Files, book *rulebook.Book, options Options) *linter {
	return &linter{Options: options, files: files, book: book, targets: map[string]*anchor.Page{}, listed: map[string]bool{}}
}

// Check lints a whole book, but for the copy of the central repository.
func Check(files Files, book *rulebook.Book, options Options) []Finding {
	l := newLinter(files, book, options)
	rulebook.ParseAll(book.Entries)
	var readable []*rulebook.Entry
	for _, e := range book.Entries {
		if e.Layer == rulebook.Central {
			continue
		}
		if fault := e.Page().Fault; fault != nil {
			l.unreadable(e, fault)
			continue
		}
		readable = append(readable, e)
		l.links(e)
		l.headings(e)
		l.conflicts(e)
		l.expiry(e)
		switch {
		case e.Kind == rulebook.RoutePage:
			l.routePage(e)
		case e.Kind == rulebook.FocusedRule:
			l.focusedRule(e)
		case e.Layer == rulebook.Project:
			l.knowledgePage(e)
		}
	}
	l.topLevel()
	l.unlisted(readable)
	l.repeats(readable)
	return l.sorted()
}

// CheckLinks lints only the links of some entries.
func CheckLinks(files Files, book *rulebook.Book, entries []*rulebook.Entry) []Finding {
	l := newLinter(files, book, Options{})
	for _, e := range entries {
		if e.Layer != rulebook.Central {
			l.links(e)
		}
	}
	return l.sorted()
}

func (l *linter) sorted() []Finding {
	slices.SortStableFunc(l.findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return l.findings
}

// report adds a finding, which is a warning unless it says otherwise.
func (l *linter) report(file string, line int, f Finding) {
	f.Place, f.Level = evidence.Place{File: file, Line: max(line, 1)}, cmp.Or(f.Level, Warning)
	l.findings = append(l.findings, f)
}

func errorIf(condition bool) Level {
	if condition {
		return Error
	}
	return Warning
}

func isTeamLayout(e *rulebook.Entry) bool { return e.Layer == rulebook.Team || e.Layer == rulebook.App }

// quoted shows the start of a page's text.
func quoted(text string) string { return fmt.Sprintf("%.120q", text) }
