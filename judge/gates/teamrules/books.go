// Package teamrules relates a change to the team's rules and knowledge: those
// that it edits, and those that bear on it.
package teamrules

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"lattice/judge/change"
	"lattice/judge/rulebook"
	"lattice/judge/workspace"
)

// ErrOverLimit marks a commit whose rules are too many or too large to read.
var ErrOverLimit = errors.New("the rules cannot be read")

// Load is rulebook.Load, except that a failure of git is an error and not a fault of some page.
func Load(tree *workspace.Tree, layout rulebook.Layout) (*rulebook.Book, error) {
	files := &watched{Tree: tree}
	book, err := rulebook.Load(files, layout)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOverLimit, err)
	}
	return book, files.err
}

type watched struct {
	*workspace.Tree
	once sync.Once
	err  error
}

func (w *watched) Read(file string) ([]byte, error) {
	content, err := w.Tree.Read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		w.once.Do(func() { w.err = err })
	}
	return content, err
}

// IsEntry reports whether either name of a changed file is that of a page of rules or knowledge.
func IsEntry(layout rulebook.Layout, file change.File) bool {
	_, _, was := layout.Classify(file.OldPath)
	_, _, is := layout.Classify(file.Path)
	return was || is
}

// Edited returns the changed files that are, or were, such pages.
func Edited(c *change.Change, layout rulebook.Layout) []change.File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(file change.File) bool { return !IsEntry(layout, file) })
}
