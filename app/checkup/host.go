package checkup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"lattice/app"
	"lattice/judge/workspace"
)

const (
	leastSpace = humanize.GiByte
	// spaceOfARun is the default of sandbox.limits.disk.
	spaceOfARun = 10 * humanize.GiByte
)

// nearest is the path, or the closest folder above it that exists.
func nearest(path string) string {
	if _, err := os.Lstat(path); err != nil && path != filepath.Dir(path) {
		return nearest(filepath.Dir(path))
	}
	return path
}

// host works in a folder of its own on the data folder's file system, which
// overlays depend on, and leaves the service's caches alone.
func (e *examination) host(ctx context.Context) {
	folder := nearest(e.config.DataDir)
	trial, err := os.MkdirTemp(folder, ".lattice-doctor-")
	if err != nil {
		e.fail("data", e.config.DataDir+" cannot be written: "+err.Error(), "Make it a folder of the service's user, or correct data_dir.")
		return
	}
	e.space(folder)
	if folder == e.config.DataDir {
		e.ownership(folder)
	}
	e.sandbox(ctx, trial)
	if err := workspace.RemoveAll(trial); err != nil {
		e.warn("data", "a trial folder is left: "+err.Error(), "Remove "+trial)
	}
}

func (e *examination) space(folder string) {
	const fix = "Free some space, or move data_dir to a larger volume."
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		e.fail("data", "the space in "+folder+" cannot be read: "+err.Error(), "Put data_dir on a local disk.")
		return
	}
	free := disk.Bavail * uint64(disk.Bsize)
	each := uint64(cmp.Or(e.config.Sandbox.Limits.Disk, spaceOfARun))
	switch message := fmt.Sprintf("%s has %s free", e.config.DataDir, humanize.IBytes(free)); {
	case free < leastSpace:
		e.fail("data", message, fix)
	case e.judges() && free/uint64(e.config.Workers) < each:
		e.warn("data", fmt.Sprintf("%s, and each of %d workers may fill %s", message, e.config.Workers, humanize.IBytes(each)), fix+" Or lower sandbox.limits.disk.")
	default:
		e.ok("data", message)
	}
}

// ownership matters because all else here is tried with the rights of whoever asks.
func (e *examination) ownership(folder string) {
	info, err := os.Stat(folder)
	if err != nil {
		return
	}
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != 0 && owner != os.Geteuid() {
		e.warn("data", fmt.Sprintf("%s belongs to user %d, and these checks ran as user %d", folder, owner, os.Geteuid()), "Run them as the service's user.")
	}
}

func (e *examination) judges() bool { return e.config.Role != app.Web }

func (e *examination) sandbox(ctx context.Context, trial string) {
	if !e.judges() {
		e.ok("sandbox", "the role web needs none")
		return
	}
	config := e.config
	config.DataDir, config.Sandbox.Cgroup = trial, ""
	e.cgroup()
	if _, err := app.NewSandbox(ctx, config); err != nil {
		e.fail("sandbox", err.Error(), "docs/install.md says what the sandbox needs under systemd, Docker and Kubernetes.")
		return
	}
	e.ok("sandbox", "it ran a command")
}

// cgroup is not entered: the kernel allows that only from inside the service's own.
func (e *examination) cgroup() {
	folder := e.config.Sandbox.Cgroup
	if folder == "" {
		return
	}
	if err := unix.Access(filepath.Join(folder, "cgroup.subtree_control"), unix.W_OK); err != nil {
		e.warn("cgroup", folder+" is not a cgroup of this user's: "+err.Error(), "Delegate it to the service's user, unless the service's start makes it.")
		return
	}
	e.ok("cgroup", folder+" is delegated to this user")
}
