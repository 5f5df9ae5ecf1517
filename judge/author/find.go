package author

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

var errNoSpec = errors.New("no spec is under way: start one with lattice spec new NAME")

// unknownSpec is a name that no spec has.
type unknownSpec struct{ name, hint string }

func (e unknownSpec) Error() string { return fmt.Sprintf("there is no spec %q%s", e.name, e.hint) }

// severalSpecs holds the ids of those that could be meant.
type severalSpecs []string

func (e severalSpecs) Error() string {
	return "name the spec, which could be any of: " + strings.Join(e, ", ")
}

// listSpecs looks only where specs are usually kept. Any other is named by its path.
func (d *Desk) listSpecs() []string {
	var files []string
	for _, place := range [][2]string{
		{d.specs.Dir, "*/spec.md"}, {"specs", "*/spec.md"}, {".kiro/specs", "*/requirements.md"}, {".kiro/specs", "*/bugfix.md"},
		{"openspec/changes", "*/specs/*/spec.md"},
	} {
		found, _ := fs.Glob(os.DirFS(filepath.Join(d.Root, place[0])), place[1])
		for _, file := range found {
			files = append(files, path.Join(place[0], file))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// find returns the file of a spec that is named by its id, folder or file, or else of the one under way.
func (d *Desk) find(name string) (string, error) {
	if name = cmp.Or(name, d.specs.Active); name == "" {
		return d.current()
	}
	folder := workspace.Unlisted(d.Root)
	places := []string{path.Join(d.specs.Dir, name), path.Join(d.here, name), path.Clean(name)}
	if filepath.IsAbs(name) {
		places = []string{(&workspace.Local{Root: d.Root}).Relative(name)}
	}
	for _, place := range places {
		if base := path.Base(place); base == "plan.md" || base == "tasks.md" {
			place = path.Dir(place)
		}
		for _, ending := range []string{"/spec.md", "/requirements.md", "/bugfix.md", "", ".yaml", ".yml", ".md"} {
			if file := path.Clean(place + ending); folder.ID(file) != "" && (spec.IsYAMLFile(file) || path.Ext(file) == ".md") {
				return file, nil
			}
		}
	}
	all := d.listSpecs()
	named := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		at := spec.Locate(file)
		return !strings.EqualFold(at.ID, name) && path.Base(at.Proposal) != name
	})
	if len(named) == 0 {
		return "", unknownSpec{name, manifest.Suggest(name, idsOf(all))}
	}
	return only(named)
}

// current goes by the folder, the branch's name, and what is unfinished. It never goes by file times.
func (d *Desk) current() (string, error) {
	all := d.listSpecs()
	for _, file := range all {
		if strings.HasPrefix(d.here+"/", path.Dir(file)+"/") || spec.Locate(file).ID == path.Base(d.Branch) {
			return file, nil
		}
	}
	var unfinished []string
	latest, latestAt := "", ""
	for _, file := range all {
		finished, at := d.peek(file)
		if !finished {
			unfinished = append(unfinished, file)
		} else if at > latestAt {
			latest, latestAt = file, at
		}
	}
	switch {
	case len(unfinished) > 0:
		return only(unfinished)
	case latest == "":
		return "", errNoSpec
	default:
		return latest, nil
	}
}

// peek reads no more of a spec than its front matter, since there may be hundreds.
func (d *Desk) peek(file string) (finished bool, updated string) {
	fields := d.frontMatter(file)
	status, _, _ := strings.Cut(spec.Words(fields["status"].Text), " ")
	if status == "" {
		list, _ := d.read(path.Join(cmp.Or(spec.Locate(file).Proposal, path.Dir(file)), "tasks.md"))
		return list != nil && !bytes.Contains(list, []byte("[ ] ")) && !bytes.Contains(list, []byte("[-] ")), ""
	}
	if spec.Status(status) == spec.Deprecated {
		return true, ""
	}
	return spec.Status(status) == spec.Verified, fields["updated_at"].Text
}

func only(files []string) (string, error) {
	if len(files) > 1 {
		return "", severalSpecs(idsOf(files))
	}
	return files[0], nil
}

func idsOf(files []string) []string {
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = spec.Locate(file).ID
	}
	return ids
}

// Has reports whether a spec goes by a name.
func (d *Desk) Has(name string) bool {
	_, err := d.find(name)
	return err == nil
}
