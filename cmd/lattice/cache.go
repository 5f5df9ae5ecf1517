package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// cacheDir is the folder for checkouts, counts of retries and drafts.
func cacheDir() (string, error) {
	if dir := os.Getenv("LATTICE_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	// In a container, or an agent's sandbox, the home folder is often missing or read-only.
	if base, err := os.UserCacheDir(); err == nil {
		const writable = 2
		if dir := filepath.Join(base, "lattice"); os.MkdirAll(dir, 0o700) == nil && syscall.Access(dir, writable) == nil {
			return dir, nil
		}
	}
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprint("lattice-cache-", os.Getuid())))
	if err == nil {
		err = claimPrivate(dir)
	}
	if err != nil {
		return "", fmt.Errorf("no folder for checkouts: %w; set LATTICE_CACHE_DIR", err)
	}
	return dir, nil
}

// claimPrivate makes a folder in a shared place, where another user may have taken its name.
func claimPrivate(dir string) error {
	if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Getuid() || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s is not a folder of yours alone", dir)
	}
	return nil
}
