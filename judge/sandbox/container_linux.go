package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// containers isolates commands in the image that their workspace names,
// whichever that is. It is safe for concurrent use.
type containers struct {
	isolation
	engine *engine
	helper portableSelf
}

func newContainers(ctx context.Context, config Config, dirs Dirs) (*containers, error) {
	common, err := newIsolation(config, dirs)
	if err != nil {
		return nil, err
	}
	c := &containers{isolation: common}
	if c.engine, err = findEngine(ctx, config.Images.Engine); err != nil {
		return nil, fmt.Errorf("the container engine does not work: %w", err)
	}
	c.helper, err = findPortableSelf(c.self)
	return c, err
}

func (*containers) Isolated() bool { return true }

func (c *containers) Open(ctx context.Context, workspace Workspace) (Session, error) {
	name, ok := parseImage(workspace.Image)
	if !ok {
		return nil, refusal(workspace.Image, "that is not the name of an image")
	}
	found, err := c.engine.inspect(ctx, name)
	if err != nil {
		return nil, err
	}
	env := mergeEnv(found.Config.Env, environment(found.path(), c.trust, c.extraEnv))
	uid, gid := userID, userID
	if !c.startsAsRoot() {
		uid, gid = strconv.Itoa(os.Geteuid()), strconv.Itoa(os.Getegid())
	}
	session, err := c.open(ctx, workspace, surroundings{
		env: env, fetchEnv: nodeTrust(env, c.trust, ""), etc: etcFiles(uid, gid), imageID: found.ID,
		launch: func(ctx context.Context, s *isolatedSession) (*jail, error) { return c.launch(ctx, s, found) },
	})
	if err != nil {
		return nil, fmt.Errorf("the image %s does not run where Lattice runs: %w", name, err)
	}
	return session, nil
}

// startsAsRoot is true when the judge's user, who owns the checkout, is root in a container.
func (c *containers) startsAsRoot() bool { return c.engine.rootless || os.Geteuid() == 0 }

// launch starts a container. An engine passes on no open files, so the helper
// calls at a socket for its ends. They lead straight to the judge, whose death
// the helper therefore notices whatever the engine does.
func (c *containers) launch(ctx context.Context, s *isolatedSession, from image) (*jail, error) {
	name := "lattice-" + strings.ToLower(rand.Text())
	args, err := c.arguments(s, from, name)
	if err != nil {
		return nil, err
	}
	door, err := openDoor(s.folder.path(doorFolder))
	if err != nil {
		return nil, err
	}
	defer door.close()
	process := exec.Command(c.engine.program, args...)
	process.Env, process.WaitDelay = c.engine.env, enginePatience
	supervisor, theirs, err := newSupervisor(process)
	if err != nil {
		return nil, err
	}
	defer theirs.close()
	if err := supervisor.start(); err != nil {
		return nil, err
	}
	if err := door.handOver(ctx, theirs, supervisor.gone); err != nil {
		err = supervisor.fault(err)
		_, _ = c.engine.run(context.WithoutCancel(ctx), "rm", "--force", name) // Most often the engine has done so.
		return nil, errors.Join(ctx.Err(), err)
	}
	return &jail{supervisor: supervisor}, nil
}

// startPatience allows for a storage driver that copies the whole image.
const startPatience = 10 * time.Minute

// door is a socket that admits one caller, before any command has run.
type door struct {
	folder   *os.File
	listener *net.UnixListener
}

func openDoor(path string) (door, error) {
	if err := makeFolders(path); err != nil {
		return door{}, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return door{}, err
	}
	// The folder's own path may be too long for a socket.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: descriptorPath(folder) + "/" + doorName})
	if err != nil {
		folder.Close()
	}
	return door{folder, listener}, err
}

func (d door) handOver(ctx context.Context, ends helperEnds, engineGone <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-engineGone:
		}
		_ = d.listener.SetDeadline(time.Now()) // It may be closed by now.
	}()
	caller, err := d.listener.AcceptUnix()
	d.listener.Close()
	if err != nil {
		return errors.New("the container did not start")
	}
	defer caller.Close()
	socket, err := caller.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	channel := fileChannel{socket}
	return errors.Join(channel.send(ends.requests), channel.send(ends.replies), channel.send(ends.files))
}

func (d door) close() {
	d.listener.Close()
	d.folder.Close()
}
