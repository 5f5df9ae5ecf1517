// Package services starts a manifest's services for a step, and says what it
// means for the step when one does not start.
package services

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/script"
)

// Rule is the finding about a service that is down.
var Rule = gate.Rule{Code: "service-down", Doc: "One of the manifest's services did not start."}

const (
	notFound = 127
	logLines = 30
)

// managers hand a service to a daemon of the machine's, which no sandbox has.
var managers = []string{"docker", "docker-compose", "podman", "podman-compose", "nerdctl", "kubectl", "systemctl", "service", "brew", "sudo"}

func isManaged(service manifest.Service) bool {
	return slices.ContainsFunc(script.Steps(service.Start.Run, false), func(step script.Step) bool {
		return len(step.Words) > 0 && slices.Contains(managers, path.Base(step.Words[0]))
	})
}

// Start brings up services in order, and reports those that are down. That is
// only advice for one that Lattice cannot start on this machine. A managed one
// is costly and outlives the run, so it is left alone unless all are asked for.
func Start(ctx context.Context, pass *gate.Pass, services []manifest.Service, all bool) ([]evidence.Finding, error) {
	var down []evidence.Finding
	for _, service := range services {
		if !all && isManaged(service) {
			continue
		}
		serving, err := pass.Shell.Serve(ctx, service)
		if err != nil {
			return nil, err
		}
		if serving.Failure == nil {
			continue
		}
		d, err := explain(ctx, pass, service, serving)
		if err != nil {
			return nil, err
		}
		if down = append(down, d); d.Severity == evidence.Failure {
			break
		}
	}
	return down, nil
}

func explain(ctx context.Context, pass *gate.Pass, service manifest.Service, serving gate.Serving) (evidence.Finding, error) {
	failure := serving.Failure
	d := evidence.Finding{
		Rule: Rule.Code, Severity: evidence.NeedsHuman, Place: evidence.Place{File: manifest.Path, Line: service.Line},
		Subject: service.Name, Content: pass.Change.Content(pass.Change.Files),
		Message:  fmt.Sprintf("The service %s is down: its command %s", service.Name, failure.Ending()),
		Expected: failure.Job.Script + " succeeds", Seen: failure.Tail(logLines),
		Next: "A maintainer makes the service start where Lattice runs, or approves.",
	}
	// A Makefile or a script may be what calls the engine.
	elsewhere := isManaged(service) || service.Start.Run == "" || strings.Contains(strings.ToLower(failure.Output), "docker")
	if elsewhere || failure.Code == notFound && !pass.Step.Integrates() {
		d.Severity, d.Next = evidence.Advice, "If tests need it, a maintainer has the manifest start the server itself: the sandbox has no container engine or service manager."
		return d, nil
	}
	if serving.Known || len(pass.Change.Files) == 0 {
		return d, nil
	}
	err := pass.OnBase(ctx, gate.Origin{Step: pass.Step.Name}, nil, func(base gate.Shell, _ gate.Job) error {
		onBase, err := base.Serve(ctx, service)
		if err == nil && onBase.Failure == nil {
			d.Severity, d.Next = evidence.Failure, "It starts on the base. Fix what this change does to it."
		}
		return err
	})
	return d, err
}
