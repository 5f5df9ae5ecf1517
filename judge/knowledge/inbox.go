package knowledge

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Inbox is a folder outside a working tree, where the drafts of its local runs
// wait, since judging changes none of the user's files.
type Inbox string

// InboxOf returns the inbox of the working tree at root.
func InboxOf(cacheDir, root string) Inbox {
	return Inbox(filepath.Join(cacheDir, "drafts", fmt.Sprintf("%.8x", sha256.Sum256([]byte(root)))))
}

func (i Inbox) files() []string { return draftsIn(string(i)) }

func draftsIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && isMarkdown(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Put keeps a draft, and returns its file. An escalation lasts for many runs,
// so a waiting draft of the same failures stands for it, here or in the working tree at root.
func (i Inbox) Put(d Draft, root string) (string, error) {
	content := []byte(d.Markdown())
	written, err := ParseDraft(content)
	if err != nil {
		return "", err
	}
	for _, file := range append(draftsIn(filepath.Join(root, DraftsDir)), i.files()...) {
		other, _ := os.ReadFile(file)
		if waiting, err := ParseDraft(other); err == nil && waiting.SpecFile == written.SpecFile && slices.Equal(waiting.Triggers, written.Triggers) {
			return file, nil
		}
	}
	if err := os.MkdirAll(string(i), 0o700); err != nil {
		return "", err
	}
	file := filepath.Join(string(i), d.Name()+".md")
	return file, os.WriteFile(file, content, 0o600)
}
