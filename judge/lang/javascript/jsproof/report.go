package jsproof

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// maxReports bounds all that one process may say.
const maxReports = 64 << 20

// record is one line from a trial's process. It has one of its fields.
type record struct {
	Reached  int
	Loaded   string
	Spawned  bool
	Declared *position
	Started  bool
	Result   *result
	Uncaught string
	// Installed says that the test has loaded an installed package, other than its runner.
	Installed bool
	// Child is a process that would outlive this one, and Gone is one that has ended.
	Child, Gone int
	// Done ends a trial in a process that stays for the next.
	Done bool
}

// report is all that a process said of one trial.
type report struct {
	reached        []int
	loaded         []string
	declared       []position
	results        []result
	uncaught       string
	children, gone []int
	// started counts the selected tests that began. A loop may declare several.
	started                            int
	spawned, installed, timedOut, done bool
}

func scanRecords(from io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(io.LimitReader(from, maxReports))
	lines.Buffer(nil, lang.MaxRecordBytes)
	return lines
}

// send gives the order its secret, and a process the order.
func (o *order) send(to io.Writer) error {
	o.Secret = rand.Text()
	return json.NewEncoder(to).Encode(o)
}

// collect reads the answers to an order that has been sent.
func (o *order) collect(lines *bufio.Scanner) *report {
	seen := &report{}
	for !seen.done && lines.Scan() {
		var r record
		if line, ours := strings.CutPrefix(lines.Text(), o.Secret); ours && json.Unmarshal([]byte(line), &r) == nil {
			seen.add(r)
		}
	}
	seen.timedOut = errors.Is(lines.Err(), os.ErrDeadlineExceeded)
	return seen
}

func (seen *report) add(r record) {
	switch {
	case r.Spawned, r.Reached == unreadMark:
		seen.spawned = true
	case r.Installed:
		seen.installed = true
	case r.Started:
		seen.started++
	case r.Reached > 0:
		seen.reached = append(seen.reached, r.Reached)
	case r.Loaded != "":
		seen.loaded = append(seen.loaded, r.Loaded)
	case r.Declared != nil && !slices.Contains(seen.declared, *r.Declared):
		seen.declared = append(seen.declared, *r.Declared)
	case r.Result != nil:
		seen.results = append(seen.results, *r.Result)
	case r.Uncaught != "":
		seen.uncaught = r.Uncaught
	case r.Child > 1:
		seen.children = append(seen.children, r.Child)
	case r.Gone > 1:
		seen.gone = append(seen.gone, r.Gone)
	case r.Done:
		seen.done = true
	}
}
