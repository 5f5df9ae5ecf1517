package workspace

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Limits on one commit. A few tree objects can describe billions of files.
const (
	maxFiles     = 500_000
	maxTreeBytes = 4 << 30
	maxReadBytes = 32 << 20
)

// ErrTooLarge marks a commit or file that is over a limit.
var ErrTooLarge = errors.New("too large")

// Tree is the files of one commit, read from git and never from a checkout.
type Tree struct {
	Commit string
	// Digest is the same for two commits with the same files.
	Digest string
	// Links and Submodules list the entries that are not regular files.
	Links      []string
	Submodules []string

	repo  *Repo
	paths []string
	files map[string]file
	// pointers has the id of each link and submodule.
	pointers map[string]string
}

type file struct {
	id         string
	executable bool
}

// Tree lists a commit.
func (r *Repo) Tree(ctx context.Context, commit string) (*Tree, error) {
	tree := &Tree{Commit: commit, repo: r, files: map[string]file{}, pointers: map[string]string{}}
	listing := sha256.New()
	err := r.list(ctx, commit, func(fields []string, path string) bool {
		mode, id := fields[0], fields[2]
		_, _ = io.WriteString(listing, mode+id+path+"\x00")
		switch mode {
		case "040000":
		case "120000":
			tree.Links, tree.pointers[path] = append(tree.Links, path), id
		case "160000":
			tree.Submodules, tree.pointers[path] = append(tree.Submodules, path), id
		default:
			tree.paths = append(tree.paths, path)
			tree.files[path] = file{id: id, executable: mode == "100755"}
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(tree.paths)
	tree.Digest = hex.EncodeToString(listing.Sum(nil))
	return tree, nil
}

// CheckSize refuses a commit whose files are over the limit. Git opens every one of them for it.
func (r *Repo) CheckSize(ctx context.Context, commit string) error {
	var total int64
	return r.list(ctx, commit, func(fields []string, _ string) bool {
		size, _ := strconv.ParseInt(fields[3], 10, 64) // Folders and submodules have none.
		total += size
		return total <= maxTreeBytes
	}, "--long")
}

// list visits a commit's entries, until they are too many or visit finds them too large.
func (r *Repo) list(ctx context.Context, commit string, visit func(fields []string, path string) bool, flags ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := slices.Concat([]string{"ls-tree", "-r", "-t", "-z", "--full-tree"}, flags, []string{"--end-of-options", commit})
	var stderr bytes.Buffer
	cmd := r.git.command(ctx, args...)
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return gitError(args, &stderr, err)
	}
	listing := bufio.NewReaderSize(pipe, 64<<10)
	for entries := 1; ; entries++ {
		entry, _ := listing.ReadString(0) // A broken pipe shows in git's exit status.
		facts, path, found := strings.Cut(strings.TrimSuffix(entry, "\x00"), "\t")
		if !found {
			break
		}
		if entries > maxFiles || !visit(strings.Fields(facts), path) {
			cancel()
			_ = cmd.Wait()
			return fmt.Errorf("the commit is %w: the limits are %s files and folders, and %s",
				ErrTooLarge, humanize.Comma(maxFiles), humanize.IBytes(maxTreeBytes))
		}
	}
	if err := cmd.Wait(); err != nil {
		return gitError(args, &stderr, err)
	}
	return nil
}

// Paths lists the regular files, sorted. The caller must not change the list.
func (t *Tree) Paths() []string { return t.paths }

// ID is a file's blob id, or empty when there is no such file.
func (t *Tree) ID(path string) string { return t.files[path].id }

// Identity stands for whatever is at a path: a file, a link or a submodule.
func (t *Tree) Identity(path string) string {
	if id, ok := t.pointers[path]; ok {
		return "to " + id
	}
	return t.ID(path)
}

// Executable reports whether a file has its execute bit set.
func (t *Tree) Executable(path string) bool { return t.files[path].executable }

// Under lists the regular files at any depth below a folder.
func (t *Tree) Under(dir string) []string {
	if dir == "." {
		return t.paths
	}
	first, _ := slices.BinarySearch(t.paths, dir+"/")
	end, _ := slices.BinarySearch(t.paths, dir+string('/'+1))
	return t.paths[first:end]
}

// Read returns a file's content.
func (t *Tree) Read(path string) ([]byte, error) {
	f, ok := t.files[path]
	if !ok {
		return nil, checkRead(path, false, 0)
	}
	content, err := t.repo.blobs.read(t.repo.git, f.id)
	if errors.Is(err, ErrTooLarge) {
		return nil, checkRead(path, true, maxReadBytes+1)
	}
	return content, err
}

func checkRead(path string, exists bool, size int64) error {
	if !exists {
		return &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	if size > maxReadBytes {
		return fmt.Errorf("%s is %w to read: the limit is %s", path, ErrTooLarge, humanize.IBytes(maxReadBytes))
	}
	return nil
}
