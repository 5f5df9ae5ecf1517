package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// runArguments is an engine's command line in the making.
type runArguments struct {
	podman bool
	list   []string
	// places are the mounts so far, as commands see them.
	places []string
	fault  error
}

func (a *runArguments) add(args ...string) { a.list = append(a.list, args...) }

// path refuses what either engine would read as the next option.
func (a *runArguments) path(path string) string {
	if strings.ContainsAny(path, `:,"\`) {
		a.fault = fmt.Errorf("a container cannot be given %s, whose path holds a colon, comma, quote or backslash", path)
	}
	return path
}

func (a *runArguments) bind(host, inside, access string) {
	a.places = append(a.places, inside)
	a.add("--volume", a.path(host)+":"+a.path(inside)+":"+access)
}

func (a *runArguments) overlay(lower, upper, work, inside string) {
	layers := "upperdir=" + a.path(upper) + ",workdir=" + a.path(work)
	if a.podman {
		a.bind(lower, inside, "O,"+layers)
		return
	}
	a.places = append(a.places, inside)
	a.add("--mount", "type=volume,dst="+inside+",volume-nocopy,volume-driver=local,volume-opt=type=overlay,volume-opt=device=overlay,"+
		`"volume-opt=o=lowerdir=`+a.path(lower)+","+layers+`,userxattr"`)
}

func (c *containers) arguments(s *isolatedSession, from image, name string) ([]string, error) {
	a := &runArguments{podman: c.engine.podman}
	a.add("run", "--rm", "--pull=never", "--name", name, "--hostname", hostName, "--workdir", "/",
		"--network=none", "--ipc=private", "--userns=host", "--read-only", "--init=false", "--no-healthcheck", "--log-driver=none",
		"--cap-drop=all", "--security-opt", "no-new-privileges",
		// SELinux would keep a container from the checkout.
		"--security-opt", "label=disable")
	if a.podman {
		a.add("--pid=private", "--uts=private", "--read-only-tmpfs=false", "--http-proxy=false", "--no-hosts", "--systemd=false",
			// Its own /dev would be memory that no limit counts.
			"--tmpfs", "/dev:ro,dev,mode=755", "--mount", "type=devpts,dst=/dev/pts")
	}
	if c.engine.capsMemory {
		bytes := strconv.FormatInt(c.limits.kernelMemory(), 10)
		a.add("--memory", bytes, "--memory-swap", bytes)
	}
	if c.engine.capsThreads {
		a.add("--pids-limit", strconv.Itoa(c.limits.kernelThreads()))
	}
	// Without a user namespace of its own, the kernel would count all runs against each one's limit.
	threads := 0
	if c.startsAsRoot() {
		threads = c.limits.kernelThreads()
		// The kernel asks for this capability of whoever maps root to another user.
		a.add("--user", "0:0", "--cap-add=SETFCAP", "--env", leaveRootVar+"=1")
		if !a.podman {
			// Docker's filter forbids that namespace. The helper's own filter still applies.
			a.add("--security-opt", "seccomp=unconfined")
		}
	} else {
		a.add("--user", fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid()))
	}
	err := c.mount(a, s, from)

	// The ID names what was inspected, even if its tag has moved since.
	a.add("--entrypoint", c.helper.command[0], from.ID)
	a.add(c.helper.command[1:]...)
	a.add(enterContainer)
	a.add(jailArguments(threads, c.limits)...)
	a.add(c.helper.command...)
	return a.list, cmp.Or(err, a.fault)
}

func (c *containers) mount(a *runArguments, s *isolatedSession, from image) error {
	a.bind(s.checkout, checkoutInside, "rw")
	a.bind(s.scratch, scratchInside, "rw")
	for name, inside := range writableFolders {
		a.bind(s.folder.path(writablePart, name), inside, "rw")
	}
	empty := s.folder.path("empty")
	for _, name := range cacheNames {
		a.overlay(cmp.Or(s.folder.sharedLayer(name), empty), s.folder.upperLayer(name), s.folder.path("work", name), cachesInside+"/"+name)
	}
	for name := range s.etc {
		a.bind(s.folder.path("etc", name), "/etc/"+name, "ro")
	}
	for _, file := range c.trust {
		a.bind(file.host, file.inside, "ro")
	}
	for inside, host := range c.helper.files {
		a.bind(host, inside, "ro")
	}
	a.bind(s.folder.path("self"), selfInside, "ro")
	a.bind(s.folder.path(doorFolder), doorInside, "ro")
	// Here engines put writable memory, or a host's subscription keys.
	for _, inside := range []string{"/sys/fs/cgroup", "/dev/mqueue", "/run/secrets"} {
		a.bind(empty, inside, "ro")
	}
	err := os.WriteFile(s.folder.path("self"), []byte(c.helper.script()), 0o700)
	// The engine would keep an image's volumes where the disk limit does not look.
	for i, volume := range slices.Sorted(maps.Keys(from.Config.Volumes)) {
		if inside := path.Join("/", volume); !slices.Contains(a.places, inside) {
			folder := s.folder.path(writablePart, "volume-"+strconv.Itoa(i))
			err = cmp.Or(err, makeFolders(folder))
			a.bind(folder, inside, "rw")
		}
	}
	return err
}
