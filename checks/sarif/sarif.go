// Package sarif renders a report as SARIF 2.1.0, in the subset that GitHub's code scanning reads.
package sarif

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/manifest"
	"lattice/judge/terminal/plain"
)

// maxResults is as many as code scanning shows of one run.
const maxResults = 5000

type log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []run  `json:"runs"`
}

type run struct {
	Tool struct {
		Driver driver `json:"driver"`
	} `json:"tool"`
	Invocations []invocation `json:"invocations"`
	Results     []result     `json:"results"`
}

type driver struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Rules   []rule `json:"rules"`
}

type rule struct {
	ID    string  `json:"id"`
	Short message `json:"shortDescription"`
	Full  message `json:"fullDescription"`
	Help  message `json:"help"`
}

type invocation struct {
	Successful    bool           `json:"executionSuccessful"`
	ExitCode      int            `json:"exitCode"`
	Notifications []notification `json:"toolExecutionNotifications,omitempty"`
}

type notification struct {
	Level   string  `json:"level"`
	Message message `json:"message"`
}

type result struct {
	RuleID string `json:"ruleId"`
	notification
	Locations    []location `json:"locations"`
	Fingerprints struct {
		Primary string `json:"primaryLocationLineHash"`
	} `json:"partialFingerprints"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region region `json:"region"`
	} `json:"physicalLocation"`
}

type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type message struct {
	Text string `json:"text"`
}

// In a SARIF message, brackets make a link and braces a placeholder.
var escapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func say(lines ...string) message { return message{escapes.Replace(strings.Join(lines, "\n"))} }

// Render returns the log. Docs holds a sentence for each rule, by its code.
func Render(report evidence.Report, docs map[string]string) ([]byte, error) {
	r := run{Results: []result{}}
	r.Tool.Driver = driver{Name: "Lattice", Version: report.KernelVersion, Rules: []rule{}}
	findings, described := plain.Group(report.Findings).All(), map[string]bool{}
	for _, finding := range findings[:min(len(findings), maxResults)] {
		entry := resultOf(finding)
		if r.Results = append(r.Results, entry); !described[entry.RuleID] {
			doc := say(cmp.Or(docs[finding.Rule], entry.RuleID))
			r.Tool.Driver.Rules, described[entry.RuleID] = append(r.Tool.Driver.Rules, rule{entry.RuleID, doc, doc, doc}), true
		}
	}
	r.Invocations = []invocation{invocationOf(&report, len(findings)-len(r.Results))}
	return json.MarshalIndent(log{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []run{r}}, "", "  ")
}

// invocationOf says when no results does not mean no faults.
func invocationOf(report *evidence.Report, omitted int) invocation {
	in := invocation{Successful: report.Verdict.ExitCode() != evidence.VerdictError.ExitCode(), ExitCode: report.Verdict.ExitCode()}
	if !in.Successful {
		in.Notifications = append(in.Notifications, notification{"error", say(plain.Verdict(report).Word)})
	}
	if unchecked := plain.Unchecked(report); unchecked != "" {
		in.Notifications = append(in.Notifications, notification{"warning", say(unchecked)})
	}
	if omitted > 0 {
		in.Notifications = append(in.Notifications, notification{"warning", say(plain.LeftOut(omitted, "finding", ""))})
	}
	return in
}

func resultOf(f evidence.Finding) result {
	level := "note"
	if effect := f.Effect(); effect == evidence.StatusFail {
		level = "error"
	} else if effect == evidence.StatusNeedsHuman {
		level = "warning"
	}
	title := cmp.Or(plain.Line(f.Message, plain.SentenceBytes), "Finding")
	r := result{
		RuleID:       cmp.Or(plain.Line(f.Rule, plain.NameBytes), "finding"),
		notification: notification{level, say(append([]string{title}, plain.Details(f)...)...)},
		Locations:    make([]location, 1),
	}
	r.Fingerprints.Primary = f.ID
	// Code scanning shows no result without a file, so one about the whole change points at the rules.
	if !markdown.InRepository(f.File) {
		f.Place = evidence.Place{File: manifest.Path}
	}
	at, line := &r.Locations[0].Physical, max(1, f.Line)
	at.Artifact.URI, at.Region = strings.ReplaceAll((&url.URL{Path: f.File}).EscapedPath(), ":", "%3A"), region{line, 1, line, 1}
	return r
}
