package adopt

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/spec/shelf"
	"lattice/judge/workspace"
)

//go:embed skeleton
var skeleton embed.FS

const agentsFile = "AGENTS.md"

// Adoption is what Init found and did.
type Adoption struct {
	// Projects is empty when the repository already had a manifest.
	Projects []*Project
	Specs    []shelf.Entry
	Files    []File
	// Problems are what doctor would report as missing now.
	Problems []Check
}

// File is one that Init meant to write.
type File struct {
	Path   string
	Action Action
	// Reason says why it was skipped.
	Reason string
}

// Init writes whichever of the first files a repository lacks. It runs none of the repository's commands.
func Init(ctx context.Context, repo *workspace.Local) (*Adoption, error) {
	root, err := os.OpenRoot(repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat("lattice"); err == nil && !info.IsDir() {
		return nil, errors.New("lattice is a file or a link here, and the rules need a folder of that name: move it, and run lattice init again")
	}
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	a := new(Adoption)
	if err := a.writeRules(root, newToolbox(repo.Root, tree)); err != nil {
		return nil, err
	}
	if err := a.writeSkeleton(root); err != nil {
		return nil, err
	}
	if tree, err = repo.WorkingTree(ctx); err != nil {
		return nil, err
	}
	e := &examination{toolbox: newToolbox(repo.Root, tree)}
	e.manifest()
	e.commands()
	a.Problems = e.failed()
	a.Specs, err = shelf.Find(tree, e.specRules())
	return a, err
}

func (a *Adoption) writeRules(root *os.Root, t toolbox) error {
	if _, err := root.Lstat(manifest.Path); err == nil {
		a.Files = append(a.Files, File{Path: manifest.Path, Action: Kept})
		return nil
	}
	a.Projects = t.detect()
	rules, err := renderManifest(filepath.Base(t.root), a.Projects)
	if err = cmp.Or(t.Err, err); err != nil {
		return err
	}
	schema, err := manifest.Schema(gates.Adjustable())
	if err != nil {
		return err
	}
	action, err := create(root, manifest.Path, rules)
	if err != nil {
		return err
	}
	a.Files = append(a.Files, File{Path: manifest.Path, Action: action})
	a.write(create, root, manifest.SchemaPath, schema)
	a.write(create, root, "lattice/.gitignore", []byte("/state/\n"))
	return nil
}

func (a *Adoption) writeSkeleton(root *os.Root) error {
	return fs.WalkDir(skeleton, "skeleton", func(source string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := skeleton.ReadFile(source)
		// Under its real name, the section would instruct agents that work on Lattice itself.
		if file := strings.TrimPrefix(source, "skeleton/"); file == "agents-section.md" {
			a.write(appendSection, root, agentsFile, content)
		} else {
			a.write(create, root, file, content)
		}
		return err
	})
}

// write goes on after a failure, since the judge works without any of these files.
func (a *Adoption) write(how func(*os.Root, string, []byte) (Action, error), root *os.Root, file string, content []byte) {
	action, err := how(root, file, content)
	written := File{Path: file, Action: action}
	if err != nil {
		written.Action, written.Reason = Skipped, err.Error()
	}
	a.Files = append(a.Files, written)
}

// Text says what was found and done, and what to do next.
func (a *Adoption) Text() string {
	var out strings.Builder
	out.WriteString("Found\n")
	for _, p := range a.Projects {
		fmt.Fprintf(&out, "  %s in %s\n", p.Kind(), printable(strings.Replace("/"+p.Dir+"/", "/./", "/the repository's root", 1)[1:]))
		for _, command := range [][2]string{{"setup", p.Setup}, {"build", p.Build}, {"lint", p.Lint}, {"test", p.Test}} {
			if command[1] != "" {
				fmt.Fprintf(&out, "    %-6s %s\n", command[0], printable(command[1]))
			}
		}
		for _, note := range p.Notes {
			fmt.Fprintf(&out, "    %-6s %s\n", "note", printable(note))
		}
		if p.Test == "" {
			fmt.Fprintf(&out, "    %-6s No test command was found: set one in the manifest.\n", "note")
		}
	}
	fmt.Fprintf(&out, "  %s\n\nFiles\n", describeSpecs(a.Specs))
	for _, file := range a.Files {
		fmt.Fprintf(&out, "  %-8s  %s\n", file.Action, strings.TrimSuffix(file.Path+": "+printable(file.Reason), ": "))
	}
	if len(a.Problems) > 0 {
		out.WriteString("\nMissing\n" + Diagnosis{Checks: a.Problems}.lines("  "))
	}
	out.WriteString(`
Next
  1. Read ` + manifest.Path + `, and run: lattice judge
  2. Commit these files. The rules bind once they are on the default branch.
  3. For the next feature, write a spec: lattice spec new NAME
  If anything is amiss: lattice doctor
`)
	return out.String()
}
