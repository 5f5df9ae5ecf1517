package dashboard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
)

// IndexFile is the first page of an export.
const IndexFile = "index.html"

// Export writes every page that can be reached by links into one folder, and returns the number of files.
func (l Local) Export(ctx context.Context, dir string) (files int, err error) {
	v := &visit{ctx: ctx, history: l.History, readable: l.Repositories, Exported: true}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()

	var wanted []string
	names := map[string]string{}
	v.link = func(target string) string {
		if names[target] == "" {
			names[target], wanted = exportName(target), append(wanted, target)
		}
		return names[target]
	}
	for v.link(trendsTarget); files < len(wanted); files++ {
		content, err := v.export(wanted[files])
		if err != nil {
			return files, err
		}
		if err := root.WriteFile(names[wanted[files]], content, 0o644); err != nil {
			return files, err
		}
	}
	return files, nil
}

func isAsset(target string) bool { return path.Dir(target) == "assets" }

func (v *visit) export(target string) ([]byte, error) {
	if isAsset(target) {
		return fs.ReadFile(assets, target)
	}
	address, err := url.Parse("/" + target)
	if err != nil {
		return nil, err
	}
	made, err := v.open(address)
	return made.body, err
}

// exportName ends in a digest where a target holds a run's id or a filter,
// which can be anything, and can differ only in case.
func exportName(target string) string {
	extension := ".html"
	switch {
	case target == trendsTarget:
		return IndexFile
	case target == runsTarget, target == specsTarget:
		return target + extension
	case isAsset(target):
		return path.Base(target)
	case strings.Count(target, "/") > 1:
		extension = path.Ext(target)
	}
	digest := sha256.Sum256([]byte(target))
	return fmt.Sprintf("%s-%x%s", fileName(strings.TrimSuffix(target, extension)), digest[:6], extension)
}

var unfitForNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// fileName is what every file system can keep of a text.
func fileName(text string) string {
	const maxBytes = 80
	name := strings.Trim(unfitForNames.ReplaceAllString(text, "-"), "-")
	return name[:min(len(name), maxBytes)]
}
