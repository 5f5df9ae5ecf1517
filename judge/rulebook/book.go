// Package rulebook reads a repository's rules and knowledge, in lattice/context
// and in .team-agent/spec, and finds those that bear on a piece of work.
package rulebook

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"lattice/judge/spec"
)

// The limits of a book.
const (
	maxEntries   = 50_000
	maxBookBytes = 128 << 20
)

// Files is a commit (*workspace.Tree) or a Folder. It must be safe for concurrent use,
// and never change the bytes that it has returned.
type Files interface {
	Under(dir string) []string
	Read(file string) ([]byte, error)
}

// Book is the entries of both layouts. It is safe for concurrent use.
type Book struct {
	Layout Layout
	// Entries is sorted by path.
	Entries []*Entry
}

// Entry is one Markdown file.
type Entry struct {
	Path  string
	Layer Layer
	Kind  Kind
	Meta
	// OverriddenBy is the path of the page that counts in this one's place.
	OverriddenBy string

	source string
	sum    [sha256.Size]byte
	// frontLines counts the lines of source up to the end of the front matter.
	frontLines int
	fault      error
	parse      sync.Once
	page       *Page
}

// Load reads every entry's front matter, and leaves the rest for Entry.Page.
// It fails only past the book's limits: an entry that cannot be read has a Page with a Fault.
func Load(files Files, layout Layout) (*Book, error) {
	b := &Book{Layout: layout}
	for _, file := range layout.list(files) {
		if layer, kind, ok := layout.Classify(file); ok {
			b.Entries = append(b.Entries, &Entry{Path: file, Layer: layer, Kind: kind})
		}
	}
	if len(b.Entries) > maxEntries {
		return nil, fmt.Errorf("there are %d pages of rules and knowledge, and the limit is %d", len(b.Entries), maxEntries)
	}
	var total atomic.Int64
	inParallel(len(b.Entries), func() func(int) {
		return func(i int) {
			if e := b.Entries[i]; total.Load() <= maxBookBytes {
				e.fault = e.read(files)
				total.Add(int64(len(e.source)))
			}
		}
	})
	if total.Load() > maxBookBytes {
		return nil, fmt.Errorf("the pages of rules and knowledge hold over %d MiB, which is the limit", maxBookBytes>>20)
	}
	b.override()
	return b, nil
}

func (l Layout) list(files Files) (paths []string) {
	for _, dir := range []string{SpecDir, ContextDir, l.KnowledgeDir, l.CentralDir} {
		if filepath.IsLocal(dir) && !within(dir, ContextDir) {
			paths = append(paths, files.Under(dir)...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (e *Entry) read(files Files) error {
	content, err := files.Read(e.Path)
	if err != nil {
		return err
	}
	// A copy of every file would double the memory that a selection touches.
	if e.source, err = spec.Decode(unsafe.String(unsafe.SliceData(content), len(content))); err != nil {
		return err
	}
	front, err := spec.ParseFrontMatter(e.source)
	e.Meta, e.frontLines, e.sum = metaOf(front), len(front.Raw), sha256.Sum256(unsafe.Slice(unsafe.StringData(e.source), len(e.source)))
	return err
}

// body is the entry's text below its front matter.
func (e *Entry) body() string {
	body := e.source
	for range e.frontLines {
		_, body, _ = strings.Cut(body, "\n")
	}
	return strings.Trim(body, "\n") + "\n"
}

func (b *Book) override() {
	own := map[string]*Entry{}
	for _, e := range b.Entries {
		if e.Layer == Project && e.Kind != RoutePage {
			own[b.Layout.sharedName(e.Path)] = e
		}
	}
	for _, e := range b.Entries {
		if e.Layer != Central {
			continue
		}
		switch twin := own[b.Layout.sharedName(e.Path)]; {
		case twin == nil:
		case b.Layout.CentralWins:
			twin.OverriddenBy = e.Path
		default:
			e.OverriddenBy = twin.Path
		}
	}
}

// Entry returns the entry at a path, or nil.
func (b *Book) Entry(file string) *Entry {
	if i, ok := slices.BinarySearchFunc(b.Entries, file, func(e *Entry, file string) int { return strings.Compare(e.Path, file) }); ok {
		return b.Entries[i]
	}
	return nil
}

// inParallel shares the numbers below count among workers, one for each processor.
// A worker's panic is repeated in the caller, where the judge can keep it to one run.
func inParallel(count int, newWorker func() func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	var failure atomic.Pointer[string]
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			work := newWorker()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
