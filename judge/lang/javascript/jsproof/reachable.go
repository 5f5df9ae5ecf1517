package jsproof

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// fewFiles are quicker to rewrite than is worth the risk of missing one.
const fewFiles = 200

// reachable follows the strings that name a script, from the tests onwards. It
// can miss a computed import, which the harness then reports as beyond mutants.
func reachable(files lang.Files, testFiles, production []string) []string {
	if len(production) <= fewFiles {
		return production
	}
	index := scriptsByName(files.Paths())
	seen := map[string]bool{}
	for queue := slices.Clone(testFiles); len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if seen[from] {
			continue
		}
		seen[from] = true
		file, err := files.Parse(from)
		if err != nil || file == nil {
			continue
		}
		treesitter.Of(file).Root.Walk(func(node *treesitter.Node) bool {
			if specifier := specifierOf(node); specifier != "" {
				queue = append(queue, index.named(from, specifier)...)
			}
			return true
		})
	}
	return slices.DeleteFunc(slices.Clone(production), func(file string) bool { return !seen[file] })
}

// specifierOf gives what an import, an export or a require names.
func specifierOf(node *treesitter.Node) string {
	source := node.Field("source")
	if loadsModule(node) {
		source = node.Field("arguments").First()
	}
	if !source.Is("string") {
		return ""
	}
	return source.First().String()
}

// scriptIndex has each script under its path without an extension and under
// its stem. An index file is also under the path and the names of its folders.
type scriptIndex map[string][]string

func scriptsByName(paths []string) scriptIndex {
	index := scriptIndex{}
	for _, file := range paths {
		if !isScript(file) {
			continue
		}
		keys := []string{"/" + withoutExtension(file), stem(file)}
		if folder := path.Dir(file); stem(file) == "index" {
			keys = append(keys, path.Join("/", folder), path.Base(folder), path.Base(path.Dir(folder)))
		}
		for _, key := range keys {
			index[key] = append(index[key], file)
		}
	}
	return index
}

// named resolves a relative specifier. An alias, a package of the workspace or
// a built file goes by its last word.
func (index scriptIndex) named(from, specifier string) []string {
	specifier = withoutExtension(specifier)
	if found := index[path.Join("/", path.Dir(from), specifier)]; strings.HasPrefix(specifier, ".") && len(found) > 0 {
		return found
	}
	return index[strings.TrimPrefix(path.Base(specifier), "#")]
}

func withoutExtension(file string) string {
	if isScript(file) {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return file
}
