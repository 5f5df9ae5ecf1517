package code

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

const mocksFolder = "__mocks__"

// automaticMocks finds the new files that Jest and Vitest would load, by their
// place alone, instead of the project's own module or one that old tests use.
func (c *comparison) automaticMocks() (signs []sign) {
	var used map[string]bool
	for _, f := range c.head {
		folder, module := mocked(f.path)
		if module == "" || f.code == nil || lang.Incidental(f.path) || f.code.Shadows != nil && f.code.Shadows(c.Head, f.path) {
			continue
		}
		if f.before != nil {
			if _, was := mocked(f.before.path); was == module {
				continue
			}
		}
		own := f.code.Resolve(c.Head, c.locator, path.Join(folder, mocksFolder), "./"+module)
		if len(own) > 0 && standingOf(c.Head, own[0]) != tests {
			signs = append(signs, f.whole(replacesCode, "is a new automatic mock of "+own[0], ""))
			continue
		}
		if used == nil {
			used = c.loadedByOldTests(f.code)
		}
		if used[module] {
			signs = append(signs, f.whole(replacesCode, "is a new automatic mock of "+module+", which existing tests use", ""))
		}
	}
	return signs
}

// mocked gives the folder that holds a file's folder of mocks, and the module that it stands for.
func mocked(file string) (folder, module string) {
	folder, module, _ = strings.Cut("/"+file, "/"+mocksFolder+"/")
	return strings.TrimPrefix(folder, "/"), strings.TrimSuffix(strings.TrimSuffix(module, path.Ext(module)), "/index")
}

// loadedByOldTests names the modules that the base's tests in a language import, through any of its files.
func (c *comparison) loadedByOldTests(language *lang.Code) map[string]bool {
	modules, seen := map[string]bool{}, map[string]bool{}
	queue := slices.DeleteFunc(slices.Clone(c.MergeBase.Paths()), func(name string) bool {
		return catalog.CodeOf(name) != language || !catalog.ServesTests(name) || lang.Foreign(name) || lang.Under(name, mocksFolder)
	})
	for ; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		f := c.open(c.MergeBase, queue[0])
		if f == nil {
			continue
		}
		// What cannot be parsed imports nothing.
		if outline, _ := f.outline(); outline != nil {
			for _, module := range outline.Imports {
				modules[strings.TrimPrefix(module.Text, "node:")] = true
				queue = append(queue, f.code.Resolve(c.MergeBase, c.locator, f.path, module.Text)...)
			}
		}
	}
	return modules
}
