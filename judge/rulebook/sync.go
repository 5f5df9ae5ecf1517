package rulebook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/durable"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// ErrConflict marks a sync that context.central.conflict refuses.
var ErrConflict = errors.New("context.central.conflict is fail")

// Synced says what a sync changed. Its paths are the central repository's.
type Synced struct {
	// Commit is empty when the manifest names no central repository.
	Commit   string   `json:"commit"`
	CacheDir string   `json:"cache_dir"`
	Pages    int      `json:"pages"`
	Added    []string `json:"added"`
	Updated  []string `json:"updated"`
	Removed  []string `json:"removed"`
	// Conflicts are the pages that differ from the project's of the same name.
	Conflicts []Conflict `json:"conflicts"`
	// Skipped are links, hidden pages, and those with a path or a size that is not safe to copy.
	Skipped []string `json:"skipped"`
	// DryRun means that the cache is still as it was.
	DryRun bool `json:"dry_run"`
}

// Conflict is two pages of one name. Its paths are the project's.
type Conflict struct {
	Winner string `json:"winner"`
	Loser  string `json:"loser"`
}

// cacheMark is the cache's .gitignore. It also tells a folder that a sync may replace.
const cacheMark = "# lattice context sync replaces this folder.\n*\n"

// Sync makes the cache a copy of the central repository's pages. After an error, the cache is as it was.
func (p Worktree) Sync(ctx context.Context) (Synced, error) { return p.sync(ctx, false) }

// SyncStatus says what Sync would change.
func (p Worktree) SyncStatus(ctx context.Context) (Synced, error) { return p.sync(ctx, true) }

func (p Worktree) sync(ctx context.Context, dryRun bool) (Synced, error) {
	layout := LayoutOf(p.Manifest)
	result := Synced{DryRun: dryRun, CacheDir: layout.CentralDir, Added: []string{}, Updated: []string{}, Removed: []string{}, Conflicts: []Conflict{}, Skipped: []string{}}
	if p.Manifest == nil || p.Manifest.CentralRepo == "" {
		return result, nil
	}
	if err := errors.Join(checkPolicy(p.Manifest), p.checkCache(layout)); err != nil {
		return Synced{}, err
	}
	pages, err := p.pull(ctx, &result)
	if err != nil {
		return Synced{}, fmt.Errorf("cannot read the central repository, so %s is unchanged: %w", layout.CentralDir, err)
	}
	// This is the lock that lattice learn takes.
	unlock, err := durable.LockFolder(ctx, p.Root)
	if err != nil {
		return Synced{}, err
	}
	defer func() { _ = unlock() }()

	next := withCache{Folder(p.Root), layout.CentralDir, pages}
	book, err := Load(next, layout)
	if err != nil {
		return Synced{}, err
	}
	result.Conflicts = book.conflicts()
	if spec.Words(p.Manifest.CentralConflict) == "fail" && len(result.Conflicts) > 0 {
		first := result.Conflicts[0]
		return Synced{}, fmt.Errorf("%w, and %s differs from the central %s: rename or remove one",
			ErrConflict, first.Winner, strings.TrimPrefix(first.Loser, layout.CentralDir+"/"))
	}
	next.compare(layout, &result)
	if dryRun {
		return result, nil
	}
	return result, next.replace()
}

func checkPolicy(m *manifest.Manifest) error {
	if !slices.Contains([]string{"", "read only", "read write"}, spec.Words(m.CentralMode)) {
		return fmt.Errorf("context.central.mode is %q: use read-only or read-write", m.CentralMode)
	}
	if !slices.Contains([]string{"", "project wins", "prefer local", "central wins", "prefer remote", "fail"}, spec.Words(m.CentralConflict)) {
		return fmt.Errorf("context.central.conflict is %q: use project-wins, central-wins or fail", m.CentralConflict)
	}
	return nil
}

// checkCache refuses a folder whose replacement could lose anything.
func (p Worktree) checkCache(layout Layout) error {
	dir, folder := layout.CentralDir, Folder(p.Root)
	refuse := func(cause string) error { return fmt.Errorf("context.central.cache_dir is %s, which %s", dir, cause) }
	if !filepath.IsLocal(dir) || slices.Contains(strings.Split(strings.ToLower(dir), "/"), ".git") {
		return refuse("is outside the working tree")
	}
	for _, kept := range []string{layout.KnowledgeDir, ContextDir, SpecDir} {
		if dir == kept || within(kept, dir) {
			return refuse("would replace " + kept)
		}
	}
	if link := folder.linkOn(dir); link != "" {
		return refuse("leads through the link " + link)
	}
	entries, err := os.ReadDir(filepath.Join(p.Root, dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse("cannot be read: " + err.Error())
	}
	mark, _ := folder.Read(dir + "/.gitignore")
	shells := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".remote" })
	if len(entries) > 0 && dir != defaultCentralDir && string(mark) != cacheMark && !shells {
		return refuse("holds files that no sync wrote: name an empty folder")
	}
	return nil
}

// pull reads the pages from git's objects. With no checkout, nothing of the remote's is followed or run.
func (p Worktree) pull(ctx context.Context, result *Synced) (map[string][]byte, error) {
	clone, err := workspace.OpenClone(ctx, p.Root, p.Manifest.CentralRepo)
	if err != nil {
		return nil, err
	}
	defer clone.Close()
	result.Commit, result.Skipped = clone.Default.Commit, append(result.Skipped, clone.Default.Links...)
	pages, total := map[string][]byte{}, 0
	for _, file := range clone.Default.Paths() {
		if !isMarkdown(file) {
			continue
		}
		content, err := clone.Default.Read(file)
		if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
			return nil, err
		}
		if err != nil || len(content) > maxFileBytes || !fs.ValidPath(file) || strings.Contains("/"+file, "/.") || strings.Contains(file, `\`) {
			result.Skipped = append(result.Skipped, file)
			continue
		}
		if pages[file], total = content, total+len(content); total > maxBookBytes || len(pages) > maxEntries {
			return nil, fmt.Errorf("it is past the limit of %d pages or %d MiB", maxEntries, maxBookBytes>>20)
		}
	}
	slices.Sort(result.Skipped)
	return pages, nil
}

func (b *Book) conflicts() []Conflict {
	conflicts := []Conflict{}
	for _, e := range b.Entries {
		if e.OverriddenBy != "" && b.Entry(e.OverriddenBy).sum != e.sum {
			conflicts = append(conflicts, Conflict{Winner: e.OverriddenBy, Loser: e.Path})
		}
	}
	return conflicts
}
