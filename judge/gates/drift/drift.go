// Package drift runs a repository's own drift plugins.
package drift

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
)

const (
	pluginDrift  = "plugin-drift"
	pluginAsks   = "plugin-asks"
	pluginBroken = "plugin-broken"
)

// Gate is the drift-check step.
var Gate = gate.Gate{
	Name: evidence.StepDrift,
	Doc:  "Runs the drift plugins. Comparing routes, tables and error codes is not built yet.",
	Rules: []gate.Rule{
		{Code: pluginDrift, Doc: "A drift plugin exited with 1."},
		{Code: pluginAsks, Doc: "A drift plugin exited with 2."},
		{Code: pluginBroken, Doc: "A drift plugin ended in any other way."},
	},
	Phase: gate.Afterwards,
	Run:   run,
}

func run(ctx context.Context, pass *gate.Pass) (gate.Outcome, error) {
	outcome := gate.Unchecked(gate.NotBuilt)
	if len(pass.Manifest.Plugins) == 0 {
		return outcome, nil
	}
	if pass.Earlier.Stopped != "" {
		return gate.Unchecked("plugins did not run because " + pass.Earlier.Stopped + " failed"), nil
	}
	var passed int
	for _, plugin := range pass.Manifest.Plugins {
		jobs, err := pass.Shell.Expand(plugin)
		if err != nil {
			return outcome, err
		}
		for _, job := range jobs {
			if job.LacksSpec {
				continue
			}
			execution, err := pass.Shell.Run(ctx, job)
			if err != nil {
				return outcome, err
			}
			if outcome.ExitCode == 0 {
				outcome.Result = execution.Result("")
			}
			if execution.Code == 0 {
				passed++
			} else {
				outcome.Findings = append(outcome.Findings, judge(pass, plugin, execution))
			}
		}
	}
	outcome.Unchecked = "the built-in comparison is " + gate.NotBuilt
	outcome.Note = fmt.Sprintf("%d of %s passed; %s", passed, english.Plural(passed+len(outcome.Findings), "plugin run", ""), outcome.Unchecked)
	return outcome, nil
}

func judge(pass *gate.Pass, plugin manifest.Command, execution gate.Execution) evidence.Finding {
	finding := evidence.Finding{
		Severity: evidence.Failure, Place: gate.Place(plugin), Subject: plugin.Name,
		Expected: plugin.Run + " exits with 0", Seen: execution.Tail(20), Content: pass.Change.Content(pass.Change.Files),
	}
	if len(execution.Diagnostics) > 0 {
		finding.Place = evidence.Place{File: execution.Diagnostics[0].File, Line: execution.Diagnostics[0].Line}
	}
	say := func(what string) string { return "The drift plugin " + plugin.Name + " " + what }
	switch {
	case execution.Exceeded == "" && execution.Code == 1:
		finding.Rule, finding.Message, finding.Next = pluginDrift, say("found drift"), "Bring the code in line with what the plugin checks."
	case execution.Exceeded == "" && execution.Code == 2:
		finding.Rule, finding.Message, finding.Next = pluginAsks, say("asks for a person"), "A maintainer reads its output, and approves if all is well."
		finding.Severity = evidence.NeedsHuman
	default:
		finding.Rule, finding.Message, finding.Next = pluginBroken, say(execution.Ending()), "Run the plugin to see why it gives no answer."
	}
	return finding
}
