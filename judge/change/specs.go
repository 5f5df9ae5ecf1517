package change

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"lattice/judge/binding"
	"lattice/judge/contract/promise"
	"lattice/judge/spec"
	"lattice/judge/spec/shelf"
)

// specReader decides which specs are a change's.
type specReader struct {
	*Change
	in              Input
	base, tip, head []shelf.Entry
	// renamed maps the base's paths to the head's, and formerly the other way.
	renamed, formerly map[string]string
	// why has the reason for each of the change's specs, by path.
	why map[string]string
	// named holds the paths of those that someone asked for.
	named    map[string]bool
	progress map[string]progress
}

func (c *Change) readSpecs(ctx context.Context, in Input, said statements) error {
	r := &specReader{Change: c, in: in, renamed: map[string]string{}, formerly: map[string]string{}, why: map[string]string{}, named: map[string]bool{}, progress: map[string]progress{}}
	for _, file := range c.Files {
		r.renamed[file.OldPath], r.formerly[file.Path] = file.Path, file.OldPath
	}
	if err := r.list(said); err != nil {
		return err
	}
	r.findEdited()
	r.findNamed(said)
	if err := r.findTicked(); err != nil {
		return err
	}
	if err := r.findImplied(ctx); err != nil {
		return err
	}
	for _, entry := range r.head {
		if r.why[entry.Path] != "" {
			c.Specs = append(c.Specs, r.describe(entry))
		}
	}
	c.narrow(said)
	for _, s := range c.Specs {
		if s.Head != nil && s.Head.IsCurrent() && s.Promised == nil && !r.named[s.Path] {
			c.narrowCurrent(s)
		}
	}
	c.oweDependents()
	for _, s := range c.Specs {
		if ids, ok := in.Promised[s.Path]; ok && s.Head != nil {
			s.Owed, s.Promised = s.Owed || s.Path == in.Spec, map[string]bool{}
			for _, id := range ids {
				s.promise(id)
			}
		}
		s.oweTicked()
	}
	return nil
}

func (r *specReader) list(said statements) (err error) {
	var files []string
	for _, reference := range said.specs {
		if reference.Source == InFlag || reference.Source == InManifest {
			files = append(files, path.Clean(reference.Name))
		}
	}
	specs := shelf.New(r.in.Rules, files...)
	specs.Plain = r.in.Repo.Memo.Sieve("specs")
	defer specs.Plain.Keep()
	if r.base, err = specs.List(r.MergeBase); err != nil {
		return err
	}
	// What the entries ahead in a merge queue did to specs is theirs to answer for.
	if r.tip = r.base; r.Base != r.MergeBase && r.in.Entry == nil {
		if r.tip, err = specs.List(r.Base); err != nil {
			return err
		}
	}
	r.head, err = specs.List(r.Head)
	r.BaseSpecs, r.HeadSpecs = shelf.Specs(r.base), shelf.Specs(r.head)
	return err
}

func (r *specReader) findEdited() {
	changes := func(file string) bool { return r.formerly[file] != "" }
	writesCode := len(r.Production()) > 0
	for _, entry := range r.head {
		switch s := entry.Spec; {
		case changes(entry.Path):
			r.why[entry.Path] = "adds or edits it"
		case s == nil:
		case slices.ContainsFunc(promise.Companions(s, r.Head), changes):
			r.why[entry.Path] = "edits its design"
		case writesCode && changes(s.TaskList()):
			r.why[entry.Path] = "works through its tasks"
		}
	}
}

func (r *specReader) findNamed(said statements) {
	for _, reference := range said.specs {
		found := false
		for _, entry := range r.head {
			names := []string{spec.Locate(entry.Path).ID}
			if entry.Spec != nil {
				names = entry.Spec.Names()
			}
			if binding.Refers(reference.Name, entry.Path, names...) {
				r.why[entry.Path] = cmp.Or(r.why[entry.Path], "names it in "+string(reference.Source))
				r.named[entry.Path], found = true, true
			}
		}
		if !found && !reference.optional && !r.wasArchived(reference.Name) && !slices.Contains(r.Unknown, reference) {
			r.Unknown = append(r.Unknown, reference)
		}
	}
}

// wasArchived reports whether a name is that of an OpenSpec change which this one archives.
func (r *specReader) wasArchived(name string) bool {
	return slices.ContainsFunc(r.Files, func(file File) bool {
		at := spec.Locate(file.Path)
		return path.Base(path.Dir(at.Proposal)) == "archive" && r.why[at.Capability] != "" && strings.HasSuffix(at.Proposal, name)
	})
}

// findImplied adds the specs that the change's tests, code or interfaces bear on.
func (r *specReader) findImplied(ctx context.Context) (err error) {
	in := binding.Input{
		Repo: r.in.Repo, Parser: r.Parser, Renamed: r.renamed,
		Base: binding.Side{Tree: r.MergeBase, Specs: r.BaseSpecs}, Head: binding.Side{Tree: r.Head, Specs: r.HeadSpecs},
		Intended: slices.DeleteFunc(slices.Clone(r.HeadSpecs), func(s *spec.Spec) bool { return r.why[s.Path] == "" }),
	}
	if r.Tests, err = binding.New(ctx, in); err != nil {
		return err
	}
	for _, s := range r.Tests.Opened {
		r.why[s.Path] = "adds tests that cite its untested criteria"
	}
	known := len(r.why)
	if r.findDependents(r.why); len(r.Production()) > 0 {
		err = r.findImplemented(r.why)
	}
	// Their tests are the base's, which only history can tell apart.
	if in.Thorough = true; err == nil && len(r.why) > known && !r.Tests.KnowsPast() {
		r.Tests, err = binding.New(ctx, in)
	}
	return err
}

func (r *specReader) describe(entry shelf.Entry) *Spec {
	oldPath := cmp.Or(r.formerly[entry.Path], entry.Path)
	s := &Spec{ID: spec.Locate(entry.Path).ID, Path: entry.Path, Hash: entry.Hash, Head: entry.Spec, Err: entry.Err, Why: r.why[entry.Path], Owed: true}
	s.Plan, s.Ticks = r.progress[entry.Path].plan, r.progress[entry.Path].ticks
	earlier := func(entries []shelf.Entry) (version *spec.Spec, criteria map[string]spec.Criterion) {
		if i := slices.IndexFunc(entries, func(old shelf.Entry) bool { return old.Path == oldPath }); i >= 0 {
			version = entries[i].Spec
		}
		if s.Head == nil {
			return version, nil
		}
		return version, predecessors(s.Head, spec.InForce(shelf.Specs(entries), cmp.Or(version, s.Head).Family()))
	}
	s.Base, s.former = earlier(r.base)
	s.Tip, s.agreed = earlier(r.tip)
	if s.Head != nil {
		s.ID, s.Owed = s.Head.ID, s.Head.Status != spec.Deprecated && (len(r.Production()) > 0 || s.Head.Status.Built())
	}
	return s
}
