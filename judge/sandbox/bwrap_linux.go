package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// launch starts bwrap with the helper as its first process.
func (b *Bubblewrap) launch(_ context.Context, s *isolatedSession) (*jail, error) {
	process := exec.Command(b.self, append([]string{enterJail, b.bwrap}, b.arguments(s)...)...)
	process.SysProcAttr = &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		// protectDevices needs mounts of its own.
		root := []syscall.SysProcIDMap{{ContainerID: 0, HostID: 0, Size: 1}}
		group := []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Getegid(), Size: 1}}
		process.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS, UidMappings: root, GidMappings: group}
	}
	j := &jail{}
	var err error
	if b.cgroups != "" {
		if j.cgroup, err = newCgroup(b.cgroups, b.limits); err != nil {
			return nil, fmt.Errorf("sandbox.cgroup: %w", err)
		}
		process.SysProcAttr.UseCgroupFD, process.SysProcAttr.CgroupFD = true, int(j.cgroup.folder.Fd())
	}
	if j.supervisor, err = startSupervisor(process); err != nil {
		j.cgroup.remove()
		return nil, fmt.Errorf("starting the sandbox's namespaces: %w", err)
	}
	return j, nil
}

func (b *Bubblewrap) arguments(s *isolatedSession) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
		"--uid", userID, "--gid", userID, "--hostname", hostName,
		"--clearenv", "--new-session", "--die-with-parent", "--as-pid-1",
		"--proc", "/proc", "--dev", "/dev",
	}
	for name, inside := range writableFolders {
		args = append(args, "--bind", s.folder.path(writablePart, name), inside)
	}
	args = append(args, b.host.mounts()...)
	for name := range s.etc {
		args = append(args, "--ro-bind", s.folder.path("etc", name), "/etc/"+name)
	}
	for _, file := range b.trust {
		args = append(args, "--ro-bind", file.host, file.inside)
	}
	for _, name := range cacheNames {
		// The lowest layer comes first, and there must be one.
		args = append(args, "--overlay-src", cmp.Or(b.seeds[name], s.folder.path("empty")))
		if shared := s.folder.sharedLayer(name); shared != "" {
			args = append(args, "--overlay-src", shared)
		}
		args = append(args, "--overlay", s.folder.upperLayer(name), s.folder.path("work", name), cachesInside+"/"+name)
	}
	args = append(args,
		"--bind", s.checkout, checkoutInside,
		"--bind", s.scratch, scratchInside,
		"--ro-bind", b.self, selfInside,
		// Nothing may be written where the disk limit does not look. And when
		// the judge is root, commands own the kernel's files in /proc.
		"--remount-ro", "/", "--remount-ro", "/dev", "--remount-ro", "/proc",
		"--chdir", "/", "--",
		selfInside, superviseInJail, b.tools.bash, strconv.Itoa(channelDescriptor),
	)
	return append(args, jailArguments(b.limits.kernelThreads(), b.limits)...)
}
