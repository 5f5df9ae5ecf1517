// Package checkup finds what would keep `lattice serve` from working on this
// machine. It changes nothing, so it can run beside the service.
package checkup

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"lattice/app"
	"lattice/judge/adopt"
)

// examination gathers the checks of one server.
type examination struct {
	config app.Config
	// publicKey verifies this server's records. It is empty while there is no signing key.
	publicKey string
	checks    []adopt.Check
}

func (e *examination) add(name string, status adopt.Status, message, fix string) {
	e.checks = append(e.checks, adopt.Check{Name: name, Status: status, Message: message, Fix: fix})
}

func (e *examination) ok(name, message string)        { e.add(name, adopt.OK, message, "") }
func (e *examination) warn(name, message, fix string) { e.add(name, adopt.Warn, message, fix) }
func (e *examination) fail(name, message, fix string) { e.add(name, adopt.Fail, message, fix) }

// Server examines the settings that serve would read from the file, if one is
// named, and from the variables. No check's text holds a secret.
func Server(ctx context.Context, file string, getenv func(string) string) (adopt.Diagnosis, error) {
	e := new(examination)
	if e.settings(file, getenv) {
		e.signingKey()
		if github := e.privateKey(); github != nil {
			e.github(ctx, github.Registration())
		}
		e.database(ctx)
		e.git(ctx)
		e.host(ctx)
	}
	failed := slices.ContainsFunc(e.checks, func(c adopt.Check) bool { return c.Status == adopt.Fail })
	return adopt.Diagnosis{Ready: !failed, Checks: e.checks}, ctx.Err()
}

// Text lists the checks, each with its fix.
func Text(diagnosis adopt.Diagnosis) string {
	if diagnosis.Ready {
		return diagnosis.Listing() + "\nReady: run lattice serve\n"
	}
	return diagnosis.Listing() + "\nNot ready: fix what failed, and run lattice doctor --server again\n"
}

func (e *examination) settings(file string, getenv func(string) string) bool {
	var err error
	if e.config, err = app.LoadConfig(file, getenv); err != nil {
		for problem := range strings.Lines(strings.ReplaceAll(err.Error(), "\n  ", " ")) {
			e.fail("config", strings.TrimSpace(problem), "Correct it, in the file that --config names or in the variables. For a new App, run: lattice setup")
		}
		return false
	}
	if file == "" {
		e.ok("config", "the variables are valid")
		return true
	}
	e.ok("config", e.config.File+" is valid")
	if holdsSecret(file) {
		e.closedToOthers("config", e.config.File)
	}
	return true
}

func (e *examination) git(ctx context.Context) {
	version, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		e.fail("git", "git does not run: "+err.Error(), "Install git, on the service's PATH.")
		return
	}
	e.ok("git", strings.TrimSpace(string(version)))
}
