// Package inspect shows what the judge sees in a folder or a spec, without running anything.
package inspect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"lattice/judge/contract"
	"lattice/judge/contract/provided"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/spec/shelf"
	"lattice/judge/workspace"
)

// View is the specs of a folder and the facts of its code, or one spec and its promises.
type View struct {
	Specs []Spec `json:"specs"`
	contract.Facts
}

// Spec is one spec file.
type Spec struct {
	ID         string         `json:"id"`
	Path       string         `json:"path"`
	Dialect    spec.Dialect   `json:"dialect"`
	Status     spec.Status    `json:"status"`
	Criteria   []Criterion    `json:"criteria"`
	Promises   contract.Facts `json:"promises"`
	Interfaces []Interface    `json:"interfaces,omitempty"`
	Asides     []Aside        `json:"only_mentioned,omitempty"`
	// Error says why the file cannot be read.
	Error string `json:"error,omitempty"`
}

// Criterion is one acceptance criterion.
type Criterion struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Line int    `json:"line"`
}

var everyKind = []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes, contract.Seeds}

// Path inspects one spec file, or a folder whose specs are where the rules say.
func Path(ctx context.Context, name string, rules manifest.Specs) (View, error) {
	info, err := os.Stat(name)
	if err != nil {
		return View{}, err
	}
	if !info.IsDir() {
		return oneSpec(ctx, name)
	}
	folder, err := workspace.OpenFolder(ctx, name)
	if err != nil {
		return View{}, err
	}
	facts := provided.Read(catalog.NewParser(), folder, everyKind...)
	facts.Gaps = append(facts.Gaps, provided.Unread(folder, nil, everyKind...)...)
	view := View{Specs: []Spec{}, Facts: listed(facts)}
	// Seen from inside, a folder of specs does not show that it is one.
	if absolute, _ := filepath.Abs(name); filepath.Base(absolute) == "specs" {
		rules.Dir = "."
	}
	entries, err := shelf.Find(folder, rules)
	for _, entry := range entries {
		view.Specs = append(view.Specs, describe(folder, name, entry))
	}
	return view, err
}

// oneSpec reads from the top of the spec's repository, where the files that it names are found.
func oneSpec(ctx context.Context, name string) (View, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return View{}, err
	}
	root, file := filepath.Dir(name), filepath.Base(name)
	if repo, err := workspace.OpenLocal(ctx, root); err == nil {
		defer repo.Close()
		root, file = repo.Root, repo.Relative(name)
	}
	src := workspace.Unlisted(root)
	content, err := src.Read(file)
	if err != nil {
		return View{}, err
	}
	entry := shelf.Entry{Path: file}
	entry.Spec, entry.Err = spec.Parse(file, content)
	s := describe(withContracts(src, root, file), root, entry)
	if s.Error != "" {
		return View{}, fmt.Errorf("%s: %s", name, s.Error)
	}
	return View{Specs: []Spec{s}, Facts: s.Promises}, nil
}

func describe(src lang.Source, root string, entry shelf.Entry) Spec {
	absolute, _ := filepath.Abs(filepath.Join(root, entry.Path))
	s := Spec{ID: spec.Locate(filepath.ToSlash(absolute)).ID, Path: entry.Path, Criteria: []Criterion{}, Promises: listed(contract.Facts{})}
	if entry.Err != nil {
		s.Error = entry.Err.Error()
		return s
	}
	if s.Dialect, s.Status = entry.Spec.Dialect, entry.Spec.Status; s.Dialect.IsYAML() {
		s.ID = entry.Spec.ID
	}
	for _, criterion := range entry.Spec.Criteria {
		s.Criteria = append(s.Criteria, Criterion{criterion.ID, criterion.Text, criterion.Line})
	}
	if err := s.readContracts(src, entry.Spec); err != nil {
		s.Error = err.Error()
	}
	return s
}

// listed leaves out constants that are no error codes, and makes JSON lists non-null.
func listed(facts contract.Facts) contract.Facts {
	facts.Routes, facts.Tables = append([]contract.Route{}, facts.Routes...), append([]contract.Table{}, facts.Tables...)
	facts.Seeds, facts.Gaps = append([]contract.Row{}, facts.Seeds...), append([]contract.Gap{}, facts.Gaps...)
	facts.ErrorCodes = slices.DeleteFunc(append([]contract.ErrorCode{}, facts.ErrorCodes...), func(code contract.ErrorCode) bool { return code.Incidental })
	return facts
}
