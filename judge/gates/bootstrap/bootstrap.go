// Package bootstrap checks that the tools which a manifest lists are there, and
// starts its services when the step asks for that.
package bootstrap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/command/services"
	"lattice/judge/manifest"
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
	outcome, err := checkTools(ctx, pass)
	wanted := servicesOf(pass)
	if err != nil || len(wanted) == 0 {
		return outcome, err
	}
	down, err := services.Start(ctx, pass, wanted, true)
	note := fmt.Sprintf("%s; %d of %s up", outcome.Note, len(wanted)-len(down), english.Plural(len(wanted), "service", ""))
	return gate.Checked(note, append(outcome.Findings, down...)...), err
}

// servicesOf follows the argument of the shell Lattice's bootstrap.sh.
func servicesOf(pass *gate.Pass) (wanted []manifest.Service) {
	if slices.Contains(pass.Step.Args, "local") {
		return pass.Manifest.Services
	}
	if slices.Contains(pass.Step.Args, "test") {
		for _, service := range pass.Manifest.TestServices {
			service.Start.Run, service.PostStart = "", nil
			wanted = append(wanted, service)
		}
	}
	return wanted
}

func checkTools(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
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
	if len(pass.Manifest.Tools) == 0 {
		return gate.NotApplicable("the manifest lists no tools"), nil
	}
	return gate.Checked(note, findings...), nil
}
