package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"lattice/judge/evidence"
)

// Overrides are what the user of the command line says about retries.
type Overrides struct {
	// Count replaces the kept count, for a caller that counts for itself. Max
	// replaces the manifest's limit.
	Count, Max *int
	// Reset forgets the kept count first.
	Reset bool
}

// ReadEnvironment reads the shell Lattice's two variables.
func (o *Overrides) ReadEnvironment(getenv func(string) string) error {
	read := func(name string, into **int) error {
		text := strings.TrimSpace(getenv(name))
		if text == "" {
			return nil
		}
		number, err := strconv.Atoi(text)
		if err != nil || number < 0 {
			return fmt.Errorf("%s must be a whole number, 0 or more, not %q", name, text)
		}
		*into = &number
		return nil
	}
	return errors.Join(read("SH_RETRY_COUNT", &o.Count), read("SH_RETRY_MAX", &o.Max))
}

// Local counts the retries of one branch on the user's machine.
type Local struct {
	Overrides
	// File keeps the count. It is empty for a run that is no part of a branch's story.
	File string
	// Partial runs see the count, and leave it as it is.
	Partial bool
}

// kept is the content of Local.File.
type kept struct {
	Ledger
	Escalation *evidence.Escalation `json:"escalation,omitempty"`
}

// Settle enters a report, and decides it again in the light of the count.
func (l Local) Settle(report *evidence.Report, push Push) error {
	if l.Max != nil {
		report.Retries.Max = *l.Max
	}
	var state kept
	if l.File != "" {
		if err := l.update(&state, func() { l.enter(&state, report, push) }); err != nil {
			return fmt.Errorf("keep the count of retries: %w", err)
		}
	}
	if l.Count != nil {
		state = kept{Ledger: Ledger{Spent: *l.Count}}
	}
	state.Show(report)
	var decisions evidence.Decisions
	if report.Verdict == evidence.VerdictFail && state.Spent >= report.Retries.Max && (!l.Partial || l.Count != nil) {
		decisions.Escalation = cmp.Or(state.Escalation, exhausted(report, state.Spent))
	}
	report.Decide(decisions)
	return nil
}

func (l Local) enter(state *kept, report *evidence.Report, push Push) {
	if l.Reset {
		*state = kept{}
	}
	switch {
	case l.Partial, report.Verdict == evidence.VerdictError:
	case report.Verdict != evidence.VerdictFail:
		// Nobody can approve here, so a change with nothing left to fix has done all it can.
		*state = kept{}
	case l.Count == nil:
		// A limit that was raised gives retries back.
		if state.Spent < report.Retries.Max {
			state.Escalation = nil
		}
		push.Held = state.Escalation != nil
		if escalation := state.Count(report, push); escalation != nil {
			state.Escalation = escalation
		}
	}
}

// update reads the file into state, calls change, and writes state back, under a lock.
func (l Local) update(state *kept, change func()) (err error) {
	if err := os.MkdirAll(filepath.Dir(l.File), 0o700); err != nil {
		return err
	}
	lock := flock.New(l.File + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	content, err := os.ReadFile(l.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A file that a crash cut short starts the count again.
	if json.Unmarshal(content, state) != nil {
		*state = kept{}
	}
	change()
	if content, err = json.Marshal(state); err != nil {
		return err
	}
	return os.WriteFile(l.File, content, 0o600)
}
