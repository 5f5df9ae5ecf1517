package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// enginePatience is how long an engine may take to answer, or to clear a container away.
const enginePatience = time.Minute

// engine is the command line of Podman or Docker.
type engine struct {
	program string
	env     []string
	podman  bool
	// rootless means that root in a container is the judge's own user.
	rootless                bool
	capsMemory, capsThreads bool
}

// engineVariables start the names of what an engine needs from the judge's environment.
var engineVariables = []string{
	"PATH=", "HOME=", "USER=", "LOGNAME=", "TMPDIR=", "XDG_", "DBUS_SESSION_BUS_ADDRESS=", "DOCKER_", "CONTAINER", "STORAGE_",
}

// engineInfo joins the answers of the two engines, since docker may be a name for Podman.
type engineInfo struct {
	// Podman's.
	Host *struct {
		CgroupControllers []string
		Security          struct{ Rootless bool }
	}
	// Docker's.
	ServerErrors, SecurityOptions []string
	MemoryLimit, PidsLimit        bool
}

func findEngine(ctx context.Context, name string) (*engine, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	e := &engine{program: program, env: slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !slices.ContainsFunc(engineVariables, func(start string) bool { return strings.HasPrefix(entry, start) })
	})}
	var info engineInfo
	if err := e.ask(ctx, &info, "info", "--format", "{{json .}}"); err != nil {
		return nil, err
	}
	if len(info.ServerErrors) > 0 {
		return nil, errors.New(strings.Join(info.ServerErrors, "\n"))
	}
	e.rootless, e.capsMemory, e.capsThreads = slices.Contains(info.SecurityOptions, "name=rootless"), info.MemoryLimit, info.PidsLimit
	if host := info.Host; host != nil {
		e.podman, e.rootless = true, host.Security.Rootless
		e.capsMemory, e.capsThreads = slices.Contains(host.CgroupControllers, "memory"), slices.Contains(host.CgroupControllers, "pids")
	}
	return e, nil
}

// ask decodes the engine's answer, which is in JSON.
func (e *engine) ask(ctx context.Context, into any, args ...string) error {
	answer, err := e.run(ctx, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func (e *engine) run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, enginePatience)
	defer cancel()
	var complaints bytes.Buffer
	process := exec.CommandContext(ctx, e.program, args...)
	process.Env, process.Stderr, process.WaitDelay = e.env, &complaints, patience
	detach(process)
	answer, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", e.program, args[0], err, bytes.TrimSpace(complaints.Bytes()))
	}
	return answer, nil
}

// image is one that the engine has.
type image struct {
	ID           string
	Architecture string
	Config       struct {
		Env     []string
		Volumes map[string]struct{}
	}
}

// inspect never pulls: a registry's credentials and the disk that images take are the operator's affair.
func (e *engine) inspect(ctx context.Context, name imageName) (image, error) {
	var found []image
	if err := e.ask(ctx, &found, "image", "inspect", name.String()); err != nil || len(found) != 1 {
		return image{}, errors.Join(fmt.Errorf("the image %s is not on the machine where Lattice runs. Whoever runs Lattice pulls it; "+
			"no change to the code will help", name), err)
	}
	if found[0].Architecture != runtime.GOARCH {
		return image{}, fmt.Errorf("the image %s is for %s. Whoever runs Lattice pulls the one for %s", name, found[0].Architecture, runtime.GOARCH)
	}
	found[0].ID = strings.TrimPrefix(found[0].ID, "sha256:")
	return found[0], nil
}

func (i image) path() []string {
	path := "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	for _, entry := range i.Config.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	return strings.Split(path, ":")
}
