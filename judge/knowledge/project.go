package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"lattice/judge/durable"
	"lattice/judge/lazy"
	"lattice/judge/manifest"
)

// DraftsDir holds the drafts, and below it those that were promoted or discarded.
const DraftsDir = "lattice/context/drafts"

const (
	promotedDir   = DraftsDir + "/promoted"
	discardedDir  = DraftsDir + "/discarded"
	reviewsDir    = "lattice/state/knowledge-reviews"
	promotionsDir = "lattice/state/learn-promotions"
)

// Options say where a project is, and who acts on it.
type Options struct {
	// Root is the top of the working tree.
	Root     string
	Manifest *manifest.Manifest
	Inbox    Inbox
	Now      time.Time
	// Agent is the name of the agent that runs the command, if one does.
	Agent string
}

// Project is the drafts, knowledge and audit records of a working tree.
type Project struct {
	Options
	disk   disk
	unlock func() error
}

// Open waits until no other command works on the project's lessons.
func Open(ctx context.Context, options Options) (*Project, error) {
	if err := CheckFolder(options.Manifest.KnowledgeDir); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(options.Root)
	if err != nil {
		return nil, err
	}
	unlock, err := durable.LockFolder(ctx, options.Root)
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Project{Options: options, disk: disk{root}, unlock: unlock}, nil
}

// CheckFolder says why lessons cannot be written to a manifest's knowledge folder.
func CheckFolder(dir string) error {
	if !filepath.IsLocal(dir) {
		return fmt.Errorf("context.knowledge.dir is %s, which is outside the repository", dir)
	}
	return nil
}

// Close lets other commands in.
func (p *Project) Close() error { return errors.Join(p.unlock(), p.disk.root.Close()) }

// Refusal is an error that a person's edit or decision can put right.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

const errBlank = Refusal("the lesson is blank")

// drafts lists the waiting drafts: by their path in the repository, or by their absolute path in the inbox.
func (p *Project) drafts() []string {
	files := slices.DeleteFunc(p.disk.Under(DraftsDir), func(file string) bool {
		return !isMarkdown(file) || strings.EqualFold(path.Base(file), "README.md") || within(promotedDir, file) || within(discardedDir, file)
	})
	return append(files, p.Inbox.files()...)
}

func within(dir, file string) bool {
	return strings.HasPrefix(file, dir+"/") || dir == "." && filepath.IsLocal(file)
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// relative turns a path that the user gave into one from the top of the working tree.
func (p *Project) relative(name string) string {
	if inside, err := filepath.Rel(p.Root, name); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path.Clean(filepath.ToSlash(name))
}

// ErrNoDraft means that a name is no waiting draft's.
var ErrNoDraft = errors.New("not a waiting draft")

// find returns the waiting draft that has a name or a path.
func (p *Project) find(name string) (string, error) {
	drafts := p.drafts()
	found := slices.DeleteFunc(slices.Clone(drafts), func(file string) bool {
		return file != p.relative(name) && file != name && stem(file) != name && path.Base(file) != name
	})
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s is %w in %s: lattice learn list shows them", name, ErrNoDraft, DraftsDir)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%s could be %s: give its path", name, strings.Join(found, " or "))
	}
}

func (p *Project) content(file string) ([]byte, error) {
	if filepath.IsAbs(file) {
		return os.ReadFile(file)
	}
	return p.disk.Read(file)
}

func (p *Project) read(file string) (Draft, error) {
	content, err := p.content(file)
	if err != nil {
		return Draft{}, err
	}
	d, err := ParseDraft(content)
	if d.RunID = cmp.Or(d.RunID, stem(file)); err != nil {
		return d, refuse("%s: %v", file, err)
	}
	return d, nil
}

// Add writes a new draft to the drafts folder, and returns its path.
func (p *Project) Add(name string, d Draft) (string, error) {
	if name = strings.TrimSuffix(name, ".md"); !draftName().MatchString(name) || utf8.RuneCountInString(name) > maxNameLength || strings.EqualFold(name, "README") {
		return "", fmt.Errorf("%q cannot name a draft: use up to 70 letters, digits, hyphens, dots and underscores", name)
	}
	d.RunID = cmp.Or(d.RunID, name)
	return p.add(name+".md", []byte(d.Markdown()))
}

var draftName = lazy.Regexp(`^[\pL\pN][\pL\pN_.-]*$`)

const maxNameLength = 70

func (p *Project) add(name string, content []byte) (string, error) {
	file := path.Join(DraftsDir, name)
	if p.disk.exists(file) {
		return "", refuse("%s exists already", file)
	}
	return file, p.disk.write(file, content)
}

// Fetch returns a waiting draft's path in the drafts folder, and moves it there from the inbox if need be.
func (p *Project) Fetch(name string) (string, error) {
	file, err := p.find(name)
	if err != nil || !filepath.IsAbs(file) {
		return file, err
	}
	content, err := p.content(file)
	if err != nil {
		return "", err
	}
	moved, err := p.add(filepath.Base(file), content)
	if err != nil {
		return "", err
	}
	return moved, os.Remove(file)
}

// State is what a waiting draft needs next.
type State string

// The states of a draft.
const (
	Unreadable State = "unreadable"
	Blank      State = "blank"
	Unreviewed State = "unreviewed"
	Rejected   State = "rejected"
	// Edited drafts have changed since they were approved.
	Edited   State = "edited"
	Approved State = "approved"
)

// Waiting is a draft that is neither promoted nor discarded.
type Waiting struct {
	Name     string `json:"name"`
	File     string `json:"file"`
	State    State  `json:"state"`
	Category string `json:"failure_category"`
	Lesson   string `json:"lesson"`
}

// Listing is all that a project is learning, and has learnt.
type Listing struct {
	Drafts  []Waiting `json:"drafts"`
	Lessons []Lesson  `json:"lessons"`
	// Problems names the files that cannot be read.
	Problems []string `json:"problems"`
}

// List reads the drafts and the lessons.
func (p *Project) List() Listing {
	lessons, problems := readLessons(p.disk, p.Manifest.KnowledgeDir, p.Now)
	listing := Listing{Drafts: []Waiting{}, Lessons: append([]Lesson{}, lessons...), Problems: []string{}}
	reviews := p.reviews()
	for _, file := range p.drafts() {
		d, err := p.read(file)
		state := Unreadable
		if err == nil {
			state, _ = p.stateOf(file, d, reviews)
		} else {
			problems = append(problems, err)
		}
		listing.Drafts = append(listing.Drafts, Waiting{Name: stem(file), File: file, State: state, Category: d.Category, Lesson: d.Lesson})
	}
	for _, review := range reviews {
		problems = append(problems, review.fault)
	}
	for _, lesson := range lessons {
		problems = append(problems, lesson.faults...)
	}
	for _, problem := range problems {
		if problem != nil {
			listing.Problems = append(listing.Problems, problem.Error())
		}
	}
	return listing
}
