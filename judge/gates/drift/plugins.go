package drift

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
)

// addPlugins runs the repository's own checks, and adds their results to the comparison's.
func addPlugins(ctx context.Context, pass *gate.Pass, outcome *gate.Outcome) error {
	if pass.Earlier.Stopped != "" {
		outcome.Unchecked = "plugins did not run because " + pass.Earlier.Stopped + " failed"
		outcome.Note += "; " + outcome.Unchecked
		return nil
	}
	note, checked := outcome.Note, outcome.Checked
	var passed, runs int
	for _, plugin := range pass.Manifest.Plugins {
		jobs, err := pass.Shell.Expand(plugin)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if job.LacksSpec {
				continue
			}
			execution, err := pass.Shell.Run(ctx, job)
			if err != nil {
				return err
			}
			if runs++; outcome.ExitCode == 0 {
				outcome.Result = execution.Result("")
			}
			if execution.Code == 0 {
				passed++
			} else {
				outcome.Findings = append(outcome.Findings, pluginFinding(pass, plugin, execution))
			}
		}
	}
	outcome.Checked = checked || runs > 0
	outcome.Note = fmt.Sprintf("%s; %d of %s passed", note, passed, english.Plural(runs, "plugin run", ""))
	return nil
}

func pluginFinding(pass *gate.Pass, plugin manifest.Command, execution gate.Execution) evidence.Finding {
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
