// Package change works out what a pull request is: its files, its specs, and
// the criteria that it owes.
package change

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"lattice/judge/binding"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Commits are the three commits of a pull request.
type Commits struct {
	// Base is the tip of the base branch, and supplies the rules.
	Base *workspace.Tree
	// MergeBase is where the change starts.
	MergeBase *workspace.Tree
	Head      *workspace.Tree
}

// Entry is a pull request as a merge queue holds it, on top of the entries ahead.
type Entry struct {
	// Start is the commit before its own change, and stands for the merge base.
	Start string
	// Messages are those of the pull request's commits, which a squash loses.
	Messages []string
}

// Input is a pull request and the rules to read it by.
type Input struct {
	Commits
	Repo        *workspace.Repo
	Parser      *catalog.Parser
	Rules       manifest.Specs
	Description string
	// Spec is a spec that the user named on the command line.
	Spec string
	// Promised narrows specs, by path, to some criteria or to none. Those of Spec are owed even if no code changes.
	Promised map[string][]string
	// Entry is nil outside a merge queue.
	Entry *Entry
}

// Change is a pull request as the gates see it.
type Change struct {
	Commits
	// Description is the pull request's.
	Description string
	Files       []File
	// Specs are those that the change alters, names or starts to test, by path.
	Specs []*Spec
	// Unknown holds what the change names and the head lacks.
	Unknown []Reference
	Tests   *binding.Bindings
	Parser  *catalog.Parser
	// BaseSpecs and HeadSpecs are all the readable specs of the merge base and the head.
	BaseSpecs, HeadSpecs []*spec.Spec

	openAPI []string
	repo    *workspace.Repo
}

// File is one changed file.
type File struct {
	workspace.FileChange
	// Production is true when it is hand-written production code on either side.
	Production bool
}

// Read works out a change from its commits.
func Read(ctx context.Context, in Input) (*Change, error) {
	c := &Change{Commits: in.Commits, Description: in.Description, Parser: in.Parser, repo: in.Repo, openAPI: in.Rules.OpenAPI}
	if err := c.readFiles(ctx, in.Repo); err != nil {
		return nil, err
	}
	messages, err := in.messages(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.readSpecs(ctx, in, readStatements(in, messages)); err != nil {
		return nil, err
	}
	return c, nil
}

func (in Input) messages(ctx context.Context) ([]string, error) {
	if in.Entry != nil {
		return in.Entry.Messages, nil
	}
	return in.Repo.Messages(ctx, in.Base.Commit, in.Head.Commit)
}

func (c *Change) readFiles(ctx context.Context, repo *workspace.Repo) error {
	changes, err := repo.Diff(ctx, c.MergeBase.Commit, c.Head.Commit)
	if err != nil {
		return err
	}
	isProduction := func(tree *workspace.Tree, path string) bool {
		return tree.ID(path) != "" && catalog.RoleOf(tree, path) == lang.Production
	}
	for _, change := range changes {
		file := File{change, isProduction(c.Head, change.Path) || isProduction(c.MergeBase, change.OldPath)}
		// One NUL in a comment makes git call source code binary, and count no lines.
		if file.Production && file.Binary && c.Head.ID(file.Path) != "" {
			content, err := c.Head.Read(file.Path)
			if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
				return err
			}
			file.Lines = bytes.Count(content, []byte("\n"))
		}
		c.Files = append(c.Files, file)
	}
	return nil
}

// Production returns the changed files that are hand-written production code.
func (c *Change) Production() []File {
	var files []File
	for _, file := range c.Files {
		if file.Production {
			files = append(files, file)
		}
	}
	return files
}

// Hunks lists where a file differs from the merge base, apart from white space.
func (c *Change) Hunks(ctx context.Context, file File) ([]workspace.Hunk, error) {
	before, after := c.MergeBase.ID(file.OldPath), c.Head.ID(file.Path)
	if before == "" || after == "" {
		whole := workspace.Span{First: 1, Count: file.Lines}
		if before == "" {
			return []workspace.Hunk{{New: whole}}, nil
		}
		return []workspace.Hunk{{Old: whole}}, nil
	}
	return c.repo.Hunks(ctx, before, after)
}

// Content identifies what the change makes of some files, so that an approval
// of them survives a rebase and not an edit.
func (c *Change) Content(files []File) string {
	sum := sha256.New()
	for _, file := range files {
		fmt.Fprintf(sum, "%q %s\n", file.Path, c.Head.Identity(file.Path))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Owed returns the specs whose criteria the change answers for.
func (c *Change) Owed() []*Spec {
	var owed []*Spec
	for _, s := range c.Specs {
		if s.Owed {
			owed = append(owed, s)
		}
	}
	return owed
}
