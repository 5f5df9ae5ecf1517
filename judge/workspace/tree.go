package workspace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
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
	size       int64
	executable bool
}

// Tree lists a commit.
func (r *Repo) Tree(ctx context.Context, commit string) (*Tree, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := []string{"ls-tree", "-r", "-t", "-z", "--long", "--full-tree", "--end-of-options", commit}
	var stderr bytes.Buffer
	cmd := r.git.command(ctx, args...)
	cmd.Stderr = &stderr
	listing, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, gitError(args, &stderr, err)
	}
	tree := &Tree{Commit: commit, repo: r, files: map[string]file{}, pointers: map[string]string{}}
	if err := tree.fill(bufio.NewReader(listing)); err != nil {
		cancel()
		_ = cmd.Wait()
		return nil, err
	}
	if err := cmd.Wait(); err != nil {
		return nil, gitError(args, &stderr, err)
	}
	slices.Sort(tree.paths)
	return tree, nil
}

func (t *Tree) fill(listing *bufio.Reader) error {
	var total int64
	for entries := 1; ; entries++ {
		entry, _ := listing.ReadString(0) // A broken pipe shows in git's exit status.
		facts, path, found := strings.Cut(strings.TrimSuffix(entry, "\x00"), "\t")
		if !found {
			return nil
		}
		fields := strings.Fields(facts)
		mode, id := fields[0], fields[2]
		size, _ := strconv.ParseInt(fields[3], 10, 64) // Folders and submodules have none.
		if total += size; entries > maxFiles || total > maxTreeBytes {
			return fmt.Errorf("the commit is %w: the limits are %s files and folders, and %s",
				ErrTooLarge, humanize.Comma(maxFiles), humanize.IBytes(maxTreeBytes))
		}
		switch mode {
		case "040000":
		case "120000":
			t.Links, t.pointers[path] = append(t.Links, path), id
		case "160000":
			t.Submodules, t.pointers[path] = append(t.Submodules, path), id
		default:
			t.paths = append(t.paths, path)
			t.files[path] = file{id: id, size: size, executable: mode == "100755"}
		}
	}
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
	if err := checkRead(path, ok, f.size); err != nil {
		return nil, err
	}
	return t.repo.blobs.read(t.repo.git, f.id)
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
