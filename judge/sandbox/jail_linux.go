package sandbox

import (
	"context"
	"net"
	"os"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// jail is a set of namespaces with the helper as its first process. When that
// process dies, the kernel ends every other.
type jail struct {
	*supervisor
	// The helper opens these inside and hands them out before any command runs.
	init, proc *os.File
	systemV    [len(systemVKinds)]*os.File
	// cgroup is nil unless the operator delegates one.
	cgroup *cgroup
	// tripped is the limit that ended the jail, until a command reports it.
	tripped atomic.Pointer[exceeded]
	// services have all been started in this jail, and end with it.
	services []*Service
}

func (j *jail) instruments() []**os.File {
	return []**os.File{&j.init, &j.proc, &j.systemV[0], &j.systemV[1], &j.systemV[2]}
}

// connect waits until the helper is ready. A jail that fails here is closed.
func (j *jail) connect(ctx context.Context) (err error) {
	for _, file := range j.instruments() {
		if *file, err = j.receive(ctx); err != nil {
			j.close()
			return err
		}
	}
	j.destroy = j.kill
	return nil
}

// kill needs nothing of the helper, which a busy command could starve.
func (j *jail) kill() {
	// Each of these fails only when the jail is gone.
	if init, err := j.init.SyscallConn(); err == nil {
		_ = init.Control(func(descriptor uintptr) { _ = unix.PidfdSendSignal(int(descriptor), unix.SIGKILL, nil, 0) })
	}
}

// trip ends the jail for passing a limit. Any goroutine may call it.
func (j *jail) trip(limit exceeded) {
	j.tripped.CompareAndSwap(nil, &limit)
	j.kill()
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
	if err := j.ask(request{Listen: true}); err != nil {
		return nil, err
	}
	socket, err := j.receive(ctx)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileListener(socket)
}

// stopServices waits until each of a stopped jail's services knows that it is lost.
func (j *jail) stopServices() {
	for _, service := range j.services {
		service.Stop()
	}
}

func (j *jail) close() {
	j.stop()
	j.stopServices()
	for _, file := range j.instruments() {
		(*file).Close()
	}
	j.cgroup.remove()
	j.cgroup = nil
}

// descriptorPath names an open file, wherever it lies and whatever became of its name.
func descriptorPath(file *os.File) string {
	return "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
}
