package lint

import (
	"cmp"
	"slices"
	"time"

	"lattice/judge/lazy"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

// absent is the subject of a finding about a key that the front matter lacks.
const absent = "\x00absent"

// knowledgePage asks nothing of a page that is empty, or that holds only promoted lessons.
func (l *linter) knowledgePage(e *rulebook.Entry) {
	written, _ := facts(e.Page())
	l.placeholders(e, written)
	if len(written) > 0 {
		l.sources(e, written)
	}
	switch {
	case e.HasFrontMatter:
		l.ownership(e)
		l.required(e)
	case len(written) > 0:
		l.report(e.Path, 1, Finding{
			Code: MissingMetadata, Message: "The page has no front matter", Next: `Start it with owner, verified_at and applies_to, between two "---" lines.`,
		})
	}
}

func (l *linter) ownership(e *rulebook.Entry) {
	fields := e.Page().Fields
	lacks := func(key, code, next string) {
		l.report(e.Path, fields[key].Line, Finding{Code: code, Subject: absent, Message: "The front matter has no " + key, Next: next})
	}
	if !isWritten(e.Owner) && !slices.ContainsFunc(e.Page().List("owner"), isWritten) {
		lacks("owner", MissingOwner, `Add "owner:" and the person or team that answers for the page.`)
	}
	if len(e.AppliesTo) == 0 {
		lacks("applies_to", MissingAppliesTo, `Add "applies_to:" and a list of the paths or topics that the page is about.`)
	}
	// It may be tomorrow already where the author lives.
	latest := l.Now.UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	const writeDay = `Write "verified_at:" and the day on which the page was last checked, as YYYY-MM-DD.`
	switch verified := fields["verified_at"]; {
	case verified.Text == "":
		lacks("verified_at", MissingVerifiedAt, writeDay)
	case e.VerifiedAt == "":
		l.report(e.Path, verified.Line, Finding{Code: InvalidVerifiedAt, Message: "verified_at is " + quoted(verified.Text) + ", which is no date", Next: writeDay})
	case e.VerifiedAt > latest:
		l.report(e.Path, verified.Line, Finding{Code: FutureVerifiedAt, Message: "verified_at is " + e.VerifiedAt + ", which is in the future", Next: writeDay})
	}
}

// sources wants one source for the page, or else one in each row of a table that has a column for it.
func (l *linter) sources(e *rulebook.Entry, written []spec.Line) {
	if namesSource(e.Page(), written) {
		return
	}
	inRows := slices.ContainsFunc(e.Page().Lines, func(line spec.Line) bool { return line.Header == nil && slices.ContainsFunc(line.Cells, isSourceName) })
	for _, line := range written {
		column := slices.IndexFunc(line.Header, isSourceName)
		if column >= 0 && (column >= len(line.Cells) || !isWritten(line.Cells[column])) {
			l.report(e.Path, line.Line, Finding{
				Code: MissingSource, Subject: "row", Message: "The row " + quoted(cmp.Or(line.Cells...)) + " has no source",
				Next: "Fill in the incident, review or decision that it comes from.",
			})
		}
	}
	if !inRows {
		l.report(e.Path, written[0].Line, Finding{
			Code: MissingSource, Message: "The page does not say where it comes from",
			Next: `Add a line "Source:" or a section "Source Reference", with the incident, review or decision behind it.`,
		})
	}
}

func isSourceName(text string) bool { return sourceName().MatchString(spec.Words(text)) }

var inlineSource = lazy.Regexp(`(?i)(?:^|[.;(。] ?|, )(?:sources?|来源|出处) ?:(.*)`)

func namesSource(p *rulebook.Page, written []spec.Line) bool {
	says := func(line spec.Line) bool {
		if label, value := labelled(line.Text); isSourceName(label) {
			return isWritten(value)
		}
		return isBody(line) && slices.ContainsFunc(textsOf(line), isWritten)
	}
	if slices.ContainsFunc(slices.Concat(p.List("source"), p.List("sources")), isWritten) ||
		slices.ContainsFunc(p.Sections, func(s rulebook.Section) bool { return isSourceName(s.Heading) && slices.ContainsFunc(s.Lines, says) }) {
		return true
	}
	for i, line := range written {
		label, value := labelled(line.Text)
		inline := inlineSource().FindStringSubmatch(spec.Fold(line.Text))
		switch {
		case len(line.Cells) > 1 && isSourceName(line.Cells[0]) && isWritten(line.Cells[1]), inline != nil && isWritten(inline[1]):
			return true
		case isSourceName(label) && (isWritten(value) || value == "" && i+1 < len(written) && written[i+1].Depth > line.Depth && says(written[i+1])):
			return true
		}
	}
	return false
}
