package rulebook

import (
	"cmp"
	"path"
	"strings"

	"lattice/judge/knowledge"
	"lattice/judge/manifest"
	"lattice/judge/spec"
)

// The fixed places of the two layouts.
const (
	ContextDir = "lattice/context"
	SpecDir    = ".team-agent/spec"
	TeamDir    = SpecDir + "/team"
	AppDir     = SpecDir + "/app"

	defaultCentralDir = ContextDir + "/.central"
	// stagingName is the folder beside the cache in which a sync builds the next.
	stagingName = ".lattice-sync"
)

// Layer says whose an entry is.
type Layer string

// The layers.
const (
	// Team is all of SpecDir that is not App.
	Team Layer = "team"
	App  Layer = "app"
	// Project is the manifest's knowledge folder.
	Project Layer = "project"
	// Map is the other pages of ContextDir, such as README.md and external.md.
	Map Layer = "map"
	// Central is the copy of the central repository.
	Central Layer = "central"
)

// Kind says what an entry is for.
type Kind string

// The kinds.
const (
	RoutePage     Kind = "route"
	FocusedRule   Kind = "rule"
	KnowledgePage Kind = "knowledge"
)

// Layout holds the places that a manifest can move.
type Layout struct {
	KnowledgeDir, CentralDir string
	// CentralWins lets a central page override the project's of the same name.
	CentralWins bool
}

// LayoutOf takes nil for a repository without a manifest.
func LayoutOf(m *manifest.Manifest) Layout {
	m = cmp.Or(m, &manifest.Manifest{})
	policy := spec.Words(m.CentralConflict)
	return Layout{
		KnowledgeDir: cmp.Or(m.KnowledgeDir, manifest.DefaultKnowledgeDir),
		CentralDir:   path.Clean(cmp.Or(m.CentralDir, defaultCentralDir)),
		CentralWins:  policy == "central wins" || policy == "prefer remote",
	}
}

// Classify reports whether a path is that of an entry, and of what sort.
func (l Layout) Classify(file string) (layer Layer, kind Kind, ok bool) {
	if !isMarkdown(file) || strings.Contains(file, stagingName) {
		return "", "", false
	}
	switch kind = KnowledgePage; {
	case within(file, l.CentralDir):
		// The shell Lattice keeps its clone in .remote.
		if strings.Contains(file[len(l.CentralDir):], "/.") {
			return "", "", false
		}
		layer = Central
	case within(file, AppDir):
		layer, kind = App, FocusedRule
	case within(file, SpecDir):
		layer, kind = Team, FocusedRule
	case within(file, knowledge.DraftsDir), within(file, defaultCentralDir):
		return "", "", false
	case within(file, l.KnowledgeDir):
		layer = Project
	case within(file, ContextDir):
		layer = Map
	default:
		return "", "", false
	}
	if name := path.Base(file); strings.EqualFold(name, "index.md") || strings.EqualFold(name, "README.md") {
		kind = RoutePage
	}
	return layer, kind, true
}

// sharedName is the same for a central page and the project's page that stands for it.
func (l Layout) sharedName(file string) string {
	name, central := strings.CutPrefix(file, l.CentralDir+"/")
	if !central {
		return strings.ToLower(strings.TrimPrefix(file, l.KnowledgeDir+"/"))
	}
	if copied, ok := strings.CutPrefix(name, "projects/"); ok && strings.Contains(copied, "/") {
		_, name, _ = strings.Cut(copied, "/")
	}
	return strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(name, ContextDir+"/"), "knowledge/"))
}

func within(file, dir string) bool {
	return dir == "." || len(file) > len(dir) && file[len(dir)] == '/' && strings.HasPrefix(file, dir)
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }
