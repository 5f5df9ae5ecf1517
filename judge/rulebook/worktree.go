package rulebook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"lattice/judge/durable"
	"lattice/judge/knowledge"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/spec/shelf"
	"lattice/judge/workspace"
)

// SelectionFile is where a selection is kept, unless another place is given.
const SelectionFile = "lattice/state/context-selection.json"

const maxTextBytes = 2 << 20

var errTooLong = errors.New("the text is longer than 2 MiB")

// Worktree is the folder on which the context commands act.
type Worktree struct {
	Root string
	// Manifest is nil when there is none.
	Manifest *manifest.Manifest
}

// Book reads the working tree's entries.
func (p Worktree) Book() (*Book, error) {
	layout := LayoutOf(p.Manifest)
	if err := knowledge.CheckFolder(layout.KnowledgeDir); err != nil {
		return nil, err
	}
	return Load(Folder(p.Root), layout)
}

// Search searches the working tree's book.
func (p Worktree) Search(q Search) (Results, error) {
	b, err := p.Book()
	if err != nil {
		return Results{}, err
	}
	return b.Search(q)
}

// Work is a request that may take more of its text from a spec.
type Work struct {
	Request
	// Spec is a spec's id, or its path from the top of the working tree.
	Spec string `json:"spec"`
}

// Select chooses from the working tree's book. It writes nothing: see Save.
func (p Worktree) Select(ctx context.Context, w Work) (Selection, error) {
	switch {
	case w.Budget < 0:
		return Selection{}, errors.New("the budget must be above 0")
	case len(w.Text) > maxTextBytes:
		return Selection{}, errTooLong
	}
	if w.Spec != "" {
		s, err := p.spec(ctx, w.Spec)
		if err != nil {
			return Selection{}, err
		}
		w.Text += "\n" + TextOfSpec(s)
	}
	b, err := p.Book()
	if err != nil {
		return Selection{}, err
	}
	return b.Select(w.Request), nil
}

func (p Worktree) spec(ctx context.Context, name string) (*spec.Spec, error) {
	if content, err := workspace.Unlisted(p.Root).Read(name); err == nil {
		s, err := spec.Parse(name, content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return s, nil
	}
	folder, err := workspace.OpenFolder(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	entries, err := shelf.Find(folder, manifest.SpecsOf(p.Manifest))
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e shelf.Entry) bool {
		return path.Dir(e.Path) != path.Clean(name) && spec.Locate(e.Path).ID != name && (e.Spec == nil || !e.Spec.AnswersTo(name))
	})
	switch {
	case len(entries) == 0:
		return nil, fmt.Errorf("there is no spec %s: lattice inspect lists them", name)
	case len(entries) > 1:
		return nil, fmt.Errorf("%s could be %s or %s: give its path", name, entries[0].Path, entries[1].Path)
	case entries[0].Err != nil:
		return nil, fmt.Errorf("%s: %w", entries[0].Path, entries[0].Err)
	default:
		return entries[0].Spec, nil
	}
}

// ReadTask reads the text of a task from a file or a stream.
func ReadTask(from io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxTextBytes+1))
	if err != nil {
		return "", err
	}
	return spec.Decode(string(content))
}

// JSON is the selection as it is saved.
func (s Selection) JSON() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	// A selection holds nothing that cannot be encoded.
	_ = encoder.Encode(s)
	return out.Bytes()
}

// Save replaces SelectionFile in one step, and never through a link that leads out of the working tree.
func (p Worktree) Save(s Selection) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return durable.Replace(root, path.Dir(SelectionFile), SelectionFile, s.JSON())
}
