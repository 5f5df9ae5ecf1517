// Package shelf finds the specs of a commit or folder, and parses each version of each once.
package shelf

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lattice/judge/lang"
	"lattice/judge/manifest"
	"lattice/judge/memo"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Entry is a spec file.
type Entry struct {
	Path string
	Hash string
	// Spec is nil when Err says why the file cannot be read.
	Spec *spec.Spec
	Err  error

	// showsCriteria is set for Markdown that cannot be read, and looks like a spec.
	showsCriteria bool
}

// Shelf remembers what it has read.
type Shelf struct {
	// Plain holds the files that earlier runs found to be no specs.
	Plain *memo.Sieve

	rules manifest.Specs
	// named are files that are specs because someone said so.
	named []string
	read  map[string]Entry
}

// New takes the rules, and any files that are specs wherever they are.
func New(rules manifest.Specs, named ...string) *Shelf {
	return &Shelf{Plain: memo.Store("").Sieve(), rules: rules, named: named, read: map[string]Entry{}}
}

// Find lists the specs of one source.
func Find(src lang.Source, rules manifest.Specs) ([]Entry, error) { return New(rules).List(src) }

// List returns the specs by path. Its error is the source's.
func (s *Shelf) List(src lang.Source) ([]Entry, error) {
	// A spec that has a folder to itself comes first, since the rest of that folder only accompanies it.
	var rounds [3][]string
	for _, file := range src.Paths() {
		switch standing := s.standingOf(file); {
		case standing == never:
		case standing == named, standing >= likely && spec.OwnsFolder(file):
			rounds[0] = append(rounds[0], file)
		case spec.OwnsFolder(file):
			rounds[1] = append(rounds[1], file)
		default:
			rounds[2] = append(rounds[2], file)
		}
	}
	var entries []Entry
	owned := map[string]bool{}
	for round, files := range rounds {
		if round > 0 {
			files = slices.DeleteFunc(files, func(file string) bool { return accompanies(file, owned) })
		}
		opened, err := s.openAll(src, files)
		if err != nil {
			return nil, err
		}
		for _, entry := range opened {
			if !s.standingOf(entry.Path).admits(entry) {
				continue
			}
			if entries = append(entries, entry); spec.OwnsFolder(entry.Path) && s.isOwnFolder(path.Dir(entry.Path)) {
				owned[path.Dir(entry.Path)] = true
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

func (s *Shelf) openAll(src lang.Source, files []string) ([]Entry, error) {
	entries, keys := make([]Entry, len(files)), make([]string, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var unread []string
	for i, file := range files {
		keys[i] = fmt.Sprint(src.ID(file), " ", int(s.standingOf(file)), " ", file)
		if entries[i] = s.read[keys[i]]; s.Plain.Empty(keys[i]) {
			entries[i].Path = file
		} else if entries[i].Path == "" {
			unread = append(unread, file)
		}
	}
	src = lang.InOrder(src, unread)
	for i, file := range files {
		if entries[i].Path == "" {
			group.Go(func() (err error) {
				entries[i], err = open(src, file, s.standingOf(file))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if s.read[keys[i]] = entry; !s.standingOf(entry.Path).admits(entry) {
			s.Plain.Drop(keys[i])
		}
	}
	return entries, nil
}

// open returns an entry with neither a spec nor an error for a file that plainly holds none.
func open(src lang.Source, file string, standing standing) (entry Entry, err error) {
	entry.Path = file
	// On this goroutine, nothing else would keep a parser's crash from ending the service.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in reading %s: %v", file, cause)
		}
	}()
	content, err := src.Read(file)
	switch {
	case errors.Is(err, workspace.ErrTooLarge):
		entry.Err = &spec.Error{Cause: err.Error()}
	case err != nil:
		return entry, err
	case standing >= certain || standing == likely && !spec.IsYAMLFile(file) || mayBeSpec(file, content):
		entry.Hash = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		entry.Spec, entry.Err = spec.Parse(file, content)
		entry.showsCriteria = entry.Err != nil && !spec.IsYAMLFile(file) && showsCriteria(content)
	}
	return entry, nil
}

// Specs returns those that can be read.
func Specs(entries []Entry) []*spec.Spec {
	var specs []*spec.Spec
	for _, entry := range entries {
		if entry.Spec != nil {
			specs = append(specs, entry.Spec)
		}
	}
	return specs
}
