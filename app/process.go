package app

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lattice/app/database"
)

// Role is the part of the service that a process plays.
type Role string

// The roles. Web takes webhooks and shows the dashboard, and Worker does what they ask for.
const (
	Both   Role = "both"
	Web    Role = "web"
	Worker Role = "worker"
)

// Process is the settings of how a process shares the work.
type Process struct {
	Role Role `yaml:"role"`
	// RunsPerAuthor is how many runs one author can have going on in an
	// installation. Unless it is set, it follows from the workers of all processes.
	RunsPerAuthor int `yaml:"runs_per_author"`
	// ShutdownGrace is how long the jobs under way get to finish.
	ShutdownGrace time.Duration `yaml:"shutdown_grace"`
	// TakeoverAfter is how long a process on Postgres can be silent before others take its work.
	TakeoverAfter time.Duration `yaml:"takeover_after"`
}

func (p *Process) readEnvironment(getenv func(string) string) error {
	p.Role = cmp.Or(Role(strings.TrimSpace(getenv("LATTICE_ROLE"))), p.Role)
	return errors.Join(
		readVariable(getenv, "LATTICE_RUNS_PER_AUTHOR", &p.RunsPerAuthor, strconv.Atoi, "a number"),
		readVariable(getenv, "LATTICE_SHUTDOWN_GRACE", &p.ShutdownGrace, time.ParseDuration, "a time such as 90s or 10m"),
		readVariable(getenv, "LATTICE_TAKEOVER_AFTER", &p.TakeoverAfter, time.ParseDuration, "a time such as 90s or 10m"),
	)
}

// readVariable leaves the field alone unless the variable is set.
func readVariable[T any](getenv func(string) string, name string, field *T, parse func(string) (T, error), form string) error {
	text := strings.TrimSpace(getenv(name))
	if text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s is %q, not %s", name, text, form)
	}
	*field = value
	return nil
}

func (p Process) withDefaults() Process {
	p.Role = cmp.Or(Role(strings.ToLower(string(p.Role))), Both)
	// Kubernetes kills a process after 30 seconds.
	p.ShutdownGrace = cmp.Or(p.ShutdownGrace, 20*time.Second)
	p.TakeoverAfter = cmp.Or(p.TakeoverAfter, 20*time.Second)
	return p
}

func (p Process) check(databaseURL string, need func(met bool, key, problem string)) {
	split := p.Role == Web || p.Role == Worker
	need(split || p.Role == Both, "role", "must be web, worker or both")
	need(!split || database.IsPostgres(databaseURL), "role", "must be both unless the database is Postgres: SQLite serves one process")
	need(p.RunsPerAuthor >= 0, "runs_per_author", "must be at least 1")
	need(p.ShutdownGrace > 0, "shutdown_grace", "cannot be negative")
	need(p.TakeoverAfter >= time.Second, "takeover_after", "must be at least 1s")
}
