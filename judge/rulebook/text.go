package rulebook

import (
	"fmt"
	"strings"

	"lattice/judge/terminal/plain"
)

func shown(text string) string { return plain.Line(text, plain.SentenceBytes) }

// Text lists the hits for a terminal.
func (r Results) Text() string {
	if len(r.Hits) == 0 {
		return "Nothing matches " + shown(r.Query) + "\n"
	}
	var out strings.Builder
	for _, hit := range r.Hits {
		place := hit.Title
		if hit.Section != "" && hit.Section != hit.Title {
			place += " > " + hit.Section
		}
		fmt.Fprintf(&out, "%s:%d  %s", shown(hit.Path), hit.Line, shown(place))
		if hit.Layer == Central {
			out.WriteString("  [central]")
		}
		if hit.Expired {
			fmt.Fprintf(&out, "  [expired on %s]", hit.ExpiresAt)
		}
		fmt.Fprintf(&out, "\n    %s\n", shown(hit.Text))
	}
	if r.More {
		out.WriteString("There are more: raise --limit\n")
	}
	return out.String()
}

// Text lists the choices and their reasons for a terminal.
func (s Selection) Text() string {
	var out strings.Builder
	list := func(label string, c Choice) {
		fmt.Fprintf(&out, "%-10s %s\n", label, shown(c.Path))
		for _, reason := range c.Reasons {
			fmt.Fprintf(&out, "%-12s %s\n", "", shown(reason))
		}
	}
	for _, c := range s.Selected {
		list(string(c.Role), c)
	}
	for _, c := range s.LeftOut {
		c.Reasons = c.Reasons[:1]
		list("left out", c)
	}
	fmt.Fprintf(&out, "%s, %d of %d bytes\n", plain.Count(len(s.Selected), "page", ""), s.Used, s.Budget)
	return out.String()
}

// Markdown is the selected text itself, for an agent to read.
func (s Selection) Markdown() string {
	var out strings.Builder
	for _, c := range s.Selected {
		place := shown(c.Path)
		if c.Abridged {
			place += " (abridged: the file has more)"
		}
		fmt.Fprintf(&out, "<!-- %s: %s -->\n%s\n", c.Role, place, plain.Head(c.Text, len(c.Text), len(c.Text)).Text)
	}
	return out.String()
}

// Text says what changed, for a terminal.
func (s Synced) Text() string {
	if s.Commit == "" {
		return "Nothing to sync: the manifest has no context.central.repo\n"
	}
	var out strings.Builder
	list := func(label string, files []string) {
		for _, file := range files {
			fmt.Fprintf(&out, "%-8s %s\n", label, shown(file))
		}
	}
	list("added", s.Added)
	list("updated", s.Updated)
	list("removed", s.Removed)
	list("skipped", s.Skipped)
	for _, c := range s.Conflicts {
		fmt.Fprintf(&out, "%s overrides %s\n", shown(c.Winner), shown(c.Loser))
	}
	format := "%s holds %s, from %s\n"
	if s.DryRun {
		format = "After a sync, %s would hold %s, from %s\n"
	}
	fmt.Fprintf(&out, format, shown(s.CacheDir), plain.Count(s.Pages, "page", ""), plain.Commit(s.Commit))
	return out.String()
}
