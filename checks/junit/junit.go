// Package junit renders a report as JUnit XML: a case for the verdict, for each step and for each criterion.
package junit

import (
	"encoding/xml"
	"fmt"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// What is shown of one step.
const (
	maxFindings = 100
	logLines    = 60
	logBytes    = 6_000
)

type counts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type suites struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	counts
	Skipped int        `xml:"skipped,attr"`
	Cases   []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Time    string   `xml:"time,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// Render returns a document that has a failure or an error exactly when the verdict is not a pass.
func Render(report evidence.Report) ([]byte, error) {
	all, byName := suites{counts: counts{Name: "Lattice"}}, map[string]*suite{}
	add := func(name string, c testCase) {
		if byName[name] == nil {
			byName[name] = &suite{counts: counts{Name: name}}
			all.Suites = append(all.Suites, byName[name])
		}
		s := byName[name]
		c.Class = name
		s.Cases = append(s.Cases, c)
		s.count(c)
		all.count(c)
		if c.Skipped != nil {
			s.Skipped++
		}
	}
	add("lattice", verdictCase(&report))
	findings := map[string][]evidence.Finding{}
	for _, f := range plain.Group(report.Findings).All() {
		findings[f.Step] = append(findings[f.Step], f)
	}
	for _, step := range report.Steps {
		add("lattice.steps", stepCase(step, findings[step.Name]))
	}
	for _, criterion := range report.Criteria {
		add("lattice.specs."+plain.Line(criterion.Spec, plain.NameBytes), criterionCase(criterion, report.Verdict))
	}
	document, err := xml.MarshalIndent(all, "", "  ")
	return append([]byte(xml.Header), document...), err
}

func (n *counts) count(c testCase) {
	if n.Tests++; c.Failure != nil {
		n.Failures++
	} else if c.Error != nil {
		n.Errors++
	}
}

func verdictCase(r *evidence.Report) testCase {
	c, reason := testCase{Name: "verdict", Output: plain.Unchecked(r)}, &problem{Message: plain.Verdict(r).Word, Type: string(r.Verdict)}
	switch r.Verdict {
	case evidence.VerdictPass:
	case evidence.VerdictFail, evidence.VerdictNeedsHuman:
		c.Failure = reason
	default:
		if c.Error = reason; r.Error != nil {
			reason.Text = plain.Cause(r.Error).Text
		}
	}
	return c
}

func stepCase(step evidence.Result, findings []evidence.Finding) testCase {
	c := testCase{Name: plain.Line(step.Name, plain.NameBytes), Time: fmt.Sprintf("%.3f", float64(step.DurationMS)/1000)}
	var lines []string
	for _, f := range findings[:min(len(findings), maxFindings)] {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s", plain.Finding(f).Word, plain.Line(f.Message, plain.SentenceBytes), plain.Place(f.Place))))
		lines = append(append(lines, plain.Details(f)...), "")
	}
	if len(findings) > maxFindings {
		lines = append(lines, plain.LeftOut(len(findings)-maxFindings, "finding", ""))
	}
	label := plain.Step(step)
	switch {
	case label.Blocks():
		c.Failure = &problem{Message: label.Word, Type: string(step.Status), Text: strings.Join(lines, "\n")}
		if lines = nil; len(findings) > 0 {
			c.Failure.Message = plain.Line(findings[0].Message, plain.SentenceBytes)
		}
	case label.Tone == plain.Quiet:
		c.Skipped = &problem{Message: label.Word + ": " + plain.Line(plain.Note(step), plain.SentenceBytes)}
	}
	// GitLab and Jenkins would publish the file that such a line of output names.
	log := strings.Join(plain.Tail(step.Summary, logLines, logBytes).Quoted(), "\n")
	c.Output = strings.ReplaceAll(strings.Join(append(lines, log), "\n"), "[[ATTACHMENT|", "[[ ATTACHMENT|")
	return c
}

func criterionCase(criterion evidence.Criterion, verdict evidence.Verdict) testCase {
	c := testCase{Name: plain.Line(criterion.ID+": "+criterion.Text, plain.SentenceBytes), File: plain.Line(criterion.File, plain.PathBytes)}
	label := plain.State(criterion)
	switch {
	case label.Tone == plain.Good:
	// In a run that passed, the manifest or a partial run has excused it.
	case label.Blocks() && verdict != evidence.VerdictPass:
		c.Failure = &problem{Message: label.Word, Type: string(criterion.State)}
	default:
		c.Skipped = &problem{Message: label.Word}
	}
	return c
}
