package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// jail is a running bubblewrap with the helper as its first process. When that
// process dies, the kernel ends every other.
type jail struct {
	*supervisor
	// The helper opens these inside and hands them out before any command runs.
	init, proc, sharedMemory *os.File
}

func (s *isolatedSession) startJail(ctx context.Context) (*jail, error) {
	process := exec.Command(s.box.self, append([]string{enterJail, s.box.bwrap}, s.arguments()...)...)
	if os.Geteuid() == 0 {
		// protectDevices needs mounts of its own.
		root := []syscall.SysProcIDMap{{ContainerID: 0, HostID: 0, Size: 1}}
		group := []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Getegid(), Size: 1}}
		process.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS, UidMappings: root, GidMappings: group}
	}
	supervisor, err := startSupervisor(process)
	if err != nil {
		return nil, fmt.Errorf("starting the sandbox's namespaces: %w", err)
	}
	j := &jail{supervisor: supervisor}
	for _, file := range []**os.File{&j.init, &j.proc, &j.sharedMemory} {
		if *file, err = j.receive(ctx); err != nil {
			j.close()
			return nil, err
		}
	}
	// This needs nothing of the helper, which a busy command could starve.
	j.destroy = func() { _ = unix.PidfdSendSignal(int(j.init.Fd()), unix.SIGKILL, nil, 0) }
	return j, nil
}

func (s *isolatedSession) arguments() []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
		"--uid", userID, "--gid", userID, "--hostname", hostName,
		"--clearenv", "--new-session", "--die-with-parent", "--as-pid-1",
		"--proc", "/proc", "--dev", "/dev",
	}
	for name, inside := range writableFolders {
		args = append(args, "--bind", s.folder.path(writablePart, name), inside)
	}
	args = append(args, s.box.host.mounts()...)
	for name := range etcFiles {
		args = append(args, "--ro-bind", s.folder.path("etc", name), "/etc/"+name)
	}
	for _, file := range s.box.trust {
		args = append(args, "--ro-bind", file.host, file.inside)
	}
	for _, name := range cacheNames {
		// The lowest layer comes first, and there must be one.
		args = append(args, "--overlay-src", cmp.Or(s.box.seeds[name], s.folder.path("empty")))
		if shared := s.folder.sharedLayer(name); shared != "" {
			args = append(args, "--overlay-src", shared)
		}
		args = append(args, "--overlay", s.folder.upperLayer(name), s.folder.path("work", name), cachesInside+"/"+name)
	}
	return append(args,
		"--bind", s.checkout, checkoutInside,
		"--bind", s.scratch, scratchInside,
		"--ro-bind", s.box.self, selfInside,
		// Nothing may be written where the disk limit does not look. And when
		// the judge is root, commands own the kernel's files in /proc.
		"--remount-ro", "/", "--remount-ro", "/dev", "--remount-ro", "/proc",
		"--chdir", "/", "--",
		selfInside, superviseInJail, strconv.Itoa(s.box.limits.Processes), strconv.FormatInt(int64(s.box.limits.Disk), 10),
	)
}

// receive waits for a file from the helper.
func (j *jail) receive(ctx context.Context) (*os.File, error) {
	keep := context.AfterFunc(ctx, func() { _ = j.process.Process.Kill() })
	file, err := j.files.receive()
	if !keep() {
		file.Close()
		j.stop()
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, j.fault(err)
	}
	return file, nil
}

// listen opens a port on the jail's loopback that the judge serves from outside.
func (j *jail) listen(ctx context.Context) (net.Listener, error) {
	if err := j.requests.Encode(request{Listen: true}); err != nil {
		return nil, j.fault(err)
	}
	socket, err := j.receive(ctx)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileListener(socket)
}

func (j *jail) close() {
	j.stop()
	j.init.Close()
	j.proc.Close()
	j.sharedMemory.Close()
}

// descriptorPath names an open file, wherever it lies and whatever became of its name.
func descriptorPath(file *os.File) string {
	return "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
}
