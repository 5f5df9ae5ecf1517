package change

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/binding"
	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/interfaces"
	"lattice/judge/contract/promise"
	"lattice/judge/contract/provided"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Spec is a spec that belongs to a change.
type Spec struct {
	ID   string
	Path string
	Hash string
	// Head is nil when Err says why the file cannot be read.
	Head *spec.Spec
	Err  error
	// Base and Tip are the spec at the merge base and at the tip of the base
	// branch. Each is nil when it is not there.
	Base, Tip *spec.Spec
	// Why completes the sentence "this pull request ...".
	Why string
	// Owed is false for a spec that is merged before its code, or deprecated.
	Owed bool
	// Promised holds the ids that a Criteria: line lists. It is nil without one.
	Promised map[string]bool
}

// Defers reports whether a criterion is left to a later pull request. A spec
// that calls itself implemented can defer nothing.
func (s *Spec) Defers(id string) bool {
	return s.Promised != nil && !s.Promised[id] && !s.Head.Status.Built()
}

func (c *Change) readSpecs(ctx context.Context, in Input, said statements) error {
	specs := &shelf{dir: in.Rules.Dir, parsed: map[string]parsedSpec{}}
	for _, reference := range said.specs {
		if file, ok := c.fileOf(reference); ok && interfaces.ReadYAML(c.Head, file) == nil {
			specs.extra = append(specs.extra, file)
		}
	}
	c.readYAMLSpecs(in.Rules.Dir, said)
	headPaths := specs.paths(c.Head)
	renamed, formerly, why := map[string]string{}, map[string]string{}, map[string]string{}
	for _, file := range c.Files {
		renamed[file.OldPath], formerly[file.Path] = file.Path, file.OldPath
		if slices.Contains(headPaths, file.Path) {
			why[file.Path] = "adds or edits it"
		}
	}
	for _, reference := range said.specs {
		named := slices.DeleteFunc(slices.Clone(headPaths), func(file string) bool { return !binding.Refers(reference.Name, idOf(file), file) })
		for _, file := range named {
			why[file] = cmp.Or(why[file], "names it in "+string(reference.Source))
		}
		if !c.nameYAML(reference) && len(named) == 0 && !reference.optional && !slices.Contains(c.Unknown, reference) {
			c.Unknown = append(c.Unknown, reference)
		}
	}

	if err := c.bindTests(ctx, in, specs, renamed, why); err != nil {
		return err
	}
	changesProduction := len(c.Production()) > 0
	if changesProduction {
		if err := c.findImplemented(why); err != nil {
			return err
		}
	}
	for _, file := range headPaths {
		if why[file] == "" {
			continue
		}
		s, err := c.describe(specs, file, cmp.Or(formerly[file], file))
		if err != nil {
			return err
		}
		s.Why = why[file]
		s.Owed = s.Head == nil || (s.Head.Status != spec.Deprecated && (changesProduction || s.Head.Status.Built()))
		c.Specs = append(c.Specs, s)
	}
	c.narrow(said)
	return c.findMisplaced(specs, headPaths)
}

// fileOf returns the file that a reference names, where it may name any.
func (c *Change) fileOf(reference Reference) (string, bool) {
	file := path.Clean(reference.Name)
	return file, c.Head.ID(file) != "" && (reference.Source == InFlag || reference.Source == InManifest)
}

// Promises reads the contracts of every spec, before and after the change.
func (c *Change) Promises() (*promise.Book, error) {
	formerly := map[string]string{}
	for _, file := range c.Files {
		formerly[file.Path] = file.OldPath
	}
	return promise.Open(promise.Input{
		Base: promise.Side{Source: c.MergeBase, Specs: c.BaseSpecs}, Head: promise.Side{Source: c.Head, Specs: c.HeadSpecs},
		OpenAPI: c.openAPI, Formerly: formerly,
	})
}

// findImplemented adds to why the open specs whose contracts the change starts to build.
func (c *Change) findImplemented(why map[string]string) error {
	isOpen := func(s *spec.Spec) bool { return why[s.Path] == "" && !s.Status.Built() && s.Status != spec.Deprecated }
	if !slices.ContainsFunc(c.HeadSpecs, isOpen) {
		return nil
	}
	book, err := c.Promises()
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(book.Head), func(set *promise.Set) bool { return isOpen(set.Spec) })
	open := slices.DeleteFunc(book.Head, func(set *promise.Set) bool { return !isOpen(set.Spec) })
	base, head := c.Provides(promise.Kinds(open))
	for _, set := range open {
		for _, term := range set.Promises() {
			// What another spec asks for too is built for that one.
			if slices.ContainsFunc(others, func(other *promise.Set) bool { return other.Implies(term) }) {
				continue
			}
			if compare.Starts(term, base, head) {
				why[set.Spec.Path] = "implements its " + string(term.Part) + " " + term.Name()
				break
			}
		}
	}
	return nil
}

// Provides returns the code's facts of some kinds, at the merge base and at the head. Each is read when first asked for.
func (c *Change) Provides(kinds []contract.Kind) (base, head func() *compare.Code) {
	var changed []string
	for _, file := range c.Files {
		changed = append(changed, file.Path)
	}
	read := func(tree *workspace.Tree) func() *compare.Code {
		return sync.OnceValue(func() *compare.Code {
			facts := provided.Read(c.Parser, tree, kinds...)
			facts.Gaps = append(facts.Gaps, provided.Unread(tree, changed, kinds...)...)
			return compare.Index(facts)
		})
	}
	return read(c.MergeBase), read(c.Head)
}

func idOf(file string) string { return path.Base(path.Dir(file)) }

// bindTests also adds to why the open specs that the change's new tests cite.
func (c *Change) bindTests(ctx context.Context, in Input, specs *shelf, renamed, why map[string]string) error {
	base, err := specs.readable(c.MergeBase)
	if err != nil {
		return err
	}
	head, err := specs.readable(c.Head)
	if err != nil {
		return err
	}
	c.BaseSpecs, c.HeadSpecs = base, head
	c.Tests, err = binding.New(ctx, binding.Input{
		Repo: in.Repo, Parser: c.Parser, SpecsDir: in.Rules.Dir, Renamed: renamed,
		Base: binding.Side{Tree: c.MergeBase, Specs: base}, Head: binding.Side{Tree: c.Head, Specs: head},
		Intended: slices.DeleteFunc(slices.Clone(head), func(s *spec.Spec) bool { return why[s.Path] == "" }),
	})
	if err != nil {
		return err
	}
	for _, s := range c.Tests.Opened {
		why[s.Path] = "adds tests that cite its untested criteria"
	}
	return nil
}

func (c *Change) describe(specs *shelf, file, oldFile string) (*Spec, error) {
	head, err := specs.read(c.Head, file)
	if err != nil {
		return nil, err
	}
	base, err := specs.read(c.MergeBase, oldFile)
	if err != nil {
		return nil, err
	}
	tip, err := specs.read(c.Base, oldFile)
	return &Spec{ID: idOf(file), Path: file, Hash: head.hash, Head: head.spec, Err: head.err, Base: base.spec, Tip: tip.spec}, err
}

// narrow applies a Criteria: line. A bare id goes to every spec that has it,
// and a spec of which nothing is listed stays owed in full.
func (c *Change) narrow(said statements) {
	unknown := slices.Clone(said.criteria.Unreadable)
	var qualified []*Spec
	for _, citation := range said.criteria.Criteria {
		if named := slices.DeleteFunc(slices.Clone(c.Specs), func(s *Spec) bool { return !binding.Qualifies(citation.Before, s.ID) }); len(named) > 0 {
			qualified = named
		}
		targets, found := c.Specs, false
		if qualified != nil {
			targets = qualified
		}
		for _, s := range targets {
			if s.Head == nil {
				found = true
			} else if _, ok := s.Head.Criterion(citation.ID); ok {
				if s.Promised == nil {
					s.Promised = map[string]bool{}
				}
				s.Promised[citation.ID], found = true, true
			}
		}
		if !found {
			unknown = append(unknown, citation.ID)
		}
	}
	// The rest may be a YAML spec's, whose criteria go to a person.
	if c.HasYAMLSpec() {
		return
	}
	for _, name := range unknown {
		c.Unknown = append(c.Unknown, Reference{Name: name, Source: said.criteriaSource, IsCriterion: true})
	}
}

func (c *Change) findMisplaced(specs *shelf, headPaths []string) error {
	for _, file := range c.Files {
		name := strings.ToLower(file.Path)
		besideSpec := slices.ContainsFunc(headPaths, func(s string) bool { return strings.HasPrefix(file.Path, path.Dir(s)+"/") })
		isGuide := strings.Contains(name, "readme") || strings.Contains(name, "template")
		if !strings.HasPrefix(file.Path, specs.dir+"/") || path.Ext(name) != ".md" || besideSpec || isGuide {
			continue
		}
		parsed, err := specs.read(c.Head, file.Path)
		if err != nil {
			return err
		}
		if parsed.spec != nil && len(parsed.spec.Criteria) > 0 {
			c.Misplaced = append(c.Misplaced, file.Path)
		}
	}
	return nil
}
