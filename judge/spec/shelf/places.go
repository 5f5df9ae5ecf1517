package shelf

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/spec"
)

// standing is how far a file's path makes it a spec.
type standing int

const (
	never standing = iota
	// possible is a spec if it defines criteria.
	possible
	// likely is also reported when it cannot be read.
	likely
	// certain is a spec whatever it holds.
	certain
	// named is one even beside another spec.
	named
)

func (s standing) admits(entry Entry) bool {
	if entry.Spec == nil {
		return entry.Err != nil && s >= likely
	}
	isOfTool := entry.Spec.Dialect != spec.FreeForm && entry.Spec.Dialect != spec.Lattice
	return s >= certain || len(entry.Spec.Criteria) > 0 || s == likely && isOfTool
}

var (
	// asideFolders hold patterns for specs, samples of them, or those that no longer apply.
	asideFolders = []string{"template", "templates", "_templates", "example", "examples", "samples", "fixtures", "__fixtures__", "archive", "archived", "_archive"}
	// asideNames are documents that talk about criteria, and own none.
	asideNames = []string{
		"readme", "changelog", "contributing", "agents", "claude", "gemini", "skill", "template", "example",
		"plan", "tasks", "verify", "review", "report", "checklist", "traceability", "报告", "模板",
	}
)

func isYAML(file string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
}

func (s *Shelf) standingOf(file string) standing {
	if slices.Contains(s.named, file) {
		return named
	}
	if !isYAML(file) && !strings.EqualFold(path.Ext(file), ".md") {
		return never
	}
	if slices.Contains(s.rules.Paths, file) {
		return named
	}
	below, inDir := strings.CutPrefix(file, s.rules.Dir+"/")
	if inDir = inDir || s.rules.Dir == "."; strings.Contains(file, "/.locks/") || strings.Contains("/"+file, "/openspec/changes/archive/") {
		return never
	}
	listed := slices.ContainsFunc(s.rules.Paths, func(glob string) bool { return spec.Covers(glob, file) })
	name := strings.ToLower(path.Base(file))
	switch {
	case inDir && name == "spec.md":
		return certain
	case inDir && !isGuide(below), listed && !isGuide(name):
		return likely
	default:
		return byConvention(file, name)
	}
}

func isGuide(file string) bool {
	file = strings.ToLower(file)
	return strings.Contains(file, "readme") || strings.Contains(file, "template")
}

// byConvention judges a file of which the manifest says nothing.
func byConvention(file, name string) standing {
	outer, _, inKiro := strings.Cut("/"+file, "/.kiro/specs/")
	if at := strings.Index("/"+file, "/openspec/"); at >= 0 {
		outer = ("/" + file)[:at]
	}
	// Below a tool's own folder, a feature may be called anything.
	around := strings.TrimPrefix(outer+"/"+name, "/")
	if outer == "/"+file {
		around = file
		if dir := path.Dir(file); spec.OwnsFolder(file) && path.Base(path.Dir(dir)) == "specs" {
			around = path.Join(path.Dir(dir), name)
		}
	}
	switch {
	case lang.Foreign(around), strings.Contains("/"+around, "/."), lang.Under(strings.ToLower(around), asideFolders...):
		return never
	case inKiro && (name == "requirements.md" || name == "bugfix.md"), name == "spec.md" && spec.Locate(file).Capability != "":
		return certain
	case inKiro, outer != "/"+file:
		return never
	case lang.Under(file, "specs", "spec") && (isYAML(file) || name == "spec.md"):
		return likely
	case lang.InTestFolder(file), slices.ContainsFunc(asideNames, func(word string) bool { return namesAside(name, word) }):
		return never
	default:
		return possible
	}
}

// namesAside matches test-plan.md and README.zh.md, but not plan-upgrades.md.
func namesAside(name, word string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return strings.HasSuffix(" "+spec.Words(stem), " "+word) || word[0] >= 0x80 && strings.HasSuffix(stem, word) || word == "readme" && strings.HasPrefix(stem, word)
}

// accompanies reports whether a Markdown file lies in or below another spec's folder.
func accompanies(file string, owned map[string]bool) bool {
	for dir := path.Dir(file); dir != "." && !isYAML(file); dir = path.Dir(dir) {
		if owned[dir] {
			return true
		}
	}
	return false
}

// isOwnFolder tells specs/pay from docs, which a requirements.md shares with all else.
func (s *Shelf) isOwnFolder(dir string) bool {
	return dir != s.rules.Dir && !slices.Contains([]string{".", "doc", "docs", "spec", "specs"}, path.Base(dir))
}

// signs are what every Markdown dialect has one of, in lower case.
var signs = []string{"acceptance", "scenario", "requirement", "requisito", "criteri", "验收", "驗收", "场景", "需求", "要件"}

// mayBeSpec spares the parsing of most documents.
func mayBeSpec(file string, content []byte) bool {
	if isYAML(file) {
		return spec.MayBeYAML(content)
	}
	// UTF-16 hides its words.
	if spec.OwnsFolder(file) || bytes.IndexByte(content, 0) >= 0 || bytes.Contains(content, []byte("AC-")) {
		return true
	}
	lower := bytes.ToLower(content)
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(lower, []byte(sign)) }) || spec.MayCite(content)
}
