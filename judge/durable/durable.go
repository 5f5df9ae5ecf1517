// Package durable keeps files whole while several processes read and write them.
package durable

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const retryDelay = 10 * time.Millisecond

// Locked runs work under the lock of a file, which the kernel frees if the process dies.
func Locked(ctx context.Context, file string, work func() error) (err error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	lock := flock.New(file, flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, retryDelay); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	return work()
}

// LockFolder waits for the lock of a folder itself, which leaves no file behind.
func LockFolder(ctx context.Context, dir string) (unlock func() error, err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, err = lock.TryLockContext(ctx, retryDelay)
	return lock.Unlock, err
}

// Replace writes a file whole or not at all, by way of a draft in draftDir, and keeps its permissions.
func Replace(root *os.Root, draftDir, file string, content []byte) error {
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	draft := path.Join(draftDir, ".lattice-"+rand.Text())
	out, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if info, missing := root.Stat(file); missing == nil {
		err = out.Chmod(info.Mode().Perm())
	}
	if err == nil {
		_, err = out.Write(content)
	}
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = root.Rename(draft, file)
	}
	if err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	return nil
}

// Load reads a JSON file, and leaves the value as it is when there is none.
func Load[T any](file string, into *T) error {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s is damaged, so mend or delete it: %w", file, err)
	}
	return nil
}

// Save replaces a JSON file in one step, so that Load needs no lock.
func Save[T any](file string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(file, content, 0o666)
}
