package shelf

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lattice/judge/lang"
	"lattice/judge/spec"
)

// standing is how far a file's path makes it a spec.
type standing int

const (
	never standing = iota
	// possible is a spec if it defines criteria, or seems to and cannot be read.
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
		return entry.Err != nil && (s >= likely || entry.showsCriteria)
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
		"plan", "tasks", "verify", "review", "report", "audit", "checklist", "traceability", "报告", "模板",
	}
)

func (s *Shelf) standingOf(file string) standing {
	if slices.Contains(s.named, file) {
		return named
	}
	if !spec.IsYAMLFile(file) && !strings.EqualFold(path.Ext(file), ".md") {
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
	case lang.Under(file, "specs", "spec") && (spec.IsYAMLFile(file) || name == "spec.md"):
		return likely
	case lang.InTestFolder(file), isAside(file):
		return never
	default:
		return possible
	}
}

// isAside matches test-plan.md, README.zh.md, AUDIT_pay.md and tasks-E1.md, but
// not plan-upgrades.md or audit-log.md, which may be features.
func isAside(file string) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	words := append(strings.Fields(spec.Words(stem)), "")
	return len(words) > 1 && slices.ContainsFunc(asideNames, func(name string) bool {
		last := words[len(words)-2]
		isLabel := strings.HasPrefix(stem, strings.ToUpper(name)) || strings.ContainsAny(words[1], "0123456789")
		return last == name || name[0] >= utf8.RuneSelf && strings.HasSuffix(last, name) || words[0] == name && isLabel
	})
}

// accompanies reports whether a Markdown file lies in or below another spec's folder.
func accompanies(file string, owned map[string]bool) bool {
	for dir := path.Dir(file); dir != "." && !spec.IsYAMLFile(file); dir = path.Dir(dir) {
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

// signs are the words, in lower case, of a heading or label above criteria that have no ids.
var signs = []string{"acceptance", "scenario", "验收", "驗收", "场景", "場景", "受け入れ", "受入"}

// mayBeSpec spares the parsing of most documents.
func mayBeSpec(file string, content []byte) bool {
	if spec.IsYAMLFile(file) {
		return spec.MayBeYAML(content)
	}
	// UTF-16 hides its words.
	return spec.OwnsFolder(file) || bytes.IndexByte(content, 0) >= 0 || showsCriteria(content)
}

// showsCriteria looks for a line that starts with an AC id, or for one of the
// signs beside a numbered or named part.
func showsCriteria(content []byte) bool {
	var hasSign, hasPart bool
	for line := range bytes.Lines(content) {
		const enough = 120
		start := strings.ToLower(spec.Fold(string(line[:min(enough, len(line))])))
		if startsWithID(start) {
			return true
		}
		if trimmed := strings.TrimLeft(start, " \t\ufeff"); strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "**") {
			has := func(word string) bool { return strings.Contains(trimmed, word) }
			hasSign, hasPart = hasSign || slices.ContainsFunc(signs, has), hasPart || slices.ContainsFunc(parts, has)
		}
	}
	return hasSign && hasPart
}

// parts are the words for what holds such criteria.
var parts = []string{"requirement", "requisito", "story", "需求", "要件", "故事"}

// startsWithID looks past markup, a running number, a ticked box and a mark in brackets.
func startsWithID(line string) bool {
	before, after, found := strings.Cut(line, "ac")
	if _, rest, bracketed := strings.Cut(before, "]"); bracketed {
		before = rest
	}
	after = strings.TrimLeft(after, " #")
	return found && after != "" && strings.ContainsRune("-_.0123456789", rune(after[0])) && !strings.ContainsFunc(before, unicode.IsLetter)
}
