package inspect

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"lattice/judge/contract"
	"lattice/judge/evidence"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

// WriteText prints the view for a person.
func (v View) WriteText(w io.Writer) error {
	table, last := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), ""
	row := func(section, text string, place contract.Place) {
		if section != last {
			fmt.Fprintln(table, plain.Line(section, plain.SentenceBytes))
			last = section
		}
		fmt.Fprintf(table, "  %s\t%s\n", plain.Place(evidence.Place(place)), plain.Line(text, plain.SentenceBytes))
	}
	for _, s := range v.Specs {
		section := strings.TrimSpace("Spec " + s.ID + " " + string(s.Status))
		if s.Dialect != "" && s.Dialect != spec.Lattice {
			section += " (" + string(s.Dialect) + ")"
		}
		if s.Error != "" {
			row(section, "cannot be read: "+s.Error, contract.Place{File: s.Path})
		} else if len(s.Criteria) == 0 {
			row(section, "no criteria", contract.Place{File: s.Path})
		}
		for _, criterion := range s.Criteria {
			row(section, criterion.ID+" "+criterion.Text, contract.Place{File: s.Path, Line: criterion.Line})
		}
	}
	for _, term := range v.Terms() {
		kind := strings.ReplaceAll(string(term.Kind()), "_", " ")
		row(strings.ToUpper(kind[:1])+kind[1:], term.String(), term.Place)
	}
	v.writeContracts(row)
	for _, gap := range v.Gaps {
		row("Could not be read", string(gap.Kind)+": "+gap.Reason, gap.Place)
	}
	if last == "" {
		fmt.Fprintln(table, "No specs, routes, tables or error codes were found.")
	}
	return table.Flush()
}
