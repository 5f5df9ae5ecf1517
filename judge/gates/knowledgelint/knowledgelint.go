// Package knowledgelint reports the faults that a change brings to the rules and knowledge.
package knowledgelint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/teamrules"
	"lattice/judge/manifest"
	"lattice/judge/rulebook"
	"lattice/judge/rulebook/lint"
)

// Gate replaces the shell Lattice's knowledge-lint.sh.
var Gate = gate.Gate{
	Name:     "knowledge-lint",
	Doc:      "Lints the rules and knowledge, and reports what the change brings. Warnings only advise, unless it is strict.",
	Rules:    rules(),
	Phase:    gate.Beside,
	Waivable: true,
	Run:      run,
}

func rules() (all []gate.Rule) {
	for _, code := range lint.Codes() {
		all = append(all, gate.Rule(code))
	}
	return all
}

// maxFindings bounds what is reported of a large import.
const maxFindings = 200

// Concerns reports whether a change edits rules or knowledge, or a file that they may link to.
func Concerns(c *change.Change, m *manifest.Manifest) bool {
	layout := rulebook.LayoutOf(m)
	return edits(c, layout) || len(referrers(c, layout)) > 0
}

func edits(c *change.Change, layout rulebook.Layout) bool {
	return slices.ContainsFunc(c.Files, func(file change.File) bool {
		return teamrules.IsEntry(layout, file) || strings.HasPrefix(file.Path, rulebook.AppDir+"/")
	})
}

// referrers lists the pages that hold the name of something that the change removes, or an anchor in a Markdown file that it alters.
func referrers(c *change.Change, layout rulebook.Layout) (pages []string) {
	// Past this, a search for the names costs more than reading the links.
	const maxNames = 200
	names := map[string]bool{}
	add := func(name, suffix string) { names[name+suffix], names[url.PathEscape(name)+suffix] = true, true }
	for _, file := range c.Files {
		if strings.EqualFold(path.Ext(file.OldPath), ".md") && c.MergeBase.ID(file.OldPath) != "" {
			add(path.Base(file.OldPath), "#")
		}
		for gone := file.OldPath; !(lint.Commit{Tree: c.Head}).Has(gone); gone = path.Dir(gone) {
			add(path.Base(gone), "")
		}
	}
	if len(names) == 0 {
		return nil
	}
	for _, file := range slices.Concat(c.Head.Under(rulebook.SpecDir), c.Head.Under(rulebook.ContextDir), c.Head.Under(layout.KnowledgeDir)) {
		if _, _, isEntry := layout.Classify(file); !isEntry {
			continue
		}
		// The lint itself meets any error again.
		content, err := c.Head.Read(file)
		refers := err != nil || len(names) > maxNames
		for name := range names {
			refers = refers || bytes.Contains(content, []byte(name))
		}
		if refers {
			pages = append(pages, file)
		}
	}
	slices.Sort(pages)
	return slices.Compact(pages)
}

func run(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
	c, layout := pass.Change, rulebook.LayoutOf(pass.Manifest)
	var pages []string
	if !edits(c, layout) {
		if pages = referrers(c, layout); len(pages) == 0 {
			return gate.NotApplicable("the change leaves the rules and knowledge alone"), nil
		}
	}
	renamed, changed := map[string]string{}, map[string]bool{}
	for _, file := range c.Files {
		renamed[file.OldPath], changed[file.OldPath], changed[file.Path] = file.Path, true, true
	}
	// Both sides are linted on one day, so that time makes no difference.
	options := lint.Options{Now: time.Now(), IsNew: func(file string) bool { return changed[file] }}
	before, errBefore := check(lint.Commit{Tree: c.MergeBase}, layout, options, pages)
	after, errAfter := check(lint.Commit{Tree: c.Head}, layout, options, pages)
	if err := cmp.Or(errAfter, errBefore); errors.Is(err, teamrules.ErrOverLimit) {
		return gate.Unchecked(err.Error()), nil
	} else if err != nil {
		return gate.Outcome{}, err
	}
	brought, old := lint.Brought(before, after, renamed)
	strict := slices.Contains(pass.Step.Args, "--strict") || pass.Manifest.Judge.LevelOf(pass.Step) == manifest.Block
	return outcome(brought, len(old), strict), nil
}

// check lints the links of some pages, or the whole book when none are named.
func check(commit lint.Commit, layout rulebook.Layout, options lint.Options, pages []string) ([]lint.Finding, error) {
	book, err := teamrules.Load(commit.Tree, layout)
	if err != nil {
		return nil, err
	}
	if pages == nil {
		return lint.Check(commit, book, options), nil
	}
	var entries []*rulebook.Entry
	for _, file := range pages {
		if e := book.Entry(file); e != nil {
			entries = append(entries, e)
		}
	}
	return lint.CheckLinks(commit, book, entries), nil
}

func outcome(brought []lint.Finding, old int, strict bool) gate.Outcome {
	var blocking, advice []evidence.Finding
	for _, f := range brought {
		finding := evidence.Finding{Rule: f.Code, Severity: evidence.Failure, Place: f.Place, Message: f.Message, Next: f.Next, Subject: cmp.Or(f.Subject, f.Code)}
		// A page can expire while its pull request waits.
		if f.Level == lint.Error || strict && f.Code != lint.Expired {
			blocking = append(blocking, finding)
		} else {
			finding.Severity = evidence.Advice
			advice = append(advice, finding)
		}
	}
	note := english.Plural(len(brought), "new fault", "")
	if old > 0 {
		note += "; lattice context lint lists the " + english.Plural(old, "older one", "") + " too"
	}
	return gate.Checked(note, slices.Concat(blocking, advice[:min(len(advice), maxFindings)])...)
}
