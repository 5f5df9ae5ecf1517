package junit

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"lattice/judge/lang"
)

const (
	// slack allows for clocks that count whole seconds.
	slack = 2 * time.Second
	// headBytes is how far into a file its first tag may stand.
	headBytes = 4 << 10
	suiteTag  = "<testsuite"
)

// dependencies are large folders where no runner writes its report.
var dependencies = []string{".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__"}

// Watch tells the reports that one command wrote from those that it did not.
// Anything can be touched, copied or moved, so a report is known by what it says.
type Watch struct {
	checkout *os.Root
	commit   lang.Source
	started  time.Time
	// old holds the suites that were there before the command.
	old map[string]bool
}

// NewWatch is called just before the command starts.
func NewWatch(checkout *os.Root, commit lang.Source) *Watch {
	w := &Watch{checkout: checkout, commit: commit, old: map[string]bool{}}
	// What cannot be read now cannot be read afterwards either.
	_ = w.walk(time.Time{}, func(_ string, content []byte) error {
		w.remember(content)
		return nil
	})
	w.started = time.Now()
	return w
}

// remember notes the suites in any text, such as a script that prints them.
func (w *Watch) remember(text []byte) {
	text = withoutControls(text)
	// The first try starts at the top, where a report names its encoding.
	for start := 0; start >= 0; start = bytes.Index(text, []byte(suiteTag)) {
		suites, read, _ := parse(text[start:])
		for _, s := range suites {
			w.old[s.identity()] = true
		}
		if start == 0 && suites == nil && !bytes.HasPrefix(text, []byte(suiteTag)) {
			read = 0
		}
		text = text[min(len(text), start+max(read, 1)):]
	}
}

// Cases lists the wanted cases of the reports that the command wrote.
func (w *Watch) Cases(wanted func(lang.Reported) bool) ([]lang.Reported, error) {
	var fresh []*suite
	ended, count := time.Now(), 0
	err := w.walk(w.started.Add(-slack), func(file string, content []byte) error {
		suites, _, err := parse(withoutControls(content))
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, s := range suites {
			if count += len(s.cases); count > lang.MaxRecords {
				return errTooMany
			}
			if w.old[s.identity()] || !mayBeBetween(s.timestamp, w.started.Add(-slack), ended.Add(slack)) {
				continue
			}
			for i := range s.cases {
				s.cases[i].Origin = file
			}
			if s.cases = slices.DeleteFunc(s.cases, func(c lang.Reported) bool { return !wanted(c) }); len(s.cases) > 0 {
				fresh = append(fresh, s)
			}
		}
		return nil
	})
	if err != nil || len(fresh) == 0 {
		return nil, err
	}
	// A committed report may go by any name.
	commit := lang.InOrder(w.commit, w.commit.Paths())
	for _, file := range commit.Paths() {
		if content, err := commit.Read(file); err == nil && bytes.Contains(content, []byte(suiteTag)) {
			w.remember(content)
		}
	}
	var cases []lang.Reported
	for _, s := range fresh {
		if !w.old[s.identity()] {
			cases = append(cases, s.cases...)
		}
	}
	return cases, nil
}

// mayBeBetween is false for a timestamp that lies outside a span in every time
// zone. Reporters leave the zone out, or give a wrong one.
func mayBeBetween(timestamp string, from, to time.Time) bool {
	const layout, step, farthest = "2006-01-02T15:04:05", 15 * time.Minute, 14 * time.Hour
	at, err := time.Parse(layout, timestamp[:min(len(timestamp), len(layout))])
	if err != nil {
		if at, err = time.Parse(time.RFC1123, timestamp); err != nil {
			return true
		}
	}
	// A reporter that has no time may give the start of its clock.
	if at.Unix() < int64(farthest.Seconds()) {
		return true
	}
	for zone := -farthest; zone <= farthest; zone += step {
		if moved := at.Add(zone); !moved.Before(from) && !moved.After(to) {
			return true
		}
	}
	return false
}

// walk visits the XML files that were written since a time and may be reports.
// It follows no link, and goes on after an error, of which it returns the first.
func (w *Watch) walk(since time.Time, visit func(file string, content []byte) error) (first error) {
	files, room := 0, int64(lang.MaxResultBytes)
	// Listing through the root would stat every file. Only opening needs its guard.
	_ = fs.WalkDir(os.DirFS(w.checkout.Name()), ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && (slices.Contains(dependencies, entry.Name()) || strings.Count(file, "/") > lang.MaxNesting):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.EqualFold(path.Ext(file), ".xml"):
			content, err := w.read(file, since, room)
			if content != nil {
				if files, room = files+1, room-int64(len(content)); files > lang.MaxResultFiles {
					first = fmt.Errorf("there are more than %d result files", lang.MaxResultFiles)
					return fs.SkipAll
				}
				err = visit(file, content)
			}
			if first == nil {
				first = err
			}
		}
		return nil
	})
	return first
}

// read gives nil for a file that is old, closed to the judge, or plainly no report.
func (w *Watch) read(name string, since time.Time, room int64) ([]byte, error) {
	file, _ := w.checkout.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if file == nil {
		return nil, nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since) {
		return nil, err
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, headBytes))
	if err != nil || !bytes.Contains(head, []byte(suiteTag)) {
		return nil, err
	}
	if info.Size() > room {
		return nil, fmt.Errorf("the results are larger than %d MiB", lang.MaxResultBytes>>20)
	}
	return io.ReadAll(io.LimitReader(file, info.Size()))
}
