package adopt

import (
	"fmt"
	"strings"
	"unicode"
)

// Status is how a Check came out.
type Status string

// The statuses. Only Fail keeps the judge from working.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Check is one thing that the judge needs.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Diagnosis is what Doctor found.
type Diagnosis struct {
	Ready  bool    `json:"ready"`
	Checks []Check `json:"checks"`
}

// Text lists the checks, each with its fix.
func (d Diagnosis) Text() string {
	if d.Ready {
		return d.Listing() + "\nReady: run lattice judge\n"
	}
	return d.Listing() + "\nNot ready: fix what failed, and run lattice doctor again\n"
}

// Listing is Text without its last line.
func (d Diagnosis) Listing() string { return d.lines("") }

func (d Diagnosis) lines(indent string) string {
	var out strings.Builder
	for _, check := range d.Checks {
		fmt.Fprintf(&out, "%s%-4s  %-8s  %s\n", indent, check.Status, check.Name, printable(check.Message))
		if check.Fix != "" {
			fmt.Fprintf(&out, "%s%16s%s\n", indent, "", printable(check.Fix))
		}
	}
	return out.String()
}

// printable keeps a repository's text from acting on the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
