package binding

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"lattice/judge/lang"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// idIn returns the criterion of a head's spec that a claim means, or nothing.
// A test whose citations stay as they were keeps its criterion, wherever that moves.
func (b *Bindings) idIn(s *spec.Spec, c *claim) string {
	written := b.head.vocabulary.Resolve(s, c.key)
	if s.Dialect == spec.OpenSpec && written != "" || !c.key.Fits(s) {
		return written
	}
	was, follows := b.follows(s, c)
	if !follows {
		return written
	}
	return b.successorsIn(s)[was]
}

// follows returns the base's id of the criterion that a claim stays with. The
// id is empty when that criterion was removed before.
func (b *Bindings) follows(s *spec.Spec, c *claim) (was string, follows bool) {
	ancestor := b.ancestors[c]
	if ancestor == nil || ancestor.key != c.key || ancestor.cites != c.cites || !s.Dialect.Positional() && s.Dialect != spec.OpenSpec {
		return "", false
	}
	for _, old := range b.onBase(s) {
		id, moved := b.base.meaning(old, ancestor)
		was, follows = cmp.Or(was, id), follows || moved || id != ""
	}
	// An edited test was written for what now has its number, if its criterion got another test or is gone.
	now := b.successorsIn(s)[was]
	if follows && ancestor.test.Fingerprint != c.test.Fingerprint && now != b.head.vocabulary.Resolve(s, c.key) {
		follows = now != "" && !slices.ContainsFunc(b.head.claims, func(other *claim) bool {
			return b.head.vocabulary.Resolve(s, other.key) == now && (b.ancestors[other] == nil || b.ancestors[other].cites != other.cites)
		})
	}
	return was, follows
}

func (b *Bindings) successorsIn(s *spec.Spec) map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.successors[s] == nil {
		var before []spec.Criterion
		if earlier := b.onBase(s); len(earlier) > 0 {
			before = spec.InForce(earlier, earlier[0].Family())
		}
		b.successors[s] = spec.Successors(s.Dialect, before, s.Criteria)
	}
	return b.successors[s]
}

// renumbering is a commit of the base that moved some of a spec's criteria.
type renumbering struct {
	successors map[string]string
	// stayed has, for each claim that did not take up the new numbers, its criterion's old id.
	stayed map[string]string
}

// meaning returns the criterion that a claim of this commit means. Moved is
// true when history decided that, and then the id is empty for a removed one.
func (x *index) meaning(s *spec.Spec, c *claim) (id string, moved bool) {
	for _, step := range x.renumberings[s] {
		was, stayed := step.stayed[c.identity()+c.cites]
		if stayed && moved {
			was = id
		}
		id, moved = step.successors[was], stayed
	}
	if !moved {
		id = x.vocabulary.Resolve(s, c.key)
	}
	return id, moved
}

// maxRenumberings bounds the commits that are looked into, newest first.
const maxRenumberings = 50

// readRenumberings learns where the base's history moved criteria under tests that cite their places.
func readRenumberings(ctx context.Context, in Input, base *index) error {
	specs, files := map[string]*spec.Spec{}, map[string]bool{}
	for _, s := range keep(base.specs, func(s *spec.Spec) bool { return s.Dialect.Positional() }) {
		for _, c := range base.claims {
			if c.key.Fits(s) {
				specs[s.Path], files[c.test.File] = s, true
			}
		}
	}
	revisions, err := in.Repo.Revisions(ctx, in.Base.Tree.Commit, slices.Sorted(maps.Keys(specs)))
	if err != nil {
		return err
	}
	found := 0
	for _, revision := range revisions {
		step, err := readRenumbering(ctx, in, base, revision, slices.Sorted(maps.Keys(files)))
		if err != nil || found == maxRenumberings {
			return err
		}
		if s := specs[revision.Path]; step != nil {
			base.renumberings[s], found = slices.Insert(base.renumberings[s], 0, *step), found+1
		}
	}
	return nil
}

// readRenumbering binds the tests of one commit as its own pull request did. It is nil if nothing moved.
func readRenumbering(ctx context.Context, in Input, base *index, revision workspace.Revision, files []string) (*renumbering, error) {
	before, _ := spec.Parse(revision.Path, revision.Before)
	after, _ := spec.Parse(revision.Path, revision.After)
	if before == nil || after == nil {
		return nil, nil
	}
	step := &renumbering{spec.Successors(after.Dialect, before.Criteria, after.Criteria), map[string]string{}}
	if !slices.ContainsFunc(before.Criteria, func(c spec.Criterion) bool { return step.successors[c.ID] != c.ID }) {
		return nil, nil
	}
	then := Input{Parser: in.Parser, Base: Side{Specs: []*spec.Spec{before}}, Head: Side{Specs: []*spec.Spec{after}}, Intended: []*spec.Spec{after}}
	var err error
	if then.Base.Tree, err = in.Repo.Tree(ctx, revision.Parent); err != nil {
		return nil, err
	}
	if then.Head.Tree, err = in.Repo.Tree(ctx, revision.Commit); err != nil {
		return nil, err
	}
	b := newBindings(then, base.vocabulary)
	// The vocabulary is not that of these commits, so nothing about them is remembered.
	err = b.readTests("", func(src lang.Source) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return src.ID(file) == "" })
	})
	for _, c := range b.head.claims {
		if was, follows := b.follows(after, c); follows {
			step.stayed[c.identity()+c.cites] = was
		}
	}
	return step, err
}
