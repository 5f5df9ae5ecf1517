// Package inspect shows what the judge sees in a folder or a spec, without running anything.
package inspect

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/provided"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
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
	Dialect    string         `json:"dialect"`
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

// Path inspects a folder, or one spec file.
func Path(ctx context.Context, name string) (View, error) {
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
	for _, file := range folder.Paths() {
		if spec.IsFile(file) && !strings.HasPrefix(file, ".lattice/") && !lang.Under(file, "vendor", "node_modules", "testdata", "templates") {
			view.Specs = append(view.Specs, read(folder, name, file))
		}
	}
	return view, nil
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
	s := read(workspace.Unlisted(root), root, file)
	if s.Error != "" {
		return View{}, fmt.Errorf("%s: %s", name, s.Error)
	}
	return View{Specs: []Spec{s}, Facts: s.Promises}, nil
}

func read(src lang.Source, root, file string) Spec {
	absolute, _ := filepath.Abs(filepath.Join(root, file))
	s := Spec{ID: path.Base(path.Dir(filepath.ToSlash(absolute))), Path: file, Dialect: "lattice", Criteria: []Criterion{}, Promises: listed(contract.Facts{})}
	if err := s.fill(src); err != nil {
		s.Error = err.Error()
	}
	return s
}

func (s *Spec) fill(src lang.Source) error {
	content, err := src.Read(s.Path)
	if err != nil {
		return err
	}
	parsed, err := spec.Parse(s.Path, content)
	if err != nil {
		return err
	}
	s.Status = parsed.Status
	for _, criterion := range parsed.Criteria {
		s.Criteria = append(s.Criteria, Criterion{criterion.ID, criterion.Text, criterion.Line})
	}
	return s.readContracts(src, parsed)
}

// listed leaves out constants that are no error codes, and makes JSON lists non-null.
func listed(facts contract.Facts) contract.Facts {
	facts.Routes, facts.Tables = append([]contract.Route{}, facts.Routes...), append([]contract.Table{}, facts.Tables...)
	facts.Seeds, facts.Gaps = append([]contract.Row{}, facts.Seeds...), append([]contract.Gap{}, facts.Gaps...)
	facts.ErrorCodes = slices.DeleteFunc(append([]contract.ErrorCode{}, facts.ErrorCodes...), func(code contract.ErrorCode) bool { return code.Incidental })
	return facts
}
