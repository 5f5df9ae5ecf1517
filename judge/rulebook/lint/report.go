package lint

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/rulebook"
	"lattice/judge/terminal/plain"
)

// Report is the outcome of a lint.
type Report struct {
	Passed bool `json:"passed"`
	Strict bool `json:"strict"`
	// Pages counts those that were linted.
	Pages    int       `json:"pages"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// Run lints a file or a folder of a book, given from the top of the repository, or all of it for ".".
func Run(files Files, book *rulebook.Book, target string, strict bool, now time.Time) Report {
	covers := func(file string) bool { return target == "." || strings.HasPrefix(file+"/", target+"/") }
	findings := slices.DeleteFunc(Check(files, book, Options{Now: now, IsNew: covers}), func(f Finding) bool { return !covers(f.File) })
	r := Report{Strict: strict, Findings: append([]Finding{}, findings...)}
	for _, e := range book.Entries {
		if e.Layer != rulebook.Central && covers(e.Path) {
			r.Pages++
		}
	}
	for _, f := range findings {
		if f.Level == Error {
			r.Errors++
		} else {
			r.Warnings++
		}
	}
	r.Passed = r.Errors == 0 && (r.Warnings == 0 || !strict)
	return r
}

// Text is the report for a terminal.
func (r Report) Text() string {
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "%s: %s [%s] %s\n    %s\n", plain.Place(f.Place), f.Level, f.Code, plain.Line(f.Message, plain.SentenceBytes), plain.Line(f.Next, plain.SentenceBytes))
	}
	fmt.Fprintf(&out, "%s linted: %s, %s.\n", plain.Count(r.Pages, "page", ""), plain.Count(r.Errors, "error", ""), plain.Count(r.Warnings, "warning", ""))
	return out.String()
}
