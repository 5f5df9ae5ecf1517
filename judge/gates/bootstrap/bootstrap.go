// Package bootstrap checks that the tools which a manifest lists are there.
package bootstrap

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/sandbox"
)

const (
	missing   = "tool-missing"
	unchecked = "tool-unchecked"
)

// Gate is the bootstrap step.
var Gate = gate.Gate{
	Name: "bootstrap",
	Doc:  "Checks that the manifest's tools are installed.",
	Rules: []gate.Rule{
		{Code: missing, Doc: "A required tool's check fails."},
		{Code: unchecked, Doc: "A required tool has no check."},
	},
	Phase: gate.InOrder,
	Run:   run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	var findings []evidence.Finding
	var found int
	var absent []string
	for _, tool := range pass.Manifest.Tools {
		if tool.Run == "" {
			if tool.Required {
				findings = append(findings, evidence.Finding{
					Rule: unchecked, Severity: evidence.Advice, Place: gate.Place(tool.Command),
					Message: fmt.Sprintf("The required tool %s has no check", tool.Name), Next: "Give it a check command.",
				})
			}
			continue
		}
		execution, err := pass.Shell.Run(ctx, gate.Job{Command: sandbox.Command{Script: tool.Run, Timeout: tool.Timeout}})
		if err != nil {
			return gate.Outcome{}, err
		}
		if execution.Code == 0 {
			found++
			continue
		}
		absent = append(absent, tool.Name)
		if tool.Required {
			findings = append(findings, evidence.Finding{
				Rule: missing, Severity: evidence.Failure, Place: gate.Place(tool.Command),
				Message:  fmt.Sprintf("The required tool %s is missing where Lattice runs", tool.Name),
				Expected: tool.Run + " succeeds", Seen: strings.TrimSpace("It " + execution.Ending() + ".\n" + execution.Tail(5)),
				Next: "Whoever runs Lattice installs it; no change to the code will help.",
			})
		}
	}

	note := english.Plural(found, "tool", "") + " found"
	if len(absent) > 0 {
		note += "; not found: " + strings.Join(absent, ", ")
	}
	outcome := gate.Checked(note, findings...)
	if len(pass.Manifest.Tools) == 0 {
		outcome = gate.NotApplicable("the manifest lists no tools")
	}
	if args := pass.Step.Args; len(args) > 0 && args[0] != "check" {
		outcome.Unchecked = "starting the manifest's services is not built yet"
	}
	return outcome, nil
}
