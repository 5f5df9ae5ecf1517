package checkup

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/app/hub"
	"lattice/app/setup"
	"lattice/judge/adopt"
)

// lack is a permission or an event that is wanted and not had.
type lack struct {
	what string
	// costs is empty when verdicts depend on it.
	costs string
}

// dispensable says what is lost without the things that verdicts can do without.
func dispensable(what, had string) string {
	switch {
	case what == "statuses: write":
		return "a ruleset may refuse to pin the check to the App"
	case what == "merge_queues: read", what == "the event merge_group":
		return "merge queues get no check"
	case what == "issues: write" && had == "read":
		return "commands get no reaction"
	}
	return ""
}

func rank(level string) int { return slices.Index([]string{"read", "write", "admin"}, level) }

func lacks(wanted setup.App, had hub.Access) []lack {
	var found []lack
	for _, name := range slices.Sorted(maps.Keys(wanted.Permissions)) {
		if level := wanted.Permissions[name]; rank(had.Permissions[name]) < rank(level) {
			what := name + ": " + level
			found = append(found, lack{what, dispensable(what, had.Permissions[name])})
		}
	}
	for _, event := range wanted.Events {
		// GitHub subscribes an App that writes checks to their events by itself.
		automatic := strings.HasPrefix(event, "check_") && had.Permissions["checks"] == "write"
		if what := "the event " + event; !automatic && !slices.Contains(had.Events, event) {
			found = append(found, lack{what, dispensable(what, "")})
		}
	}
	return found
}

func (e *examination) report(name, subject string, found []lack, fix string) {
	status := adopt.Warn
	var parts []string
	for _, l := range found {
		if l.costs == "" {
			status, parts = adopt.Fail, append(parts, l.what)
		} else {
			parts = append(parts, l.what+" (so "+l.costs+")")
		}
	}
	e.add(name, status, subject+" "+strings.Join(parts, ", "), fix)
}

func (e *examination) access(ctx context.Context, registration hub.Registration, profile hub.Profile) {
	wanted, err := setup.Wanted()
	if err != nil {
		e.fail("app", err.Error(), "Install another build of Lattice.")
		return
	}
	unasked := lacks(wanted, profile.Access)
	if len(unasked) > 0 {
		e.report("app", "it lacks", unasked, inSettings+"add that under Permissions & events. Each installation must then accept it.")
	} else {
		e.ok("app", "it has the permissions and events of app.yml")
	}
	grants, err := registration.Grants(ctx)
	if err != nil {
		e.fail("installs", "they could not be listed: "+err.Error(), tryAgain)
	} else if len(grants) == 0 {
		e.warn("installs", "the App is installed nowhere", "Install it at "+profile.HTMLURL+"/installations/new")
	}
	sound := 0
	for _, grant := range grants {
		account := cmp.Or(grant.Account.Login, grant.Account.Slug)
		unaccepted := slices.DeleteFunc(lacks(wanted, grant.Access), func(l lack) bool { return slices.Contains(unasked, l) })
		switch {
		case grant.SuspendedAt != nil:
			e.warn("installs", account+" has suspended the App, and gets no checks", "An owner can lift that at "+grant.HTMLURL)
		case len(unaccepted) > 0:
			e.report("installs", account+" has not accepted", unaccepted, "An owner must accept the App's request at "+grant.HTMLURL)
		default:
			sound++
		}
	}
	if sound > 0 {
		e.ok("installs", english.Plural(sound, "installation has", "installations have")+" accepted what the App needs")
	}
}
